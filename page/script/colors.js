import { packageOf } from "./packages.js";
import { isDark } from "./theme.js";
import { CLASS_FLAG, FrameType } from "./trie.js";

/**
 * A hue, then saturation and lightness in the light theme and in the dark one.
 * @typedef {{ label: string, hue: number, light: [number, number], dark: [number, number] }} Category
 */

/** @type {Category[]} By frame type; the hues are those that async-profiler's users know. */
const TYPE_CATEGORIES = [
  { label: "Interpreted", hue: 105, light: [32, 82], dark: [16, 33] },
  { label: "Compiled", hue: 138, light: [50, 66], dark: [42, 30] },
  { label: "Inlined", hue: 182, light: [48, 69], dark: [50, 28] },
  { label: "Native", hue: 4, light: [78, 76], dark: [46, 39] },
  { label: "C++", hue: 48, light: [78, 68], dark: [56, 29] },
  { label: "Kernel", hue: 27, light: [90, 69], dark: [64, 35] },
  { label: "C1 compiled", hue: 78, light: [54, 72], dark: [42, 28] },
  { label: "", hue: 30, light: [82, 74], dark: [50, 34] },
  { label: "Class", hue: 218, light: [74, 80], dark: [42, 41] },
];
const JAVA_METHOD = /^(?:[\w$]+[./])*[A-Z][^\s]*\.[\w$<>]+(?:[:@]\d+)*$/;
/** @type {Category} */
const NEUTRAL = { label: "", hue: 220, light: [14, 86], dark: [9, 28] };
/** @type {Category} */
const MATCHED = { label: "Match", hue: 296, light: [80, 76], dark: [48, 45] };

/** @type {Record<import("./packages.js").Origin, Category>} Only the application's are vivid. */
const ORIGIN_CATEGORIES = {
  application: { label: "Application", hue: 32, light: [96, 64], dark: [78, 35] },
  library: { label: "Library", hue: 200, light: [48, 80], dark: [34, 30] },
  jdk: { label: "JDK", hue: 220, light: [12, 87], dark: [8, 26] },
  native: { label: "Native", hue: 275, light: [26, 85], dark: [14, 30] },
  other: NEUTRAL,
};
/** How far each origin's packages spread around its hue. */
const HUE_SPREADS = { application: 12, library: 30, jdk: 0, native: 0, other: 0 };

export const INFERRED_SWATCH =
  "repeating-linear-gradient(135deg, var(--muted) 0 1px, transparent 1px 3.5px)";

/** @returns {[string, string][]} */
export function packageLegend() {
  const categories = Object.values(ORIGIN_CATEGORIES).filter(({ label }) => label !== "");
  return categories.map((category) => [shade(category), category.label]);
}

/** @param {number} type */
export function typeLabel(type) {
  return TYPE_CATEGORIES[type].label;
}

/**
 * @param {Category} category
 * @param {number} shift From -1 to 1.
 */
function shade({ hue, light, dark }, shift = 0) {
  const [saturation, lightness] = isDark() ? dark : light;
  return `hsl(${(hue + 5 * shift).toFixed(1)} ${saturation}% ${(lightness + 3.5 * shift).toFixed(1)}%)`;
}

/** @param {number} type */
export function typeColor(type) {
  return shade(TYPE_CATEGORIES[type]);
}

export function matchColor() {
  return shade(MATCHED);
}

/**
 * Collapsed text may have no types, and then a name's form is the best guess.
 * @param {string} name
 * @param {boolean} isCode
 */
function guessCategory(name, isCode) {
  if (/^\[.*\]$/.test(name)) return NEUTRAL;
  if (!isCode) return TYPE_CATEGORIES[FrameType.PLAIN];
  if (name.includes("::")) return TYPE_CATEGORIES[FrameType.CPP];
  return TYPE_CATEGORIES[JAVA_METHOD.test(name) ? FrameType.COMPILED : FrameType.PLAIN];
}

/**
 * From -1 to 1.
 * @param {string} text
 */
function hashOf(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
  return hash / 2 ** 31;
}

/**
 * @param {string} name
 * @param {Category} byType
 * @returns {Category}
 */
function packageCategory(name, byType) {
  const { INTERPRETED, COMPILED, INLINED, C1 } = FrameType;
  if (byType === NEUTRAL || byType === TYPE_CATEGORIES[CLASS_FLAG]) return NEUTRAL;
  const isJava = [INTERPRETED, COMPILED, INLINED, C1].some(
    (type) => TYPE_CATEGORIES[type] === byType,
  );
  // A Java method that is declared native has the type of a C function, and a stub that of Java.
  if (!(isJava ? name.includes(".") : JAVA_METHOD.test(name))) return ORIGIN_CATEGORIES.native;
  const { origin, prefix } = packageOf(name);
  const category = ORIGIN_CATEGORIES[origin];
  return { ...category, hue: category.hue + HUE_SPREADS[origin] * hashOf(prefix) };
}

/** @type {Map<number, string>} */
const FRAME_COLORS = new Map();

/**
 * By type or by package, and varied by name so that neighbours stand apart.
 * @param {import("./weights.js").Weighed} weighed
 * @param {{ name: number, type: number }} frame
 * @param {boolean} byPackage
 * @param {boolean} dark
 */
export function frameColor({ names, isOfCode }, { name, type }, byPackage, dark = isDark()) {
  const key = (name * (CLASS_FLAG + 1) + type) * 4 + 2 * Number(byPackage) + Number(dark);
  let color = FRAME_COLORS.get(key);
  if (color === undefined) {
    const text = names[name];
    const byType = type === FrameType.PLAIN ? guessCategory(text, isOfCode) : TYPE_CATEGORIES[type];
    const category = byPackage ? packageCategory(text, byType) : byType;
    color = name === 0 ? shade(NEUTRAL) : shade(category, hashOf(text));
    FRAME_COLORS.set(key, color);
  }
  return color;
}

/**
 * @param {number[]} from
 * @param {number[]} to
 * @param {number} part
 */
function blend(from, to, part) {
  return `rgb(${from.map((value, at) => Math.round(value + (to[at] - value) * part)).join(" ")})`;
}

/**
 * Blue for less and orange for more, a pair that every common colour blindness tells apart.
 * @param {number} change From -1, for gone, to 1, for new.
 * @param {boolean} dark
 */
export function changeColor(change, dark = isDark()) {
  const same = dark ? [62, 66, 74] : [226, 228, 233];
  const more = dark ? [178, 84, 6] : [247, 140, 42];
  const less = dark ? [30, 104, 200] : [84, 160, 245];
  return blend(same, change > 0 ? more : less, Math.abs(change) ** 0.7);
}

/**
 * @param {number} heat From 0 to 1.
 * @param {boolean} isOfMatches
 */
export function heatColor(heat, isOfMatches) {
  const warm = isDark()
    ? [
        [52, 36, 34],
        [190, 76, 38],
        [255, 214, 130],
      ]
    : [
        [255, 240, 214],
        [246, 142, 62],
        [150, 28, 20],
      ];
  const purple = isDark()
    ? [
        [48, 36, 56],
        [160, 62, 176],
        [246, 204, 255],
      ]
    : [
        [248, 230, 252],
        [206, 104, 220],
        [92, 16, 116],
      ];
  const [low, middle, high] = isOfMatches ? purple : warm;
  return heat < 0.5 ? blend(low, middle, 2 * heat) : blend(middle, high, 2 * heat - 1);
}
