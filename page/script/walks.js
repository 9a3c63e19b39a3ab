import { BoxTree } from "./tree.js";
import { FrameType } from "./trie.js";
/** @import { Box } from "./box.js" */
/** @import { Matches } from "./matches.js" */
/** @import { Walk } from "./tree.js" */
/** @import { Sides, Weighed } from "./weights.js" */

/**
 * From callers to callees. A box's members are the nodes that it joins.
 * @implements {Walk}
 */
class CalleeWalk {
  isTowardsCallers = false;

  /**
   * @param {Weighed} weighed
   * @param {number[]} rootNodes
   */
  constructor({ trie, totals }, rootNodes) {
    this.trie = trie;
    this.totals = totals;
    this.rootNodes = rootNodes;
  }

  /** @param {Box} root */
  start(root) {
    const { value, base } = this.totals;
    root.members = this.rootNodes;
    for (const node of this.rootNodes)
      root.add(this.trie.type[node], value[node], base ? base[node] : 0);
  }

  /**
   * @param {Box} box
   * @param {BoxTree} tree
   */
  expand(box, tree) {
    const { name, type, end } = this.trie;
    const { value, base } = this.totals;
    for (const member of box.members) {
      for (let node = member + 1, last = end[member]; node < last; node = end[node]) {
        const baseWeight = base ? base[node] : 0;
        if (value[node] === 0 && baseWeight === 0) continue;
        const child = tree.childNamed(box, name[node]);
        child.members.push(node);
        child.add(type[node], value[node], baseWeight);
      }
    }
  }

  /**
   * @param {Box} box
   * @param {Matches} matches
   */
  matchedWidth(box, matches) {
    let width = 0;
    for (const node of box.members) width += matches.widthBelow(node);
    return width;
  }

  /** @param {Box} box */
  markLeaves(box) {
    return this.trie.markSubtrees(box.members);
  }
}

/**
 * From callees to callers. A box's members are climbs, each from a starting node towards the root.
 * Expanding a box hands them on to its children, but for those that have reached the root.
 * @implements {Walk}
 */
class CallerWalk {
  isTowardsCallers = true;

  /**
   * @param {Weighed} weighed
   * @param {Int32Array} starts By climb: its node.
   * @param {Sides} weights By climb.
   * @param {boolean} startsAreRoot Whether the root box stands for those nodes.
   */
  constructor(weighed, starts, weights, startsAreRoot) {
    this.weighed = weighed;
    this.starts = starts;
    this.weights = weights;
    this.startsAreRoot = startsAreRoot;
    this.rootNames = startsAreRoot ? undefined : weighed.rootNames;
    this.next = startsAreRoot ? starts.map((node) => weighed.trie.parent[node]) : starts.slice();
    this.passed = {
      names: new Int32Array(starts.length),
      types: new Uint8Array(starts.length),
      values: new Float64Array(starts.length),
    };
  }

  /** @param {Box} root */
  start(root) {
    const { value, base } = this.weights;
    const { type } = this.weighed.trie;
    this.starts.forEach((node, climb) => {
      const baseWeight = base ? base[climb] : 0;
      if (value[climb] === 0 && baseWeight === 0) return;
      root.members.push(climb);
      root.add(type[this.startsAreRoot ? node : 0], value[climb], baseWeight);
    });
  }

  /**
   * @param {Box} box
   * @param {BoxTree} tree
   */
  expand(box, tree) {
    const { rootNames } = this;
    const climbs =
      rootNames && box.depth === 0 ? this.#handToRoots(box, tree, rootNames) : box.members;
    const { names, types, values } = this.#step(climbs);
    const { base } = this.weights;
    box.members = [];
    for (let at = 0; at < climbs.length; at++) {
      const climb = climbs[at];
      const hasEnded = names[at] === 0 || names[at] === rootNames?.[climb];
      const target = hasEnded ? box : tree.childNamed(box, names[at]);
      target.members.push(climb);
      if (target !== box) target.add(types[at], values[at], base ? base[climb] : 0);
    }
  }

  /**
   * Reversed stacks still begin with their thread or label. Returns the climbs that have none.
   * @param {Box} root
   * @param {BoxTree} tree
   * @param {Int32Array} rootNames
   */
  #handToRoots(root, tree, rootNames) {
    const { value, base } = this.weights;
    for (const climb of root.members.filter((each) => rootNames[each] !== 0)) {
      const first = tree.childNamed(root, rootNames[climb]);
      first.members.push(climb);
      first.add(FrameType.PLAIN, value[climb], base ? base[climb] : 0);
    }
    return root.members.filter((climb) => rootNames[climb] === 0);
  }

  /**
   * Takes each climb one node up, and returns what it passed. The nodes are far apart in memory,
   * and in a loop without branches the processor fetches many at once.
   * @param {number[]} climbs
   */
  #step(climbs) {
    const { name, type, parent } = this.weighed.trie;
    const { value } = this.weights;
    const { next } = this;
    const { names, types, values } = this.passed;
    for (let at = 0; at < climbs.length; at++) {
      const climb = climbs[at];
      const node = next[climb];
      names[at] = name[node];
      types[at] = type[node];
      values[at] = value[climb];
      next[climb] = parent[node];
    }
    return this.passed;
  }

  /**
   * @param {Box} top
   * @param {(climb: number) => void} visit
   */
  #forEachClimb(top, visit) {
    const waiting = [top];
    for (let box = waiting.pop(); box; box = waiting.pop()) {
      for (const climb of box.members) visit(climb);
      for (const child of box.children ?? []) waiting.push(child);
    }
  }

  /**
   * @param {Box} box
   * @param {Matches} matches
   */
  matchedWidth(box, { holders }) {
    const { value, base } = this.weights;
    let width = 0;
    this.#forEachClimb(box, (climb) => {
      if (holders[this.starts[climb]])
        width += this.weighed.widthOf(value[climb], base ? base[climb] : 0);
    });
    return width;
  }

  /** @param {Box} box */
  markLeaves(box) {
    const { trie } = this.weighed;
    const marks = new Uint8Array(trie.count);
    this.#forEachClimb(box, (climb) => {
      const node = this.starts[climb];
      marks.fill(1, node, this.startsAreRoot ? trie.end[node] : node + 1);
    });
    return marks;
  }
}

/**
 * @param {Weighed} weighed
 * @param {boolean} reverse
 */
export function treeOfAll(weighed, reverse) {
  const walk = reverse
    ? new CallerWalk(weighed, weighed.leaves, weighed.samples, false)
    : new CalleeWalk(weighed, [0]);
  return new BoxTree(weighed, walk, 0);
}

/**
 * Who calls a method, and what it calls. A recursive stack counts once, at its outermost call.
 * @param {Weighed} weighed
 * @param {number} name
 */
export function treesOfMethod(weighed, name) {
  const mask = new Uint8Array(weighed.names.length);
  mask[name] = 1;
  const nodes = weighed.trie.outermost(mask);
  const atNodes = (/** @type {Float64Array} */ totals) =>
    Float64Array.from(nodes, (node) => totals[node]);
  const { value, base } = weighed.totals;
  const weights = { value: atNodes(value), base: base && atNodes(base) };
  return {
    callers: new BoxTree(
      weighed,
      new CallerWalk(weighed, Int32Array.from(nodes), weights, true),
      name,
    ),
    callees: new BoxTree(weighed, new CalleeWalk(weighed, nodes), name),
  };
}
