import { button, Choice, make } from "./dom.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Head } from "./head.js" */
/** @import { Store } from "./store.js" */

/** @type {Record<string, string>} */
const UNIT_TITLES = { ns: "Time", bytes: "Bytes", "sampled-bytes": "Sampled bytes" };

/** The kinds of profile, and what the chosen one is weighed by. */
export class Tabs {
  /**
   * @param {Head} head
   * @param {Store} store
   */
  constructor(head, store) {
    this.store = store;
    const kinds = head.series.map(({ kind }) => kind);
    // Live objects by site and by holder are two views of one tab.
    this.hasBothLiveViews = kinds.includes("live") && kinds.includes("retained");
    this.kinds = kinds.filter((kind) => kind !== "retained" || !this.hasBothLiveViews);
    this.tabs = this.kinds.map((kind) =>
      button(head.series[kinds.indexOf(kind)].title, () => this.#open(kind), { role: "tab" }),
    );
    const list = make("div", { role: "tablist", "aria-label": "Kind of profile" }, ...this.tabs);
    list.addEventListener("keydown", (event) => this.#onKey(event));
    this.liveView = new Choice(
      "Group live objects by",
      { live: "Allocation site", retained: "Holder" },
      (kind) => this.#open(kind),
    );
    this.measure = new Choice("Weigh by", { count: "Samples", total: "Total" }, (measure) =>
      store.change({ total: measure === "total" }),
    );
    this.element = make("nav", {}, list, this.liveView.element, this.measure.element);
  }

  /** @param {number} index */
  openAt(index) {
    if (index in this.kinds) this.#open(this.kinds[index]);
  }

  /** @param {Analysis} analysis */
  show({ series: { kind, unit }, state }) {
    const chosen = this.kinds.includes(kind) ? kind : "live";
    this.tabs.forEach((tab, at) => {
      tab.setAttribute("aria-selected", `${this.kinds[at] === chosen}`);
      tab.tabIndex = this.kinds[at] === chosen ? 0 : -1;
    });
    this.liveView.element.hidden = !this.hasBothLiveViews || chosen !== "live";
    this.liveView.show(kind);
    this.measure.element.hidden = unit === "samples";
    this.measure.buttons.get("total")?.replaceChildren(UNIT_TITLES[unit] ?? "Total");
    this.measure.show(state.total ? "total" : "count");
  }

  /** @param {string} kind */
  #open(kind) {
    this.store.change({ kind, zoom: "", callers: "", callees: "" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const from = this.tabs.findIndex((tab) => tab === event.target);
    const to = (from + (event.key === "ArrowLeft" ? this.tabs.length - 1 : 1)) % this.tabs.length;
    this.tabs[to].focus();
    this.openAt(to);
    event.preventDefault();
  }
}
