import { Box } from "./box.js";
/** @import { Matches } from "./matches.js" */
/** @import { Weighed } from "./weights.js" */

/**
 * Which way a tree reads the stacks. A box's members are numbers that only its walk understands.
 * @typedef {object} Walk
 * @property {boolean} isTowardsCallers
 * @property {(root: Box) => void} start Fills in the root.
 * @property {(box: Box, tree: BoxTree) => void} expand Adds to the children that childNamed() gives.
 * @property {(box: Box, matches: Matches) => number} matchedWidth Of a box with no match on its path.
 * @property {(box: Box) => Uint8Array} markLeaves By node: 1 if a stack that ends there is in the box.
 */

/** Boxes that are made only when they are looked at, so that the cost follows what is visible. */
export class BoxTree {
  /** By name, while one box's children are being made. @type {(Box | null)[]} */
  #childByName;

  /**
   * @param {Weighed} weighed
   * @param {Walk} walk
   * @param {number} rootName
   */
  constructor(weighed, walk, rootName) {
    this.weighed = weighed;
    this.walk = walk;
    this.root = new Box(null, rootName);
    walk.start(this.root);
    this.root.width = weighed.widthOf(this.root.value, this.root.base);
    this.#childByName = new Array(weighed.names.length).fill(null);
  }

  /**
   * In the order of their names.
   * @param {Box} box
   */
  childrenOf(box) {
    if (box.children) return box.children;
    box.children = [];
    this.walk.expand(box, this);
    for (const child of box.children) {
      this.#childByName[child.name] = null;
      child.width = this.weighed.widthOf(child.value, child.base);
    }
    const { names } = this.weighed;
    return box.children.sort((a, b) => (names[a.name] < names[b.name] ? -1 : 1));
  }

  /**
   * @param {Box} box
   * @param {number} name
   */
  childNamed(box, name) {
    let child = this.#childByName[name];
    if (child === null) {
      child = this.#childByName[name] = new Box(box, name);
      box.children?.push(child);
    }
    return child;
  }

  /**
   * The last box on a path of names that is still there.
   * @param {readonly number[]} names
   */
  follow(names) {
    let box = this.root;
    for (const name of names) {
      const child = this.childrenOf(box).find((each) => each.name === name && each.width > 0);
      if (!child) break;
      box = child;
    }
    return box;
  }

  /**
   * How much of the box is stacks that hold a match.
   * @param {Box} box
   * @param {Matches} matches
   */
  matchedWidth(box, matches) {
    return box.path().some(({ name }) => matches.mask[name])
      ? box.width
      : this.walk.matchedWidth(box, matches);
  }

  /**
   * The matching boxes that have no match above them, widest first.
   * @param {Matches} matches
   * @returns {Generator<Box, void>}
   */
  *matchingBoxes(matches) {
    const waiting = [this.root];
    for (let box = waiting.pop(); box; box = waiting.pop()) {
      if (matches.mask[box.name]) {
        yield box;
        continue;
      }
      for (const child of this.childrenOf(box)) {
        if (this.walk.matchedWidth(child, matches) > 0) waiting.push(child);
      }
      waiting.sort((a, b) => a.width - b.width);
    }
  }
}
