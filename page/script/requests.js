import { button, fill, make } from "./dom.js";
import { counted, formatAmount, formatDuration, NS_PER_MS } from "./format.js";
import { WHOLE_VIEW } from "./state.js";
import { chosenRanges, formatClock } from "./time.js";
import { Timeline } from "./timeline.js";
/** @import { App } from "./app.js" */
/** @import { Chart } from "./chart.js" */
/** @import { Head } from "./head.js" */
/** @import { Request } from "./labels.js" */

const CHART_HEIGHT = 76;

/**
 * @param {Head} head
 * @returns {Chart}
 */
function chartOf({ requests }) {
  /** @type {[number, number][]} */
  const points = requests.map(({ startMs, durationNs }) => [startMs, durationNs]);
  return {
    name: "requests",
    title: "Duration",
    unit: "ns",
    kind: "",
    stepMs: 0,
    lines: [{ name: "Longest", style: "dots", summary: "max", color: "series", points }],
  };
}

/** The slowest requests, each with a way to the stacks that were sampled inside it. */
export class Requests {
  #title = make("h2");
  #body = make("tbody");

  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.timeline = new Timeline(app, CHART_HEIGHT, true);
    const heads = ["Duration", "Start", "Request", "Stacks"].map((text) =>
      make("th", { scope: "col" }, text),
    );
    this.element = make(
      "div",
      { class: "requests", role: "tabpanel", tabindex: "-1", "aria-label": "Slowest requests" },
      app.head.bucketMs > 0 && this.timeline.element,
      this.#title,
      make("table", {}, make("thead", {}, make("tr", {}, ...heads)), this.#body),
    );
  }

  show() {
    const { head, store } = this.app;
    this.timeline.show([chartOf(head)]);
    const ranges = chosenRanges(head, store.state);
    const shown = head.requests.filter(({ startMs, durationNs }) => {
      const start = startMs - head.originMs;
      const overlaps = ranges.map(
        ([from, to]) => start < to && start + durationNs / NS_PER_MS >= from,
      );
      return ranges.length === 0 || overlaps.includes(true);
    });
    const all = `the ${counted(head.requests.length, "slowest request")}`;
    fill(this.#title, ranges.length > 0 ? `${shown.length} of ${all}` : all.replace("t", "T"));
    fill(this.#body, ...shown.map((request) => this.#row(request)));
  }

  /** @param {Request} request */
  #row({ number, startMs, durationNs, event, thread, labels, sums }) {
    const { head, store } = this.app;
    const links = sums.flatMap(({ kind, count, total }) => {
      const series = head.series.find((each) => each.kind === kind);
      if (!series) return [];
      const isTotal = series.unit !== "samples" && total > 0;
      const amount = isTotal ? formatAmount(total, series.unit) : counted(count, "sample");
      const patch = { ...WHOLE_VIEW, kind, total: isTotal, request: `${number}` };
      return [button(`${series.title} ${amount}`, () => store.change(patch), { class: "link" })];
    });
    const share = `--share:${((100 * durationNs) / head.requests[0].durationNs).toFixed(1)}%`;
    return make(
      "tr",
      {},
      make("td", { class: "bar", style: share }, formatDuration(durationNs)),
      make("td", {}, formatClock(startMs, 1)),
      make(
        "td",
        {},
        ...[...labels].map(([key, value]) => make("span", {}, make("small", {}, key), " ", value)),
        make("small", {}, `${event} on ${head.threads[head.threadIndexes.get(thread) ?? 0].label}`),
      ),
      make("td", {}, ...(links.length > 0 ? links : [make("small", {}, "No sample fell in it")])),
    );
  }
}
