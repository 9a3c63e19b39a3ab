import { fill, make } from "./dom.js";
import { counted } from "./format.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Head } from "./head.js" */

const DAMAGE_REMARK = /^warning: |\bat offset \d/;
const TRUNCATION_REMARK = / stacks are truncated[^;]*/;
const KIND_OPTION = /--(cpu-time|cpu|wall|alloc|live|lock|nativelock|trace|nativemem)\b/;
const MOST_NOTES = 500;

/**
 * Whether a remark is about this kind, or about none in particular.
 * @param {string} remark
 * @param {string} kind
 */
function concerns(remark, kind) {
  const named = KIND_OPTION.exec(remark)?.[1];
  return named === undefined || named === (kind === "retained" ? "live" : kind);
}

/**
 * The converter remarks on truncation for one kind only. The others get a count and the same advice.
 * @param {Analysis} analysis
 */
function truncationWarning({ head, series }) {
  const remark = head.remarks.find((each) => TRUNCATION_REMARK.test(each));
  if (remark && concerns(remark, series.kind)) return remark;
  const advice = remark?.split(TRUNCATION_REMARK)[1] ?? "";
  return `Truncated stacks, which lack their roots, were recorded for ${counted(series.truncated, "sample")}${advice}`;
}

/** @param {Analysis} analysis */
function warningsOf(analysis) {
  const { series, stacks, state } = analysis;
  const warnings = series.truncated > 0 ? [truncationWarning(analysis)] : [];
  if (state.total ? stacks.hasNegativeTotals : stacks.hasNegativeCounts)
    warnings.push("Some values are negative, and the page leaves them out");
  return warnings;
}

/** What to beware of: the gravest note, and the others behind a click. */
export class Notes {
  element = make("details", { class: "notes", hidden: "" });
  #shown = "";

  /** @param {Head} head */
  constructor(head) {
    const remarks = [...new Set(head.remarks)];
    this.damage = remarks.filter((remark) => DAMAGE_REMARK.test(remark));
    this.others = remarks.filter(
      (remark) => !DAMAGE_REMARK.test(remark) && !TRUNCATION_REMARK.test(remark),
    );
  }

  /** @param {Analysis | null} analysis */
  show(analysis) {
    const warnings = [
      ...this.damage.map((remark) => `Damaged input: ${remark.replace(/^warning: /, "")}`),
      ...(analysis ? warningsOf(analysis) : []),
    ];
    const notes = [
      ...warnings,
      ...this.others.filter((remark) => !analysis || concerns(remark, analysis.series.kind)),
    ].slice(0, MOST_NOTES);
    if (notes.join("\n") === this.#shown) return;
    this.#shown = notes.join("\n");
    this.element.hidden = notes.length === 0;
    this.element.classList.toggle("warning", warnings.length > 0);
    const [first, ...rest] = notes;
    fill(
      this.element,
      make(
        "summary",
        {},
        make("span", {}, first ?? ""),
        rest.length > 0 && make("b", {}, `${rest.length} more`),
      ),
      make("ul", {}, ...rest.map((text) => make("li", {}, text))),
    );
  }
}
