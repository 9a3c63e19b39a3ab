import { button, fill, make } from "./dom.js";
import { counted } from "./format.js";
import { labelText } from "./labels.js";
import { Picker, pickerRow } from "./picker.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Head } from "./head.js" */
/** @import { Store } from "./store.js" */

const MOST_VALUES_PER_KEY = 12;

/**
 * Each KEY=VALUE of a key with its weight, heaviest first, under all filters but the key's own.
 * @param {Analysis} analysis
 * @param {string} key
 */
function weighValues(analysis, key) {
  const { head, stacks, state } = analysis;
  const isOwn = (/** @type {string} */ label) => label.startsWith(`${key}=`);
  const bySample = analysis.weightsWith({ label: state.label.filter((label) => !isOwn(label)) });
  const bySet = new Float64Array(head.labelSets.length);
  stacks.labelSet.forEach((set, sample) => (bySet[set] += bySample[sample]));
  const weights = new Map(state.label.filter(isOwn).map((label) => [label, 0]));
  head.labelSets.forEach((set, at) => {
    const label = labelText(set, key);
    if (bySet[at] > 0) weights.set(label, (weights.get(label) ?? 0) + bySet[at]);
  });
  return [...weights].sort((a, b) => b[1] - a[1]);
}

/** Chooses the values of labels to keep, and a key to split the graph by. */
export class LabelPicker {
  #split = make("select", { "aria-label": "A frame for each" });
  /** @type {Analysis | null} */
  #analysis = null;

  /**
   * @param {Head} head
   * @param {Store} store
   */
  constructor(head, store) {
    this.store = store;
    this.keys = [...new Set(head.labelSets.flatMap(({ labels }) => [...labels.keys()]))].sort();
    const options = ["", ...this.keys].map((value) => make("option", { value }, value || "none"));
    fill(this.#split, ...options);
    this.picker = new Picker(
      { title: "Labels", hint: "Filter or split by a label (L)", placeholder: "Find a label" },
      (wanted) => this.keys.flatMap((key) => this.#rows(key, wanted)),
      [
        make("label", {}, "A frame for each", this.#split),
        button("All labels", () => store.change({ label: [] })),
      ],
    );
    this.#split.addEventListener("change", () => store.change({ by: this.#split.value, zoom: "" }));
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { state } = (this.#analysis = analysis);
    this.#split.value = state.by;
    this.picker.show(this.keys.length > 0, state.label.length > 0 || state.by !== "");
  }

  /**
   * @param {string} key
   * @param {string} wanted
   */
  #rows(key, wanted) {
    const values = this.#analysis ? weighValues(this.#analysis, key) : [];
    const whole = values.reduce((sum, [, weight]) => sum + weight, 0);
    const shown = values.filter(([label]) => label.toLowerCase().includes(wanted));
    const chosen = this.store.state.label;
    const rows = shown.slice(0, MOST_VALUES_PER_KEY).map(([name, weight]) => {
      const box = { name, className: "", isChecked: chosen.includes(name) };
      return pickerRow(name.slice(key.length + 1) || `no ${key}`, box, [weight, whole], (isOn) =>
        this.store.change({ label: isOn ? [...chosen, name] : chosen.filter((it) => it !== name) }),
      );
    });
    const rest = shown.length - rows.length;
    return [
      rows.length > 0 && make("h3", {}, key),
      ...rows,
      rest > 0 && make("p", {}, `${counted(rest, "more value")}: type one to find it`),
    ];
  }
}
