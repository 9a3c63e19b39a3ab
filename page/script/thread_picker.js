import { button, fill, make, placeNear } from "./dom.js";
import { counted, formatShare } from "./format.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Store } from "./store.js" */

/** @typedef {{ label: string, weight: number }} Weighty */

const MOST_GROUPS = 200;
const MOST_THREADS_PER_GROUP = 6;

/**
 * The groups that have samples, heaviest first, each with its threads.
 * @param {Analysis} analysis
 */
function listGroups({ head, stacks, state }) {
  const bySample = state.total ? stacks.total : stacks.count;
  const weights = new Float64Array(head.threads.length);
  stacks.thread.forEach((thread, sample) => (weights[thread] += bySample[sample]));
  /** @type {Map<string, Weighty & { threads: Weighty[] }>} */
  const groups = new Map();
  const threads = head.threads.map((thread, at) => ({ ...thread, weight: weights[at] }));
  for (const thread of threads
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)) {
    const group = groups.get(thread.group) ?? { label: thread.group, weight: 0, threads: [] };
    group.weight += thread.weight;
    group.threads.push(thread);
    groups.set(thread.group, group);
  }
  return [...groups.values()].sort((a, b) => b.weight - a.weight);
}

/** Chooses threads, one by one or by the group that their names make. */
export class ThreadPicker {
  #filter = make("input", {
    type: "search",
    placeholder: "Find a thread",
    "aria-label": "Find a thread",
  });
  #split = make("input", { type: "checkbox" });
  #list = make("div", { class: "threads" });
  /** @type {Analysis | null} */
  #analysis = null;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    const all = button("All threads", () => store.change({ thread: [] }));
    const foot = make(
      "div",
      { class: "foot" },
      make("label", {}, this.#split, "A frame for each thread"),
      all,
    );
    const attributes = {
      class: "picker",
      popover: "auto",
      role: "dialog",
      "aria-label": "Threads",
    };
    this.panel = make("div", attributes, this.#filter, this.#list, foot);
    this.button = make(
      "button",
      { type: "button", class: "opens", title: "Choose threads (T)" },
      "Threads",
    );
    this.button.popoverTargetElement = this.panel;

    this.#filter.addEventListener("input", () => this.#fillList());
    this.#split.addEventListener("change", () =>
      store.change({ split: this.#split.checked, zoom: "" }),
    );
    this.panel.addEventListener("beforetoggle", () => {
      if (!this.panel.matches(":popover-open")) this.#place();
    });
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    this.#analysis = analysis;
    this.button.hidden = analysis.head.threads.length < 2;
    this.button.classList.toggle("on", analysis.state.thread.length > 0 || analysis.state.split);
    this.#split.checked = analysis.state.split;
    if (this.panel.matches(":popover-open")) this.#fillList();
  }

  #place() {
    // Any sooner, and the browser would try it when the page loads.
    this.#filter.autofocus = true;
    this.#fillList();
    const { left, bottom } = this.button.getBoundingClientRect();
    this.panel.style.maxHeight = `${Math.min(460, innerHeight - bottom - 16)}px`;
    // It has no size to place it by until it is displayed.
    this.panel.style.display = "flex";
    placeNear(this.panel, left, bottom + 4);
    this.panel.style.display = "";
  }

  #fillList() {
    if (!this.#analysis) return;
    const groups = listGroups(this.#analysis);
    const whole = groups.reduce((sum, { weight }) => sum + weight, 0);
    const wanted = this.#filter.value.toLowerCase();
    const isWanted = (/** @type {Weighty} */ { label }) => label.toLowerCase().includes(wanted);
    const focused =
      document.activeElement instanceof HTMLInputElement ? document.activeElement.name : "";
    const shown = groups.filter((group) => isWanted(group) || group.threads.some(isWanted));
    const rows = shown.slice(0, MOST_GROUPS).flatMap((group) => {
      if (group.threads.length === 1) return [this.#row(group.threads[0], whole, "", group.label)];
      const threads = isWanted(group) ? group.threads : group.threads.filter(isWanted);
      const rest = threads.length - MOST_THREADS_PER_GROUP;
      return [
        this.#row(group, whole, "group", ""),
        ...threads
          .slice(0, MOST_THREADS_PER_GROUP)
          .map((thread) => this.#row(thread, whole, "member", group.label)),
        rest > 0 &&
          make(
            "p",
            { class: "member" },
            `${counted(rest, "more thread")}: type a name to find one`,
          ),
      ];
    });
    const rest = shown.length - MOST_GROUPS;
    fill(
      this.#list,
      ...rows,
      rest > 0 && make("p", {}, counted(rest, "more group")),
      !shown.length && make("p", {}, "No such thread"),
    );
    if (focused)
      [...this.#list.querySelectorAll("input")].find(({ name }) => name === focused)?.focus();
  }

  /**
   * @param {Weighty} item
   * @param {number} whole
   * @param {string} className
   * @param {string} group The label of the group that the item is in.
   */
  #row({ label, weight }, whole, className, group) {
    const chosen = this.store.state.thread;
    const box = make("input", { type: "checkbox", name: label });
    box.disabled = group !== label && chosen.includes(group);
    box.checked = box.disabled || chosen.includes(label);
    box.addEventListener("change", () => {
      const others = this.store.state.thread.filter((each) => each !== label);
      this.store.change({ thread: box.checked ? [...others, label] : others });
    });
    return make(
      "label",
      { class: className },
      box,
      make("span", {}, label),
      make("small", {}, formatShare(weight, whole)),
    );
  }
}
