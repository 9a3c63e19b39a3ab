import { Cursor } from "./cursor.js";
import { openSection } from "./sections.js";
import { cellOfSnapshot } from "./snapshots.js";
import { CLASS_FLAG, INFERRED_FLAG, Trie, TYPE_MASK } from "./trie.js";
/** @import { Head, Series } from "./head.js" */

/** One kind's samples, in columns, with their stacks. */
export class Stacks {
  /**
   * @param {number} nodeCapacity
   * @param {number} size The number of samples.
   * @param {boolean} hasTimes
   * @param {boolean} hasSnapshots
   */
  constructor(nodeCapacity, size, hasTimes, hasSnapshots) {
    this.trie = new Trie(nodeCapacity);
    this.size = size;
    this.leaves = new Int32Array(size);
    this.isNew = new Uint8Array(size);
    this.thread = new Int32Array(size);
    this.labelSet = new Int32Array(size);
    /** A number in the series' list. */
    this.snapshot = new Int32Array(hasSnapshots ? size : 0);
    /** After the head's origin, or NaN. */
    this.timeMs = new Float64Array(hasTimes ? size : 0);
    /** The times of the first and last samples, if any has one. */
    this.firstMs = Infinity;
    this.lastMs = -Infinity;
    this.count = new Float64Array(size);
    this.total = new Float64Array(size);
    this.hasNegativeCounts = false;
    this.hasNegativeTotals = false;
    /** The frame types that occur, and CLASS_FLAG if a class does. @type {number[]} */
    this.types = [];
  }
}

/**
 * @param {Cursor} from
 * @param {Head} head
 * @param {Series} series
 */
function splitBlock(from, head, series) {
  const [stackCount, frameCount, sampleCount] = [from.unsigned(), from.unsigned(), from.unsigned()];
  const stored = [0, ...from.list(() => from.unsigned())];
  return {
    series,
    stackCount,
    frameCount,
    sampleCount,
    nameOfFrame: Int32Array.from(stored.map((frame) => head.siteNames.get(frame >>> 3) ?? 0)),
    typeOfFrame: Uint8Array.from(stored.map((frame) => frame & TYPE_MASK)),
    classNodeOfFrame: new Int32Array(stored.length),
    shapes: new Cursor(from.block()),
    frames: new Cursor(from.block()),
    samples: new Cursor(from.block()),
  };
}

/** @typedef {ReturnType<typeof splitBlock>} Block */

/**
 * Adds a chain of nodes below one, and returns the last. This is most of a large page's time, so
 * it fills the arrays itself, and leaves their ends to closeNodes().
 * @param {Trie} trie
 * @param {Block} block
 * @param {number} node
 * @param {number} levels
 */
function openNodes(trie, { frames, nameOfFrame, typeOfFrame }, node, levels) {
  const { name, type, parent, count } = trie;
  for (let next = count; next < count + levels; node = next++) {
    const frame = frames.unsigned();
    name[next] = nameOfFrame[frame];
    type[next] = typeOfFrame[frame];
    parent[next] = node;
  }
  trie.count += levels;
  return node;
}

/**
 * Ends the subtrees of a node and of those above it, and returns the next one up.
 * @param {Trie} trie
 * @param {number} node
 * @param {number} levels
 */
function closeNodes(trie, node, levels) {
  const { end, parent, count } = trie;
  for (; levels > 0 && node !== 0; levels--, node = parent[node]) end[node] = count;
  return node;
}

/**
 * Ms after the origin, or NaN.
 * @param {Head} head
 * @param {Series} series
 * @param {number} bucket A cell's number or, in a series of snapshots, a snapshot's.
 */
function timeOf(head, { snapshots }, bucket) {
  if (bucket === 0) return NaN;
  return snapshots.length > 0
    ? cellOfSnapshot(head, snapshots[bucket - 1])
    : (bucket - 1) * head.bucketMs;
}

