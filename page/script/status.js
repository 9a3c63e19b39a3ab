import { changeColor, typeColor, typeLabel } from "./colors.js";
import { fill, make, swatch } from "./dom.js";
import { formatAmount } from "./format.js";
import { summaryOf } from "./tooltip.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Graph } from "./graph.js" */

/** The bottom line: the current frame or what just happened, and what the colours mean. */
export class StatusBar {
  #text = make("div", { class: "status", role: "status" });
  #legend = make("div", { class: "legend" });
  element = make("footer", {}, this.#text, this.#legend);
  #summary = "";

  /** @param {Analysis} analysis */
  show({ weighed, unit, stacks }) {
    const { allValue, allBase, isComparison } = weighed;
    const [base, value] = [formatAmount(allBase, unit), formatAmount(allValue, unit)];
    this.#summary = isComparison ? `Base ${base} · New ${value}` : `${value} in all`;
    this.say(this.#summary);
    /** @type {(color: string, label: string) => HTMLElement} */
    const entry = (color, label) => make("span", {}, swatch(color), label);
    const changes = ["Only in base", "Less", "Same", "More", "Only in new"];
    const entries = isComparison
      ? changes.map((label, at) => entry(changeColor([-1, -0.35, 0, 0.35, 1][at]), label))
      : stacks.types.filter(typeLabel).map((type) => entry(typeColor(type), typeLabel(type)));
    fill(this.#legend, ...entries);
  }

  /** @param {Graph} graph */
  describe({ current, scene }) {
    if (!current || !scene) this.say(this.#summary);
    else
      fill(
        this.#text,
        make("b", {}, scene.tree.weighed.names[current.name]),
        " ",
        make("span", {}, summaryOf(current, scene)),
      );
  }

  /**
   * Says which match the current frame is.
   * @param {number} number From 1, or 0 if there is none.
   */
  announceMatch(number) {
    if (number === 0) this.say("No match");
    else this.#text.prepend(make("span", { class: "lead" }, `Match ${number}`), " ");
  }

  /** @param {string} message */
  say(message) {
    fill(this.#text, make("span", {}, message));
  }
}
