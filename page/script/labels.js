import { NS_PER_MS } from "./format.js";
import { printable } from "./names.js";
/** @import { Cursor } from "./cursor.js" */

/**
 * @typedef {{ labels: Map<string, string>, request: number }} LabelSet
 * @typedef {ReturnType<typeof readLabels>["requests"][number]} Request
 */

/**
 * The sets of labels that samples have, of which the first is empty, and the slowest requests.
 * @param {Cursor} from
 */
export function readLabels(from) {
  /** @type {LabelSet[]} */
  const labelSets = [{ labels: new Map(), request: 0 }];
  const text = () => printable(from.text());
  const labels = () => new Map(from.list(() => /** @type {const} */ ([text(), text()])));
  from.list(() => labelSets.push({ labels: labels(), request: from.unsigned() }));
  const requests = from
    .list(() => ({
      startMs: from.signed() / NS_PER_MS,
      durationNs: from.signed(),
      event: text(),
      thread: from.unsigned(),
      labels: labels(),
      sums: from.list(() => ({ kind: text(), count: from.signed(), total: from.signed() })),
    }))
    .map((request, at) => ({ ...request, number: at + 1 }));
  return { labelSets, requests };
}

/**
 * How the state names a label. An empty value stands for the samples that lack the key.
 * @param {LabelSet} set
 * @param {string} key
 */
export function labelText({ labels }, key) {
  return `${key}=${labels.get(key) ?? ""}`;
}

/**
 * By set: whether it has, for each key that is named, one of the values named with it.
 * @param {LabelSet[]} sets
 * @param {readonly string[]} wanted Each KEY=VALUE.
 * @param {string} request A request's number, or "".
 */
export function matchLabels(sets, wanted, request) {
  const keys = [...new Set(wanted.map((label) => label.split("=", 1)[0]))];
  return sets.map(
    (set) =>
      (request === "" || `${set.request}` === request) &&
      keys.every((key) => wanted.includes(labelText(set, key))),
  );
}

/**
 * The frame that a set's stacks stand under, as --by-label names it.
 * @param {LabelSet} set
 * @param {string} key
 */
export function labelFrame(set, key) {
  return set.labels.has(key) ? `[${labelText(set, key)}]` : `[no ${key}]`;
}

/**
 * By set: whether its stacks would stand under this frame. Null if the name is no label's frame.
 * @param {LabelSet[]} sets
 * @param {string} name
 */
export function setsUnderFrame(sets, name) {
  const [, absent, key = absent] = /^\[(?:no ([^=]*)\]$|([^=]*)=)/.exec(name) ?? [];
  if (!sets.some(({ labels }) => labels.has(key))) return null;
  return sets.map((set) => labelFrame(set, key) === name);
}
