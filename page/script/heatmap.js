import { button, fill, make, prepareCanvas, swatch } from "./dom.js";
import { formatAmount, formatDuration, formatMoment, formatRange, NS_PER_MS } from "./format.js";
import { CELLS_HEIGHT, HEATMAP_HEIGHT, outlineRange, paintHeat } from "./heatmap_paint.js";
import { RangeChooser } from "./range_chooser.js";
import { remembering } from "./remembering.js";
import { styleValue } from "./theme.js";
import { formatLength, parseRange } from "./time.js";
import { TimeGrid } from "./time_grid.js";
import { matchedWeights } from "./weights.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { App } from "./app.js" */
/** @import { Head } from "./head.js" */
/** @import { Heat } from "./heatmap_paint.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { TimeRange } from "./time.js" */

/**
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {Float64Array} weights By sample.
 * @param {Uint8Array | undefined} mask By name: with one, only stacks that hold a match count.
 * @param {string} spanText
 * @param {number} width
 * @returns {Heat}
 */
function measureHeat(head, stacks, weights, mask, spanText, width) {
  const { timeMs, firstMs, lastMs } = stacks;
  const span = parseRange(spanText) ?? [
    Math.max(0, Math.min(firstMs, head.startMs - head.originMs)),
    Math.max(lastMs + head.bucketMs, head.endMs - head.originMs),
  ];
  const grid = new TimeGrid(span, head.bucketMs, width);
  const sums = grid.sum(timeMs, mask ? matchedWeights(head, stacks, weights, mask) : weights);
  // A few extreme cells should not wash out the rest.
  const warm = sums.filter((sum) => sum > 0).sort();
  const hottest = warm[Math.floor(warm.length * 0.995)] ?? 1;
  return {
    grid,
    sums,
    hottest,
    paused: grid.pausedMs(head.pauses),
    isOfMatches: mask !== undefined,
  };
}

/** Samples over time. Dragging chooses a range, and a second range compares the two. */
export class Heatmap {
  #canvas = make("canvas", { tabindex: "0", role: "application", "aria-label": "Heat map" });
  #caption = make("small");
  #measure = remembering(measureHeat);
  /** @type {Analysis | null} */
  #analysis = null;
  /** @type {Heat | null} */
  #heat = null;

  /** @param {App} app */
  constructor(app) {
    const { store } = app;
    this.chooser = new RangeChooser(app, {
      cellUnder: (event) => this.#cellUnder(event),
      clamp: (cell) => this.#heat?.grid.clamp(cell) ?? 0,
      rangeOf: (first, last) => this.#heat?.grid.rangeOf(first, last) ?? [0, 0],
      moves: () => {
        const rows = this.#heat?.grid.rows ?? 1;
        const sideways = {
          ArrowRight: rows,
          ArrowLeft: -rows,
          PageDown: 10 * rows,
          PageUp: -10 * rows,
        };
        return { ArrowUp: 1, ArrowDown: -1, ...sideways };
      },
      describe: (range) => this.#describe(range),
      draw: () => this.#draw(),
    });
    const zoomTo = (/** @type {string[]} */ spans) => store.change({ span: spans.join("_") });
    this.zoomIn = button("Zoom in", () => zoomTo([...this.#spans, this.#selectedSpan]));
    this.zoomOut = button("Zoom out", () => zoomTo(this.#spans.slice(0, -1)));
    this.all = button("Select all", () => store.change({ range: "", versus: "" }));
    const buttons = [this.chooser.compare, this.zoomIn, this.zoomOut, this.all];
    this.frame = make("div", { style: `height:${HEATMAP_HEIGHT}px` }, this.#canvas);
    this.element = make(
      "section",
      { class: "heatmap", hidden: "" },
      make("div", { class: "caption" }, this.#caption, make("div", { class: "end" }, ...buttons)),
      this.frame,
    );
    new ResizeObserver(() => this.#draw()).observe(this.frame);
    this.chooser.listenTo(this.#canvas);
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    this.#analysis = analysis;
    this.element.hidden = !analysis.hasTimes || !analysis.head.settings.heatmap;
    this.chooser.compare.disabled = this.all.disabled = analysis.ranges.length === 0;
    this.zoomIn.disabled = this.all.disabled || this.#selectedSpan === this.#spans.at(-1);
    this.zoomOut.disabled = this.#spans.length === 0;
    this.#draw();
  }

  /** Each that has been zoomed to, the one on show last. */
  get #spans() {
    return this.#analysis?.state.span.split("_").filter(parseRange) ?? [];
  }

  get #selectedSpan() {
    const ends = this.chooser.ranges.flat();
    return `${Math.min(...ends)}-${Math.max(...ends)}`;
  }

  /** @param {PointerEvent} event */
  #cellUnder({ offsetX, offsetY }) {
    if (!this.#heat) return 0;
    const { rows, columnWidth } = this.#heat.grid;
    const row = Math.max(0, Math.min(Math.floor(rows * (1 - offsetY / CELLS_HEIGHT)), rows - 1));
    return Math.floor(offsetX / columnWidth) * rows + row;
  }

  /** @param {TimeRange} range */
  #describe(range) {
    if (!this.#heat || !this.#analysis) return [];
    const { grid, sums, paused, isOfMatches } = this.#heat;
    const [first, last] = grid.cellsOf(range);
    const sumOf = (/** @type {Float64Array} */ cells) =>
      cells.subarray(first, last + 1).reduce((a, b) => a + b, 0);
    return [
      formatRange(range),
      `from ${formatMoment(this.#analysis.head.originMs + range[0]).milli} UTC`,
      formatAmount(sumOf(sums), this.#analysis.unit) + (isOfMatches ? " matched" : ""),
      ...(sumOf(paused) > 0 ? [`GC pause ${formatDuration(sumOf(paused) * NS_PER_MS)}`] : []),
    ];
  }

  #draw() {
    const width = this.frame.clientWidth;
    if (!this.#analysis || width === 0) return;
    const { head, stacks, filtered, matches, ranges } = this.#analysis;
    const span = this.#spans.at(-1) ?? "";
    const heat = (this.#heat = this.#measure(head, stacks, filtered, matches?.mask, span, width));
    const { grid } = heat;
    const context = prepareCanvas(this.#canvas, width, HEATMAP_HEIGHT);
    paintHeat(context, heat, this.chooser.ranges);
    if (this.#canvas.matches(":focus-visible")) {
      const cell = grid.clamp(this.chooser.cell);
      outlineRange(context, grid, grid.rangeOf(cell, cell), styleValue("accent"));
    }
    const [column, cell] = [grid.columnMs, grid.cellMs].map(formatLength);
    const advice =
      ranges.length > 0 ? "Shift-drag a second range to compare" : "Drag to choose a range";
    fill(
      this.#caption,
      make("span", {}, `A column is ${column}, a cell ${cell}`),
      head.pauses.length > 0 && make("span", {}, swatch(styleValue("pause")), "GC pauses"),
      make("span", { class: "wide" }, advice),
    );
  }
}
