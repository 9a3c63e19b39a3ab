import { button, Choice, fill, iconButton, make, setPressed } from "./dom.js";
import { formatRange } from "./format.js";
import { withoutPackage } from "./names.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { State } from "./state.js" */
/** @import { Store } from "./store.js" */

/** Shows each filter in force, with a way to drop it, and the settings of a comparison. */
export class FilterBar {
  #chips = make("div", { class: "chips" });

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.widths = new Choice("Widths from", { both: "Both", base: "Base", new: "New" }, (widths) =>
      store.change({ widths }),
    );
    this.normalize = button(
      "Compare shares",
      () => store.change({ normalize: !store.state.normalize }),
      {
        title: "Scale the base to the size of the new profile",
      },
    );
    this.comparison = make(
      "div",
      { class: "end" },
      make("small", {}, "Widths from"),
      this.widths.element,
      this.normalize,
    );
    this.element = make("div", { class: "filters" }, this.#chips, this.comparison);
  }

  /** @param {Analysis} analysis */
  show({ state, weighed, head, range, secondRange }) {
    const listed = (/** @type {"thread" | "hide" | "only"} */ key, /** @type {string} */ label) =>
      state[key].map((name) =>
        this.#chip(label, name, { [key]: state[key].filter((each) => each !== name) }),
      );
    const { minWidthPercent } = head.settings;
    const ranges =
      range && secondRange
        ? [
            this.#chip("Base", formatRange(range), { range: state.versus, versus: "" }),
            this.#chip("New", formatRange(secondRange), { versus: "" }),
          ]
        : [range && this.#chip("Time", formatRange(range), { range: "" })];
    fill(
      this.#chips,
      ...ranges,
      ...listed("thread", "Thread"),
      ...listed("only", "Only"),
      ...listed("hide", "Hidden"),
      state.minwidth &&
        minWidthPercent > 0 &&
        this.#chip("At least", `${minWidthPercent}%`, { minwidth: false }),
    );
    this.widths.show(state.widths);
    setPressed(this.normalize, state.normalize);
    this.comparison.hidden = !weighed.isComparison;
    this.element.hidden = !weighed.isComparison && !this.#chips.hasChildNodes();
  }

  /**
   * @param {string} label
   * @param {string} text
   * @param {Partial<State>} without
   */
  #chip(label, text, without) {
    const remove = iconButton("close", "Remove", () => this.store.change(without));
    remove.setAttribute("aria-label", `Remove ${label} ${text}`);
    return make(
      "span",
      { class: "chip", title: text },
      make("small", {}, label),
      make("span", {}, withoutPackage(text)),
      remove,
    );
  }
}
