import { CLASS_FLAG, FrameType, INFERRED_FLAG, shownType } from "./trie.js";

/** One box of a graph: every stack that reaches this name by the same names. */
export class Box {
  /**
   * @param {Box | null} parent
   * @param {number} name
   */
  constructor(parent, name) {
    this.parent = parent;
    this.name = name;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.value = 0;
    this.base = 0;
    this.width = 0;
    /** The part of value + base in which this frame was inferred. */
    this.inferred = 0;
    /** The frame type that weighs most, or CLASS_FLAG. @type {number} */
    this.type = FrameType.PLAIN;
    /** The weight by type, once there is more than one. @type {Float64Array | null} */
    this.split = null;
    /** Null until the tree is asked for them. @type {Box[] | null} */
    this.children = null;
    /** What the tree needs to find them. @type {number[]} */
    this.members = [];
  }

  /**
   * @param {number} storedType
   * @param {number} value
   * @param {number} base
   */
  add(storedType, value, base) {
    const type = shownType(storedType);
    if (storedType & INFERRED_FLAG) this.inferred += value + base;
    if (this.split === null && type !== this.type && this.value + this.base > 0) {
      this.split = new Float64Array(CLASS_FLAG + 1);
      this.split[this.type] = this.value + this.base;
    }
    if (this.split === null || (this.split[type] += value + base) > this.split[this.type])
      this.type = type;
    this.value += value;
    this.base += base;
  }

  /** From the root to this box. */
  path() {
    /** @type {Box[]} */
    const boxes = [this];
    for (let box = this.parent; box; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}
