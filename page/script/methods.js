import { CLASS_FLAG, shownType } from "./trie.js";
/** @import { Weighed } from "./weights.js" */

/**
 * @typedef {{ name: number, type: number, self: number, total: number, baseSelf: number,
 *             baseTotal: number }} Method
 */

/**
 * Self and total by name. A recursive stack counts once. An allocation is self both to its class
 * and to the method that made it, which is the one to look at.
 * @param {Weighed} weighed
 * @param {Float64Array} bySample
 * @param {Float64Array} byNode
 * @param {Uint8Array} types Gets a frame type for each name.
 */
function sumByName({ trie, leaves, names }, bySample, byNode, types) {
  const { name, type, parent, end } = trie;
  const self = new Float64Array(names.length);
  const total = new Float64Array(names.length);
  for (let sample = 0; sample < leaves.length; sample++) {
    const leaf = leaves[sample];
    self[name[leaf]] += bySample[sample];
    if (type[leaf] & CLASS_FLAG && name[parent[leaf]] !== name[leaf])
      self[name[parent[leaf]]] += bySample[sample];
  }
  const countedUntil = new Int32Array(names.length);
  const heaviest = new Float64Array(names.length);
  for (let node = 1; node < trie.count; node++) {
    const at = name[node];
    if (node < countedUntil[at]) continue;
    countedUntil[at] = end[node];
    total[at] += byNode[node];
    if (byNode[node] > heaviest[at]) {
      heaviest[at] = byNode[node];
      types[at] = shownType(type[node]);
    }
  }
  return { self, total };
}

/**
 * Each name that some stack on show holds.
 * @param {Weighed} weighed
 * @returns {Method[]}
 */
export function listMethods(weighed) {
  const { samples, totals, names } = weighed;
  const types = new Uint8Array(names.length);
  const base = samples.base && totals.base && sumByName(weighed, samples.base, totals.base, types);
  const { self, total } = sumByName(weighed, samples.value, totals.value, types);
  return names
    .map((_, name) => ({
      name,
      type: types[name],
      self: self[name],
      total: total[name],
      baseSelf: base?.self[name] ?? 0,
      baseTotal: base?.total[name] ?? 0,
    }))
    .filter((method) => method.total > 0 || method.baseTotal > 0);
}
