/** @import { Head } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { Shape } from "./trie.js" */

/**
 * A number for each sample or node. In a comparison `value` is the new side's.
 * @typedef {{ value: Float64Array, base: Float64Array | null }} Sides
 */

/**
 * From and to, in ms after the head's origin.
 * @typedef {[number, number]} TimeRange
 */

/**
 * Sets to 0 the weight of each sample that holds one of the names, or of each that holds none.
 * @param {Float64Array} weights
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {readonly string[]} names
 * @param {boolean} dropHolders
 */
function dropByName(weights, head, { trie, leaves, thread }, names, dropHolders) {
  const mask = head.names.maskOf(names);
  const holds = trie.markSubtrees(trie.outermost(mask));
  for (let sample = 0; sample < weights.length; sample++) {
    const isHolder = holds[leaves[sample]] === 1 || mask[head.threads[thread[sample]].name] === 1;
    if (isHolder === dropHolders) weights[sample] = 0;
  }
}

/**
 * By sample: its weight, or 0 if a filter leaves it out.
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {boolean} byTotal
 * @param {readonly string[]} threads Labels and groups; none means all.
 * @param {readonly string[]} hidden
 * @param {readonly string[]} required
 */
export function filterSamples(head, stacks, byTotal, threads, hidden, required) {
  const weights = (byTotal ? stacks.total : stacks.count).slice();
  if (threads.length > 0) {
    const chosen = new Set(threads);
    const isChosen = head.threads.map(({ label, group }) => chosen.has(label) || chosen.has(group));
    for (let sample = 0; sample < weights.length; sample++) {
      if (!isChosen[stacks.thread[sample]]) weights[sample] = 0;
    }
  }
  if (hidden.length > 0) dropByName(weights, head, stacks, hidden, true);
  for (const name of required) dropByName(weights, head, stacks, [name], false);
  return weights;
}

/**
 * @param {Stacks} stacks
 * @param {Float64Array} weights
 * @param {boolean} isDiff
 * @param {TimeRange | null} range
 * @param {TimeRange | null} secondRange
 * @returns {Sides}
 */
export function chooseSides({ isNew, timeMs }, weights, isDiff, range, secondRange) {
  const ofSide = (/** @type {number} */ side) =>
    weights.map((weight, at) => (isNew[at] === side ? weight : 0));
  const within = (/** @type {TimeRange} */ [from, to]) =>
    weights.map((weight, at) => (timeMs[at] >= from && timeMs[at] < to ? weight : 0));
  if (isDiff) return { value: ofSide(1), base: ofSide(0) };
  if (range && secondRange) return { value: within(secondRange), base: within(range) };
  return { value: range ? within(range) : weights, base: null };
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
  constructor(head, kind, { trie, leaves, threadNames }, samples, totals, normalize, widths) {
    this.names = head.names.texts;
    /** Otherwise the frames are fields and GC roots. */
    this.isOfCode = kind !== "retained";
    this.trie = trie;
    this.leaves = leaves;
    this.threadNames = threadNames;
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
