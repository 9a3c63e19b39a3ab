import { make } from "./dom.js";
import { TYPE_MASK } from "./trie.js";
/** @import { Scene } from "./layout.js" */
/** @import { Weighed } from "./weights.js" */

/** By frame type. */
const TYPE_SUFFIXES = ["_[0]", "_[j]", "_[i]", "", "", "_[k]", "_[1]", ""];
const MOST_EXPORTED_FRAMES = 8e6;

/**
 * By the node where they end: the new and base weights of the stacks in the zoom.
 * @param {Scene} scene
 */
function weighLeaves({ tree, focus }) {
  const { leaves, samples } = tree.weighed;
  const isInside = tree.walk.markLeaves(focus);
  /** @type {Map<number, number[]>} */
  const weights = new Map();
  leaves.forEach((leaf, sample) => {
    const [value, base] = [samples.value[sample], samples.base?.[sample] ?? 0];
    if (isInside[leaf] && value + base > 0) addPair(weights, leaf, [value, base]);
  });
  return weights;
}

/**
 * @template Key
 * @param {Map<Key, number[]>} sums
 * @param {Key} key
 * @param {number[]} pair
 */
function addPair(sums, key, [value, base]) {
  const [valueBefore, baseBefore] = sums.get(key) ?? [0, 0];
  sums.set(key, [valueBefore + value, baseBefore + base]);
}

/**
 * @param {Weighed} weighed
 * @param {Iterable<number>} leaves
 */
function isTooLarge({ trie }, leaves) {
  let frames = 0;
  for (const leaf of leaves) {
    for (let node = leaf; node !== 0; node = trie.parent[node]) frames++;
    if (frames > MOST_EXPORTED_FRAMES) return true;
  }
  return false;
}

/**
 * The stacks in the zoom as jfr2flame writes them, or null if they are too many for a browser.
 * @param {Scene} scene
 * @param {boolean} withSuffixes
 */
export function collapsedText(scene, withSuffixes) {
  const { weighed, walk } = scene.tree;
  const { name, type, parent } = weighed.trie;
  const leaves = weighLeaves(scene);
  if (isTooLarge(weighed, leaves.keys())) return null;
  const names = weighed.names.map((text) => text.replaceAll(";", "|"));
  const roots = new Set(weighed.rootNames);
  /** @type {Map<string, number[]>} */
  const stacks = new Map();
  for (const [leaf, pair] of leaves) {
    const nodes = [];
    for (let node = leaf; node !== 0; node = parent[node]) nodes.push(node);
    if (!walk.isTowardsCallers) nodes.reverse();
    else if (roots.has(name[nodes[nodes.length - 1]])) nodes.unshift(...nodes.splice(-1));
    const frames = nodes.map(
      (node) => names[name[node]] + (withSuffixes ? TYPE_SUFFIXES[type[node] & TYPE_MASK] : ""),
    );
    addPair(stacks, frames.join(";"), pair);
  }
  const whole = (/** @type {number} */ number) => BigInt(Math.round(number));
  // A scaled base keeps its fraction: rounded line by line, it would add up to other changes.
  const scaled = (/** @type {number} */ base) =>
    weighed.isNormalized ? Number((base * weighed.baseScale).toFixed(6)) : whole(base);
  const lines = [...stacks].map(([stack, [value, base]]) =>
    weighed.isComparison
      ? `${stack} ${scaled(base)} ${whole(value)}\n`
      : `${stack} ${whole(value)}\n`,
  );
  return new Blob(lines.sort(), { type: "text/plain" });
}

/** @param {(string | number)[][]} rows */
export function csvText(rows) {
  // The apostrophe keeps a spreadsheet from running a name as a formula.
  const quoted = (/** @type {string} */ text) =>
    `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const lines = rows.map((row) =>
    row.map((cell) => (typeof cell === "string" ? quoted(cell) : cell)),
  );
  return new Blob(
    lines.map((cells) => `${cells.join(",")}\r\n`),
    { type: "text/csv" },
  );
}

/**
 * @param {Blob} blob
 * @param {string} fileName
 */
export function download(blob, fileName) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60e3);
}

/**
 * Returns whether it worked.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain HTTP has only the old way.
    const focused = document.activeElement;
    const field = document.body.appendChild(
      make("textarea", { style: "position:fixed;opacity:0" }, text),
    );
    field.select();
    const isCopied = document.execCommand("copy");
    field.remove();
    if (focused instanceof HTMLElement) focused.focus();
    return isCopied;
  }
}
