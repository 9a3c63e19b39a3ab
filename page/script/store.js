import { fromFragment, toFragment } from "./state.js";
/** @import { State } from "./state.js" */

/** The parts of the state that Undo restores. */
const FILTER_KEYS = /** @type {const} */ ([
  "thread",
  "hide",
  "only",
  "fold",
  "split",
  "minwidth",
  "range",
  "versus",
]);

/** Holds the state, and keeps it in the URL so that links, Back and Forward work. */
export class Store {
  /** @type {Partial<State>[]} */
  #undoable = [];

  /**
   * @param {State} opening
   * @param {() => void} onChange
   */
  constructor(opening, onChange) {
    this.opening = opening;
    this.onChange = onChange;
    this.state = fromFragment(location.hash, opening);
    addEventListener("hashchange", () => {
      this.state = fromFragment(location.hash, opening);
      onChange();
    });
  }

  /**
   * A step that Back returns from.
   * @param {Partial<State>} patch
   */
  change(patch) {
    const changed = FILTER_KEYS.filter(
      (key) => key in patch && `${patch[key]}` !== `${this.state[key]}`,
    );
    if (changed.length > 0) {
      const before = Object.fromEntries(FILTER_KEYS.map((key) => [key, this.state[key]]));
      this.#undoable.push({ ...before, zoom: this.state.zoom });
    }
    this.#apply(patch, true);
  }

  /**
   * A change too small to be a step, such as one more letter in the search.
   * @param {Partial<State>} patch
   */
  amend(patch) {
    this.#apply(patch, false);
  }

  get canUndo() {
    return this.#undoable.length > 0;
  }

  undo() {
    const patch = this.#undoable.pop();
    if (patch) this.#apply(patch, true);
  }

  /**
   * @param {Partial<State>} patch
   * @param {boolean} isStep
   */
  #apply(patch, isStep) {
    const before = toFragment(this.state, this.opening);
    this.state = { ...this.state, ...patch };
    const fragment = toFragment(this.state, this.opening);
    try {
      if (fragment !== before) history[isStep ? "pushState" : "replaceState"](null, "", fragment);
    } catch {
      // Sandboxed frames have no history, and Safari limits its rate. The view works without it.
    }
    this.onChange();
  }
}
