import { make, prepareCanvas } from "./dom.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { Painter } from "./paint.js";
/** @import { Box } from "./box.js" */
/** @import { Scene } from "./layout.js" */

/**
 * @typedef {object} GraphListener
 * @property {(graph: Graph, box: Box) => void} zoom
 * @property {(graph: Graph, at: MouseEvent | null) => void} point The current box has changed.
 * @property {(graph: Graph, x: number, y: number) => void} menu
 */

/** Rows of context to keep in view before a box that is scrolled to. */
const CONTEXT_ROWS = 2;
const RIGHT_MARGIN = 12;
const SLICE_MS = 12;
const FIRST_SLICE_DELAY_MS = 100;

/** A flame graph or icicle on a canvas as large as its window, which scrolls over the rows. */
export class Graph {
  /** @type {Scene | null} */
  scene = null;
  /** The box that the pointer is over, or that the keys have moved to. @type {Box | null} */
  current = null;
  /** @type {Layout | null} */
  #layout = null;
  #scrollRoom = 0;
  #width = 0;
  #height = 0;
  /** How far the view has scrolled from the root, in pixels. */
  #offset = 0;
  #isByPointer = false;
  /** After a click the rows stay where they are, even if the new zoom has fewer. */
  #heldOffset = 0;
  #isClicking = false;

