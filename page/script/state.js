/** @import { Head } from "./head.js" */

/**
 * All that decides what the page shows. Its keys are those of the URL's fragment.
 * @typedef {ReturnType<typeof openingState>} State
 */

/** The change that leads to a graph with nothing left out, for a link to build on. */
export const WHOLE_VIEW = {
  tab: "",
  table: false,
  thread: [],
  hide: [],
  only: [],
  label: [],
  request: "",
  range: "",
  versus: "",
  search: "",
  zoom: "",
  callers: "",
  callees: "",
};

/** @param {Head} head */
export function hasOverview({ findings, charts }) {
  return findings !== null || charts !== null;
}

/** @param {Head} head */
export function openingState(head) {
  const { settings, series } = head;
  const first = series.find(({ kind }) => kind === settings.firstKind) ?? series.at(0);
  return {
    /** overview, requests, or "" for the stacks of `kind`. */
    tab: hasOverview(head) && (settings.overview || series.length === 0) ? "overview" : "",
    kind: first?.kind ?? "",
    total: settings.total || (first?.showsTotals ?? false),
    /** flame or icicle */
    layout: settings.reverse === settings.inverted ? "flame" : "icicle",
    reverse: settings.reverse,
    fold: false,
    split: settings.threads,
    minwidth: settings.minWidthPercent > 0,
    thread: /** @type {string[]} */ ([]),
    hide: /** @type {string[]} */ ([]),
    only: /** @type {string[]} */ ([]),
    /** Each KEY=VALUE. */
    label: /** @type {string[]} */ ([]),
    /** The key of the label to split by. */
    by: "",
    /** The number of one of the slowest requests. */
    request: "",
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
    /** The ranges that the heat map has zoomed to, one after another, with "_" between. */
    span: "",
    normalize: settings.normalize,
    /** both, new or base */
    widths: "both",
    /** type or package */
    color: "type",
  };
}

/**
 * Only what differs from the opening state. A fragment that names no tab means the stacks, as it
 * does in links to pages that have no Overview.
 * @param {State} state
 * @param {State} opening
 */
export function toFragment(state, opening) {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(state)) {
    if (key === "tab") continue;
    if (Array.isArray(value)) value.forEach((item) => fields.append(key, item));
    else if (value !== Reflect.get(opening, key))
      fields.set(key, typeof value === "string" ? value : `${Number(value)}`);
  }
  const isOpening = `${fields}` === "" && state.tab === opening.tab;
  if (state.tab !== "" && !isOpening) fields.set("tab", state.tab);
  else if (`${fields}` === "" && !isOpening) fields.set("kind", state.kind);
  return `#${fields}`;
}

/**
 * @param {string} fragment
 * @param {State} opening
 */
export function fromFragment(fragment, opening) {
  const fields = new URLSearchParams(fragment.slice(1));
  const state = { ...opening, tab: `${fields}` === "" ? opening.tab : "" };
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
