import { button, fill, iconButton, make } from "./dom.js";
import { findingsPanel } from "./leak_cards.js";
import { Graph } from "./graph.js";
import { MethodTable } from "./method_table.js";
import { withoutPackage } from "./names.js";
import { parsePath } from "./state.js";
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
function sceneOf({ head, state, weighed, matches, unit }, tree, zoom, growsUp) {
  const leastWidth = state.minwidth ? (weighed.allWidth * head.settings.minWidthPercent) / 100 : 0;
  return { tree, focus: tree.follow(parsePath(zoom)), growsUp, matches, leastWidth, unit };
}

/** @param {Analysis} analysis */
function mainScene(analysis) {
  return sceneOf(analysis, analysis.tree, analysis.state.zoom, analysis.state.layout !== "icicle");
}

/**
 * What is drawn: the one graph, or the chosen method's callers and callees.
 * @param {Analysis} analysis
 */
export function scenesOf(analysis) {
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
    const clear = button("Remove all filters", () =>
      store.change({ thread: [], hide: [], only: [], range: "", versus: "" }),
    );
    this.clear = make("p", {}, clear);
    this.empty = make("div", { class: "notice" }, make("p", {}, "Nothing to show."), this.clear);
    this.findings = findingsPanel(head.leaks, (search) => {
      const kind = head.series.some((series) => series.kind === "live") ? "live" : store.state.kind;
      store.change({ kind, search, case: true, zoom: "" });
    });
    this.element = make(
      "main",
      {},
      this.graph.element,
      this.table.element,
      this.sandwich,
      this.empty,
      this.findings,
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

  /** @param {Analysis} analysis */
  show(analysis) {
    const { state, weighed, series } = analysis;
    const isEmpty = weighed.allWidth === 0;
    this.empty.hidden = !isEmpty;
    this.clear.hidden =
      state.thread.length + state.hide.length + state.only.length === 0 && !analysis.range;
    this.graph.element.hidden = isEmpty || state.table;
    this.table.element.hidden = isEmpty || !state.table;
    this.sandwich.hidden = this.table.element.hidden || !analysis.methodTrees?.callees.root.width;
    if (this.findings)
      this.findings.hidden = !["live", "retained"].includes(series.kind) || !this.sandwich.hidden;

    if (!this.table.element.hidden) this.table.show(analysis);
    fill(this.#chosenName, withoutPackage(state.method));
    const { graphs } = this;
    if (graphs.length > 0) scenesOf(analysis).forEach((scene, at) => graphs[at].show(scene));
  }
}