/**
 * Reads samples of the stack that ends at `node`, from `index` to `end`.
 * @param {Stacks} stacks
 * @param {Block} block
 * @param {Head} head
 * @param {number} node
 * @param {number} index
 * @param {number} end
 */
function readSamples(stacks, block, head, node, index, end) {
  const { samples, classNodeOfFrame, series } = block;
  let bucket = 0;
  for (; index < end; index++) {
    stacks.isNew[index] = samples.unsigned() === 0 ? 0 : 1;
    stacks.thread[index] = head.threadIndexes.get(samples.unsigned()) ?? 0;
    const frame = samples.unsigned();
    if (frame !== 0 && classNodeOfFrame[frame] <= node) {
      const type = block.typeOfFrame[frame] | CLASS_FLAG;
      classNodeOfFrame[frame] = stacks.trie.add(node, block.nameOfFrame[frame], type);
    }
    stacks.leaves[index] = frame === 0 ? node : classNodeOfFrame[frame];
    if (head.bucketMs > 0) {
      bucket += samples.signed();
      const ms = (stacks.timeMs[index] = timeOf(head, series, bucket));
      if (series.snapshots.length > 0) stacks.snapshot[index] = bucket;
      if (ms < stacks.firstMs) stacks.firstMs = ms;
      if (ms > stacks.lastMs) stacks.lastMs = ms;
    }
    if (series.hasLabels) stacks.labelSet[index] = samples.unsigned();
    const count = samples.signed();
    const total = samples.signed();
    if (count < 0) stacks.hasNegativeCounts = true;
    if (total < 0) stacks.hasNegativeTotals = true;
    stacks.count[index] = Math.max(count, 0);
    stacks.total[index] = Math.max(total, 0);
  }
}

/**
 * @param {Stacks} stacks
 * @param {Block} block
 * @param {Head} head
 * @param {number} index That of the block's first sample.
 */
function readBlock(stacks, block, head, index) {
  const { trie } = stacks;
  const { shapes } = block;
  let node = 0;
  for (let left = block.stackCount, depth = 0; left > 0; left--) {
    const [dropped, added, count] = [shapes.unsigned(), shapes.unsigned(), shapes.unsigned()];
    node = closeNodes(trie, node, dropped);
    const first = trie.count;
    node = openNodes(trie, block, node, added);
    // Two stacks share no node that is inferred in only one of them.
    const inferred = block.series.hasInferred ? shapes.unsigned() - (depth - dropped) : 0;
    for (let at = first; at < first + inferred; at++) trie.type[at] |= INFERRED_FLAG;
    depth += added - dropped;
    readSamples(stacks, block, head, node, index, (index += count));
  }
  closeNodes(trie, node, trie.count);
  return index;
}

/** @param {Block} block One that has been read. */
function typesIn({ typeOfFrame, classNodeOfFrame }) {
  const types = typeOfFrame.map((type, frame) => (classNodeOfFrame[frame] > 0 ? CLASS_FLAG : type));
  return [...new Set(types.subarray(1))];
}

/**
 * @param {Head} head
 * @param {Series} series
 */
export async function loadStacks(head, series) {
  const blocks = await Promise.all(
    series.blocks.map(async (block) => splitBlock(await openSection(block), head, series)),
  );
  const frameCount = blocks.reduce((sum, block) => sum + block.frameCount, 0);
  const sampleCount = blocks.reduce((sum, block) => sum + block.sampleCount, 0);
  // Each sample may add a node for its class.
  const stacks = new Stacks(
    1 + frameCount + sampleCount,
    sampleCount,
    head.bucketMs > 0,
    series.snapshots.length > 0,
  );
  let index = 0;
  for (const block of blocks) index = readBlock(stacks, block, head, index);
  stacks.trie.end[0] = stacks.trie.count;
  stacks.types = [...new Set(blocks.flatMap(typesIn))].sort();
  return stacks;
}
