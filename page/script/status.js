import { legendOf, totalText } from "./describe.js";
import { Choice, fill, make, swatch } from "./dom.js";
import { summaryOf } from "./tooltip.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Store } from "./store.js" */

/** The bottom line: the current frame or what just happened, and what the colours mean. */
export class StatusBar {
  #text = make("div", { class: "status", role: "status" });
  #legend = make("div", { class: "legend" });
  #summary = "";

  /** @param {Store} store */
  constructor(store) {
    this.colors = new Choice("Colour by", { type: "Frame type", package: "Package" }, (color) =>
      store.change({ color }),
    );
    const key = make("div", { class: "key" }, this.#legend, this.colors.element);
    this.element = make("footer", {}, this.#text, key);
  }

  /** @param {Analysis | null} analysis */
  show(analysis) {
    this.#summary = analysis && !analysis.lacksSnapshot ? totalText(analysis) : "";
    this.say(this.#summary);
    const entries = analysis ? legendOf(analysis) : [];
    fill(this.#legend, ...entries.map(([color, label]) => make("span", {}, swatch(color), label)));
    this.element.classList.toggle("bare", !analysis);
    this.colors.element.hidden = !analysis?.mayColorByPackage;
    this.colors.show(analysis?.byPackage ? "package" : "type");
  }

  /** @param {Graph} graph */
  describe({ current, scene }) {
    if (!current || !scene) this.say(this.#summary);
    else
      fill(
        this.#text,
        make("b", {}, make("bdi", {}, scene.tree.weighed.names[current.name])),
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
