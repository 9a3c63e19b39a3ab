import { changeColor, frameColor, matchColor } from "./colors.js";
import { ROW_HEIGHT } from "./layout.js";
import { withoutPackage } from "./names.js";
import { isDark, styleValue } from "./theme.js";
/** @import { Box } from "./box.js" */
/** @import { Cell, Scene } from "./layout.js" */
/** @import { Matches } from "./matches.js" */
/** @import { BoxTree } from "./tree.js" */

const LABEL_PADDING = 4;
const NARROWEST_LABEL = 24;
const ELLIPSIS_WIDTH = 9;
const FEWEST_LETTERS = 3;
/** @type {Map<string, number>} Measuring whole labels would be most of a paint's time. */
const LETTER_WIDTHS = new Map();

/**
 * As much of the text as fits.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room
 */
function fittingStart(context, text, room) {
  let length = 0;
  for (const letter of text) {
    let width = LETTER_WIDTHS.get(letter);
    if (width === undefined) LETTER_WIDTHS.set(letter, (width = context.measureText(letter).width));
    room -= width;
    if (room < 0) break;
    length += letter.length;
  }
  return text.slice(0, length);
}

/**
 * The package goes first, since the class and method say more.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} room
 */
function labelFor(context, name, room) {
  if (fittingStart(context, name, room) === name) return name;
  const short = withoutPackage(name);
  if (fittingStart(context, short, room) === short) return short;
  const start = fittingStart(context, short, room - ELLIPSIS_WIDTH);
  return start.length < FEWEST_LETTERS ? "" : `${start}…`;
}

/** @type {WeakMap<Box[], { matches: Matches, holdsOne: boolean }>} Each move of the pointer paints. */
const RUN_MATCHES = new WeakMap();

/**
 * A run also counts if a match is somewhere beyond it, which shows where to zoom.
 * @param {Box[]} run
 * @param {BoxTree} tree
 * @param {Matches} matches
 */
function holdsMatch(run, tree, matches) {
  const isInside = run[0].parent?.path().some(({ name }) => matches.mask[name]);
  return run.some(
    (box) => matches.mask[box.name] || (!isInside && tree.walk.matchedWidth(box, matches) > 0),
  );
}

/**
 * Slanted lines, for frames that were inferred.
 * @param {CanvasRenderingContext2D} context
 * @param {string} color A variable of the style sheet.
 */
export function hatching(context, color) {
  const tile = new OffscreenCanvas(6, 6);
  const pen = tile.getContext("2d");
  if (pen) pen.fillStyle = styleValue(color);
  for (let at = 0; at < 6; at++) pen?.fillRect(at, 5 - at, 2, 1);
  return context.createPattern(tile, "repeat") ?? "transparent";
}

/** Draws the rows of one scene. */
export class Painter {
  /** @type {ReturnType<typeof hatching> | null} */
  #hatching = null;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   */
  constructor(context, scene) {
    this.context = context;
    this.scene = scene;
    this.dark = isDark();
    this.textColor = styleValue("label");
    this.matchColor = matchColor();
    this.density = context.getTransform().a;
    context.font = `12px ${styleValue("font")}`;
    context.textBaseline = "middle";
  }

  /**
   * @param {Cell[]} row
   * @param {number} y
   */
  paintRow(row, y) {
    for (const cell of row) this.#paintCell(cell, y);
    this.context.globalAlpha = 1;
  }

  /**
   * @param {Cell} cell
   * @param {number} y
   * @param {number} thickness
   */
  outline({ x, width }, y, thickness) {
    const { context } = this;
    context.strokeStyle = styleValue("text");
    context.lineWidth = thickness;
    const [left, right] = [this.#snap(x), this.#snap(x + width)];
    const inner = Math.max(right - left - thickness, 1);
    context.strokeRect(
      left + thickness / 2,
      this.#snap(y) + thickness / 2,
      inner,
      ROW_HEIGHT - 1 - thickness,
    );
  }

  /** @param {number} position */
  #snap(position) {
    return Math.round(position * this.density) / this.density;
  }

  /** @param {Box} box */
  #colorOf(box) {
    const { value, base } = box;
    const { weighed } = this.scene.tree;
    if (!weighed.isComparison) return frameColor(weighed, box, this.scene.byPackage, this.dark);
    return changeColor(
      weighed.changeOf(value, base) / Math.max(value, base * weighed.baseScale),
      this.dark,
    );
  }

  /** @param {Cell} cell */
  #isMatch({ box, run }) {
    const { matches } = this.scene;
    if (!matches) return false;
    if (!run) return matches.mask[box.name] === 1;
    let known = RUN_MATCHES.get(run);
    if (known?.matches !== matches) {
      known = { matches, holdsOne: holdsMatch(run, this.scene.tree, matches) };
      RUN_MATCHES.set(run, known);
    }
    return known.holdsOne;
  }

  /**
   * @param {Cell} cell
   * @param {number} y
   */
  #paintCell(cell, y) {
    const { context, scene } = this;
    const { box, run } = cell;
    const { names, isComparison } = scene.tree.weighed;
    const isMatch = this.#isMatch(cell);
    const left = this.#snap(cell.x);
    const span = this.#snap(cell.x + cell.width) - left;
    if (span === 0 && !isMatch) return;

    const isFaded =
      box.depth < scene.focus.depth ||
      (!isMatch && scene.matches !== null && scene.matches.allWidth > 0);
    context.globalAlpha = isMatch ? 1 : (isFaded ? 0.45 : 1) * (run ? 0.55 : 1);
    context.fillStyle = isMatch && !isComparison ? this.matchColor : this.#colorOf(box);
    const gap = span >= 3 ? 1 / Math.ceil(this.density) : 0;
    context.fillRect(
      left,
      this.#snap(y),
      Math.max(span - gap, 1 / this.density),
      this.#snap(y + ROW_HEIGHT) - this.#snap(y) - this.#snap(1),
    );
    if (box.inferred > 0) {
      context.fillStyle = this.#hatching ??= hatching(context, "hatch");
      const part = ((span - gap) * box.inferred) / (box.value + box.base);
      context.fillRect(left + span - gap - part, this.#snap(y), part, ROW_HEIGHT - 1);
    }
    if (run || span < NARROWEST_LABEL) return;

    const room = span - 2 * LABEL_PADDING;
    context.globalAlpha = isFaded && !isMatch ? 0.7 : 1;
    context.fillStyle = this.textColor;
    context.fillText(
      labelFor(context, names[box.name], room),
      left + LABEL_PADDING,
      y + ROW_HEIGHT / 2,
      room + 2,
    );
  }
}
