import { button, make } from "./dom.js";
import { counted } from "./format.js";
import { Picker, pickerRow } from "./picker.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Store } from "./store.js" */

/**
 * @typedef {{ label: string, weight: number }} Weighty
 * @typedef {Weighty & { threads: Weighty[] }} Group
 */

const MOST_GROUPS = 200;
const MOST_THREADS_PER_GROUP = 6;

/** @param {Weighty[]} items */
function weightOf(items) {
  return items.reduce((sum, { weight }) => sum + weight, 0);
}

/**
 * The groups that have samples left by the other filters, heaviest first, each with its threads.
 * @param {Analysis} analysis
 */
function listGroups(analysis) {
  const { head, stacks, state } = analysis;
  const bySample = analysis.weightsWith({ thread: [] });
  const weights = new Float64Array(head.threads.length);
  stacks.thread.forEach((thread, sample) => (weights[thread] += bySample[sample]));
  /** @type {Map<string, Group>} */
  const groups = new Map();
  const threads = head.threads
    .map((thread, at) => ({ ...thread, weight: weights[at] }))
    .filter(({ weight, label }) => weight > 0 || state.thread.includes(label));
  for (const thread of threads.sort((a, b) => b.weight - a.weight)) {
    const group = groups.get(thread.group) ?? { label: thread.group, weight: 0, threads: [] };
    group.weight += thread.weight;
    group.threads.push(thread);
    groups.set(thread.group, group);
  }
  return [...groups.values()].sort((a, b) => b.weight - a.weight);
}

/** Chooses threads, one by one or by the group that their names make. */
export class ThreadPicker {
  #split = make("input", { type: "checkbox" });
  /** @type {Analysis | null} */
  #analysis = null;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.picker = new Picker(
      { title: "Threads", hint: "Choose threads (T)", placeholder: "Find a thread" },
      (wanted) => this.#rows(wanted),
      [
        make("label", {}, this.#split, "A frame for each thread"),
        button("All threads", () => store.change({ thread: [] })),
      ],
    );
    this.#split.addEventListener("change", () =>
      store.change({ split: this.#split.checked, zoom: "" }),
    );
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { head, state } = (this.#analysis = analysis);
    this.#split.checked = state.split;
    this.picker.show(head.threads.length > 1, state.thread.length > 0 || state.split);
  }

  /** @param {string} wanted */
  #rows(wanted) {
    const groups = this.#analysis ? listGroups(this.#analysis) : [];
    const whole = weightOf(groups);
    const isWanted = (/** @type {Weighty} */ { label }) => label.toLowerCase().includes(wanted);
    const shown = groups.filter((group) => isWanted(group) || group.threads.some(isWanted));
    const rows = shown.slice(0, MOST_GROUPS).flatMap((group) => {
      if (group.threads.length === 1) return [this.#row(group.threads[0], group, whole, "")];
      const threads = isWanted(group) ? group.threads : group.threads.filter(isWanted);
      // Where the list shows a part of a group, the group's box stands for that part.
      const names = isWanted(group) ? [group.label] : threads.map(({ label }) => label);
      const rest = threads.length - MOST_THREADS_PER_GROUP;
      const more = `${counted(rest, "more thread")}: type a name to find one`;
      return [
        this.#row({ label: group.label, weight: weightOf(threads) }, group, whole, "group", names),
        ...threads
          .slice(0, MOST_THREADS_PER_GROUP)
          .map((thread) => this.#row(thread, group, whole, "member")),
        rest > 0 && make("p", { class: "member" }, more),
      ];
    });
    const rest = shown.length - MOST_GROUPS;
    return [
      ...rows,
      rest > 0 && make("p", {}, counted(rest, "more group")),
      shown.length === 0 && make("p", {}, "No such thread"),
    ];
  }

  /**
   * @param {Weighty} item
   * @param {Group} group The one that the item is in.
   * @param {number} whole
   * @param {string} className
   * @param {string[]} names What its box chooses.
   */
  #row({ label, weight }, group, whole, className, names = [label]) {
    const chosen = this.store.state.thread;
    const isDisabled = !names.includes(group.label) && chosen.includes(group.label);
    const isChecked = isDisabled || names.every((name) => chosen.includes(name));
    const box = { name: label, className, isChecked, isDisabled };
    return pickerRow(label, box, [weight, whole], (isOn) => {
      const others = chosen.filter((each) => !names.includes(each));
      this.store.change({ thread: isOn ? [...others, ...names] : others });
    });
  }
}
