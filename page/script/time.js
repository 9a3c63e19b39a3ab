import { formatDuration, formatMoment, formatRange, NS_PER_MS } from "./format.js";
/** @import { Head } from "./head.js" */
/** @import { State } from "./state.js" */

/**
 * From and to, in ms after the head's origin.
 * @typedef {[number, number]} TimeRange
 */

/**
 * @param {string} text "FROM-TO"
 * @returns {TimeRange | null}
 */
export function parseRange(text) {
  const [from, to] = text.split("-").map(Number);
  return from < to && Number.isFinite(to) ? [from, to] : null;
}

/**
 * No range, the chosen one, or the base and the new one of a comparison.
 * @param {Head} head
 * @param {State} state
 */
export function chosenRanges(head, state) {
  const first = head.bucketMs > 0 && !head.settings.diff ? parseRange(state.range) : null;
  return first ? [first, parseRange(state.versus)].filter((range) => range !== null) : [];
}

/**
 * The whole cells that hold a stretch of time.
 * @param {Head} head
 * @param {number} fromMs Since the epoch.
 * @param {number} toMs
 * @returns {TimeRange}
 */
export function cellsAround({ originMs, bucketMs }, fromMs, toMs) {
  const first = Math.max(0, Math.floor((fromMs - originMs) / bucketMs));
  const end = Math.max(first + 1, Math.ceil((toMs - originMs) / bucketMs));
  return [first * bucketMs, end * bucketMs];
}

/** @param {Head} head */
export function wholeRange(head) {
  return cellsAround(head, head.startMs, head.endMs);
}

/**
 * The time of day in UTC, with as many digits as steps of this size need.
 * @param {number} epochMs
 * @param {number} stepMs
 */
export function formatClock(epochMs, stepMs) {
  const { day, milli } = formatMoment(epochMs);
  if (stepMs >= 6 * 3600e3) return `${day.slice(5)} ${milli.slice(0, 5)}`;
  const lengths = [60e3, 1e3, 100, 10, 1].findIndex((unit) => stepMs % unit === 0);
  return milli.slice(0, [5, 8, 10, 11, 12].at(lengths));
}

/**
 * Without the zeros of a round length.
 * @param {number} ms
 */
export function formatLength(ms) {
  return formatDuration(ms * NS_PER_MS)
    .replace(/(\.\d*?)0+ /, "$1 ")
    .replace(". ", " ");
}

/**
 * A heat map counts from its start, and the other charts show the time of day.
 * @param {Head} head
 * @param {TimeRange} range
 */
export function rangeText(head, range) {
  const [from, to] = range.map((ms) => formatClock(head.originMs + ms, head.bucketMs));
  const ends = head.settings.heatmap ? formatRange(range) : `${from} to ${to}`;
  return `${ends} (${formatLength(range[1] - range[0])})`;
}
