import { make, prepareCanvas } from "./dom.js";
import { Layout, ROW_HEIGHT } from "./layout.js";
import { Painter } from "./paint.js";
import { styleValue } from "./theme.js";
import { TYPE_MASK } from "./trie.js";
/** @import { Scene } from "./layout.js" */
/** @import { Weighed } from "./weights.js" */

/** By frame type. */
const TYPE_SUFFIXES = ["_[0]", "_[j]", "_[i]", "", "", "_[k]", "_[1]", ""];
const MOST_EXPORTED_FRAMES = 8e6;
/** No browser makes a taller canvas for certain. */
const TALLEST_IMAGE = 16384;
const IMAGE_MARGIN = 12;
const IMAGE_TITLE_HEIGHT = 36;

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
  const threads = new Set(weighed.threadNames);
  /** @type {Map<string, number[]>} */
  const stacks = new Map();
  for (const [leaf, pair] of leaves) {
    const nodes = [];
    for (let node = leaf; node !== 0; node = parent[node]) nodes.push(node);
    if (!walk.isTowardsCallers) nodes.reverse();
    else if (threads.has(name[nodes[nodes.length - 1]])) nodes.unshift(...nodes.splice(-1));
    const frames = nodes.map(
      (node) => names[name[node]] + (withSuffixes ? TYPE_SUFFIXES[type[node] & TYPE_MASK] : ""),
    );
    addPair(stacks, frames.join(";"), pair);
  }
  const whole = (/** @type {number} */ number) => BigInt(Math.round(number));
  const lines = [...stacks].map(([stack, [value, base]]) =>
    weighed.isComparison
      ? `${stack} ${whole(base * weighed.baseScale)} ${whole(value)}\n`
      : `${stack} ${whole(value)}\n`,
  );
  return new Blob(lines.sort(), { type: "text/plain" });
}

/**
 * All rows of the scenes, one above the other, under a title.
 * @param {Scene[]} scenes
 * @param {string} title
 * @param {number} width
 * @returns {Promise<Blob | null>}
 */
export function sceneImage(scenes, title, width) {
  const mostRows = Math.floor(
    (TALLEST_IMAGE - 2 * IMAGE_TITLE_HEIGHT) / ROW_HEIGHT / scenes.length,
  );
  const layouts = scenes.map((scene) =>
    new Layout(scene, width - 2 * IMAGE_MARGIN).extendTo(mostRows).slice(0, mostRows),
  );
  const height = layouts.reduce(
    (sum, rows) => sum + rows.length * ROW_HEIGHT + IMAGE_MARGIN,
    IMAGE_TITLE_HEIGHT,
  );
  const canvas = make("canvas");
  const context = prepareCanvas(canvas, width, height, 2 * height > TALLEST_IMAGE ? 1 : 2);
  context.fillStyle = styleValue("page");
  context.fillRect(0, 0, width, height);
  context.fillStyle = styleValue("text");
  context.font = `600 14px ${styleValue("font")}`;
  context.fillText(title, IMAGE_MARGIN, 24, width - 2 * IMAGE_MARGIN);
  context.translate(IMAGE_MARGIN, IMAGE_TITLE_HEIGHT);
  layouts.forEach((rows, at) => {
    const painter = new Painter(context, scenes[at]);
    if (scenes[at].growsUp) rows.reverse();
    rows.forEach((row, place) => painter.paintRow(row, place * ROW_HEIGHT));
    context.translate(0, rows.length * ROW_HEIGHT + IMAGE_MARGIN);
  });
  return new Promise((resolve) => canvas.toBlob(resolve));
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
