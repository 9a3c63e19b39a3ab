/** @import { Head } from "./head.js" */
/** @import { TimeRange } from "./weights.js" */

/**
 * All that decides what the page shows. Its keys are those of the URL's fragment.
 * @typedef {ReturnType<typeof openingState>} State
 */

/** @param {Head} head */
export function openingState({ settings, series }) {
  return {
    kind: (series.find(({ kind }) => kind === settings.firstKind) ?? series[0]).kind,
    total: settings.total,
    /** flame or icicle */
    layout: settings.reverse === settings.inverted ? "flame" : "icicle",
    reverse: settings.reverse,
    fold: false,
    split: settings.threads,
    minwidth: settings.minWidthPercent > 0,
    thread: /** @type {string[]} */ ([]),
    hide: /** @type {string[]} */ ([]),
    only: /** @type {string[]} */ ([]),
    search: settings.highlight,
    case: settings.highlight !== "",
    zoom: "",
    table: false,
    /** A column, with "-" in front for the largest first. */
    sort: settings.diff ? "-selfChange" : "-self",
    method: "",
    callers: "",
    callees: "",
    range: "",
    versus: "",
    span: "",
    normalize: settings.normalize,
    /** both, new or base */
    widths: "both",
  };
}

/**
 * Only what differs from the opening state.
 * @param {State} state
 * @param {State} opening
 */
export function toFragment(state, opening) {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(state)) {
    if (Array.isArray(value)) value.forEach((item) => fields.append(key, item));
    else if (value !== Reflect.get(opening, key))
      fields.set(key, typeof value === "string" ? value : `${Number(value)}`);
  }
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @param {State} opening
 */
export function fromFragment(fragment, opening) {
  const fields = new URLSearchParams(fragment.slice(1));
  const state = { ...opening };
  for (const [key, usual] of Object.entries(opening)) {
    const given = fields.get(key);
    if (given === null) continue;
    if (Array.isArray(usual)) Reflect.set(state, key, fields.getAll(key));
    else Reflect.set(state, key, typeof usual === "string" ? given : given === "1");
  }
  return state;
}

/**
 * A box as the numbers of the names that lead to it, which are the same wherever the file opens.
 * @param {import("./box.js").Box} box
 */
export function pathText(box) {
  const steps = box.path().slice(1);
  return steps.map(({ name }) => name.toString(36)).join(".");
}

/** @param {string} text */
export function parsePath(text) {
  return text ? text.split(".").map((step) => parseInt(step, 36)) : [];
}

/**
 * @param {string} text "FROM-TO"
 * @returns {TimeRange | null}
 */
export function parseRange(text) {
  const [from, to] = text.split("-").map(Number);
  return from < to && Number.isFinite(to) ? [from, to] : null;
}
