import { button, Choice, iconButton, make, setPressed } from "./dom.js";
import { LabelPicker } from "./label_picker.js";
import { SearchBox } from "./search.js";
import { ThreadPicker } from "./thread_picker.js";
/** @import { Analysis } from "./analysis.js" */
/** @import { Commands } from "./commands.js" */
/** @import { Head } from "./head.js" */
/** @import { Menu } from "./menu.js" */
/** @import { Store } from "./store.js" */

export class Toolbar {
  /**
   * @param {Head} head
   * @param {Store} store
   * @param {Commands} commands
   * @param {Menu} menu
   */
  constructor(head, store, commands, menu) {
    this.store = store;
    this.view = new Choice("View", { flame: "Flame", icicle: "Icicle", table: "Methods" }, (view) =>
      store.change(view === "table" ? { table: true } : { table: false, layout: view }),
    );
    this.reverse = button("Reverse", commands.reverse, {
      title: "Start from where the stacks end (r)",
    });
    this.fold = button(
      make("span", {}, "Fold", make("span", { class: "wide" }, " recursion")),
      commands.fold,
      {
        title: "Cut the loops out of the stacks (f)",
      },
    );
    this.threads = new ThreadPicker(store);
    this.labels = new LabelPicker(head, store);
    this.search = new SearchBox(store, commands.stepThroughMatches);
    this.undo = iconButton("undo", "Undo (u)", commands.undo);
    const save = iconButton("save", "Save", () => {
      const { left, bottom } = save.getBoundingClientRect();
      menu.open(left, bottom + 4, commands.saveActions());
    });
    save.setAttribute("aria-haspopup", "menu");
    this.element = make(
      "div",
      { class: "toolbar" },
      this.view.element,
      this.reverse,
      this.fold,
      ...[this.threads, this.labels].flatMap(({ picker }) => [picker.button, picker.panel]),
      make("div", { class: "end" }, this.search.element, this.undo, save),
    );
  }

  /** @param {Analysis} analysis */
  show(analysis) {
    const { state } = analysis;
    this.view.show(state.table ? "table" : state.layout);
    setPressed(this.reverse, state.reverse && !state.table);
    setPressed(this.fold, state.fold && !state.table);
    this.reverse.disabled = this.fold.disabled = state.table;
    this.undo.disabled = !this.store.canUndo;
    this.threads.show(analysis);
    this.labels.show(analysis);
    this.search.show(analysis);
  }
}
