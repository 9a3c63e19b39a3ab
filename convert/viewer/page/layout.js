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
 */

/**
 * A place in a row: one box, or a run of boxes too narrow to draw, of which `box` is the widest.
 * @typedef {{ box: Box, x: number, width: number, run: Box[] | null }} Cell
 */

export const ROW_HEIGHT = 18;
const NARROWEST_BOX = 1;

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

/**
 * The cells of each row from the root on, left to right.
 * @param {Scene} scene
 * @param {number} width
 * @returns {Cell[][]}
 */
export function layOut(scene, width) {
  if (scene.focus.width === 0) return [];
  /** @type {Cell[][]} */
  const rows = scene.focus.path().map((box) => [{ box, x: 0, width, run: null }]);
  const scale = width / scene.focus.width;
  for (;;) {
    /** @type {Cell[]} */
    const row = [];
    for (const cell of rows[rows.length - 1]) {
      if (!cell.run) placeChildren(scene, cell, scale, row);
    }
    if (row.length === 0) return rows;
    rows.push(row);
  }
}
