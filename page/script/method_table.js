import { frameColor } from "./colors.js";
import { button, fill, make, swatch } from "./dom.js";
import { formatChange, formatExact, formatShare, formatShort } from "./format.js";
import { withoutPackage } from "./names.js";
import { remembering } from "./remembering.js";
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
/** Only the rows on screen, and so many on each side, are in the document. */
const SPARE_ROWS = 30;
const BY_ALPHABET = new Intl.Collator("en", { numeric: true });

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
  const listed = methods.filter(({ name }) => !mask || mask[name]);
  if (column) {
    const difference = (/** @type {Method} */ a, /** @type {Method} */ b) =>
      direction * (column.of(a, weighed) - column.of(b, weighed)) || b.total - a.total;
    return listed.sort((a, b) => difference(a, b) || (names[a.name] < names[b.name] ? -1 : 1));
  }
  const shown = names.map(withoutPackage);
  return listed.sort((a, b) => direction * BY_ALPHABET.compare(shown[a.name], shown[b.name]));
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

/**
 * @param {Method} method
 * @param {Analysis} analysis
 */
function nameCell(method, { weighed, byPackage }) {
  const name = weighed.names[method.name];
  const short = withoutPackage(name);
  const packageName = name.slice(0, Math.max(0, name.length - short.length - 1));
  const color = swatch(frameColor(weighed, method, byPackage));
  return make(
    "td",
    { class: "name", title: name },
    color,
    short,
    " ",
    make("small", {}, packageName),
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
  /** The index of the first row in the document. */
  #first = 0;

  /**
   * @param {Store} store
   * @param {(name: string, x: number, y: number) => void} openMenu
   */
  constructor(store, openMenu) {
    this.store = store;
    const table = make("table", {}, make("thead", {}, this.#head), this.#body);
    this.sizer = make("div", {}, table);
    this.element = make(
      "div",
      { class: "methods", tabindex: "0", role: "region", "aria-label": "Methods" },
      this.sizer,
    );
    this.element.addEventListener("scroll", () => this.#fillBody());
    new ResizeObserver(() => this.#fillBody()).observe(this.element);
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
    const matched = this.#sorted(analysis.methods, weighed, matches?.mask, state.sort);
    const before = this.#analysis;
    const isSameList =
      before?.weighed === weighed && before.matches === matches && before.state.sort === state.sort;
    // The chosen method is listed even if the search leaves it out.
    const name = analysis.head.names.find(state.method);
    const chosen = analysis.methods.filter(
      (it) => it.name === name && matches && !matches.mask[name],
    );
    this.#analysis = analysis;
    this.#methods = [...chosen, ...matched];
    if (!isSameList) {
      this.#fillHead(analysis);
      this.element.scrollTop = 0;
    }
    this.#fillBody();
    if (before?.state.sort !== state.sort && before) return;
    const { scrollTop, clientHeight } = this.element;
    const top = this.#chosenIndex() * this.#rowHeight;
    const least = top + this.#rowHeight + this.#head.offsetHeight - clientHeight;
    if (top >= 0 && (scrollTop > top || scrollTop < least)) {
      this.element.scrollTop = Math.min(top, Math.max(scrollTop, least));
      this.#fillBody();
    }
  }

  get isEmpty() {
    return this.#methods.length === 0;
  }

  /** The headings, and every row with its exact figures. */
  allRows() {
    if (!this.#analysis) return [];
    const { weighed, unit } = this.#analysis;
    const isPoints = (/** @type {Column} */ { isChange }) => isChange && weighed.isNormalized;
    const headings = this.#columns().map(
      (column) =>
        `${column.title.replace("Δ", "Change in")} (${isPoints(column) ? "points" : unit})`,
    );
    const rows = this.#methods.map((method) => [
      ...this.#columns().map(
        (it) => it.of(method, weighed) * (isPoints(it) ? 100 / weighed.allValue : 1),
      ),
      weighed.names[method.name],
    ]);
    return [[...headings, "Method"], ...rows];
  }

  /** The headings and the rows in view, as they read. */
  rowsOnScreen() {
    const [first, end] = this.#rowsInView.map((row) => row - this.#first);
    return [this.#head, ...[...this.#body.rows].slice(first, end)].map(({ cells }) =>
      [...cells].map((cell) =>
        [...cell.childNodes]
          .map((it) => it.textContent)
          .join("  ")
          .trim(),
      ),
    );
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

  /** The style sheet sets it, by the table's width. */
  get #rowHeight() {
    return parseFloat(getComputedStyle(this.#body).getPropertyValue("--row-height"));
  }

  get #rowsInView() {
    const { scrollTop, clientHeight } = this.element;
    return [
      Math.floor(scrollTop / this.#rowHeight),
      Math.ceil((scrollTop + clientHeight) / this.#rowHeight),
    ];
  }

  #fillBody() {
    const analysis = this.#analysis;
    if (!analysis || this.element.clientHeight === 0) return;
    const [first, end] = this.#rowsInView;
    const chosen = this.#chosenIndex();
    this.#first = Math.max(0, first - SPARE_ROWS);
    const height = this.#head.offsetHeight + this.#methods.length * this.#rowHeight;
    this.sizer.style.height = `${height}px`;
    this.sizer.style.paddingTop = `${this.#first * this.#rowHeight}px`;
    const rows = this.#methods
      .slice(this.#first, end + SPARE_ROWS)
      .map((method, at) =>
        make(
          "tr",
          this.#first + at === chosen ? { "aria-current": "true" } : {},
          ...this.#columns().map((column) => numberCell(method, column, analysis)),
          nameCell(method, analysis),
        ),
      );
    fill(this.#body, ...rows);
  }

  #chosenIndex() {
    const name = this.#analysis?.head.names.find(this.store.state.method);
    return this.#methods.findIndex((method) => method.name === name);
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
    if (row) this.store.change(this.#choiceOf(this.#first + row.sectionRowIndex));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    /** @type {Record<string, number>} */
    const moves = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: 20,
      PageUp: -20,
      Home: -Infinity,
      End: Infinity,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    this.move(moves[event.key]);
  }
}