  /**
   * @param {string} label
   * @param {"zoom" | "callers" | "callees"} zoomKey Where the state keeps this graph's focus.
   * @param {GraphListener} listener
   */
  constructor(label, zoomKey, listener) {
    this.zoomKey = zoomKey;
    this.listener = listener;
    this.canvas = make("canvas");
    this.spacer = make("div", {}, this.canvas);
    const attributes = { class: "graph", tabindex: "0", role: "application", "aria-label": label };
    this.element = make("div", attributes, this.spacer);
    this.#listen();
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.scene;
    this.scene = scene;
    if (before?.tree !== scene.tree) this.current = null;
    const isSameView = before?.focus === scene.focus && before.growsUp === scene.growsUp;
    if (isSameView && before.leastWidth === scene.leastWidth && !this.#isResized()) {
      this.#paint();
      return;
    }
    const rowsBefore = scene.focus.depth - this.#offset / ROW_HEIGHT;
    const hasMoved =
      before?.focus.depth !== scene.focus.depth || before.tree.root.name !== scene.tree.root.name;
    this.#heldOffset = this.#isClicking ? this.#offset : 0;
    if (
      hasMoved &&
      !this.#isClicking &&
      (rowsBefore < 0 || rowsBefore * ROW_HEIGHT > this.#height / 3)
    ) {
      this.#offset = (scene.focus.depth - CONTEXT_ROWS) * ROW_HEIGHT;
    }
    this.#arrange();
  }

  /**
   * Whether the box is drawn wide enough to be noticed.
   * @param {Box} box
   */
  isNoticeable(box) {
    this.#layout?.extendTo(box.depth + 1);
    const cell = this.#cellOf(box);
    return cell !== undefined && !cell.run && cell.width >= 12;
  }

  /**
   * Makes a box the current one, and scrolls to it.
   * @param {Box} box
   */
  moveTo(box) {
    this.current = box;
    this.#isByPointer = false;
    const nearest = (box.depth + 1 + CONTEXT_ROWS) * ROW_HEIGHT - this.#height;
    this.#scrollTo(
      Math.min(Math.max(this.#offset, nearest), (box.depth - CONTEXT_ROWS) * ROW_HEIGHT),
    );
    this.listener.point(this, null);
  }

  #listen() {
    const { element, canvas, listener } = this;
    new ResizeObserver(() => this.#isResized() && this.#arrange()).observe(element);
    element.addEventListener("scroll", () => this.#onScroll());
    element.addEventListener("keydown", (event) => this.#onKey(event));
    canvas.addEventListener("mousemove", (event) => this.#pointAt(event));
    canvas.addEventListener("mouseleave", () => this.#isByPointer && this.#pointAt(null));
    canvas.addEventListener("click", (event) => {
      this.#pointAt(event);
      this.#isClicking = true;
      if (this.current) listener.zoom(this, this.current);
      this.#isClicking = false;
      this.#pointAt(event);
    });
    element.addEventListener("contextmenu", (event) => {
      const isByKey = event.target !== canvas;
      if (!isByKey) this.#pointAt(event);
      if (!this.current) return;
      event.preventDefault();
      if (isByKey) this.openMenu();
      else listener.menu(this, event.clientX, event.clientY);
    });
  }

  /** Forgets the current box. */
  leave() {
    if (this.current) this.#pointAt(null);
  }

  /** Opens the current box's menu beside it. */
  openMenu() {
    const cell = this.current && this.#cellOf(this.current);
    if (!cell) return;
    const { left, top } = this.canvas.getBoundingClientRect();
    this.listener.menu(this, left + cell.x, top + this.#yOf(cell.box.depth) + ROW_HEIGHT);
  }

  /** The margin on the right is the same with a scroll bar and without. */
  #usableWidth() {
    const { clientWidth, offsetWidth } = this.element;
    return Math.max(0, Math.min(clientWidth, offsetWidth - RIGHT_MARGIN));
  }

  #isResized() {
    return this.#usableWidth() !== this.#width || this.element.clientHeight !== this.#height;
  }

  #arrange() {
    this.#width = this.#usableWidth();
    this.#height = this.element.clientHeight;
    if (!this.scene || this.#width === 0) return;
    this.#layout = new Layout(this.scene, this.#width);
    this.#scrollTo(this.#offset);
    this.#finishLater(this.#layout, FIRST_SLICE_DELAY_MS);
  }

  /**
   * The rows beyond the window only set how far it scrolls, so they wait until it is drawn.
   * @param {Layout} layout
   * @param {number} delayMs
   */
  #finishLater(layout, delayMs = 0) {
    this.element.setAttribute("aria-busy", `${!layout.isComplete}`);
    if (layout.isComplete) return;
    setTimeout(() => {
      if (layout !== this.#layout) return;
      layout.extendFor(SLICE_MS);
      if (layout.isComplete) this.#scrollTo(this.#offset);
      this.#finishLater(layout);
    }, delayMs);
  }

  get #rows() {
    return this.#layout?.rows ?? [];
  }

  /** @param {number} offset */
  #scrollTo(offset) {
    this.#layout?.extendTo((Math.max(0, offset) + this.#height) / ROW_HEIGHT + CONTEXT_ROWS);
    this.#scrollRoom = Math.max(
      this.#heldOffset,
      (this.#rows.length + 1) * ROW_HEIGHT - this.#height,
    );
    this.spacer.style.height = `${this.#height + this.#scrollRoom}px`;
    this.#offset = Math.max(0, Math.min(offset, this.#scrollRoom));
    // The canvas must fit first: a larger one would hold the scroll position back.
    this.#paint();
    this.element.scrollTop = this.scene?.growsUp ? this.#scrollRoom - this.#offset : this.#offset;
  }

  #onScroll() {
    const { scrollTop } = this.element;
    const offset = Math.round(this.scene?.growsUp ? this.#scrollRoom - scrollTop : scrollTop);
    if (this.#isResized() || offset === this.#offset) return;
    this.#offset = offset;
    if (this.#isByPointer) this.#pointAt(null);
    this.#paint();
  }

  /** @param {number} depth */
  #yOf(depth) {
    const fromRoot = depth * ROW_HEIGHT - this.#offset;
    return this.scene?.growsUp ? this.#height - ROW_HEIGHT - fromRoot : fromRoot;
  }

  /** @param {Box} box */
  #cellOf(box) {
    return this.#rows[box.depth]?.find((cell) => cell.box === box);
  }

  #paint() {
    if (!this.scene || this.#width === 0) return;
    const painter = new Painter(prepareCanvas(this.canvas, this.#width, this.#height), this.scene);
    const end = Math.min(this.#rows.length, (this.#offset + this.#height) / ROW_HEIGHT);
    for (let depth = Math.max(0, Math.floor(this.#offset / ROW_HEIGHT)); depth < end; depth++) {
      painter.paintRow(this.#rows[depth], this.#yOf(depth));
    }
    const cell = this.current && this.#cellOf(this.current);
    if (cell) painter.outline(cell, this.#yOf(cell.box.depth), this.#isByPointer ? 1 : 2);
  }

  /** @param {MouseEvent | null} event */
  #pointAt(event) {
    let box = null;
    if (event) {
      const { left, top } = this.canvas.getBoundingClientRect();
      const [x, y] = [event.clientX - left, event.clientY - top];
      const depth = Math.floor(
        ((this.scene?.growsUp ? this.#height - y - 0.01 : y) + this.#offset) / ROW_HEIGHT,
      );
      box = this.#rows[depth]?.find((cell) => x >= cell.x && x < cell.x + cell.width)?.box ?? null;
    }
    const hasChanged = box !== this.current;
    this.current = box;
    this.#isByPointer = true;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (hasChanged) this.#paint();
    this.listener.point(this, event);
  }

  /**
   * Where an arrow key leads from a box.
   * @param {Box} box
   * @param {string} key
   */
  #neighbour(box, key) {
    if (key === "ArrowLeft" || key === "ArrowRight") {
      const row = this.#rows[box.depth] ?? [];
      return row[row.findIndex((cell) => cell.box === box) + (key === "ArrowLeft" ? -1 : 1)]?.box;
    }
    if ((key === "ArrowUp") !== this.scene?.growsUp) return box.parent;
    const children = (this.#rows[box.depth + 1] ?? []).filter((cell) => cell.box.parent === box);
    return children.sort((a, b) => b.box.width - a.box.width)[0]?.box;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (!this.scene || this.#rows.length === 0 || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const { focus } = this.scene;
    const box = this.current && this.#cellOf(this.current) ? this.current : null;
    if (event.key.startsWith("Arrow")) {
      this.moveTo(box ? (this.#neighbour(box, event.key) ?? box) : focus);
    } else if (event.key === "Enter" || event.key === "Backspace") {
      const target = event.key === "Enter" ? (box ?? focus) : (focus.parent ?? focus);
      this.listener.zoom(this, target);
      this.moveTo(target);
    } else {
      return;
    }
    event.preventDefault();
  }
}
