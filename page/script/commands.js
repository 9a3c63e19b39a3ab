import { collapsedText, copyText, csvText, download } from "./export.js";
import { counted } from "./format.js";
import { viewImage } from "./image.js";
import { MatchSteps } from "./search.js";
import { toggleTheme } from "./theme.js";
/** @import { App } from "./app.js" */
/** @import { MenuItem } from "./menu.js" */

/** @typedef {ReturnType<typeof makeCommands>} Commands */

/**
 * @param {App} app
 * @param {string} extension
 */
function fileNameFor({ head, store }, extension) {
  const stem = head.settings.title.replace(/[^\p{L}\p{N}._-]+/gu, "-").slice(0, 80);
  return `${stem}-${store.state.kind}.${extension}`;
}

/** @param {App} app */
function saveCollapsed(app) {
  const text = collapsedText(
    app.workspace.scenes[app.workspace.scenes.length - 1],
    !app.head.settings.noSuffix,
  );
  if (text) download(text, fileNameFor(app, "collapsed"));
  else
    app.status.say(
      "Too many stacks to save from a browser: zoom in or filter, or give this page to jfr2flame -o collapsed.",
    );
}

/** @param {App} app */
async function saveImage(app) {
  const { analysis, workspace } = app;
  if (!analysis) return;
  const table = analysis.state.table ? workspace.table.rowsOnScreen() : [];
  const image = await viewImage(analysis, table, workspace.scenes, Math.max(innerWidth, 1200));
  if (image) download(image, fileNameFor(app, "png"));
  else app.status.say("The browser could not make the image.");
}

/**
 * The ways to save what is on screen. Each takes its figures from the part that shows them.
 * @param {App} app
 * @returns {MenuItem[]}
 */
function saveActions(app) {
  const { table, scenes } = app.workspace;
  const isTable = app.store.state.table;
  const isEmpty = app.analysis?.emptiness !== "" || (isTable && table.isEmpty);
  /** @type {(label: string, key: string, save: () => void) => MenuItem} */
  const item = (label, key, save) => ({
    label,
    key,
    action: isEmpty ? () => app.status.say("There is nothing to save.") : save,
  });
  const image = item("Save as PNG", "p", () => void saveImage(app));
  if (!isTable) return [item("Save as collapsed text", "s", () => saveCollapsed(app)), image];
  const saveTable = () => download(csvText(table.allRows()), fileNameFor(app, "csv"));
  const callees = item("Save the callees' stacks", "S", () => saveCollapsed(app));
  return [
    item("Save the table as CSV", "s", saveTable),
    ...(scenes.length > 0 ? [callees] : []),
    image,
  ];
}

/**
 * What the toolbar and the keys do.
 * @param {App} app Used only when a command runs, so it may still be under construction.
 */
export function makeCommands(app) {
  const steps = new MatchSteps();
  return {
    total: () => app.store.change({ total: !app.store.state.total }),
    table: () => app.store.change({ table: !app.store.state.table }),
    invert: () => {
      const { layout, table } = app.store.state;
      app.store.change({ table: false, layout: table || layout === "icicle" ? "flame" : "icicle" });
    },
    reverse: () => app.store.change({ table: false, reverse: !app.store.state.reverse, zoom: "" }),
    fold: () => app.store.change({ table: false, fold: !app.store.state.fold, zoom: "" }),
    color: () =>
      app.store.change({ color: app.store.state.color === "package" ? "type" : "package" }),
    selectAll: () => app.store.change({ range: "", versus: "" }),
    undo: () => app.store.undo(),
    search: () => app.toolbar.search.input.select(),
    stepThroughMatches: (/** @type {number} */ direction) => {
      if (app.store.state.table) app.workspace.table.move(direction);
      else app.status.announceMatch(steps.step(app.workspace.graph, direction));
    },
    /** Zooms out; or, if there is no zoom, ends the search. */
    back: () => {
      const { zoom, callers, callees, table } = app.store.state;
      if (table ? callers || callees : zoom)
        app.store.change(table ? { callers: "", callees: "" } : { zoom: "" });
      else app.store.change({ search: "" });
    },
    saveActions: () => saveActions(app),
    theme: () => {
      toggleTheme();
      app.render();
    },
    help: () => app.help.showModal(),
  };
}

/**
 * What can be done with a frame, from its menu or by key.
 * @param {App} app
 * @param {string} name
 * @param {string[]} stack The names that lead to it in a graph, callers first; or none.
 * @returns {MenuItem[]}
 */
export function frameActions({ store, status }, name, stack) {
  /** @type {(text: string, what: string) => () => void} */
  const copy = (text, what) => () =>
    void copyText(text).then((isCopied) =>
      status.say(isCopied ? `Copied ${what}.` : "The browser refused to copy."),
    );
  const adding = (/** @type {"hide" | "only"} */ key) => () =>
    store.change({ [key]: [...new Set([...store.state[key], name])] });
  const copyStack = copy(stack.toReversed().join("\n"), counted(stack.length, "frame"));
  return [
    {
      label: "Callers and callees",
      key: "g",
      action: () => store.change({ table: true, method: name, callers: "", callees: "" }),
    },
    { label: "Hide its stacks", key: "h", action: adding("hide") },
    { label: "Keep only its stacks", key: "o", action: adding("only") },
    { label: "Copy name", key: "c", action: copy(name, "the name") },
    ...(stack.length > 0 ? [{ label: "Copy stack", key: "C", action: copyStack }] : []),
  ];
}
