import { Analysis } from "./analysis.js";
import { frameActions, makeCommands } from "./commands.js";
import { FilterBar } from "./filter_bar.js";
import { Header } from "./header.js";
import { Heatmap } from "./heatmap.js";
import { helpDialog, listenToKeys } from "./keys.js";
import { Menu } from "./menu.js";
import { Notes } from "./notes.js";
import { loadStacks } from "./stacks.js";
import { openingState, pathText } from "./state.js";
import { StatusBar } from "./status.js";
import { Store } from "./store.js";
import { Tabs } from "./tabs.js";
import { followSystemTheme } from "./theme.js";
import { Toolbar } from "./toolbar.js";
import { Tooltip } from "./tooltip.js";
import { Workspace } from "./workspace.js";
/** @import { Commands } from "./commands.js" */
/** @import { Graph, GraphListener } from "./graph.js" */
/** @import { Head, Series } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */

/** Joins the parts of the page: each change of the state makes an analysis, which they all show. */
export class App {
  /** @type {Analysis | null} */
  analysis = null;
  /** A kind is unpacked when its tab first opens; null while that goes on. @type {Map<Series, Stacks | null>} */
  #loaded = new Map();
  /** @type {Graph | null} */
  #lastPointed = null;

  /**
   * @param {Head} head
   * @param {HTMLElement} root
   * @param {(error: unknown) => void} fail
   */
  constructor(head, root, fail) {
    this.head = head;
    this.root = root;
    this.fail = fail;
    this.store = new Store(openingState(head), () => this.render());
    /** @type {Commands} */
    const commands = makeCommands(this);
    this.menu = new Menu();
    this.tooltip = new Tooltip();
    this.status = new StatusBar();
    this.help = helpDialog(head.settings.heatmap);
    this.header = new Header(head, commands);
    this.notes = new Notes(head);
    this.tabs = new Tabs(head, this.store);
    this.toolbar = new Toolbar(this.store, commands, this.menu);
    this.filters = new FilterBar(this.store);
    this.heatmap = new Heatmap(this.store, this.tooltip, (message) => this.status.say(message));
    this.workspace = new Workspace(head, this.store, this.#graphListener(), (name, x, y) =>
      this.menu.open(x, y, frameActions(this, name, [])),
    );
    // The heat map is above the filters, so that it stays under the pointer when they appear.
    this.parts = [
      this.header,
      this.tabs,
      this.notes,
      this.toolbar,
      this.heatmap,
      this.filters,
      this.workspace,
      this.status,
    ];
    listenToKeys(this, commands);
    followSystemTheme(() => this.render());
    this.#followDensity();
  }

  render() {
    const { state } = this.store;
    const series = this.head.series.find(({ kind }) => kind === state.kind) ?? this.head.series[0];
    const stacks = this.#loaded.get(series);
    this.root.setAttribute("aria-busy", `${!stacks}`);
    if (stacks === undefined) this.#load(series).catch(this.fail);
    if (!stacks) return;

    if (!this.analysis) {
      const floating = [this.tooltip.element, this.menu.element, this.help];
      this.root.replaceChildren(...this.parts.map(({ element }) => element), ...floating);
    }
    const analysis = (this.analysis = new Analysis(this.head, series, stacks, state));
    this.tooltip.hide();
    for (const part of this.parts) part.show(analysis);
    const focused = document.activeElement;
    if (!focused || focused === document.body || focused.closest("[hidden], :disabled"))
      this.workspace.focus();
  }

  /** The graph whose frame the keys act on. */
  get currentGraph() {
    const graph = this.#lastPointed;
    return graph?.current && this.workspace.graphs.includes(graph) ? graph : null;
  }

  /** What can be done with the current frame, or else with the table's chosen method. */
  currentActions() {
    const { current: box, scene } = this.currentGraph ?? {};
    const { table, method } = this.store.state;
    if (!box || !scene) return table && method ? frameActions(this, method, []) : [];
    if (box.name === 0) return [];
    const { texts } = this.head.names;
    const names = box.path().flatMap(({ name }) => (name === 0 ? [] : [texts[name]]));
    return frameActions(
      this,
      texts[box.name],
      scene.tree.walk.isTowardsCallers ? names.reverse() : names,
    );
  }

  /** @param {Series} series */
  async #load(series) {
    this.#loaded.set(series, null);
    this.#loaded.set(series, await loadStacks(this.head, series));
    this.render();
  }

  /** @returns {GraphListener} */
  #graphListener() {
    return {
      zoom: (graph, box) => this.store.change({ [graph.zoomKey]: pathText(box) }),
      point: (graph, at) => {
        this.#lastPointed = graph;
        this.status.describe(graph);
        if (at && graph.current && graph.scene)
          this.tooltip.showBox(at, graph.current, graph.scene);
        else this.tooltip.hide();
      },
      menu: (_graph, x, y) => {
        const items = this.currentActions();
        this.tooltip.hide();
        if (items.length > 0) this.menu.open(x, y, items);
      },
    };
  }

  /** Draws again when the window moves to a screen of another density. */
  #followDensity() {
    const redraw = () => {
      this.#followDensity();
      this.render();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", redraw, {
      once: true,
    });
  }
}
