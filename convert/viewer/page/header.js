import { fill, iconButton, make } from "./dom.js";
import {
  counted,
  formatAmount,
  formatCount,
  formatDuration,
  formatMoment,
  formatShare,
} from "./format.js";
import { NS_PER_MS } from "./head.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Commands } from "./commands.js" */
/** @import { Head, Series } from "./head.js" */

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

/** @param {Head} head */
function timeFact({ startMs, endMs }) {
  if (startMs === 0 || endMs < startMs) return null;
  const [from, to] = [formatMoment(startMs), formatMoment(endMs)];
  const until = from.day === to.day ? to.second : `${to.day} ${to.second}`;
  return make(
    "span",
    {},
    `${from.day} ${from.second} to ${until} UTC (${formatDuration((endMs - startMs) * NS_PER_MS)})`,
  );
}

/** @param {Series} series */
function eventFact({ events, source, period, unit }) {
  const interval =
    period > 0 && unit !== "samples" ? `, one every ${formatAmount(period, unit)}` : "";
  return make("span", {}, `${counted(events, "sample")}${source && ` of ${source}`}${interval}`);
}

/** @param {Analysis} analysis */
function warningsOf({ series, stacks, state }) {
  const warnings = [];
  if (series.truncated > 0) {
    warnings.push(
      `${formatShare(series.truncated, series.events)} of these stacks are truncated and lack their roots. ` +
        "Record with -XX:FlightRecorderOptions=stackdepth=2048 to keep them whole.",
    );
  }
  if (stacks.hasNegatives && state.total)
    warnings.push("Some totals are negative. The page leaves them out.");
  return warnings;
}

/** Says what was recorded, and what to beware of. */
export class Header {
  #facts = make("div", { class: "facts" });
  #notes = make("details", { class: "notes", hidden: "" });

  /**
   * @param {Head} head
   * @param {Commands | null} commands
   */
  constructor(head, commands) {
    this.head = head;
    const about = make("div", { class: "about" }, make("h1", {}, head.settings.title), this.#facts);
    this.element = make(
      "header",
      {},
      about,
      commands && iconButton("theme", "Light or dark (d)", commands.theme),
      commands && iconButton("help", "Keys (?)", commands.help),
      this.#notes,
    );
  }

  /** @param {Analysis | null} analysis */
  show(analysis) {
    const { head } = this;
    fill(this.#facts, ...jvmFacts(head), timeFact(head), analysis && eventFact(analysis.series));
    // Damage comes first, since only the first note is seen without a click.
    const isDamage = (/** @type {string} */ text) => /damag|offset \d|cut short/.test(text);
    const remarks = [...new Set(head.remarks)];
    const warnings = [...remarks.filter(isDamage), ...(analysis ? warningsOf(analysis) : [])];
    const [first, ...others] = [...warnings, ...remarks.filter((text) => !isDamage(text))];
    this.#notes.hidden = first === undefined;
    this.#notes.classList.toggle("warning", warnings.length > 0);
    if (first === undefined || this.#notes.dataset.first === first) return;
    this.#notes.dataset.first = first;
    fill(
      this.#notes,
      make(
        "summary",
        {},
        make("span", {}, first),
        others.length > 0 && make("b", {}, `${others.length} more`),
      ),
      make("ul", {}, ...others.slice(0, 500).map((text) => make("li", {}, text))),
    );
  }
}
