import { formatBytes, formatCount, formatDuration } from "./format.js";
import { styleValue } from "./theme.js";
import { formatClock } from "./time.js";
/** @import { TimeRange } from "./time.js" */

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {"bars" | "line" | "area" | "dots"} style
 * @property {"mean" | "max" | "sum" | "last"} summary What stands for a range of it.
 * @property {string} color A variable of the style sheet.
 * @property {[number, number][]} points Ms since the epoch, and the value. A bar begins there.
 *
 * @typedef {object} Chart
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {string} kind The profile that explains it, or "".
 * @property {number} stepMs The width of a bar.
 * @property {Line[]} lines The first is drawn on top.
 */

export const AXIS_HEIGHT = 18;
const TICK_STEPS_MS = [10, 20, 50, 100, 200, 500]
  .concat([1, 2, 5, 10, 15, 30].flatMap((step) => [step * 1e3, step * 60e3]))
  .concat([1, 2, 3, 6, 12, 24, 168, 720, 8760].map((hours) => hours * 3600e3))
  .sort((a, b) => a - b);
const TICK_SPACING = 92;

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatValue(value, unit) {
  if (unit === "fraction") return `${(100 * value).toFixed(value < 0.1 ? 1 : 0)}%`;
  if (unit === "ns") return formatDuration(value);
  if (unit === "bytes/s") return `${formatBytes(value)}/s`;
  if (unit.endsWith("bytes")) return formatBytes(value);
  return value < 10 ? `${Number(value.toFixed(2))}` : formatCount(value);
}

/** Where times lie on a canvas. */
export class TimeScale {
  /**
   * @param {number} originMs
   * @param {TimeRange} range
   * @param {number} left Room for the values' labels.
   * @param {number} right
   */
  constructor(originMs, range, left, right) {
    this.originMs = originMs;
    this.range = range;
    this.left = left;
    this.right = right;
    this.pixelsPerMs = (right - left) / (range[1] - range[0]);
  }

  /** @param {number} ms After the origin. */
  xOf(ms) {
    const x = this.left + (ms - this.range[0]) * this.pixelsPerMs;
    return Math.max(this.left, Math.min(x, this.right));
  }

  /** @param {number} x */
  msAt(x) {
    return this.range[0] + (x - this.left) / this.pixelsPerMs;
  }
}

/**
 * The line's summary within a range, or null if it has no value there.
 * @param {Line} line
 * @param {number} stepMs
 * @param {number} fromMs Since the epoch.
 * @param {number} toMs
 */
export function summarize({ points, summary, style }, stepMs, fromMs, toMs) {
  const reach = style === "bars" ? stepMs : 1;
  const values = points.flatMap(([ms, value]) => (ms + reach > fromMs && ms < toMs ? [value] : []));
  if (values.length === 0) return null;
  if (summary === "last") return values[values.length - 1];
  if (summary === "max") return values.reduce((a, b) => Math.max(a, b));
  const sum = values.reduce((a, b) => a + b);
  if (summary === "sum") return sum;
  // The recording may cover only a part of the first bar and of the last.
  const length = Math.min(values.length * stepMs, toMs - fromMs);
  return style === "bars" && toMs - fromMs >= stepMs
    ? (sum * stepMs) / length
    : sum / values.length;
}

/**
 * A round number at or above every value.
 * @param {Chart} chart
 */
function topOf({ lines, unit }) {
  const most = lines
    .flatMap(({ points }) => points)
    .reduce((a, [, value]) => Math.max(a, value), 0);
  if (most === 0) return 1;
  const base = unit.includes("bytes") ? 1024 ** Math.floor(Math.log2(most) / 10) : 1;
  const decade = base * 10 ** Math.floor(Math.log10(most / base));
  return decade * ([1, 1.5, 2, 3, 4, 5, 6, 8].find((factor) => factor * decade >= most) ?? 10);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Line} line
 * @param {number[][]} places Of each point: its x, its y and the x where its bar ends.
 * @param {number} floor
 */
