import { remembering } from "./remembering.js";
import { formatLength, wholeRange } from "./time.js";
import { Timeline } from "./timeline.js";
import { matchedWeights } from "./weights.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { App } from "./app.js" */
/** @import { Line } from "./chart.js" */
/** @import { Head } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */

const HEIGHT = 36;

/**
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {Float64Array} weights By sample.
 * @returns {[number, number][]}
 */
function sumByCell(head, { timeMs, snapshot }, weights) {
  const { bucketMs, originMs } = head;
  const sums = new Float64Array(wholeRange(head)[1] / bucketMs);
  // Snapshots do not add up, so a cell shows its latest.
  const latest = new Int32Array(sums.length);
  const cellOf = (/** @type {number} */ sample) => Math.floor(timeMs[sample] / bucketMs);
  snapshot.forEach((number, at) => (latest[cellOf(at)] = Math.max(latest[cellOf(at)], number)));
  for (let sample = 0; sample < weights.length; sample++) {
    const cell = cellOf(sample);
    if (cell < sums.length && (snapshot.length === 0 || snapshot[sample] === latest[cell]))
      sums[cell] += weights[sample];
  }
  return Array.from(sums, (sum, cell) => [originMs + cell * bucketMs, sum]);
}

/**
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {Float64Array} weights
 * @param {Uint8Array | undefined} mask
 * @returns {Line[]}
 */
function linesOf(head, stacks, weights, mask) {
  /** @type {(name: string, color: string, of: Float64Array) => Line} */
  const line = (name, color, of) => ({
    name,
    color,
    style: "bars",
    summary: stacks.snapshot.length > 0 ? "max" : "sum",
    points: sumByCell(head, stacks, of),
  });
  const all = line("Total", "series-soft", weights);
  return mask
    ? [line("Matched", "match", matchedWeights(head, stacks, weights, mask)), all]
    : [all];
}

/** The weight of the stacks on show over time, above their graph. */
export class ProfileTimeline {
  #lines = remembering(linesOf);

  /** @param {App} app */
  constructor(app) {
    this.timeline = new Timeline(app, HEIGHT, false);
    this.element = this.timeline.element;
  }

  /** @param {Analysis} analysis */
  show({ head, stacks, series, filtered, matches, unit, hasTimes }) {
    this.element.hidden = !hasTimes || head.settings.heatmap;
    if (this.element.hidden) return;
    const lines = this.#lines(head, stacks, filtered, matches?.mask);
    const chart = { name: "profile", title: "", kind: "", unit, stepMs: head.bucketMs, lines };
    const bar = series.snapshots.length > 0 ? "a snapshot" : formatLength(head.bucketMs);
    this.timeline.show([chart], `A bar is ${bar}`);
  }
}
