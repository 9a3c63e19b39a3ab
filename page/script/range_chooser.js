import { button, make, setPressed } from "./dom.js";
import { chosenRanges } from "./time.js";
/** @import { App } from "./app.js" */
/** @import { TimeRange } from "./time.js" */

/**
 * A picture of time in numbered cells.
 * @typedef {object} TimeView
 * @property {(event: PointerEvent) => number} cellUnder
 * @property {(cell: number) => number} clamp
 * @property {(first: number, last: number) => TimeRange} rangeOf
 * @property {() => Record<string, number>} moves How many cells each key goes.
 * @property {(range: TimeRange, canvas: HTMLCanvasElement) => string[]} describe
 * @property {() => void} draw
 */

/** Chooses a range of time by pointer or keys, and with Shift a second one to compare with it. */
export class RangeChooser {
  /** The cell that the keys or the pointer have reached. */
  cell = 0;
  /** Where a range that is being made began. @type {number | null} */
  #anchor = null;
  #makesSecond = false;

  /**
   * @param {App} app
   * @param {TimeView} view
   */
  constructor(app, view) {
    this.app = app;
    this.view = view;
    this.compare = button("Compare with…", () => this.#arm(!this.#makesSecond), {
      title: "Then drag a second range",
    });
  }

  /** Those in force, or as they will be when the one being made is done. */
  get ranges() {
    const chosen = chosenRanges(this.app.head, this.app.store.state);
    if (this.#anchor === null) return chosen;
    return this.#makesSecond ? [...chosen.slice(0, 1), this.#marked] : [this.#marked];
  }

  /** @param {HTMLCanvasElement} canvas */
  listenTo(canvas) {
    const { view } = this;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#anchor = this.cell = view.clamp(view.cellUnder(event));
      if (event.shiftKey) this.#arm(true);
      view.draw();
    });
    canvas.addEventListener("pointermove", (event) => {
      const before = this.cell;
      this.cell = view.clamp(view.cellUnder(event));
      if (this.cell !== before) view.draw();
      const lines = view.describe(this.#marked, canvas);
      this.app.tooltip.show(
        event,
        ...lines.map((line, at) => make(at ? "div" : "strong", {}, line)),
      );
    });
    canvas.addEventListener("pointerup", () => this.#anchor !== null && this.#commit());
    canvas.addEventListener("pointercancel", () => this.#cancel());
    canvas.addEventListener("pointerleave", () => this.app.tooltip.hide());
    canvas.addEventListener("keydown", (event) => this.#onKey(event, canvas));
    canvas.addEventListener("focus", () => view.draw());
    canvas.addEventListener("blur", () => view.draw());
  }

  /** The range being made, or else the current cell. */
  get #marked() {
    const other = this.#anchor ?? this.cell;
    return this.view.rangeOf(Math.min(other, this.cell), Math.max(other, this.cell));
  }

  /** @param {boolean} makesSecond */
  #arm(makesSecond) {
    this.#makesSecond = makesSecond && this.app.store.state.range !== "";
    setPressed(this.compare, this.#makesSecond);
  }

  #commit() {
    const [range, versus = ""] = this.ranges.map((each) => each.join("-"));
    this.#anchor = null;
    this.#arm(false);
    this.app.store.change({ range, versus });
  }

  #cancel() {
    this.#anchor = null;
    this.#arm(false);
    this.view.draw();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLCanvasElement} canvas
   */
  #onKey(event, canvas) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { view } = this;
    const move = { Home: -Infinity, End: Infinity, ...view.moves() }[event.key];
    this.cell = view.clamp(this.cell);
    if (move !== undefined) {
      this.#anchor = event.shiftKey ? (this.#anchor ?? this.cell) : null;
      this.cell = view.clamp(this.cell + move);
      view.draw();
      this.app.status.say(view.describe(this.#marked, canvas).join(" · "));
    } else if (event.key === "Enter") {
      this.#anchor ??= this.cell;
      if (event.shiftKey) this.#arm(true);
      this.#commit();
    } else if (event.key === "Escape" && (this.#anchor !== null || this.#makesSecond)) {
      this.#cancel();
    } else {
      return;
    }
    event.preventDefault();
  }
}
