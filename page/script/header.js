import { fill, iconButton, make } from "./dom.js";
import { counted, formatAmount, formatCount, formatDuration, formatMoment } from "./format.js";
import { NS_PER_MS } from "./format.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Commands } from "./commands.js" */
/** @import { Head } from "./head.js" */

/** @param {Head["processes"][number]} process */
function jvmText({ name, version, pid }) {
  // HotSpot's version is a sentence, with the release in its first brackets.
  const release =
    /\((\d[^)]*)\)/.exec(version)?.[1] ?? version.replace(name, "").trim().split(/[ ,]/)[0];
  return [`${name} ${release}`.trim(), pid > 0 && `pid ${pid}`].filter(Boolean).join(", ");
}

/** @param {Head} head */
function jvmFacts({ processes }) {
  const texts = [...new Set(processes.map(jvmText))].filter(Boolean);
  if (texts.length <= 2) return texts.map((text) => make("span", {}, text));
  return [
    make("span", { title: texts.slice(0, 40).join("\n") }, `${formatCount(texts.length)} JVMs`),
  ];
}

/** @param {{ startMs: number, endMs: number }} span */
function spanText({ startMs, endMs }) {
  if (startMs === 0 || endMs < startMs) return "";
  const [from, to] = [formatMoment(startMs), formatMoment(endMs)];
  const until = from.day === to.day ? to.second : `${to.day} ${to.second}`;
  return `${from.day} ${from.second} to ${until} UTC (${formatDuration((endMs - startMs) * NS_PER_MS)})`;
}

/**
 * The two sides of a difference were not recorded in one span.
 * @param {Head} head
 */
function recordingFacts(head) {
  if (!head.settings.diff)
    return [...jvmFacts(head), spanText(head) !== "" && make("span", {}, spanText(head))];
  if (head.processes.length !== 2) return [];
  return head.processes.map((process, side) => {
    const text = [jvmText(process), spanText(process)].filter(Boolean).join(", ");
    return make("span", {}, make("b", {}, side === 0 ? "Base " : "New "), text);
  });
}

/** @param {Head} head */
export function recordingText(head) {
  return recordingFacts(head)
    .flatMap((fact) => (fact ? [fact.textContent] : []))
    .join(" · ");
}

/** @param {Analysis} analysis */
function eventFact({ head, series: { events, source, period, unit } }) {
  // The sum of a difference's two sides means nothing; the status bar gives each.
  if (head.settings.diff) return source !== "" && make("span", {}, source);
  const interval =
    period > 0 && unit !== "samples" ? `, one every ${formatAmount(period, unit)}` : "";
  const types = source.split(", ");
  const named = types.length > 2 ? counted(types.length, "event type") : source;
  return make(
    "span",
    { title: source },
    `${counted(events, "sample")}${named && ` of ${named}`}${interval}`,
  );
}

/** Says what was recorded. */
export class Header {
  #facts = make("div", { class: "facts" });

  /**
   * @param {Head} head
   * @param {Commands | null} commands
   */
  constructor(head, commands) {
    this.head = head;
    this.element = make(
      "header",
      {},
      make("div", { class: "about" }, make("h1", {}, head.settings.title), this.#facts),
      commands && iconButton("theme", "Light or dark (d)", commands.theme),
      commands && iconButton("help", "Keys (?)", commands.help),
    );
  }

  /** @param {Analysis | null} analysis */
  show(analysis) {
    fill(this.#facts, ...recordingFacts(this.head), analysis && eventFact(analysis));
  }
}
