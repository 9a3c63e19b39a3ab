// The view as a PNG that explains itself.
import { INFERRED_SWATCH, matchColor } from "./colors.js";
import { caveatOf, filtersOf, legendOf, matchText, totalText } from "./describe.js";
import { make, prepareCanvas } from "./dom.js";
import { recordingText } from "./header.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { hatching, Painter } from "./paint.js";
import { styleValue } from "./theme.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Scene } from "./layout.js" */

/** @typedef {{ height: number, paint: (context: CanvasRenderingContext2D) => void }} Band */

/** No browser makes a taller canvas for certain. */
const TALLEST_IMAGE = 16384;
const MARGIN = 12;
const COLUMN_WIDTH = 150;
/** Rows end where no frame is this wide. */
const NARROWEST_SAVED = 4;

/**
 * @param {string} text
 * @param {number} width
 * @param {boolean} isTitle
 * @returns {Band}
 */
function textBand(text, width, isTitle = false) {
  return {
    height: isTitle ? 24 : ROW_HEIGHT,
    paint: (context) => {
      context.font = `${isTitle ? "600 14px" : "12px"} ${styleValue("font")}`;
      context.fillStyle = styleValue(isTitle ? "text" : "muted");
      context.fillText(text, 0, isTitle ? 17 : 13, width);
    },
  };
}

/**
 * @param {Analysis} analysis
 * @returns {Band}
 */
function legendBand(analysis) {
  return {
    height: 26,
    paint: (context) => {
      context.font = `12px ${styleValue("font")}`;
      let x = 0;
      const isMarked = analysis.matches && !analysis.weighed.isComparison;
      const entries = [...legendOf(analysis), ...(isMarked ? [[matchColor(), "Match"]] : [])];
      for (const [color, label] of entries) {
        context.fillStyle = color === INFERRED_SWATCH ? hatching(context, "muted") : color;
        context.fillRect(x, 10, 10, 10);
        context.fillStyle = styleValue("muted");
        context.fillText(label, x + 15, 19);
        x += 30 + context.measureText(label).width;
      }
    },
  };
}

/**
 * @param {string[][]} rows The headings first, and the name last in each.
 * @param {number} width
 * @returns {Band[]}
 */
function tableBands(rows, width) {
  return rows.map((cells, row) => ({
    height: ROW_HEIGHT + 2,
    paint: (context) => {
      context.font = `${row === 0 ? "600 " : ""}12px ${styleValue("font")}`;
      context.fillStyle = styleValue("text");
      cells.forEach((text, at) => {
        const isName = at === cells.length - 1;
        const x = isName ? at * COLUMN_WIDTH + MARGIN : (at + 1) * COLUMN_WIDTH - MARGIN;
        context.textAlign = isName ? "left" : "right";
        context.fillText(text, x, 14, isName ? width - x : COLUMN_WIDTH);
      });
    },
  }));
}

/**
 * @param {Scene} scene
 * @param {number} width
 * @param {number} mostRows
 * @returns {Band[]}
 */
function sceneBands(scene, width, mostRows) {
  const all = new Layout(scene, width).extendTo(mostRows + 1);
  const wide = all.filter((row) => row.some((cell) => !cell.run && cell.width >= NARROWEST_SAVED));
  const rows = all.slice(0, Math.min(wide.length + 1, mostRows));
  /** @type {Band[]} */
  const bands = rows.map((row) => ({
    height: ROW_HEIGHT,
    paint: (context) => new Painter(context, scene).paintRow(row, 0),
  }));
  if (rows.length < all.length) {
    const reason = wide.length >= mostRows ? "do not fit" : "hold only frames too narrow to read";
    bands.push(textBand(`Further rows ${reason}.`, width));
  }
  return scene.growsUp ? bands.reverse() : bands;
}

/**
 * The lines above the picture.
 * @param {Analysis} analysis
 */
function captionOf(analysis) {
  const { head, state, weighed } = analysis;
  const settings = [
    totalText(analysis),
    weighed.isNormalized && "Base scaled to the new total",
    weighed.isComparison && state.widths !== "both" && `Widths from ${state.widths}`,
    !state.table && state.reverse && "Reversed",
    !state.table && state.fold && "Recursion folded",
    analysis.matches && `Search ${state.search}: ${matchText(analysis)}`,
    caveatOf(analysis),
  ];
  const filters = filtersOf(analysis).map(({ label, text }) => `${label} ${text}`);
  return [[recordingText(head)], settings, filters]
    .map((parts) => parts.filter(Boolean).join(" · "))
    .filter(Boolean);
}

/**
 * @param {Analysis} analysis
 * @param {string[][]} table The rows of the table that are on screen, if it is.
 * @param {Scene[]} scenes
 * @param {number} outerWidth
 * @returns {Promise<Blob | null>}
 */
export function viewImage(analysis, table, scenes, outerWidth) {
  const { head, series, state } = analysis;
  const width = outerWidth - 2 * MARGIN;
  const mostRows = Math.floor((TALLEST_IMAGE / ROW_HEIGHT - 2 * table.length - 16) / scenes.length);
  const titles = state.table ? [`Callers of ${state.method}`, "Callees"] : [""];
  const bands = [
    textBand(`${head.settings.title} · ${series.title}`, width, true),
    ...captionOf(analysis).map((line) => textBand(line, width)),
    ...tableBands(table, width),
    ...scenes.flatMap((scene, at) => [
      textBand(titles[at], width, state.table),
      ...sceneBands(scene, width, mostRows),
    ]),
    ...(scenes.length > 0 ? [legendBand(analysis)] : []),
  ];
  const height = bands.reduce((sum, band) => sum + band.height, 2 * MARGIN);
  const canvas = make("canvas");
  const context = prepareCanvas(canvas, outerWidth, height, 2 * height > TALLEST_IMAGE ? 1 : 2);
  context.fillStyle = styleValue("page");
  context.fillRect(0, 0, outerWidth, height);
  context.translate(MARGIN, MARGIN);
  for (const band of bands) {
    context.save();
    band.paint(context);
    context.restore();
    context.translate(0, band.height);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}
