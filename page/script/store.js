import { fromFragment, toFragment } from "./state.js";
/** @import { State } from "./state.js" */

/**
 * Holds the state, and keeps it in the URL so that links, Back and Forward work. The browser's
 * history is the only one: Undo is Back, as far as the view that the page opened with.
 */
export class Store {
  /** How many of the page's entries lie before the current one. @type {number} */
  #step = history.state?.step ?? 0;
  /** Going back takes a moment, and the browser drops a request that comes during it. */
  #pendingUndos = 0;

  /**
   * @param {State} opening
   * @param {() => void} onChange
   */
  constructor(opening, onChange) {
    this.opening = opening;
    this.onChange = onChange;
    this.state = fromFragment(location.hash, opening);
    this.#record("replaceState", this.#step, location.href);
    addEventListener("popstate", () => {
      // An entry with no number is a fragment that the reader typed.
      this.#record("replaceState", history.state?.step ?? this.#step + 1, location.href);
      this.state = fromFragment(location.hash, opening);
      if (this.#pendingUndos > 0 && --this.#pendingUndos > 0) history.back();
      onChange();
    });
  }

  /**
   * A step that Back returns from.
   * @param {Partial<State>} patch
   */
  change(patch) {
    this.#apply(patch, true);
  }

  /**
   * A change too small to be a step, such as one more letter in the search.
   * @param {Partial<State>} patch
   */
  amend(patch) {
    this.#apply(patch, this.#step === 0);
  }

  get canUndo() {
    return this.#step > this.#pendingUndos;
  }

  get isUndoing() {
    return this.#pendingUndos > 0;
  }

  undo() {
    if (!this.canUndo) return;
    if (this.#pendingUndos++ === 0) history.back();
    this.onChange();
  }

  /**
   * @param {Partial<State>} patch
   * @param {boolean} isStep
   */
  #apply(patch, isStep) {
    const before = toFragment(this.state, this.opening);
    this.state = { ...this.state, ...patch };
    this.#pendingUndos = 0;
    const fragment = toFragment(this.state, this.opening);
    if (fragment !== before)
      this.#record(isStep ? "pushState" : "replaceState", this.#step + Number(isStep), fragment);
    this.onChange();
  }

  /**
   * @param {"pushState" | "replaceState"} method
   * @param {number} step
   * @param {string} url
   */
  #record(method, step, url) {
    try {
      history[method]({ step }, "", url);
      this.#step = step;
    } catch {
      // Sandboxed frames have no history, and Safari limits its rate. The view works without it.
    }
  }
}
