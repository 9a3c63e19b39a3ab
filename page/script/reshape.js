import { labelFrame } from "./labels.js";
import { CLASS_FLAG, FrameType, Trie } from "./trie.js";
/** @import { Head } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { Shape } from "./trie.js" */

/**
 * Renumbers a tree in which parents come before their children into depth-first order.
 * @param {Shape} shape
 * @returns {Shape}
 */
function inDepthFirstOrder({ trie, leaves, rootNames }) {
  const sizes = new Int32Array(trie.count).fill(1);
  for (let node = trie.count - 1; node > 0; node--) sizes[trie.parent[node]] += sizes[node];
  const ordered = new Trie(trie.count);
  const places = new Int32Array(trie.count);
  // A node's end grows as its children are placed.
  ordered.end[0] = 1;
  for (let node = 1; node < trie.count; node++) {
    const parent = places[trie.parent[node]];
    ordered.count = ordered.end[parent];
    ordered.end[parent] += sizes[node];
    places[node] = ordered.add(parent, trie.name[node], trie.type[node]);
  }
  ordered.count = trie.count;
  return { trie: ordered, leaves: leaves.map((leaf) => places[leaf]), rootNames };
}

/**
 * Calls `visit` for each group of samples with the nodes that its stacks pass through, parents first.
 * @param {Shape} shape
 * @param {number[][]} groups
 * @param {(group: number, nodes: number[]) => void} visit
 */
function forEachGroup({ trie, leaves }, groups, visit) {
  const visitor = new Int32Array(trie.count).fill(-1);
  groups.forEach((samples, group) => {
    /** @type {number[]} */
    const nodes = [];
    visitor[0] = group;
    for (const sample of samples) {
      const first = nodes.length;
      for (let node = leaves[sample]; visitor[node] !== group; node = trie.parent[node]) {
        visitor[node] = group;
        nodes.push(node);
      }
      for (let low = first, high = nodes.length - 1; low < high; low++, high--) {
        [nodes[low], nodes[high]] = [nodes[high], nodes[low]];
      }
    }
    if (samples.length > 0) visit(group, nodes);
  });
}

/**
 * Puts each stack under one more frame.
 * @param {Shape} shape
 * @param {Int32Array} rootNames By sample: that frame's name, or 0 for none.
 */
function splitBy(shape, rootNames) {
  /** By name, and sparse. @type {number[][]} */
  const groups = [];
  rootNames.forEach((name, sample) => (groups[name] ??= []).push(sample));
  let capacity = 1;
  forEachGroup(shape, groups, (_, nodes) => (capacity += 1 + nodes.length));

  const { name, type, parent, count } = shape.trie;
  const trie = new Trie(capacity);
  const leaves = new Int32Array(rootNames.length);
  const copies = new Int32Array(count);
  forEachGroup(shape, groups, (root, nodes) => {
    copies[0] = root === 0 ? 0 : trie.add(0, root, FrameType.PLAIN);
    for (const node of nodes) copies[node] = trie.add(copies[parent[node]], name[node], type[node]);
    for (const sample of groups[root]) leaves[sample] = copies[shape.leaves[sample]];
  });
  return inDepthFirstOrder({ trie, leaves, rootNames });
}

/**
 * Puts each stack under a frame for its label, and that under one for its thread.
 * @param {Head} head
 * @param {Stacks} stacks
 * @param {string} key The label's, or "" for no such frame.
 * @param {boolean} byThread
 */
export function splitStacks(head, stacks, key, byThread) {
  /** @type {Shape} */
  let shape = stacks;
  if (head.labelSets.some(({ labels }) => labels.has(key))) {
    const names = head.labelSets.map((set) => head.names.find(labelFrame(set, key)));
    shape = splitBy(
      shape,
      stacks.labelSet.map((set) => names[set]),
    );
  }
  if (!byThread) return shape;
  return splitBy(
    shape,
    stacks.thread.map((thread) => thread && head.threads[thread].name),
  );
}

const RECENT_NODE_BITS = 15;

/** Builds a trie in which most equal siblings are one node. To find them all would cost more. */
class TrieJoiner {
  #recent = new Int32Array(1 << RECENT_NODE_BITS);

  /** @param {number} capacity */
  constructor(capacity) {
    this.trie = new Trie(capacity);
  }

  /**
   * @param {number} parent
   * @param {number} name
   * @param {number} type
   */
  child(parent, name, type) {
    const { trie } = this;
    const hash = Math.imul(Math.imul(name * 16 + type, 0x85ebca6b) ^ parent, 0x9e3779b1);
    const slot = hash >>> (32 - RECENT_NODE_BITS);
    const node = this.#recent[slot];
    const isEqual =
      trie.parent[node] === parent && trie.name[node] === name && trie.type[node] === type;
    return isEqual ? node : (this.#recent[slot] = trie.add(parent, name, type));
  }
}

/**
 * Cuts every loop out of every stack: a, b, c, a, d becomes a, d.
 * @param {Shape} shape
 * @param {number} nameCount
 */
export function foldRecursion({ trie: source, leaves, rootNames }, nameCount) {
  const joiner = new TrieJoiner(source.count);
  const { trie } = joiner;
  const copies = new Int32Array(source.count);
  const depths = new Int32Array(source.count);
  // The folded stack of the current node, and where in it each name was last put.
  const path = [0];
  const depthOfName = new Int32Array(nameCount);
  /** Four numbers for each open node that changed those two, to undo it with. @type {number[]} */
  const undo = [];
  let undoSize = 0;
  for (let node = 1; node < source.count; node++) {
    for (; undoSize > 0 && source.end[undo[undoSize - 4]] <= node; undoSize -= 4) {
      path[undo[undoSize - 3]] = undo[undoSize - 2];
      depthOfName[source.name[undo[undoSize - 4]]] = undo[undoSize - 1];
    }
    const name = source.name[node];
    const parent = copies[source.parent[node]];
    const known = depthOfName[name];
    const isClass = (source.type[node] & CLASS_FLAG) !== 0;
    if (!isClass && known <= depths[parent] && trie.name[path[known]] === name) {
      copies[node] = path[known];
      continue;
    }
    const depth = depths[parent] + 1;
    undo[undoSize++] = node;
    undo[undoSize++] = depth;
    undo[undoSize++] = path[depth] ?? 0;
    undo[undoSize++] = known;
    path[depth] = copies[node] = joiner.child(parent, name, source.type[node]);
    depthOfName[name] = depths[copies[node]] = depth;
  }
  return inDepthFirstOrder({ trie, leaves: leaves.map((leaf) => copies[leaf]), rootNames });
}
