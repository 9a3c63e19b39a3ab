/** @import { TimeRange } from "./time.js" */
/** @import { Weighed } from "./weights.js" */

export const NS_PER_MS = 1e6;
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const TIME_UNITS = /** @type {const} */ ([
  ["h", 3600e9],
  ["min", 60e9],
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
]);
const WHOLE_NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function formatCount(value) {
  return WHOLE_NUMBER.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} value */
function threeDigits(value) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power =
    bytes < 1024 ? 0 : Math.min(Math.floor(Math.log2(bytes) / 10), BYTE_UNITS.length - 1);
  return `${power ? threeDigits(bytes / 1024 ** power) : Math.round(bytes)} ${BYTE_UNITS[power]}`;
}

/** @param {number} ns */
export function formatDuration(ns) {
  // Minutes and hours only once there are several: 90 s reads better than 1.50 min.
  const unit = TIME_UNITS.find(([, size]) => ns >= (size > 1e9 ? 5 * size : size));
  return unit ? `${threeDigits(ns / unit[1])} ${unit[0]}` : `${Math.round(ns)} ns`;
}

/**
 * Short, for a table's cell.
 * @param {number} value
 * @param {string} unit
 */
export function formatShort(value, unit) {
  if (unit === "ns") return formatDuration(value);
  return unit.endsWith("bytes") ? formatBytes(value) : formatCount(value);
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatAmount(value, unit) {
  if (unit === "samples") return counted(value, "sample");
  return formatShort(value, unit) + (unit === "sampled-bytes" ? " sampled" : "");
}

/**
 * With every digit, where formatAmount() rounds; otherwise "".
 * @param {number} value
 * @param {string} unit
 */
export function formatExact(value, unit) {
  if (unit === "ns") return `${formatCount(value)} ns`;
  return unit.endsWith("bytes") ? counted(value, "byte") : "";
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole > 0 ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/**
 * In the unit, or in points of the whole where shares are compared.
 * @param {number} change
 * @param {Weighed} weighed
 * @param {string} unit
 */
export function formatChange(change, weighed, unit) {
  if (change === 0) return "0";
  const size = Math.abs(change);
  const amount = weighed.isNormalized
    ? formatShare(size, weighed.allValue).replace("%", " pt")
    : formatShort(size, unit);
  return (change > 0 ? "+" : "−") + amount;
}

/**
 * In UTC, so that a link reads the same for a colleague elsewhere.
 * @param {number} epochMs
 */
export function formatMoment(epochMs) {
  const date = new Date(Math.round(epochMs));
  const [day, time] = Number.isNaN(date.getTime()) ? ["", ""] : date.toISOString().split(/[TZ]/);
  return { day, second: time.slice(0, 8), milli: time };
}

/**
 * A time after the start: 12.5 s, 3:20 or 1:05:00.
 * @param {number} ms
 */
export function formatOffset(ms) {
  if (ms < 120e3) return `${Number((ms / 1e3).toFixed(3))} s`;
  const clock = formatMoment(ms % 3600e3)
    .milli.slice(3)
    .replace(/\.?0{1,3}$/, "");
  const hours = Math.floor(ms / 3600e3);
  return hours > 0 ? `${hours}:${clock}` : clock.replace(/^0/, "");
}

/** @param {TimeRange} range */
export function formatRange([from, to]) {
  return `${formatOffset(from)} to ${formatOffset(to)}`;
}
