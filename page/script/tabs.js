import { button, Choice, make } from "./dom.js";
import { hasOverview } from "./state.js";
/** @import { Head, Series } from "./head.js" */
/** @import { Store } from "./store.js" */

/** @type {Record<string, string>} */
const UNIT_TITLES = { ns: "Time", bytes: "Bytes", "sampled-bytes": "Sampled bytes" };

/** The Overview, the kinds of profile and the requests, and what a profile is weighed by. */
export class Tabs {
  /**
   * @param {Head} head
   * @param {Store} store
   */
  constructor(head, store) {
    this.store = store;
    this.series = head.series;
    const kinds = head.series.map(({ kind }) => kind);
    // Live objects by site and by holder are two views of one tab.
    this.hasBothLiveViews = kinds.includes("live") && kinds.includes("retained");
    const profiles = head.series.filter(
      ({ kind }) => kind !== "retained" || !this.hasBothLiveViews,
    );
    /** Each has either a `tab` or a `kind`. */
    this.entries = [
      ...(hasOverview(head) ? [{ title: "Overview", tab: "overview", kind: "" }] : []),
      ...profiles.map(({ title, kind }) => ({ title, tab: "", kind })),
      ...(head.requests.length > 0 ? [{ title: "Requests", tab: "requests", kind: "" }] : []),
    ];
    this.tabs = this.entries.map(({ title }, at) =>
      button(title, () => this.openAt(at), { role: "tab" }),
    );
    const list = make("div", { role: "tablist", "aria-label": "Views" }, ...this.tabs);
    list.addEventListener("keydown", (event) => this.#onKey(event));
    this.liveView = new Choice(
      "Group live objects by",
      { live: "Allocation site", retained: "Holder" },
      (kind) => this.openKind(kind),
    );
    this.measure = new Choice("Weigh by", { count: "Samples", total: "Total" }, (measure) =>
      store.change({ total: measure === "total" }),
    );
    this.element = make("nav", {}, list, this.liveView.element, this.measure.element);
  }

  /** @param {number} index */
  openAt(index) {
    const entry = this.entries[index];
    if (entry?.tab) this.store.change({ tab: entry.tab });
    else if (entry) this.openKind(entry.kind);
  }

  /** @param {string} kind */
  openKind(kind) {
    const showsTotals = this.series.some((each) => each.kind === kind && each.showsTotals);
    const total = showsTotals || this.store.state.total;
    this.store.change({ tab: "", kind, total, zoom: "", callers: "", callees: "" });
  }

  /** @param {Series | null} series Null on a tab that is no profile. */
  show(series) {
    const { state } = this.store;
    const kind = this.hasBothLiveViews && series?.kind === "retained" ? "live" : series?.kind;
    this.tabs.forEach((tab, at) => {
      const isChosen = series ? this.entries[at].kind === kind : this.entries[at].tab === state.tab;
      if (isChosen && tab.ariaSelected !== "true") tab.scrollIntoView({ block: "nearest" });
      tab.setAttribute("aria-selected", `${isChosen}`);
      tab.tabIndex = isChosen ? 0 : -1;
    });
    this.liveView.element.hidden = !this.hasBothLiveViews || kind !== "live";
    this.measure.element.hidden = !series || series.unit === "samples";
    if (!series) return;
    this.liveView.show(series.kind);
    this.measure.buttons.get("total")?.replaceChildren(UNIT_TITLES[series.unit] ?? "Total");
    this.measure.show(state.total ? "total" : "count");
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
