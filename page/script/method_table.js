import { frameColor } from "./colors.js";
import { button, fill, make, swatch } from "./dom.js";
import { formatChange, formatExact, formatShare, formatShort } from "./format.js";
import { withoutPackage } from "./names.js";
import { remembering } from "./remembering.js";
import { isDark } from "./theme.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Method } from "./methods.js" */
/** @import { Store } from "./store.js" */
/** @import { Weighed } from "./weights.js" */

/**
 * @typedef {{ key: string, title: string, isChange: boolean,
 *             of: (method: Method, weighed: Weighed) => number }} Column
 */

/** @type {Column[]} */
const NUMBER_COLUMNS = [
  { key: "self", title: "Self", isChange: false, of: (method) => method.self },
  {
    key: "selfChange",
    title: "Δ Self",
    isChange: true,
    of: (it, weighed) => weighed.changeOf(it.self, it.baseSelf),
  },
  { key: "total", title: "Total", isChange: false, of: (method) => method.total },
  {
    key: "totalChange",
    title: "Δ Total",
    isChange: true,
    of: (it, weighed) => weighed.changeOf(it.total, it.baseTotal),
  },
];
/** Rows are added this many at a time, as the reader scrolls towards the end. */
const ROWS_PER_BATCH = 120;

/**
 * @param {Method[]} methods
 * @param {Weighed} weighed
 * @param {Uint8Array | undefined} mask
 * @param {string} sort
 */
function sortedMethods(methods, weighed, mask, sort) {
  const { names } = weighed;
  const direction = sort.startsWith("-") ? -1 : 1;
  const column = NUMBER_COLUMNS.find(({ key }) => key === sort.replace("-", ""));
  /** @type {(a: Method, b: Method) => number} */
  const byName = (a, b) => (names[a.name] < names[b.name] ? -1 : 1);
  return methods
    .filter(({ name }) => !mask || mask[name])
    .sort((a, b) =>
      column
        ? direction * (column.of(a, weighed) - column.of(b, weighed)) ||
          b.total - a.total ||
          byName(a, b)
        : direction * byName(a, b),
    );
}

/**
 * @param {Method} method
 * @param {Column} column
 * @param {Analysis} analysis
 */
function numberCell(method, column, { weighed, unit }) {
  const value = column.of(method, weighed);
  if (column.isChange) {
    return make(
      "td",
      { class: value > 0 ? "more" : value < 0 ? "less" : "zero" },
      formatChange(value, weighed, unit),
    );
  }
  const style = `--share:${((100 * value) / (weighed.allValue || 1)).toFixed(1)}%`;
  const attributes = { class: value > 0 ? "bar" : "zero", style, title: formatExact(value, unit) };
  return make(
    "td",
    attributes,
    make("span", {}, formatShort(value, unit)),
    make("small", {}, formatShare(value, weighed.allValue)),
  );
}

/** The sortable table of methods. The search narrows it. */
export class MethodTable {
  #head = make("tr");
  #body = make("tbody");
  #sorted = remembering(sortedMethods);
  /** @type {Method[]} */
  #methods = [];
  /** @type {Analysis | null} */
  #analysis = null;
  #isDark = false;

  /**
   * @param {Store} store
   * @param {(name: string, x: number, y: number) => void} openMenu
   */
  constructor(store, openMenu) {
    this.store = store;
    const table = make("table", {}, make("thead", {}, this.#head), this.#body);
    this.element = make(
      "div",
      { class: "methods", tabindex: "0", role: "region", "aria-label": "Methods" },
      table,
    );
    this.element.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight)
        this.#addRows(this.#body.rows.length + ROWS_PER_BATCH);
    });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.#body.addEventListener("click", (event) => this.#chooseRowOf(event));
    this.#body.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      this.#chooseRowOf(event);
      openMenu(store.state.method, event.clientX, event.clientY);
    });
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { weighed, matches, state } = analysis;
    const methods = this.#sorted(analysis.methods, weighed, matches?.mask, state.sort);
    const isSameList = methods === this.#methods && this.#isDark === isDark();
    this.#analysis = analysis;
    this.#methods = methods;
    this.#isDark = isDark();
    if (!isSameList) {
      this.#fillHead(analysis);
      fill(this.#body);
      this.element.scrollTop = 0;
      this.#addRows(ROWS_PER_BATCH);
    }
    this.#markChosen(isSameList);
  }

  /**
   * Chooses a method some rows away from the chosen one.
   * @param {number} rows
   */
  move(rows) {
    const index = Math.max(0, Math.min(this.#chosenIndex() + rows, this.#methods.length - 1));
    if (index in this.#methods) this.store.amend(this.#choiceOf(index));
  }

  #columns() {
    return NUMBER_COLUMNS.filter(
      ({ isChange }) => !isChange || this.#analysis?.weighed.isComparison,
    );
  }

  /** @param {Analysis} analysis */
  #fillHead({ state: { sort } }) {
    const focused = [...this.#head.children].findIndex((cell) =>
      cell.contains(document.activeElement),
    );
    const cells = [...this.#columns(), { key: "name", title: "Method" }].map(({ key, title }) => {
      const [first, second] = key === "name" ? [key, `-${key}`] : [`-${key}`, key];
      const order = sort === key ? "ascending" : sort === `-${key}` ? "descending" : "none";
      const sorter = button(title, () =>
        this.store.change({ sort: sort === first ? second : first }),
      );
      return make("th", { scope: "col", class: key, "aria-sort": order }, sorter);
    });
    fill(this.#head, ...cells);
    cells[focused]?.querySelector("button")?.focus();
  }

  /** @param {number} count */
  #addRows(count) {
    const analysis = this.#analysis;
    if (!analysis) return;
    const { names } = analysis.weighed;
    for (const method of this.#methods.slice(this.#body.rows.length, count)) {
      const name = names[method.name];
      const short = withoutPackage(name);
      const packageName = name.slice(0, Math.max(0, name.length - short.length - 1));
      const color = swatch(frameColor(analysis.weighed, method.name, method.type));
      const nameCell = make(
        "td",
        { class: "name", title: name },
        color,
        short,
        " ",
        make("small", {}, packageName),
      );
      this.#body.append(
        make(
          "tr",
          {},
          ...this.#columns().map((column) => numberCell(method, column, analysis)),
          nameCell,
        ),
      );
    }
  }

  #chosenIndex() {
    const name = this.#analysis?.head.names.find(this.store.state.method);
    return this.#methods.findIndex((method) => method.name === name);
  }

  /** @param {boolean} mayScroll */
  #markChosen(mayScroll) {
    const index = this.#chosenIndex();
    if (mayScroll && index < this.#body.rows.length + ROWS_PER_BATCH) this.#addRows(index + 1);
    this.#body.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.#body.rows[index];
    row?.setAttribute("aria-current", "true");
    if (mayScroll) row?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} index */
  #choiceOf(index) {
    return {
      method: this.#analysis?.weighed.names[this.#methods[index].name],
      callers: "",
      callees: "",
    };
  }

  /** @param {MouseEvent} event */
  #chooseRowOf({ target }) {
    const row = target instanceof Element && target.closest("tr");
    if (row) this.store.change(this.#choiceOf(row.sectionRowIndex));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, Home: -Infinity };
    if (!(event.key in moves)) return;
    event.preventDefault();
    this.move(moves[event.key]);
  }
}