function paintLine(context, { style, color }, places, floor) {
  context.fillStyle = context.strokeStyle = styleValue(color);
  if (style === "bars") {
    for (const [x, y, end] of places.filter(([, top]) => top < floor)) {
      const [span, height] = [Math.round(end) - Math.round(x), Math.max(1, floor - y)];
      context.fillRect(
        Math.round(x),
        floor - height,
        Math.max(1, span - Number(end - x > 4.5)),
        height,
      );
    }
    return;
  }
  if (style !== "dots" && places.length > 1) {
    context.beginPath();
    for (const [x, y] of places) context.lineTo(x, y);
    context.lineWidth = 1.5;
    context.lineJoin = "round";
    context.stroke();
    context.lineTo(places[places.length - 1][0], floor);
    context.lineTo(places[0][0], floor);
    context.globalAlpha = style === "area" ? 0.16 : 0;
    context.fill();
    context.globalAlpha = 1;
  }
  for (const [x, y] of style === "dots" || places.length < 16 ? places : []) {
    context.beginPath();
    context.arc(x, y, 2.5, 0, 2 * Math.PI);
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Chart} chart
 * @param {TimeScale} scale
 * @param {number} height
 */
export function paintChart(context, chart, scale, height) {
  const [top, ceiling, floor] = [topOf(chart), scale.left > 0 ? 6 : 1, height - 1];
  context.fillStyle = styleValue("line");
  context.fillRect(scale.left, floor, scale.right - scale.left, 1);
  if (scale.left > 0) {
    context.fillStyle = styleValue("sunken");
    for (const y of [ceiling, Math.round((ceiling + floor) / 2)])
      context.fillRect(scale.left, y, scale.right - scale.left, 1);
    context.font = `11px ${styleValue("font")}`;
    context.fillStyle = styleValue("muted");
    context.textAlign = "right";
    const label = formatValue(top, chart.unit).replace(/\.0+(?=\D)/, "");
    context.fillText(label, scale.left - 6, ceiling + 4, scale.left - 6);
    context.fillText("0", scale.left - 6, floor);
  }
  for (const line of chart.lines.toReversed()) {
    const places = line.points.map(([ms, value]) => [
      scale.xOf(ms - scale.originMs),
      floor - ((floor - ceiling) * value) / top,
      scale.xOf(ms - scale.originMs + chart.stepMs),
    ]);
    paintLine(context, line, places, floor);
  }
}

/**
 * Veils what lies outside the ranges, and marks their ends.
 * @param {CanvasRenderingContext2D} context
 * @param {TimeRange[]} ranges
 * @param {TimeScale} scale
 * @param {number} height
 */
export function paintRanges(context, ranges, scale, height) {
  if (ranges.length === 0) return;
  const spans = ranges.map((range) => range.map((ms) => Math.round(scale.xOf(ms))));
  context.fillStyle = styleValue("page");
  context.globalAlpha = 0.5;
  let x = scale.left;
  for (const [from, to] of [...spans.toSorted((a, b) => a[0] - b[0]), [scale.right, 0]]) {
    if (from > x) context.fillRect(x, 0, from - x, height - 1);
    x = Math.max(x, to);
  }
  spans.forEach(([from, to], at) => {
    context.fillStyle = styleValue(spans.length === 1 ? "accent" : ["less", "more"][at]);
    context.globalAlpha = 0.08;
    context.fillRect(from, 0, to - from, height);
    context.globalAlpha = 1;
    context.fillRect(from, 0, 1, height);
    context.fillRect(to - 1, 0, 1, height);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {TimeScale} scale
 */
export function paintAxis(context, scale) {
  const { originMs, range, pixelsPerMs, right } = scale;
  const least = TICK_SPACING / pixelsPerMs;
  const stepMs = TICK_STEPS_MS.find((step) => step >= least) ?? least;
  context.font = `11px ${styleValue("font")}`;
  context.textAlign = "left";
  context.fillStyle = styleValue("muted");
  const first = Math.ceil((originMs + range[0]) / stepMs) * stepMs;
  for (let ms = first; ms < originMs + range[1]; ms += stepMs) {
    const [x, label] = [Math.round(scale.xOf(ms - originMs)), formatClock(ms, stepMs)];
    context.fillRect(x, 0, 1, 5);
    if (x + 4 + context.measureText(label).width < right) context.fillText(label, x + 4, 13);
  }
}
