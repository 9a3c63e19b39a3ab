/** @import { TimeRange } from "./time.js" */

const NARROWEST_COLUMN = 6;

/**
 * The least of 1, 2, 5, 10, 20 and so on that is at least this much.
 * @param {number} least
 */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
}

/** Time cut into cells, which run up each column and then on to the next. */
export class TimeGrid {
  /**
   * @param {TimeRange} span
   * @param {number} bucketMs
   * @param {number} width
   */
  constructor([from, to], bucketMs, width) {
    const columnBuckets = roundStep(
      (to - from) / bucketMs / Math.max(1, width / NARROWEST_COLUMN - 1),
    );
    this.rows = columnBuckets <= 20 ? columnBuckets : columnBuckets % 25 === 0 ? 25 : 20;
    this.columnMs = columnBuckets * bucketMs;
    this.cellMs = this.columnMs / this.rows;
    this.fromMs = Math.floor(from / this.columnMs) * this.columnMs;
    this.cellCount = Math.max(1, Math.ceil((to - this.fromMs) / this.cellMs));
    this.columns = Math.ceil(this.cellCount / this.rows);
    this.columnWidth = width / this.columns;
  }

  /**
   * It may lie outside the grid.
   * @param {number} ms
   */
  cellAt(ms) {
    return Math.floor((ms - this.fromMs) / this.cellMs);
  }

  /** @param {number} cell */
  clamp(cell) {
    return Math.max(0, Math.min(cell, this.cellCount - 1));
  }

  /**
   * From the earlier cell's start to the later one's end.
   * @param {number} one
   * @param {number} other
   * @returns {TimeRange}
   */
  rangeOf(one, other) {
    return [
      this.fromMs + Math.min(one, other) * this.cellMs,
      this.fromMs + (Math.max(one, other) + 1) * this.cellMs,
    ];
  }

  /**
   * The first and last cells that a range touches.
   * @param {TimeRange} range
   */
  cellsOf([from, to]) {
    return [this.cellAt(from), Math.ceil((to - this.fromMs) / this.cellMs) - 1];
  }

  /**
   * By cell: the sum of the weights.
   * @param {Float64Array} timesMs
   * @param {Float64Array} weights
   */
  sum(timesMs, weights) {
    const sums = new Float64Array(this.cellCount);
    for (let index = 0; index < timesMs.length; index++) {
      const cell = this.cellAt(timesMs[index]);
      if (cell >= 0 && cell < sums.length) sums[cell] += weights[index];
    }
    return sums;
  }

  /**
   * By cell: how many ms of it the JVM was paused.
   * @param {{ afterOriginMs: number, durationMs: number }[]} pauses
   */
  pausedMs(pauses) {
    const sums = new Float64Array(this.cellCount);
    for (const { afterOriginMs: start, durationMs } of pauses) {
      const last = Math.min(this.cellAt(start + durationMs), this.cellCount - 1);
      for (let cell = Math.max(0, this.cellAt(start)); cell <= last; cell++) {
        const [from, to] = this.rangeOf(cell, cell);
        sums[cell] += Math.min(to, start + durationMs) - Math.max(from, start);
      }
    }
    return sums;
  }
}
