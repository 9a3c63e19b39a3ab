import { AXIS_HEIGHT, formatValue, paintAxis, paintChart } from "./chart.js";
import { paintRanges, summarize, TimeScale } from "./chart.js";
import { button, fill, make, prepareCanvas, swatch } from "./dom.js";
import { RangeChooser } from "./range_chooser.js";
import { styleValue } from "./theme.js";
import { rangeText, wholeRange } from "./time.js";
/** @import { App } from "./app.js" */
/** @import { Chart } from "./chart.js" */
/** @import { TimeRange } from "./time.js" */

const LABELS_WIDTH = 64;
const SUMMARY_WORDS = { mean: "mean ", max: "", sum: "", last: "last " };

/** Charts on one time axis. Dragging over any of them chooses a range for the whole page. */
export class Timeline {
  #hint = make("small");
  #plots = make("div", { class: "plots" });
  #axis = make("canvas", { "aria-hidden": "true" });
  /** @type {{ chart: Chart, canvas: HTMLCanvasElement, legend: HTMLElement }[]} */
  #rows = [];
  /** @type {TimeScale | null} */
  #scale = null;
  #isPointedAt = false;

  /**
   * @param {App} app
   * @param {number} height Of each chart.
   * @param {boolean} isLabelled Each chart has a title and a scale. Otherwise there is one, bare.
   */
  constructor(app, height, isLabelled) {
    this.app = app;
    this.height = height;
    this.isLabelled = isLabelled;
    const { head, store } = app;
    this.chooser = new RangeChooser(app, {
      cellUnder: ({ offsetX }) => Math.floor((this.#scale?.msAt(offsetX) ?? 0) / head.bucketMs),
      clamp: (cell) => {
        const [from, to] = wholeRange(head);
        return Math.max(from / head.bucketMs, Math.min(cell, to / head.bucketMs - 1));
      },
      rangeOf: (first, last) => [first * head.bucketMs, (last + 1) * head.bucketMs],
      moves: () => ({ ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 }),
      describe: (range, canvas) => this.#describe(range, canvas),
      draw: () => this.#draw(),
    });
    this.all = button("Select all", () => store.change({ range: "", versus: "" }));
    const buttons = make("div", { class: "end" }, this.chooser.compare, this.all);
    this.element = make(
      "section",
      { class: "timeline", "aria-label": "Time" },
      make("div", { class: "caption" }, this.#hint, buttons),
      this.#plots,
    );
    new ResizeObserver(() => this.#draw()).observe(this.#plots);
    this.#plots.addEventListener("pointerover", ({ target }) => {
      this.#isPointedAt = target instanceof HTMLCanvasElement;
    });
    this.#plots.addEventListener("pointerleave", () => {
      this.#isPointedAt = false;
      this.#draw();
    });
  }

  /**
   * @param {Chart[]} charts Each call gives as many.
   * @param {string} lead What the caption begins with.
   */
  show(charts, lead = "") {
    if (this.#rows.length === 0)
      fill(this.#plots, ...charts.map((chart) => this.#addRow(chart)), this.#axis);
    charts.forEach((chart, at) => (this.#rows[at].chart = chart));
    const { ranges } = this.chooser;
    const chosen = ranges.map((range) => rangeText(this.app.head, range)).join(" against ");
    const advice = ranges.length > 0 ? "Shift-drag to compare" : "Drag to choose a range";
    fill(
      this.#hint,
      lead !== "" && make("span", {}, lead),
      this.isLabelled && chosen !== "" && make("b", {}, chosen),
      make("span", { class: lead || chosen ? "wide" : "" }, `${advice}. Times are UTC`),
    );
    this.chooser.compare.disabled = this.all.disabled = ranges.length === 0;
    this.#draw();
  }

  /** @param {string} name */
  reveal(name) {
    this.#rows.find(({ chart }) => chart.name === name)?.canvas.focus();
  }

  /** @param {Chart} chart */
  #addRow(chart) {
    const label = this.isLabelled ? `${chart.title} over time` : "Timeline";
    const canvas = make("canvas", { tabindex: "0", role: "application", "aria-label": label });
    const legend = make("div", { class: "legend" });
    this.#rows.push({ chart, canvas, legend });
    this.chooser.listenTo(canvas);
    const series = this.app.head.series.find(({ kind }) => kind === chart.kind);
    const open = () => this.app.tabs.openKind(chart.kind);
    const attributes = { class: "link", "aria-label": `Stacks of ${chart.title}` };
    const caption = make(
      "figcaption",
      {},
      make("h3", {}, chart.title),
      legend,
      series ? button("Stacks ›", open, attributes) : null,
    );
    return make("figure", { "data-chart": chart.name }, this.isLabelled && caption, canvas);
  }

  /**
   * Each line's name, colour and summary.
   * @param {Chart} chart
   * @param {TimeRange | undefined} range
   */
  #figures({ lines, stepMs, unit }, range) {
    const { head } = this.app;
    const [from, to] = (range ?? wholeRange(head)).map((ms) =>
      Math.max(head.startMs - 1, Math.min(head.originMs + ms, head.endMs + 1)),
    );
    return lines.map((line) => {
      const value = summarize(line, stepMs, from, to);
      return { ...line, text: value === null ? "no value" : formatValue(value, unit) };
    });
  }

  /**
   * @param {TimeRange} range
   * @param {HTMLCanvasElement} canvas
   */
  #describe(range, canvas) {
    const row = this.#rows.find((each) => each.canvas === canvas);
    const figures = row ? this.#figures(row.chart, range) : [];
    return [rangeText(this.app.head, range), ...figures.map(({ name, text }) => `${name} ${text}`)];
  }

  #draw() {
    const width = this.#plots.clientWidth;
    if (width === 0 || this.#rows.length === 0) return;
    const { head } = this.app;
    const left = this.isLabelled ? LABELS_WIDTH : 0;
    const scale = (this.#scale = new TimeScale(head.originMs, wholeRange(head), left, width));
    const { ranges, cell } = this.chooser;
    const hasCursor = this.#isPointedAt || this.#plots.querySelector("canvas:focus-visible");
    for (const { chart, canvas, legend } of this.#rows) {
      const context = prepareCanvas(canvas, width, this.height);
      paintChart(context, chart, scale, this.height);
      paintRanges(context, ranges, scale, this.height);
      context.fillStyle = styleValue("muted");
      const x = Math.round(scale.xOf((cell + 0.5) * head.bucketMs));
      if (hasCursor) context.fillRect(x, 0, 1, this.height);
      const entries = this.#figures(chart, ranges.at(-1)).map(({ name, color, summary, text }) =>
        make(
          "span",
          {},
          swatch(`var(--${color})`),
          `${name}${SUMMARY_WORDS[summary] ? "," : ""} ${SUMMARY_WORDS[summary]}`,
          make("b", {}, text),
        ),
      );
      fill(legend, ...entries);
    }
    paintAxis(prepareCanvas(this.#axis, width, AXIS_HEIGHT), scale);
  }
}
