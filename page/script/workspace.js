import { filtersOf } from "./describe.js";
import { button, fill, iconButton, make } from "./dom.js";
import { leaksPanel } from "./leak_cards.js";
import { Graph } from "./graph.js";
import { MethodTable } from "./method_table.js";
import { withoutPackage } from "./names.js";
import { parsePath, WHOLE_VIEW } from "./state.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { GraphListener } from "./graph.js" */
/** @import { Head } from "./head.js" */
/** @import { Scene } from "./layout.js" */
/** @import { Store } from "./store.js" */
/** @import { BoxTree } from "./tree.js" */

/**
 * @param {Analysis} analysis
 * @param {BoxTree} tree
 * @param {string} zoom
 * @param {boolean} growsUp
 * @returns {Scene}
 */
function sceneOf({ head, state, weighed, matches, unit, byPackage }, tree, zoom, growsUp) {
  const leastWidth = state.minwidth ? (weighed.allWidth * head.settings.minWidthPercent) / 100 : 0;
  return {
    tree,
    focus: tree.follow(parsePath(zoom)),
    growsUp,
    matches,
    leastWidth,
    unit,
    byPackage,
  };
}

/** @param {Analysis} analysis */
function mainScene(analysis) {
  return sceneOf(analysis, analysis.tree, analysis.state.zoom, analysis.state.layout !== "icicle");
}

/**
 * What is drawn: the one graph, or the chosen method's callers and callees.
 * @param {Analysis} analysis
 */
function scenesOf(analysis) {
  const { state } = analysis;
  const trees = state.table && analysis.methodTrees;
  if (!trees) return [mainScene(analysis)];
  return [
    sceneOf(analysis, trees.callers, state.callers, true),
    sceneOf(analysis, trees.callees, state.callees, false),
  ];
}

/** The middle of the page: the graph, or the table with a method's callers and callees. */
export class Workspace {
  #chosenName = make("b");
  #emptiness = make("p");
  #searchShown = "";
  /** Those on screen. @type {Scene[]} */
  scenes = [];

  /**
   * @param {Head} head
   * @param {Store} store
   * @param {GraphListener} listener
   * @param {(name: string, x: number, y: number) => void} openMethodMenu
   */
  constructor(head, store, listener, openMethodMenu) {
    this.graph = new Graph("Flame graph", "zoom", listener);
    this.callers = new Graph("Callers", "callers", listener);
    this.callees = new Graph("Callees", "callees", listener);
    this.table = new MethodTable(store, openMethodMenu);
    // The keys act on the chosen row, not on a frame that was pointed at earlier.
    for (const type of ["focusin", "keydown"])
      this.table.element.addEventListener(type, (event) => {
        const isFrameKey = event instanceof KeyboardEvent && event.key.length === 1;
        if (!isFrameKey) this.graphs.forEach((graph) => graph.leave());
      });
    const close = iconButton("close", "Close callers and callees", () =>
      store.change({ method: "" }),
    );
    this.sandwich = make(
      "section",
      { class: "sandwich" },
      make("h2", {}, "Callers of ", this.#chosenName, close),
      this.callers.element,
      make("h2", {}, "Callees"),
      this.callees.element,
    );
    this.clear = button("Remove all filters", () => {
      const { table, search } = store.state;
      store.change({ ...WHOLE_VIEW, table, search });
    });
    this.empty = make("div", { class: "notice" }, this.#emptiness, make("p", {}, this.clear));
    this.zoomOut = button("Reset zoom", () =>
      store.change(store.state.table ? { callers: "", callees: "" } : { zoom: "" }),
    );
    this.zoomOut.title = "Esc";
    this.leaks = leaksPanel(head, (patch) => store.change(patch));
    this.element = make(
      "main",
      {},
      this.graph.element,
      this.table.element,
      this.sandwich,
      this.empty,
      this.zoomOut,
      this.leaks,
    );
  }

  /** The graphs that can be seen. */
  get graphs() {
    if (!this.graph.element.hidden) return [this.graph];
    return this.sandwich.hidden ? [] : [this.callers, this.callees];
  }

  focus() {
    const quietly = { preventScroll: true, focusVisible: false };
    (this.graph.element.hidden ? this.table : this.graph).element.focus(quietly);
  }

  /**
   * A link names its frame exactly, and in a deep graph that frame would be out of view.
   * @param {Analysis} analysis
   */
  #revealLinkedFrame({ state, matches }) {
    const search = `${state.kind} ${state.search}`;
    const isNew = search !== this.#searchShown;
    this.#searchShown = search;
    if (!isNew || !matches || !state.search.startsWith('"') || this.graph.element.hidden) return;
    const widest = this.scenes[0].tree.matchingBoxes(matches).next().value;
    if (widest) this.graph.moveTo(widest);
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { state, series, emptiness } = analysis;
    const isEmpty = emptiness !== "";
    fill(this.#emptiness, emptiness);
    this.empty.hidden = !isEmpty;
    this.clear.hidden = filtersOf(analysis).length === 0;
    this.graph.element.hidden = isEmpty || state.table;
    this.table.element.hidden = isEmpty || !state.table;
    this.sandwich.hidden = this.table.element.hidden || !analysis.methodTrees?.callees.root.width;
    if (this.leaks)
      this.leaks.hidden = !["live", "retained"].includes(series.kind) || !this.sandwich.hidden;

    if (!this.table.element.hidden) this.table.show(analysis);
    fill(this.#chosenName, withoutPackage(state.method));
    const { graphs } = this;
    this.scenes = graphs.length > 0 ? scenesOf(analysis) : [];
    this.scenes.forEach((scene, at) => graphs[at].show(scene));
    this.#revealLinkedFrame(analysis);
    this.zoomOut.hidden = this.scenes.every(({ focus }) => focus.depth === 0);
    this.zoomOut.className = `zoom-out on ${state.table ? "of-callers" : state.layout === "icicle" ? "low" : ""}`;
  }
}
