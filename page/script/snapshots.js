// Live objects are counted in snapshots, which do not add up. As in `jfr2flame --live` and
// `jfrkit leaks`, each JVM's latest one in the range counts.
import { wholeRange } from "./time.js";
/** @import { Head, Series } from "./head.js" */
/** @import { TimeRange } from "./time.js" */

/** @typedef {Series["snapshots"][number]} Snapshot */

/**
 * The start of its cell, after the origin. The last may be taken just after the recording's end.
 * @param {Head} head
 * @param {Snapshot} snapshot
 */
export function cellOfSnapshot(head, { timeMs }) {
  const start = Math.floor((timeMs - head.originMs) / head.bucketMs) * head.bucketMs;
  return Math.max(0, Math.min(start, wholeRange(head)[1] - head.bucketMs));
}

/**
 * @param {Head} head
 * @param {Series} series
 * @param {TimeRange | undefined} range
 */
export function latestSnapshots(head, series, [from, to] = [0, Infinity]) {
  const inside = series.snapshots.filter((snapshot) => {
    const start = cellOfSnapshot(head, snapshot);
    return start >= from && start < to;
  });
  return inside.filter(({ process }, at) => inside[at + 1]?.process !== process);
}
