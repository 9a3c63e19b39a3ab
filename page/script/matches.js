/** @import { Weighed } from "./weights.js" */

/**
 * By name: 1 if it holds the query as text, or matches it as a pattern. So `byte[` and `lambda$0`
 * find what they spell.
 * @param {string[]} names
 * @param {string} query
 * @param {boolean} matchCase
 */
export function matchNames(names, query, matchCase) {
  const flags = matchCase && !query.startsWith("(?i)") ? "" : "i";
  const literal = new RegExp(query.replace(/[^\w\s]/g, "\\$&"), flags);
  let pattern = literal;
  try {
    pattern = new RegExp(query.replace(/^\(\?i\)/, ""), flags);
  } catch {
    // An unfinished pattern is only text.
  }
  return Uint8Array.from(names, (name, at) =>
    at > 0 && (literal.test(name) || pattern.test(name)) ? 1 : 0,
  );
}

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
