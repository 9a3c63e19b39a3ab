import { Matches } from "./matches.js";
import { listMethods } from "./methods.js";
import { remembering } from "./remembering.js";
import { foldRecursion, splitStacks } from "./reshape.js";
import { latestSnapshots } from "./snapshots.js";
import { parsePath } from "./state.js";
import { chosenRanges } from "./time.js";
import { treeOfAll, treesOfMethod } from "./walks.js";
import { chooseSides, filterOf, filterSamples, totalsOf, Weighed } from "./weights.js";
/** @import { Head, Series } from "./head.js" */
/** @import { QueryResult } from "./query.js" */
/** @import { Stacks } from "./stacks.js" */
/** @import { State } from "./state.js" */

const STEPS = {
  filter: remembering(filterSamples),
  sides: remembering(chooseSides),
  split: remembering(splitStacks),
  fold: remembering(foldRecursion),
  totals: remembering(totalsOf),
  weigh: remembering(
    (/** @type {ConstructorParameters<typeof Weighed>} */ ...given) => new Weighed(...given),
  ),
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
   * @param {QueryResult | null} query
   */
  constructor(head, series, stacks, state, query) {
    this.query = query;
    this.head = head;
    this.series = series;
    this.stacks = stacks;
    this.state = state;
    this.unit = state.total ? series.unit : "samples";
    this.hasTimes = stacks.lastMs >= 0 && !head.settings.diff;
    this.ranges = this.hasTimes ? chosenRanges(head, state) : [];
    /** For each range, those that count. Null unless the series is one of snapshots. */
    this.snapshots =
      series.snapshots.length > 0
        ? this.ranges.map((range) => latestSnapshots(head, series, range))
        : null;
    /** By sample, at any time. */
    this.filtered = STEPS.filter(head, stacks, filterOf(state));

    const samples = STEPS.sides(head, series, stacks, this.filtered, this.ranges);
    const whole = STEPS.split(head, stacks, state.by, state.split);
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
    this.matches = query && STEPS.matches(this.weighed, query.mask);
    const { isOfCode, isComparison } = this.weighed;
    this.mayColorByPackage = isOfCode && !isComparison;
    this.byPackage = this.mayColorByPackage && state.color === "package";
  }

  /** A range holds no snapshot, which is not the same as one that holds no object. */
  get lacksSnapshot() {
    return this.snapshots?.some((inRange) => inRange.length === 0) ?? false;
  }

  /** Why there is nothing to show, or "". */
  get emptiness() {
    if (this.lacksSnapshot) return "No snapshot of the live objects was taken in that range.";
    return this.weighed.allWidth === 0 ? "Nothing to show." : "";
  }

  /**
   * By sample: what it would weigh, on both sides together, if the filters were changed so.
   * @param {Partial<State>} patch
   */
  weightsWith(patch) {
    const { head, series, stacks, ranges } = this;
    const weights = filterSamples(head, stacks, filterOf({ ...this.state, ...patch }));
    const { value, base } = chooseSides(head, series, stacks, weights, ranges);
    return base ? value.map((weight, at) => weight + base[at]) : value;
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
