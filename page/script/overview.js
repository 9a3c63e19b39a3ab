import { button, make } from "./dom.js";
import { capitalized, counted } from "./format.js";
import { exactQuery } from "./query.js";
import { withoutPackage } from "./names.js";
import { WHOLE_VIEW } from "./state.js";
import { cellsAround, chosenRanges, rangeText } from "./time.js";
import { Timeline } from "./timeline.js";
/** @import { App } from "./app.js" */
/** @import { Chart } from "./chart.js" */
/** @import { Head } from "./head.js" */

/**
 * What `jfrkit analyze --json` prints, as far as the page uses it.
 * @typedef {{ findings: Finding[], notEvaluated: { rule: string, reason: string }[] }} Findings
 * @typedef {object} Finding
 * @property {string} rule
 * @property {string} severity
 * @property {string} title
 * @property {string} evidence
 * @property {string} advice
 * @property {string | null} [command]
 * @property {string | null} [kind]
 * @property {string | null} [chart]
 * @property {string | null} [frame]
 * @property {string | null} [from]
 * @property {string | null} [to]
 *
 * @typedef {{ jvms: number, charts: (Chart & { ifEmpty: string })[] }} Charts
 */

const CHART_HEIGHT = 76;

/**
 * @param {Head} head
 * @param {Finding} finding
 */
function rangeOf(head, { from, to }) {
  return from && to && head.bucketMs > 0
    ? cellsAround(head, Date.parse(from), Date.parse(to))
    : null;
}

/**
 * Text whose lines break inside a long name at its dots, and never after an option's dash.
 * @param {string} text
 */
function prose(text) {
  /** @type {(word: string) => (string | Node)[]} */
  const partsOf = (word) => {
    if (word.startsWith("-")) return [make("span", { class: "option" }, word)];
    if (word.length < 24) return [word];
    return word.split(/(?<=\.)/).flatMap((part) => [part, make("wbr")]);
  };
  return text.split(/(?<= )/).flatMap(partsOf);
}

/**
 * A list that opens, or nothing if it would be empty.
 * @param {string} summary
 * @param {string[][]} entries A term and its text.
 * @param {boolean} isOpen
 */
function disclosure(summary, entries, isOpen) {
  const items = entries.flatMap(([term, text]) => [make("dt", {}, term), make("dd", {}, text)]);
  const parts = [make("summary", {}, summary), make("dl", {}, ...items)];
  return entries.length > 0 && make("details", isOpen ? { open: "" } : {}, ...parts);
}

/** @param {Findings["notEvaluated"]} rules */
function groupByReason(rules) {
  /** @type {Map<string, Set<string>>} */
  const groups = new Map();
  for (const { rule, reason } of rules)
    groups.set(reason, (groups.get(reason) ?? new Set()).add(rule));
  return [...groups].map(([reason, names]) => [[...names].join(", "), reason]);
}

/** The first tab: what the rules found, and the recording's charts. */
export class Overview {
  /** @type {Map<Finding, HTMLElement>} */
  #cards = new Map();

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    const { findings, charts } = app.head;
    const all = charts?.charts ?? [];
    this.charts = all.filter(({ lines }) => lines.length > 0);
    this.timeline = new Timeline(app, CHART_HEIGHT, true);
    const missing = all.flatMap(({ title, lines, ifEmpty }) =>
      lines.length ? [] : [[title, ifEmpty]],
    );
    const { length } = app.head.processes;
    if (charts && charts.jvms < length)
      missing.push([
        "Further JVMs",
        `Lines of one JVM are drawn for the first ${charts.jvms} of ${length}.`,
      ]);
    this.element = make(
      "div",
      { class: "overview", role: "tabpanel", tabindex: "-1", "aria-label": "Overview" },
      findings && this.#findingsSection(findings),
      make(
        "div",
        { class: "charts" },
        this.charts.length > 0 && this.timeline.element,
        disclosure("Not shown", missing, true),
      ),
    );
  }

  show() {
    const { head, store } = this.app;
    if (this.charts.length > 0) this.timeline.show(this.charts);
    const chosen = chosenRanges(head, store.state);
    for (const [finding, card] of this.#cards) {
      const own = rangeOf(head, finding);
      const isOutside = chosen.every(([from, to]) => own && (own[1] <= from || own[0] >= to));
      card.classList.toggle("outside", chosen.length > 0 && isOutside);
    }
  }

  /** @param {Findings} report */
  #findingsSection({ findings, notEvaluated }) {
    const skipped = new Set(notEvaluated.map(({ rule }) => rule)).size;
    const none = `No problem was found${skipped > 0 ? " by the rules that had data" : ""}.`;
    return make(
      "section",
      { class: "findings" },
      make("h2", {}, "Findings ", findings.length > 0 && make("small", {}, `${findings.length}`)),
      findings.length > 0
        ? make("ol", {}, ...findings.map((finding) => this.#card(finding)))
        : make("p", { class: "none" }, none),
      disclosure(`${counted(skipped, "rule")} lacked data`, groupByReason(notEvaluated), false),
    );
  }

  /** @param {Finding} finding */
  #card(finding) {
    const { rule, severity, title, evidence, advice, command } = finding;
    const range = rangeOf(this.app.head, finding);
    const card = make(
      "li",
      { class: severity, "data-rule": rule },
      make(
        "small",
        {},
        make("b", {}, capitalized(severity)),
        ` · ${rule}`,
        range && ` · ${rangeText(this.app.head, range)}`,
      ),
      make("h3", {}, ...prose(title)),
      make("p", {}, ...prose(evidence)),
      advice !== "" && make("p", { class: "advice" }, ...prose(advice)),
      make("div", { class: "actions" }, ...this.#links(finding, range?.join("-") ?? "")),
      command ? make("code", {}, command) : null,
    );
    this.#cards.set(finding, card);
    return card;
  }

  /**
   * @param {Finding} finding
   * @param {string} range
   */
  #links({ kind, chart: chartName, frame }, range) {
    const { head, store } = this.app;
    const series = head.series.find((each) => each.kind === kind);
    const chart = this.charts.find(({ name }) => name === chartName);
    const links = [];
    if (series) {
      const patch = {
        ...WHOLE_VIEW,
        kind: series.kind,
        // A rule weighs time or bytes. Live objects are those of the last snapshot.
        total: series.unit !== "samples" && !series.kind.startsWith("cpu"),
        range: series.snapshots.length > 0 ? "" : range,
        search: frame ? exactQuery(frame) : "",
      };
      const text = frame ? `${withoutPackage(frame)} in ${series.title}` : `Open ${series.title}`;
      links.push(button(`${text} ›`, () => store.change(patch), { class: "link" }));
    }
    if (chart) {
      const reveal = () => {
        store.change({ range, versus: "" });
        this.timeline.reveal(chart.name);
      };
      links.push(button(`${chart.title} chart ›`, reveal, { class: "link" }));
    }
    return links;
  }
}
