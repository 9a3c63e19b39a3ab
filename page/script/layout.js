/** @import { Box } from "./box.js" */
/** @import { Matches } from "./matches.js" */
/** @import { BoxTree } from "./tree.js" */

/**
 * What a graph shows.
 * @typedef {object} Scene
 * @property {BoxTree} tree
 * @property {Box} focus The box that fills the width.
 * @property {boolean} growsUp
 * @property {Matches | null} matches
 * @property {number} leastWidth Narrower boxes, by weight, are left out.
 * @property {string} unit
 * @property {boolean} byPackage
 */

/**
 * A place in a row: one box, or a run of boxes too narrow to draw, of which `box` is the widest.
 * @typedef {{ box: Box, x: number, width: number, run: Box[] | null }} Cell
 */

export const ROW_HEIGHT = 18;
const NARROWEST_BOX = 1;
const MOST_ROWS_AT_ONCE = 128;
const ROWS_PER_STEP = 4;

/**
 * @param {Scene} scene
 * @param {Cell} parent
 * @param {number} scale Pixels for each unit of weight.
 * @param {Cell[]} row
 */
function placeChildren({ tree, leastWidth }, parent, scale, row) {
  let { x } = parent;
  /** @type {Cell | null} */
  let narrow = null;
  for (const box of tree.childrenOf(parent.box)) {
    const width = box.width * scale;
    if (width === 0 || box.width < leastWidth) {
      narrow = null;
    } else if (width >= NARROWEST_BOX) {
      narrow = null;
      row.push({ box, x, width, run: null });
    } else if (narrow) {
      narrow.width += width;
      narrow.run?.push(box);
      if (box.width > narrow.box.width) narrow.box = box;
    } else {
      narrow = { box, x, width, run: [box] };
      row.push(narrow);
    }
    x += width;
  }
}

/** The cells of each row from the root on, left to right. Rows are made as they are asked for. */
export class Layout {
  /**
   * @param {Scene} scene
   * @param {number} width
   */
  constructor(scene, width) {
    this.scene = scene;
    this.scale = width / scene.focus.width;
    this.isComplete = scene.focus.width === 0;
    /** @type {Cell[][]} */
    this.rows = this.isComplete
      ? []
      : scene.focus.path().map((box) => [{ box, x: 0, width, run: null }]);
  }

  /** @param {number} count */
  extendTo(count) {
    while (!this.isComplete && this.rows.length < count) {
      const end = Math.min(Math.ceil(count), this.rows.length + MOST_ROWS_AT_ONCE);
      for (const cell of this.rows[this.rows.length - 1]) this.#descend(cell, end);
      this.isComplete = this.rows.length < end;
    }
    return this.rows;
  }

  /** @param {number} ms */
  extendFor(ms) {
    const deadline = performance.now() + ms;
    while (!this.isComplete && performance.now() < deadline)
      this.extendTo(this.rows.length + ROWS_PER_STEP);
  }

  /**
   * Depth first, since a box's children need the memory that the box has just brought into cache.
   * @param {Cell} parent
   * @param {number} end
   */
  #descend(parent, end) {
    const depth = parent.box.depth + 1;
    if (parent.run || depth === end) return;
    const row = this.rows[depth] ?? [];
    const first = row.length;
    placeChildren(this.scene, parent, this.scale, row);
    if (row.length > 0) this.rows[depth] = row;
    for (let at = first; at < row.length; at++) this.#descend(row[at], end);
  }
}
