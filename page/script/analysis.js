import { Matches, matchNames } from "./matches.js";
import { listMethods } from "./methods.js";
import { remembering } from "./remembering.js";
import { foldRecursion, splitByThread } from "./reshape.js";
import { parsePath, parseRange } from "./state.js";
import { treeOfAll, treesOfMethod } from "./walks.js";
import { chooseSides, filterSamples, totalsOf, Weighed } from "./weights.js";
/** @import { Head, Series } from "./head.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { State } from "./state.js" */

const STEPS = {
  filter: remembering(filterSamples),
  sides: remembering(chooseSides),
  split: remembering(splitByThread),
  fold: remembering(foldRecursion),
  totals: remembering(totalsOf),
  weigh: remembering(
    (/** @type {ConstructorParameters<typeof Weighed>} */ ...given) => new Weighed(...given),
  ),
  mask: remembering(matchNames),
  matches: remembering(
    (/** @type {ConstructorParameters<typeof Matches>} */ ...given) => new Matches(...given),
  ),
  tree: remembering(treeOfAll),
  methods: remembering(listMethods),
  methodTrees: remembering(treesOfMethod),
};

/** What one state shows of one kind. Only the steps whose inputs changed are done again. */
export class Analysis {
  /**
   * @param {Head} head
   * @param {Series} series
   * @param {Stacks} stacks
   * @param {State} state
   */
  constructor(head, series, stacks, state) {
    this.head = head;
    this.series = series;
    this.stacks = stacks;
    this.state = state;
    this.unit = state.total ? series.unit : "samples";
    this.hasHeatmap = head.settings.heatmap && stacks.lastMs >= 0 && !head.settings.diff;
    this.range = this.hasHeatmap ? parseRange(state.range) : null;
    this.secondRange = this.range && parseRange(state.versus);
    /** By sample, at any time. */
    this.filtered = STEPS.filter(head, stacks, state.total, state.thread, state.hide, state.only);

    const samples = STEPS.sides(
      stacks,
      this.filtered,
      head.settings.diff,
      this.range,
      this.secondRange,
    );
    const whole = state.split ? STEPS.split(stacks, head.threads) : stacks;
    // Folding takes frames out of stacks, which would make the table's totals too small.
    const shape = state.fold && !state.table ? STEPS.fold(whole, head.names.texts.length) : whole;
    this.weighed = STEPS.weigh(
      head,
      series.kind,
      shape,
      samples,
      STEPS.totals(shape, samples),
      state.normalize,
      state.widths,
    );
    const mask = state.search ? STEPS.mask(head.names.texts, state.search, state.case) : null;
    this.matches = mask && STEPS.matches(this.weighed, mask);
  }

  get tree() {
    return STEPS.tree(this.weighed, this.state.reverse);
  }

  /** The box of that tree which fills the width. */
  get focus() {
    return this.tree.follow(parsePath(this.state.zoom));
  }

  get methods() {
    return STEPS.methods(this.weighed);
  }

  /** The callers and callees of the chosen method, if there is one. */
  get methodTrees() {
    const name = this.head.names.find(this.state.method);
    return this.state.method && name > 0 ? STEPS.methodTrees(this.weighed, name) : null;
  }
}
