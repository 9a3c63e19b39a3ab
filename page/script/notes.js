import { fill, make } from "./dom.js";
import { capitalized, counted } from "./format.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Head } from "./head.js" */

/** @typedef {Head["diagnostics"][number]} Diagnostic */

const TRUNCATION_CODES = ["truncated-stacks", "marked-truncated-stacks"];
const MOST_NOTES = 500;

/**
 * A diagnostic as a sentence. One about another kind than that on show says which.
 * @param {Diagnostic} diagnostic
 * @param {Head} head
 * @param {string} shownKind
 */
function wordingOf({ isDamage, kind, text, advice }, head, shownKind) {
  const title = head.series.find((series) => series.kind === kind)?.title ?? kind;
  const subject = isDamage ? "Damaged input" : kind === shownKind ? "" : title;
  const sentence = subject ? `${subject}: ${text}` : text.replace(/^[a-z]+ /, capitalized);
  return advice ? `${sentence}; ${advice}` : sentence;
}

/**
 * The converter notes truncation for one kind only. The others get their count before that note.
 * @param {Analysis} analysis
 * @param {string} kind
 */
function truncationWarnings({ head, series }, kind) {
  const isRejoined = head.diagnostics.some((it) => it.code === "rejoined" && it.kind === kind);
  if (series.truncated === 0 || isRejoined) return [];
  const note = head.diagnostics.find(({ code }) => TRUNCATION_CODES.includes(code));
  const count = `Truncated stacks, which lack their roots, were recorded for ${counted(series.truncated, "sample")}`;
  return [...(note?.kind === kind ? [] : [count]), ...(note ? [wordingOf(note, head, kind)] : [])];
}

/**
 * @param {Analysis} analysis
 * @param {string} kind
 */
function warningsOf(analysis, kind) {
  const { stacks, state } = analysis;
  const warnings = truncationWarnings(analysis, kind);
  if (state.total ? stacks.hasNegativeTotals : stacks.hasNegativeCounts)
    warnings.unshift("Some values are negative, and the page leaves them out");
  return warnings;
}

/** What to beware of: the gravest note, and the others behind a click. */
export class Notes {
  element = make("details", { class: "notes", hidden: "" });
  #shown = "";

  /** @param {Head} head */
  constructor(head) {
    this.head = head;
  }

  /** @param {Analysis | null} analysis */
  show(analysis) {
    const { head } = this;
    const kind = analysis?.series.kind.replace("retained", "live") ?? "";
    const isAboutOther = (/** @type {Diagnostic} */ it) =>
      head.series.length > 0 && it.kind !== "" && it.kind !== kind;
    const shown = head.diagnostics.filter(
      (it) => !isAboutOther(it) && !TRUNCATION_CODES.includes(it.code),
    );
    const grave = shown.filter(({ isDamage, code }) => isDamage || code === "mixed-units");
    const warnings = [
      ...grave.map((it) => wordingOf(it, head, kind)),
      ...(analysis ? warningsOf(analysis, kind) : []),
    ];
    const texts = new Set([...warnings, ...shown.map((it) => wordingOf(it, head, kind))]);
    const notes = [...texts].slice(0, MOST_NOTES);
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
