import { caveatOf, filtersOf } from "./describe.js";
import { button, Choice, fill, iconButton, make, setPressed } from "./dom.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Filter } from "./describe.js" */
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
  show(analysis) {
    const { state, weighed } = analysis;
    const caveat = caveatOf(analysis);
    fill(
      this.#chips,
      ...filtersOf(analysis).map((filter) => this.#chip(filter)),
      caveat !== "" && make("span", { class: "caveat" }, caveat),
    );
    this.widths.show(state.widths);
    setPressed(this.normalize, state.normalize);
    this.comparison.hidden = !weighed.isComparison;
    this.element.hidden = !weighed.isComparison && !this.#chips.hasChildNodes();
  }

  /** @param {Filter} filter */
  #chip({ label, text, without }) {
    const remove = iconButton("close", "Remove", () => this.store.change(without));
    remove.setAttribute("aria-label", `Remove ${label} ${text}`);
    return make(
      "span",
      { class: "chip", title: text },
      make("small", {}, label),
      make("span", {}, text),
      remove,
    );
  }
}
