import { matchLabels, setsUnderFrame } from "./labels.js";
import { latestSnapshots } from "./snapshots.js";
/** @import { Head, Series } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { State } from "./state.js" */
/** @import { TimeRange } from "./time.js" */
/** @import { Shape } from "./trie.js" */

/**
 * A number for each sample or node. In a comparison `value` is the new side's.
 * @typedef {{ value: Float64Array, base: Float64Array | null }} Sides
 */

/**
 * Sets to 0 the weight of each sample that holds one of the names, or of each that holds none.
 * @param {Float64Array} weights
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {Uint8Array} mask By name.
 * @param {boolean} dropHolders
 */
function dropByName(weights, head, { trie, leaves, thread }, mask, dropHolders) {
  const holds = trie.markSubtrees(trie.outermost(mask));
  for (let sample = 0; sample < weights.length; sample++) {
    const isHolder = holds[leaves[sample]] === 1 || mask[head.threads[thread[sample]].name] === 1;
    if (isHolder === dropHolders) weights[sample] = 0;
  }
  return weights;
}

/**
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {Float64Array} weights
 * @param {Uint8Array} mask By name.
 */
export function matchedWeights(head, stacks, weights, mask) {
  return dropByName(weights.slice(), head, stacks, mask, false);
}

/**
 * @param {Float64Array} weights
 * @param {Int32Array} column By sample.
 * @param {boolean[]} isKept By the column's value.
 */
function keepBy(weights, column, isKept) {
  for (let sample = 0; sample < weights.length; sample++) {
    if (!isKept[column[sample]]) weights[sample] = 0;
  }
}

/**
 * The parts of the state that filterSamples() depends on.
 * @param {State} state
 */
export function filterOf({ total, thread, hide, only, label, request }) {
  return /** @type {const} */ ([total, thread, hide, only, label, request]);
}

/**
 * By sample: its weight, or 0 if a filter leaves it out.
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {ReturnType<typeof filterOf>} filter
 */
export function filterSamples(head, stacks, [byTotal, threads, hidden, required, labels, request]) {
  const weights = (byTotal ? stacks.total : stacks.count).slice();
  if (threads.length > 0) {
    const chosen = new Set(threads);
    const isChosen = head.threads.map(({ label, group }) => chosen.has(label) || chosen.has(group));
    keepBy(weights, stacks.thread, isChosen);
  }
  if (labels.length > 0 || request !== "")
    keepBy(weights, stacks.labelSet, matchLabels(head.labelSets, labels, request));
  // The frames of a split by label are in no stack, but can be hidden or kept like the others.
  const drop = (/** @type {string} */ name, /** @type {boolean} */ dropHolders) => {
    const holders = setsUnderFrame(head.labelSets, name);
    if (holders)
      keepBy(
        weights,
        stacks.labelSet,
        holders.map((isHolder) => isHolder !== dropHolders),
      );
    else dropByName(weights, head, stacks, head.names.maskOf([name]), dropHolders);
  };
  for (const name of hidden) drop(name, true);
  for (const name of required) drop(name, false);
  return weights;
}

/**
 * @param {Head} head
 * @param {Series} series
 * @param {Stacks} stacks
 * @param {Float64Array} weights
 * @param {TimeRange[]} ranges
 * @returns {Sides}
 */
export function chooseSides(head, series, { isNew, timeMs, snapshot }, weights, ranges) {
  const where = (/** @type {(sample: number) => boolean} */ isKept) =>
    weights.map((weight, at) => (isKept(at) ? weight : 0));
  const within = (/** @type {TimeRange | undefined} */ range) => {
    if (series.snapshots.length > 0) {
      const latest = new Set(latestSnapshots(head, series, range).map(({ number }) => number));
      return where((at) => latest.has(snapshot[at]));
    }
    return range ? where((at) => timeMs[at] >= range[0] && timeMs[at] < range[1]) : weights;
  };
  if (head.settings.diff)
    return { value: where((at) => isNew[at] === 1), base: where((at) => isNew[at] === 0) };
  return { value: within(ranges.at(-1)), base: ranges.length === 2 ? within(ranges[0]) : null };
}

/**
 * @param {Shape} shape
 * @param {Float64Array} weights
 */
function sumUpwards({ trie, leaves }, weights) {
  const { parent } = trie;
  const totals = new Float64Array(trie.count);
  for (let sample = 0; sample < leaves.length; sample++) totals[leaves[sample]] += weights[sample];
  for (let node = trie.count - 1; node > 0; node--) totals[parent[node]] += totals[node];
  return totals;
}

/**
 * By node: the weight of the stacks that pass through it.
 * @param {Shape} shape
 * @param {Sides} samples
 * @returns {Sides}
 */
export function totalsOf(shape, { value, base }) {
  return { value: sumUpwards(shape, value), base: base && sumUpwards(shape, base) };
}

/** The stacks that are on show, with what each weighs. */
export class Weighed {
  /**
   * @param {Head} head
   * @param {string} kind
   * @param {Shape} shape
   * @param {Sides} samples
   * @param {Sides} totals
   * @param {boolean} normalize
   * @param {string} widths In a comparison, which side gives a box its width: new, base or both.
   */
  constructor(head, kind, { trie, leaves, rootNames }, samples, totals, normalize, widths) {
    this.names = head.names.texts;
    /** Otherwise the frames are fields and GC roots. */
    this.isOfCode = kind !== "retained";
    this.trie = trie;
    this.leaves = leaves;
    this.rootNames = rootNames;
    this.samples = samples;
    this.totals = totals;
    this.isComparison = totals.base !== null;
    this.allValue = totals.value[0];
    this.allBase = totals.base?.[0] ?? 0;
    this.isNormalized = normalize && this.allValue > 0 && this.allBase > 0;
    this.baseScale = this.isNormalized ? this.allValue / this.allBase : 1;
    this.valueFactor = this.isComparison && widths === "base" ? 0 : 1;
    this.baseFactor = widths === "new" ? 0 : this.baseScale;
    this.allWidth = this.widthOf(this.allValue, this.allBase);
  }

  /**
   * @param {number} value
   * @param {number} base
   */
  widthOf(value, base) {
    return value * this.valueFactor + base * this.baseFactor;
  }

  /** @param {number} node */
  widthOfNode(node) {
    return this.widthOf(this.totals.value[node], this.totals.base ? this.totals.base[node] : 0);
  }

  /**
   * How much more the new side has. What is left by rounding counts as nothing.
   * @param {number} value
   * @param {number} base
   */
  changeOf(value, base) {
    const change = value - base * this.baseScale;
    return Math.abs(change) > value * 1e-13 ? change : 0;
  }
}
