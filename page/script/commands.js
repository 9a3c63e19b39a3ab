import { collapsedText, copyText, download, sceneImage } from "./export.js";
import { counted } from "./format.js";
import { MatchSteps } from "./search.js";
import { toggleTheme } from "./theme.js";
import { scenesOf } from "./workspace.js";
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
  const scene = app.analysis && scenesOf(app.analysis).at(-1);
  if (!scene) return;
  const text = collapsedText(scene, !app.head.settings.noSuffix);
  if (text) download(text, fileNameFor(app, "collapsed"));
  else
    app.status.say(
      "Too many stacks to save from a browser: zoom in or filter, or give this page to jfr2flame -o collapsed.",
    );
}

/** @param {App} app */
async function saveImage(app) {
  if (!app.analysis) return;
  const title = `${app.head.settings.title} · ${app.analysis.series.title}`;
  const image = await sceneImage(scenesOf(app.analysis), title, Math.max(innerWidth, 1200));
  if (image) download(image, fileNameFor(app, "png"));
  else app.status.say("The browser could not make the image.");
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
    threads: () => {
      const { button } = app.toolbar.threads;
      if (!button.hidden) button.click();
    },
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
    saveCollapsed: () => saveCollapsed(app),
    saveImage: () => void saveImage(app),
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
