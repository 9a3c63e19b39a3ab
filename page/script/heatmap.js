import { button, fill, make, prepareCanvas, setPressed, swatch } from "./dom.js";
import { formatAmount, formatDuration, formatMoment, formatRange } from "./format.js";
import { NS_PER_MS } from "./head.js";
import { CELLS_HEIGHT, HEATMAP_HEIGHT, outlineRange, paintHeat } from "./heatmap_paint.js";
import { remembering } from "./remembering.js";
import { parseRange } from "./state.js";
import { styleValue } from "./theme.js";
import { TimeGrid } from "./time_grid.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Head } from "./head.js" */
/** @import { Heat } from "./heatmap_paint.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { Store } from "./store.js" */
/** @import { Tooltip } from "./tooltip.js" */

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
  const { timeMs, firstMs, lastMs, trie, leaves, thread } = stacks;
  const span = parseRange(spanText) ?? [
    Math.max(0, Math.min(firstMs, head.startMs - head.originMs)),
    Math.max(lastMs + head.bucketMs, head.endMs - head.originMs),
  ];
  const grid = new TimeGrid(span, head.bucketMs, width);
  const holds = mask && trie.markSubtrees(trie.outermost(mask));
  const sums = grid.sum(timeMs, (at) =>
    !holds || holds[leaves[at]] || mask[head.threads[thread[at]].name] ? weights[at] : 0,
  );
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
  /** The cell that the keys or the pointer have reached, and where a range being made began. */
  #cell = 0;
  /** @type {number | null} */
  #anchor = null;
  #makesSecond = false;

  /**
   * @param {Store} store
   * @param {Tooltip} tooltip
   * @param {(message: string) => void} say
   */
  constructor(store, tooltip, say) {
    this.store = store;
    this.tooltip = tooltip;
    this.say = say;
    this.compare = button("Compare with…", () => this.#arm(!this.#makesSecond), {
      title: "Then drag a second range",
    });
    this.zoomIn = button("Zoom in", () => store.change({ span: this.#selectedSpan() }));
    this.zoomOut = button("Zoom out", () => store.change({ span: "" }));
    this.all = button("Select all", () => store.change({ range: "", versus: "" }));
    const bar = make("div", { class: "end" }, this.compare, this.zoomIn, this.zoomOut, this.all);
    this.frame = make("div", { style: `height:${HEATMAP_HEIGHT}px` }, this.#canvas);
    this.element = make(
      "section",
      { class: "heatmap", hidden: "" },
      make("div", { class: "caption" }, this.#caption, bar),
      this.frame,
    );
    new ResizeObserver(() => this.#draw()).observe(this.frame);
    this.#listen();
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    this.#analysis = analysis;
    this.element.hidden = !analysis.hasHeatmap;
    this.compare.disabled = this.zoomIn.disabled = this.all.disabled = analysis.range === null;
    this.zoomOut.hidden = parseRange(analysis.state.span) === null;
    this.#draw();
  }

  #listen() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#anchor = this.#cell = this.#cellUnder(event);
      if (event.shiftKey) this.#arm(true);
      this.#draw();
    });
    canvas.addEventListener("pointermove", (event) => {
      const before = this.#cell;
      this.#cell = this.#cellUnder(event);
      if (this.#anchor !== null && this.#cell !== before) this.#draw();
      this.tooltip.show(
        event,
        ...this.#describe().map((line, at) => make(at === 0 ? "strong" : "div", {}, line)),
      );
    });
    canvas.addEventListener("pointerup", () => this.#anchor !== null && this.#commit());
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("pointerleave", () => this.tooltip.hide());
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    canvas.addEventListener("focus", () => this.#draw());
    canvas.addEventListener("blur", () => this.#draw());
  }

  /** @param {boolean} makesSecond */
  #arm(makesSecond) {
    this.#makesSecond = makesSecond && this.#analysis?.range !== null;
    setPressed(this.compare, this.#makesSecond);
  }

  #selectedSpan() {
    const ends = this.#ranges().flat();
    return `${Math.min(...ends)}-${Math.max(...ends)}`;
  }

  /** Those in force, or as they will be when the one being made is done. */
  #ranges() {
    const { range = null, secondRange = null } = this.#analysis ?? {};
    const made =
      this.#anchor === null ? null : (this.#heat?.grid.rangeOf(this.#anchor, this.#cell) ?? null);
    const ranges = !made ? [range, secondRange] : this.#makesSecond ? [range, made] : [made];
    return ranges.filter((each) => each !== null);
  }

  #commit() {
    const [range, versus = ""] = this.#ranges().map((each) => each.join("-"));
    this.#anchor = null;
    this.#arm(false);
    this.store.change({ range, versus });
  }

  #cancel() {
    this.#anchor = null;
    this.#arm(false);
    this.#draw();
  }

  /** @param {PointerEvent} event */
  #cellUnder({ offsetX, offsetY }) {
    if (!this.#heat) return 0;
    const { grid } = this.#heat;
    const row = Math.max(
      0,
      Math.min(Math.floor(grid.rows * (1 - offsetY / CELLS_HEIGHT)), grid.rows - 1),
    );
    return grid.clamp(Math.floor(offsetX / grid.columnWidth) * grid.rows + row);
  }

  /** The cell, or the range being made. */
  #describe() {
    if (!this.#heat || !this.#analysis) return [];
    const { grid, sums, paused, isOfMatches } = this.#heat;
    const range = grid.rangeOf(this.#anchor ?? this.#cell, this.#cell);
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

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (!this.#heat || event.ctrlKey || event.metaKey || event.altKey) return;
    const { grid } = this.#heat;
    /** @type {Record<string, number>} */
    const moves = {
      ArrowUp: 1,
      ArrowDown: -1,
      ArrowRight: grid.rows,
      ArrowLeft: -grid.rows,
      PageDown: 10 * grid.rows,
      PageUp: -10 * grid.rows,
      Home: -Infinity,
      End: Infinity,
    };
    if (event.key in moves) {
      this.#anchor = event.shiftKey ? (this.#anchor ?? this.#cell) : null;
      this.#cell = grid.clamp(this.#cell + moves[event.key]);
      this.#draw();
      this.say(this.#describe().join(" · "));
    } else if (event.key === "Enter") {
      this.#anchor ??= this.#cell;
      if (event.shiftKey) this.#arm(true);
      this.#commit();
    } else if (event.key === "Escape" && (this.#anchor !== null || this.#makesSecond)) {
      this.#cancel();
    } else {
      return;
    }
    event.preventDefault();
  }

  #draw() {
    const width = this.frame.clientWidth;
    if (!this.#analysis?.hasHeatmap || width === 0) return;
    const { head, stacks, filtered, matches, state } = this.#analysis;
    const heat = (this.#heat = this.#measure(
      head,
      stacks,
      filtered,
      matches?.mask,
      state.span,
      width,
    ));
    const { grid } = heat;
    this.#cell = grid.clamp(this.#cell);
    const context = prepareCanvas(this.#canvas, width, HEATMAP_HEIGHT);
    paintHeat(context, heat, this.#ranges());
    if (this.#canvas.matches(":focus-visible")) {
      outlineRange(context, grid, grid.rangeOf(this.#cell, this.#cell), styleValue("accent"));
    }
    const duration = (/** @type {number} */ ms) =>
      formatDuration(ms * NS_PER_MS).replace(/\.0+ /, " ");
    fill(
      this.#caption,
      make("span", {}, `A column is ${duration(grid.columnMs)}, a cell ${duration(grid.cellMs)}`),
      head.pauses.length > 0 && make("span", {}, swatch(styleValue("pause")), "GC pauses"),
      make(
        "span",
        { class: "wide" },
        this.#analysis.range ? "Shift-drag a second range to compare" : "Drag to choose a range",
      ),
    );
  }
}
