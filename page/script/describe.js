// A view in words. The bars on screen and a saved image both take them from here.
import { changeColor, INFERRED_SWATCH, packageLegend, typeColor, typeLabel } from "./colors.js";
import { counted, formatAmount, formatDuration, formatShare } from "./format.js";
import { withoutPackage } from "./names.js";
import { formatClock, formatLength, rangeText } from "./time.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { State } from "./state.js" */

/** @typedef {{ label: string, text: string, without: Partial<State> }} Filter */

const MOST_LISTED_THREADS = 3;

/**
 * @param {Analysis} analysis
 * @returns {Filter[]}
 */
function timeFilters({ head, state, ranges, snapshots }) {
  const texts = ranges.map((range, at) => {
    const times = snapshots?.[at].map(({ timeMs }) => formatClock(timeMs, 100));
    const snapshot = times?.length === 1 ? `, snapshot of ${times[0]}` : "";
    return rangeText(head, range) + snapshot;
  });
  if (ranges.length < 2)
    return texts.map((text) => ({ label: "Time", text, without: { range: "" } }));
  return [
    { label: "Base", text: texts[0], without: { range: state.versus, versus: "" } },
    { label: "New", text: texts[1], without: { versus: "" } },
  ];
}

/**
 * Each filter in force, with the change that drops it.
 * @param {Analysis} analysis
 * @returns {Filter[]}
 */
export function filtersOf(analysis) {
  const { head, state } = analysis;
  /** @type {(key: "thread" | "hide" | "only" | "label", label: string) => Filter[]} */
  const listed = (key, label) =>
    state[key].map((name) => ({
      label,
      text: key === "hide" || key === "only" ? withoutPackage(name) : name,
      without: { [key]: state[key].filter((each) => each !== name) },
    }));
  const threads = {
    label: "Only",
    text: counted(state.thread.length, "thread"),
    without: { thread: [] },
  };
  const filters = [
    ...timeFilters(analysis),
    ...(state.thread.length > MOST_LISTED_THREADS ? [threads] : listed("thread", "Thread")),
    ...listed("label", "Label"),
    ...listed("only", "Only"),
    ...listed("hide", "Hidden"),
  ];
  const request = head.requests[Number(state.request) - 1];
  if (request) {
    const text = [formatDuration(request.durationNs), ...request.labels.values()].join(" · ");
    filters.push({ label: "Request", text, without: { request: "" } });
  }
  const { minWidthPercent } = head.settings;
  if (state.minwidth && minWidthPercent > 0)
    filters.push({ label: "At least", text: `${minWidthPercent}%`, without: { minwidth: false } });
  return filters;
}

/**
 * What would mislead in this view, or "".
 * @param {Analysis} analysis
 */
export function caveatOf({ head, state, series, ranges, weighed, hasTimes }) {
  if (state.range !== "" && head.bucketMs > 0 && !hasTimes)
    return "This profile has no times, so the range does not narrow it";
  if (!weighed.isComparison || state.normalize || ["live", "retained"].includes(series.kind))
    return "";
  const lengths = head.settings.diff
    ? head.processes.map(({ startMs, endMs }) => endMs - startMs)
    : ranges.map(([from, to]) => to - from);
  if (lengths.length !== 2 || Math.abs(lengths[0] - lengths[1]) <= lengths[0] / 50) return "";
  return `The base lasts ${formatLength(lengths[0])} and the new side ${formatLength(lengths[1])}`;
}

/** @param {Analysis} analysis */
export function totalText({ weighed: { allValue, allBase, isComparison }, unit }) {
  const [base, value] = [formatAmount(allBase, unit), formatAmount(allValue, unit)];
  return isComparison ? `Base ${base} · New ${value}` : `${value} in all`;
}

/**
 * The share of the stacks that hold a match, or "" if there is no search.
 * @param {Analysis} analysis
 */
export function matchText(analysis) {
  const { matches, query, weighed, state } = analysis;
  if (!matches || query?.isPending) return "";
  if (query?.isTooSlow) return "Pattern too slow";
  if (matches.allValue + matches.allBase === 0) return "No match";
  const ofAll = formatShare(matches.allValue, weighed.allValue);
  if (weighed.isComparison)
    return `Base ${formatShare(matches.allBase, weighed.allBase)}, new ${ofAll}`;
  const focus = state.table ? null : analysis.focus;
  if (!focus?.parent) return ofAll;
  return `${ofAll} of all, ${formatShare(analysis.tree.matchedWidth(focus, matches), focus.width)} here`;
}

/**
 * What the colours mean.
 * @param {Analysis} analysis
 * @returns {[color: string, label: string][]}
 */
export function legendOf({ weighed, stacks, series, byPackage }) {
  /** @type {[string, string][]} */
  const inferred = series.hasInferred ? [[INFERRED_SWATCH, "Rejoined"]] : [];
  const changes = ["Only in base", "Less", "Same", "More", "Only in new"];
  /** @type {[string, string][]} */
  const colors = weighed.isComparison
    ? changes.map((label, at) => [changeColor([-1, -0.35, 0, 0.35, 1][at]), label])
    : stacks.types.filter(typeLabel).map((type) => [typeColor(type), typeLabel(type)]);
  return [...(byPackage ? packageLegend() : colors), ...inferred];
}
