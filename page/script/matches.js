/** @import { Weighed } from "./weights.js" */

/** Where in the stacks the names of a search are. */
export class Matches {
  /** @type {Uint8Array | null} */
  #holders = null;

  /**
   * @param {Weighed} weighed
   * @param {Uint8Array} mask By name.
   */
  constructor(weighed, mask) {
    this.trie = weighed.trie;
    this.mask = mask;
    this.nodes = this.trie.outermost(mask);
    this.widthBefore = new Float64Array(this.nodes.length + 1);
    for (let at = 0; at < this.nodes.length; at++) {
      this.widthBefore[at + 1] = this.widthBefore[at] + weighed.widthOfNode(this.nodes[at]);
    }
    this.allWidth = this.widthBefore[this.nodes.length];
    const { value, base } = weighed.totals;
    this.allValue = this.nodes.reduce((sum, node) => sum + value[node], 0);
    this.allBase = base ? this.nodes.reduce((sum, node) => sum + base[node], 0) : 0;
  }

  /** By node: 1 if it matches, or one above it does. */
  get holders() {
    return (this.#holders ??= this.trie.markSubtrees(this.nodes));
  }

  /**
   * The width of the stacks whose first match is at this node or below it.
   * @param {number} node
   */
  widthBelow(node) {
    return (
      this.widthBefore[this.#countBefore(this.trie.end[node])] -
      this.widthBefore[this.#countBefore(node)]
    );
  }

  /** @param {number} node */
  #countBefore(node) {
    let low = 0;
    for (let high = this.nodes.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.nodes[middle] < node) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
