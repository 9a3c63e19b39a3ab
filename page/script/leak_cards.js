import { button, make } from "./dom.js";
import { counted, formatBytes, formatCount, formatDuration } from "./format.js";
import { withoutPackage } from "./names.js";

/**
 * What `jfrkit leaks --json` prints, as far as the page uses it.
 * @typedef {{ measure: string, groupCount: number, notes: string[], groups: Finding[] }} Leaks
 * @typedef {object} Finding
 * @property {number} rank
 * @property {string} trend
 * @property {string} class
 * @property {string | null} site
 * @property {number} samples
 * @property {number | null} estimatedBytes
 * @property {number | null} sampledBytes
 * @property {number} growthPerMinute
 * @property {{ median: number } | null} ageSeconds
 * @property {number[]} history
 * @property {{ text: string } | null} holder
 * @property {{ method: string, line: number | null, application: boolean }[]} stack Leaf first.
 */

/** @param {number[]} history The amount in each snapshot. */
function historyChart(history) {
  const most = Math.max(...history, 1);
  const bars = history
    .slice(-24)
    .map((amount) => make("i", { style: `height:${Math.max(6, (100 * amount) / most)}%` }));
  return make("span", { class: "history", title: `In ${history.length} snapshots` }, ...bars);
}

/**
 * @param {Finding} finding
 * @param {string} measure
 */
function figuresText(
  { samples, estimatedBytes, sampledBytes, growthPerMinute, ageSeconds },
  measure,
) {
  const growth =
    measure === "samples" ? `${growthPerMinute.toFixed(1)} samples` : formatBytes(growthPerMinute);
  const figures = [
    estimatedBytes !== null
      ? `about ${formatBytes(estimatedBytes)}`
      : sampledBytes !== null && `${formatBytes(sampledBytes)} sampled`,
    counted(samples, "sample"),
    growthPerMinute > 0 && `+${growth} a minute`,
    ageSeconds && `median age ${formatDuration(ageSeconds.median * 1e9)}`,
  ];
  return figures.filter(Boolean).join(" · ");
}

/**
 * A pattern for a method in any style of class name, with or without a line.
 * @param {string} method
 */
function patternFor(method) {
  return `(^|[./])${withoutPackage(method).replace(/[^\w.<>]/g, "\\$&")}(:|@|$)`;
}

/**
 * @param {Finding} finding
 * @param {string} measure
 * @param {(pattern: string) => void} showSite
 */
function findingCard(finding, measure, showSite) {
  const { stack, site, holder, history } = finding;
  const frames = stack.map(({ method, line, application }) =>
    make(
      "li",
      { title: method },
      make(application ? "b" : "span", {}, withoutPackage(method) + (line ? `:${line}` : "")),
    ),
  );
  const method = (stack.find(({ application }) => application) ?? stack[0])?.method;
  return make(
    "li",
    {},
    make(
      "div",
      { class: "title" },
      make("b", { title: finding.class }, `${finding.rank}. ${withoutPackage(finding.class)}`),
      history.length > 1 && historyChart(history),
      make("span", { class: `trend ${finding.trend}` }, finding.trend),
    ),
    make("small", {}, figuresText(finding, measure)),
    site && method
      ? make(
          "p",
          {},
          make("small", {}, "Made in "),
          button(withoutPackage(site), () => showSite(patternFor(method)), {
            class: "link",
            title: site,
          }),
        )
      : null,
    holder && make("p", {}, make("small", {}, "Held by "), holder.text.replaceAll("->", "→")),
    frames.length > 0 &&
      make("details", {}, make("summary", {}, "Stack"), make("ol", {}, ...frames)),
  );
}

/**
 * The panel beside the graph of live objects, or null if the page has no findings.
 * @param {Leaks | null} leaks
 * @param {(pattern: string) => void} showSite
 */
export function findingsPanel(leaks, showSite) {
  if (!leaks) return null;
  const { groups, groupCount, notes, measure } = leaks;
  const extent =
    groups.length < groupCount
      ? `the first ${groups.length} of ${formatCount(groupCount)}`
      : `${groups.length}`;
  return make(
    "aside",
    { "aria-label": "Leak candidates" },
    make("h2", {}, "Leak candidates ", make("small", {}, extent)),
    make("ol", {}, ...groups.map((finding) => findingCard(finding, measure, showSite))),
    ...notes.map((note) => make("p", {}, make("small", {}, note))),
  );
}
