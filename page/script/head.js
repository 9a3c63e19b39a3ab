import { NS_PER_MS } from "./format.js";
import { labelFrame, readLabels } from "./labels.js";
import { NameTable, threadGroupOf } from "./names.js";
import { findSections, openReport, openSection } from "./sections.js";
/** @import { Cursor } from "./cursor.js" */
/** @import { Charts, Findings } from "./overview.js" */
/** @import { Leaks } from "./leak_cards.js" */

/**
 * @typedef {{ name: number, label: string, group: string }} Thread
 * @typedef {Awaited<ReturnType<typeof readHead>>} Head
 * @typedef {ReturnType<typeof readSeries>} Series
 */

const MIN_WIDTH_STEPS_PER_PERCENT = 1e6;

/** @param {Cursor} from */
function readSettings(from) {
  const flags = from.unsigned();
  const has = (/** @type {number} */ bit) => ((flags >> bit) & 1) === 1;
  return {
    total: has(0),
    threads: has(1),
    noSuffix: has(2),
    reverse: has(3),
    inverted: has(4),
    heatmap: has(5),
    diff: has(6),
    normalize: has(7),
    overview: has(8),
    minWidthPercent: from.unsigned() / MIN_WIDTH_STEPS_PER_PERCENT,
    firstKind: from.text(),
    title: from.text() || "Flame graph",
    highlight: from.text(),
  };
}

/** @param {Cursor} from */
function readRecording(from) {
  const ms = () => from.signed() / NS_PER_MS;
  return {
    startMs: ms(),
    endMs: ms(),
    bucketMs: ms(),
    originMs: ms(),
    processes: from.list(() => ({
      pid: from.signed(),
      jvmStartMs: from.signed(),
      name: from.text(),
      version: from.text(),
      startMs: ms(),
      endMs: ms(),
    })),
    pauses: from.list(() => ({ afterOriginMs: ms(), durationMs: ms() })),
  };
}

/** @param {Cursor} from */
function readDiagnostic(from) {
  return {
    isDamage: from.unsigned() === 1,
    code: from.text(),
    kind: from.text(),
    text: from.text(),
    advice: from.text(),
  };
}

/**
 * Entries that are each led by the distance of their number from the last.
 * @template T
 * @param {Cursor} from
 * @param {T} zeroth
 * @param {() => T} readEntry
 */
function readNumbered(from, zeroth, readEntry) {
  const entries = new Map([[0, zeroth]]);
  for (let number = 0, gap = from.unsigned(); gap !== 0; gap = from.unsigned()) {
    number += gap;
    entries.set(number, readEntry());
  }
  return entries;
}

/** @param {Cursor} from */
function readNames(from) {
  const names = new NameTable();
  const texts = ["", ...from.list(() => from.text())];
  const text = () => texts[from.unsigned()];
  const siteNames = readNumbered(from, names.add(""), () => {
    const [owner, method, line, bci] = [text(), text(), from.signed(), from.signed()];
    return names.add(`${owner && `${owner}.`}${method}${line ? `:${line}` : bci ? `@${bci}` : ""}`);
  });
  /** @type {(label: string, group: string) => Thread} */
  const thread = (label, group) => {
    const name = names.add(label);
    return { name, label: names.texts[name], group };
  };
  const storedThreads = readNumbered(from, thread("[no thread]", "[no thread]"), () => {
    const [name, id] = [text(), from.signed(), from.signed(), from.signed()];
    const label = /^\[tid=.*\]$/.test(name) ? name : `[${name && `${name} `}tid=${id}]`;
    return thread(label, threadGroupOf(name));
  });
  const threadIndexes = new Map([...storedThreads.keys()].map((number, index) => [number, index]));
  return { names, siteNames, threads: [...storedThreads.values()], threadIndexes };
}

/**
 * @param {Cursor} from
 * @param {Element[]} unclaimedBlocks
 */
function readSeries(from, unclaimedBlocks) {
  const series = {
    kind: from.text(),
    unit: from.text(),
    source: from.text(),
    period: from.signed(),
    events: from.signed(),
    truncated: from.signed(),
    blocks: from.list(() => unclaimedBlocks.shift()),
    title: from.text(),
  };
  const fields = from.unsigned();
  return {
    ...series,
    hasInferred: (fields & 1) !== 0,
    hasLabels: (fields & 2) !== 0,
    showsTotals: (fields & 4) !== 0,
    /** By process and then by time, and numbered from 1. */
    snapshots: from
      .list(() => ({ process: from.unsigned(), timeMs: from.signed() / NS_PER_MS }))
      .map((snapshot, at) => ({ ...snapshot, number: at + 1 })),
  };
}

/** Reads all of the page's data but the blocks of stacks. docs/page-format.md has the format. */
export async function readHead() {
  const open = (/** @type {string} */ tag) => openSection(findSections(tag)[0]);
  const [settings, recording, diagnostics, names, labels, series, leaks, findings, charts] =
    await Promise.all([
      open("settings"),
      open("recording"),
      open("diagnostics"),
      open("names"),
      open("labels"),
      Promise.all(findSections("series").map(openSection)),
      openReport("leaks"),
      openReport("findings"),
      openReport("charts"),
    ]);
  const blocks = findSections("block");
  const head = {
    settings: readSettings(settings),
    ...readRecording(recording),
    diagnostics: diagnostics.list(() => readDiagnostic(diagnostics)),
    ...readNames(names),
    ...readLabels(labels),
    series: series.map((from) => readSeries(from, blocks)),
    leaks: /** @type {Leaks | null} */ (leaks),
    findings: /** @type {Findings | null} */ (findings),
    charts: /** @type {Charts | null} */ (charts),
  };
  // Links hold the numbers of names, so the frames that a split by label can make get theirs now.
  for (const set of head.labelSets) {
    for (const key of set.labels.keys())
      [set, head.labelSets[0]].forEach((each) => head.names.add(labelFrame(each, key)));
  }
  return head;
}
