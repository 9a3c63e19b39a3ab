import { INFERRED_SWATCH, typeColor, typeLabel } from "./colors.js";
import { fill, make, placeNear, swatch } from "./dom.js";
import { formatAmount, formatChange, formatExact, formatShare } from "./format.js";
import { CLASS_FLAG } from "./trie.js";
/** @import { Box } from "./box.js" */
/** @import { Scene } from "./layout.js" */

/**
 * @param {Box} box
 * @param {Scene} scene
 * @returns {string[][]} Rows of a label, an amount, a share and the exact amount.
 */
function comparisonRows({ value, base }, { tree: { weighed }, unit }) {
  const change = weighed.changeOf(value, base);
  const relative = `${change < 0 ? "−" : "+"}${formatShare(Math.abs(change), base * weighed.baseScale)}`;
  const remark =
    base === 0 ? "only in new" : value === 0 ? "only in base" : change === 0 ? "" : relative;
  return [
    ["Base", formatAmount(base, unit), formatShare(base, weighed.allBase), formatExact(base, unit)],
    [
      "New",
      formatAmount(value, unit),
      formatShare(value, weighed.allValue),
      formatExact(value, unit),
    ],
    ["Change", formatChange(change, weighed, unit), remark, ""],
  ];
}

/**
 * @param {Box} box
 * @param {Scene} scene
 */
function figuresOf(box, scene) {
  const { tree, focus, unit } = scene;
  if (tree.weighed.isComparison) return comparisonRows(box, scene);
  /** @type {(label: string, value: number) => string[]} */
  const row = (label, value) => [
    label,
    formatAmount(value, unit),
    formatShare(value, tree.weighed.allValue),
    formatExact(value, unit),
  ];
  const rows = [row("Total", box.value)];
  if (!tree.walk.isTowardsCallers && box.name !== 0) {
    // As in the table, an allocated or locked class is no callee.
    const children = tree.childrenOf(box);
    const callees = children.filter(({ type }) => type !== CLASS_FLAG);
    const self = box.value - callees.reduce((sum, child) => sum + child.value, 0);
    if (self > 0 && children.length > 0) rows.push(row("Self", self));
  }
  if (box.depth > focus.depth && focus.name !== 0)
    rows.push(["Of the zoom", "", formatShare(box.value, focus.value), ""]);
  return rows;
}

/** @param {Box} box */
function typesOf(box) {
  const whole = box.value + box.base;
  const weights = box.split ? [...box.split.entries()] : [[box.type, whole]];
  return weights
    .filter(([type, weight]) => weight > 0 && box.name !== 0 && typeLabel(type))
    .sort((a, b) => b[1] - a[1])
    .map(([type, weight]) =>
      make(
        "span",
        {},
        swatch(typeColor(type)),
        typeLabel(type),
        box.split && ` ${formatShare(weight, whole)}`,
      ),
    );
}

/**
 * One line, for the status bar and for screen readers.
 * @param {Box} box
 * @param {Scene} scene
 */
export function summaryOf(box, scene) {
  const parts = figuresOf(box, scene).map(([label, amount, share]) => [
    label,
    amount,
    share && `(${share})`,
  ]);
  if (box.inferred > 0) parts.push(["Rejoined", formatShare(box.inferred, box.value + box.base)]);
  return parts.map((words) => words.filter(Boolean).join(" ")).join(" · ");
}

export class Tooltip {
  element = make("div", { class: "tooltip", role: "tooltip", hidden: "" });

  /**
   * @param {MouseEvent} at
   * @param {(Node | string | null | false)[]} content
   */
  show(at, ...content) {
    fill(this.element, ...content);
    this.element.hidden = false;
    placeNear(this.element, at.clientX, at.clientY, 14);
  }

  /**
   * @param {MouseEvent} at
   * @param {Box} box
   * @param {Scene} scene
   */
  showBox(at, box, scene) {
    const rows = figuresOf(box, scene).map((cells) =>
      make("tr", {}, ...cells.map((text) => make("td", {}, text))),
    );
    const types = typesOf(box);
    const inferred = `Rejoined, not recorded ${formatShare(box.inferred, box.value + box.base)}`;
    if (box.inferred > 0) types.push(make("span", {}, swatch(INFERRED_SWATCH), inferred));
    this.show(
      at,
      make("strong", {}, scene.tree.weighed.names[box.name]),
      make("table", {}, ...rows),
      types.length > 0 && make("div", { class: "legend" }, ...types),
    );
  }

  hide() {
    this.element.hidden = true;
  }
}
