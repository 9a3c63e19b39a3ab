import { button, make } from "./dom.js";
import { counted, formatBytes, formatCount, formatDuration, formatShare } from "./format.js";
import { withoutPackage } from "./names.js";
import { exactQuery } from "./query.js";
/** @import { Head } from "./head.js" */
/** @import { State } from "./state.js" */

/**
 * What `jfrkit leaks --json` prints, as far as the page uses it.
 * @typedef {{ measure: string, groupCount: number, notes: string[], groups: LeakGroup[],
 *             verdict?: string, explainedShare?: number | null }} Leaks
 * @typedef {object} LeakGroup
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
 * @property {{ text: string, root: string, via: string[], path: string[] } | null} holder
 * @property {string} evidence
 * @property {string} [name]
 * @property {string | null} [advice]
 * @property {number} [existingAmount] Of objects older than the recording, whose ages are unknown.
 * @property {string[]} [caveats]
 * @property {number} stackCount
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
 * @param {LeakGroup} group
 * @param {string} measure
 */
function figuresText(
  { samples, estimatedBytes, sampledBytes, growthPerMinute, ageSeconds, existingAmount },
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
    ageSeconds && !existingAmount && `median age ${formatDuration(ageSeconds.median * 1e9)}`,
  ];
  return figures.filter(Boolean).join(" · ");
}

/**
 * A line of a card. Its text leads to a frame, if the page has that kind of profile.
 * @callback Line
 * @param {string} label
 * @param {string} text
 * @param {string} kind
 * @param {string} frame
 * @returns {HTMLElement}
 */

/** @param {LeakGroup} group */
function stackList({ stack, stackCount }) {
  const frames = stack.map(({ method, line, application }) =>
    make(
      "li",
      { title: method },
      make(application ? "b" : "span", {}, withoutPackage(method) + (line ? `:${line}` : "")),
    ),
  );
  const summary = stackCount > 1 ? `The most common of ${stackCount} stacks` : "Stack";
  return (
    frames.length > 0 &&
    make("details", {}, make("summary", {}, summary), make("ol", {}, ...frames))
  );
}

/**
 * @param {LeakGroup} group
 * @param {string} measure
 * @param {Line} line
 */
function leakCard(group, measure, line) {
  const { site, holder, history, evidence, advice, name = group.class } = group;
  // A report from a page of version 1 has no caveats.
  const caveats = group.caveats ?? (evidence === "ages" ? ["judged by ages"] : []);
  const way =
    holder && holder.root !== holder.path[0] && ["", ...holder.via, holder.path[0]].join(" → ");
  return make(
    "li",
    {},
    make(
      "div",
      { class: "title" },
      make("b", { title: name }, `${group.rank}. ${withoutPackage(name)}`),
      history.length > 1 && historyChart(history),
      make("span", { class: `trend ${group.trend}` }, group.trend),
    ),
    make("small", {}, [figuresText(group, measure), ...caveats].join(" · ")),
    site ? line("Made in", withoutPackage(site), "live", site) : null,
    holder && line("Held by", holder.text.replaceAll("->", "→"), "retained", holder.path[0]),
    holder && way ? make("details", {}, make("summary", {}, `GC root ${holder.root}`), way) : null,
    advice ? make("small", {}, advice) : null,
    stackList(group),
  );
}

/**
 * The panel beside the graph of live objects, or null if the page has no report of leaks.
 * @param {Head} head
 * @param {(patch: Partial<State>) => void} change
 */
export function leaksPanel({ leaks, series }, change) {
  if (!leaks) return null;
  const { groups, groupCount, notes, measure, verdict, explainedShare } = leaks;
  /** @type {Line} */
  const line = (label, text, kind, frame) => {
    // The report is of the last snapshots, so a range would hide what it names.
    const show = () => change({ kind, search: exactQuery(frame), zoom: "", range: "", versus: "" });
    const isInPage = series.some((each) => each.kind === kind);
    const link = isInPage ? button(text, show, { class: "link", title: frame }) : text;
    return make("p", {}, make("small", {}, `${label} `), link);
  };
  const extent =
    groups.length < groupCount
      ? `the first ${groups.length} of ${formatCount(groupCount)}`
      : `${groups.length}`;
  const summary = [
    "Of the whole recording.",
    verdict && `Verdict: ${verdict}.`,
    typeof explainedShare === "number" &&
      `They explain ${formatShare(explainedShare, 1)} of the heap.`,
  ];
  return make(
    "aside",
    { "aria-label": "Leak candidates" },
    make("h2", {}, "Leak candidates ", make("small", {}, extent)),
    ...[summary.filter(Boolean).join(" "), ...notes].map((note) =>
      make("p", {}, make("small", {}, note)),
    ),
    make("ol", {}, ...groups.map((group) => leakCard(group, measure, line))),
  );
}
