/** As the page stores them. CLASS_FLAG marks the allocated or locked class at a stack's end. */
export const FrameType = Object.freeze({
  INTERPRETED: 0,
  COMPILED: 1,
  INLINED: 2,
  NATIVE: 3,
  CPP: 4,
  KERNEL: 5,
  C1: 6,
  PLAIN: 7,
});
export const TYPE_MASK = 7;
export const CLASS_FLAG = 8;
/** The frame was not recorded: --rejoin inferred it. */
export const INFERRED_FLAG = 16;

/**
 * A node's frame type, or CLASS_FLAG.
 * @param {number} stored
 */
export function shownType(stored) {
  return stored & CLASS_FLAG || stored & TYPE_MASK;
}

/**
 * Stacks as a tree in flat arrays, in depth-first order, so that node n's subtree is n to end[n].
 * Node 0 is the root. Siblings may have the same name: the trees of boxes join them when they are
 * drawn, which spares millions of nodes that work.
 */
export class Trie {
  /** @param {number} capacity */
  constructor(capacity) {
    this.name = new Int32Array(capacity);
    this.type = new Uint8Array(capacity);
    this.parent = new Int32Array(capacity);
    this.end = new Int32Array(capacity);
    this.count = 1;
  }

  /**
   * @param {number} parent
   * @param {number} name
   * @param {number} type
   */
  add(parent, name, type) {
    const node = this.count++;
    this.parent[node] = parent;
    this.name[node] = name;
    this.type[node] = type;
    this.end[node] = node + 1;
    return node;
  }

  /**
   * The nodes with one of these names that have no such node above them, in order.
   * @param {Uint8Array} mask By name.
   */
  outermost(mask) {
    const { name, end, count } = this;
    const found = [];
    for (let node = 1; node < count; node++) {
      if (mask[name[node]] === 0) continue;
      found.push(node);
      node = end[node] - 1;
    }
    return found;
  }

  /**
   * By node: 1 for these nodes and all below them.
   * @param {readonly number[]} nodes
   */
  markSubtrees(nodes) {
    const marks = new Uint8Array(this.count);
    for (const node of nodes) marks.fill(1, node, this.end[node]);
    return marks;
  }
}

/**
 * @typedef {object} Shape
 * @property {Trie} trie
 * @property {Int32Array} leaves By sample: the node at which its stack ends.
 * @property {Int32Array} [rootNames] By sample, where stacks begin with their thread or label: that
 *   frame's name, or 0.
 */
