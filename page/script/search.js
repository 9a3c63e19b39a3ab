import { matchText } from "./describe.js";
import { button, iconButton, make, setPressed } from "./dom.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Box } from "./box.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Matches } from "./matches.js" */
/** @import { Store } from "./store.js" */
/** @import { BoxTree } from "./tree.js" */

/** The search field, with the matched share. */
export class SearchBox {
  input = make("input", {
    type: "search",
    placeholder: "Search: text or pattern",
    "aria-label": "Search",
    spellcheck: "false",
    autocomplete: "off",
  });
  #share = make("output", { class: "share" });

  /**
   * @param {Store} store
   * @param {(direction: number) => void} step
   */
  constructor(store, step) {
    this.input.addEventListener("input", () => {
      const patch = { search: this.input.value };
      if (store.state.search && patch.search) store.amend(patch);
      else store.change(patch);
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
    });
    this.matchCase = button("Aa", () => store.change({ case: !store.state.case }), {
      title: "Match case",
      "aria-label": "Match case",
    });
    this.steps = [
      iconButton("up", "Previous match (N)", () => step(-1)),
      iconButton("down", "Next match (n)", () => step(1)),
    ];
    this.element = make(
      "div",
      { class: "search", role: "search" },
      this.input,
      this.#share,
      this.matchCase,
      ...this.steps,
    );
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { state, matches } = analysis;
    if (this.input.value !== state.search) this.input.value = state.search;
    setPressed(this.matchCase, state.case);
    for (const step of this.steps) step.disabled = !matches || matches.allWidth === 0;
    this.#share.value = matchText(analysis);
  }
}

/** Goes from match to match in a graph, widest first. Each is found only when it is reached. */
export class MatchSteps {
  /** @type {Box[]} */
  #found = [];
  #at = -1;
  /** @type {{ tree: BoxTree, matches: Matches, rest: Generator<Box, void> } | null} */
  #search = null;

  /**
   * Returns the match's number from 1, or 0 if there is none.
   * @param {Graph} graph
   * @param {number} direction
   */
  step(graph, direction) {
    const { tree, matches } = graph.scene ?? {};
    if (!tree || !matches) return 0;
    if (this.#search?.tree !== tree || this.#search.matches !== matches) {
      this.#search = { tree, matches, rest: tree.matchingBoxes(matches) };
      this.#found = [];
      this.#at = -1;
    }
    this.#at = Math.max(0, this.#at + direction);
    if (this.#at === this.#found.length) {
      const next = this.#search.rest.next();
      if (next.done) this.#at = 0;
      else this.#found.push(next.value);
    }
    const box = this.#found[this.#at];
    if (!box) return 0;
    if (!graph.isNoticeable(box)) graph.listener.zoom(graph, surroundingsOf(box));
    graph.moveTo(box);
    return this.#at + 1;
  }
}

/**
 * The farthest caller within which the box is still easy to see.
 * @param {Box} box
 */
function surroundingsOf(box) {
  return box.path().find(({ width }) => width <= 20 * box.width) ?? box;
}
