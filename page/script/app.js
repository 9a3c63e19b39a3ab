import { Analysis } from "./analysis.js";
import { frameActions, makeCommands } from "./commands.js";
import { make } from "./dom.js";
import { FilterBar } from "./filter_bar.js";
import { Header } from "./header.js";
import { Heatmap } from "./heatmap.js";
import { helpDialog, listenToKeys } from "./keys.js";
import { Menu } from "./menu.js";
import { Notes } from "./notes.js";
import { Overview } from "./overview.js";
import { ProfileTimeline } from "./profile_timeline.js";
import { NameSearch } from "./query.js";
import { Requests } from "./requests.js";
import { loadStacks } from "./stacks.js";
import { hasOverview, openingState, pathText } from "./state.js";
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
  /** Null on a tab that is no profile. @type {Analysis | null} */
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
    this.status = new StatusBar(this.store);
    this.search = new NameSearch(head.names.texts, () => this.render());
    this.help = helpDialog(head.bucketMs > 0);
    this.header = new Header(head, commands);
    this.notes = new Notes(head);
    this.tabs = new Tabs(head, this.store);
    this.toolbar = new Toolbar(head, this.store, commands, this.menu);
    this.workspace = new Workspace(head, this.store, this.#graphListener(), (name, x, y) =>
      this.menu.open(x, y, frameActions(this, name, [])),
    );
    // Time is above the filters, so that it stays under the pointer when they appear.
    this.profileParts = [
      this.toolbar,
      new Heatmap(this),
      new ProfileTimeline(this),
      new FilterBar(this.store),
      this.workspace,
    ];
    const elements = this.profileParts.map(({ element }) => element);
    this.profile = make("div", { class: "profile", role: "tabpanel" }, ...elements);
    /** The tabs that are no profile. @type {Map<string, Overview | Requests>} */
    this.panels = new Map();
    if (hasOverview(head)) this.panels.set("overview", new Overview(this));
    if (head.requests.length > 0) this.panels.set("requests", new Requests(this));
    listenToKeys(this, commands);
    followSystemTheme(() => this.render());
    this.#followDensity();
  }

  render() {
    const { state } = this.store;
    const { head } = this;
    const panel = this.panels.get(head.series.length > 0 ? state.tab : "overview");
    const series = panel
      ? null
      : (head.series.find(({ kind }) => kind === state.kind) ?? head.series[0]);
    const stacks = series && this.#loaded.get(series);
    const query = series && this.search.find(state.search, state.case);
    const isLoading = series !== null && !stacks;
    this.root.setAttribute("aria-busy", `${isLoading || query?.isPending || this.store.isUndoing}`);
    if (series && stacks === undefined) this.#load(series).catch(this.fail);
    if (isLoading) return;

    if (!this.profile.isConnected) this.#mount();
    const analysis = series && stacks ? new Analysis(head, series, stacks, state, query) : null;
    this.analysis = analysis;
    this.tooltip.hide();
    this.profile.hidden = !analysis;
    for (const each of this.panels.values()) each.element.hidden = each !== panel;
    this.tabs.show(series);
    for (const part of [this.header, this.notes, this.status]) part.show(analysis);
    if (analysis) for (const part of this.profileParts) part.show(analysis);
    panel?.show();
    const focused = document.activeElement;
    if (focused && focused !== document.body && !focused.closest("[hidden], :disabled")) return;
    if (panel) panel.element.focus({ preventScroll: true });
    else this.workspace.focus();
  }

  #mount() {
    const elementsOf = (/** @type {{ element: HTMLElement }[]} */ ...parts) =>
      parts.map(({ element }) => element);
    this.root.replaceChildren(
      ...elementsOf(this.header, this.tabs, this.notes, ...this.panels.values()),
      this.profile,
      ...elementsOf(this.status, this.tooltip, this.menu),
      this.help,
    );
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
