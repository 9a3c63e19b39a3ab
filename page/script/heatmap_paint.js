import { heatColor } from "./colors.js";
import { formatOffset } from "./format.js";
import { styleValue } from "./theme.js";
import { roundStep } from "./time_grid.js";
/** @import { TimeGrid } from "./time_grid.js" */
/** @import { TimeRange } from "./time.js" */

/**
 * @typedef {{ grid: TimeGrid, sums: Float64Array, paused: Float64Array, hottest: number,
 *             isOfMatches: boolean }} Heat
 */

export const CELLS_HEIGHT = 100;
const PAUSES_HEIGHT = 12;
export const HEATMAP_HEIGHT = CELLS_HEIGHT + PAUSES_HEIGHT + 17;

/**
 * The rectangle of a run of cells in one column, on the screen's own pixels.
 * @param {CanvasRenderingContext2D} context
 * @param {TimeGrid} grid
 * @param {number} first
 * @param {number} last
 * @returns {[number, number, number, number]}
 */
function cellRectangle(context, { rows, columnWidth }, first, last = first) {
  const density = context.getTransform().a;
  const snap = (/** @type {number} */ position) => Math.round(position * density) / density;
  const column = Math.floor(first / rows);
  const left = snap(column * columnWidth);
  const top = snap(CELLS_HEIGHT * (1 - ((last % rows) + 1) / rows));
  return [
    left,
    top,
    snap((column + 1) * columnWidth) - left,
    snap(CELLS_HEIGHT * (1 - (first % rows) / rows)) - top,
  ];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Heat} heat
 * @param {TimeRange[]} ranges All is selected if there are none.
 */
function paintCells(context, { grid, sums, hottest, isOfMatches }, ranges) {
  const empty = styleValue("sunken");
  const selected = ranges.map((range) => grid.cellsOf(range));
  sums.forEach((sum, cell) => {
    const isSelected =
      ranges.length === 0 || selected.some(([first, last]) => cell >= first && cell <= last);
    context.globalAlpha = isSelected ? 1 : 0.35;
    context.fillStyle = sum > 0 ? heatColor(Math.min(1, sum / hottest), isOfMatches) : empty;
    context.fillRect(...cellRectangle(context, grid, cell));
  });
  context.globalAlpha = 1;
}

/**
 * A bar below each column that has a pause, taller as more of the column is paused.
 * @param {CanvasRenderingContext2D} context
 * @param {Heat} heat
 */
function paintPauses(context, { grid, paused }) {
  const byColumn = new Float64Array(grid.columns);
  paused.forEach((ms, cell) => (byColumn[Math.floor(cell / grid.rows)] += ms));
  const longest = Math.max(...byColumn);
  context.fillStyle = styleValue("pause");
  byColumn.forEach((ms, column) => {
    const [left, , width] = cellRectangle(context, grid, column * grid.rows);
    if (ms > 0)
      context.fillRect(
        left,
        CELLS_HEIGHT + 2,
        width - 1,
        2 + Math.round(((PAUSES_HEIGHT - 4) * ms) / longest),
      );
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {TimeGrid} grid
 */
function paintAxis(context, { columns, columnWidth, columnMs, fromMs }) {
  let stepMs = roundStep((80 / columnWidth) * columnMs);
  if (stepMs > 20e3) stepMs = 60e3 * roundStep(stepMs / 60e3);
  context.font = `11px ${styleValue("font")}`;
  context.fillStyle = styleValue("muted");
  for (let ms = Math.ceil(fromMs / stepMs) * stepMs; ; ms += stepMs) {
    const x = Math.round(((ms - fromMs) / columnMs) * columnWidth);
    if (x > columns * columnWidth - 44) return;
    context.fillRect(x, CELLS_HEIGHT + PAUSES_HEIGHT + 2, 1, 11);
    context.fillText(formatOffset(ms), x + 4, HEATMAP_HEIGHT - 5);
  }
}

/**
 * Draws a line around a range: a part of its first column, those between, and a part of its last.
 * @param {CanvasRenderingContext2D} context
 * @param {TimeGrid} grid
 * @param {TimeRange} range
 * @param {string} color
 */
export function outlineRange(context, grid, range, color) {
  const [from, to] = grid.cellsOf(range);
  if (to < 0 || from >= grid.cellCount) return;
  const [firstLeft, firstTop, firstWidth, firstHeight] = cellRectangle(
    context,
    grid,
    grid.clamp(from),
  );
  const [lastLeft, top, lastWidth] = cellRectangle(context, grid, grid.clamp(to));
  const lastTop = Math.max(top, 1);
  const start = firstTop + firstHeight;
  const corners =
    firstLeft === lastLeft
      ? [
          [firstLeft, start],
          [firstLeft, lastTop],
          [lastLeft + lastWidth, lastTop],
          [lastLeft + lastWidth, start],
        ]
      : [
          [firstLeft, start],
          [firstLeft, 1],
          [lastLeft, 1],
          [lastLeft, lastTop],
          [lastLeft + lastWidth, lastTop],
          [lastLeft + lastWidth, CELLS_HEIGHT],
          [firstLeft + firstWidth, CELLS_HEIGHT],
          [firstLeft + firstWidth, start],
        ];
  context.beginPath();
  for (const [x, y] of corners) context.lineTo(x, y);
  context.closePath();
  context.strokeStyle = color;
  context.lineWidth = 2;
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Heat} heat
 * @param {TimeRange[]} ranges
 */
export function paintHeat(context, heat, ranges) {
  paintCells(context, heat, ranges);
  paintPauses(context, heat);
  paintAxis(context, heat.grid);
  const colors = ranges.length === 2 ? ["less", "text"] : ["text"];
  ranges.forEach((range, at) => outlineRange(context, heat.grid, range, styleValue(colors[at])));
}
