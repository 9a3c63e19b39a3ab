import { iconButton, make } from "./dom.js";
/** @import { App } from "./app.js" */
/** @import { Commands } from "./commands.js" */

/** For the help: keys, with spaces between them, and what they do. */
const KEY_HELP = {
  Views: [
    ["1 9", "Open that tab"],
    ["t", "Samples or total"],
    ["i", "Flame graph or icicle"],
    ["m", "Table of methods"],
    ["r", "Reverse the stacks"],
    ["k", "Colour by frame type or package"],
    ["d", "Light or dark"],
  ],
  Graph: [
    ["← ↑ ↓ →", "Move from frame to frame"],
    ["Enter", "Zoom in, as a click does"],
    ["Backspace", "Zoom out one frame"],
    ["Esc", "Zoom out fully, then end the search"],
    ["s", "Save the stacks as text, or the table as CSV"],
    ["p", "Save as PNG"],
  ],
  "The frame under the pointer or cursor": [
    ["g", "Callers and callees"],
    ["h", "Hide its stacks"],
    ["o", "Keep only its stacks"],
    ["c", "Copy its name"],
    ["C", "Copy its stack"],
    [".", "All of these, as a right click gives"],
  ],
  "Search and filters": [
    ["/", "Search, by text or pattern"],
    ["n N", "Next or previous match, widest first"],
    ["T", "Choose threads"],
    ["L", "Choose labels"],
    ["f", "Fold recursion"],
    ["u", "Undo, as Back does"],
    ["?", "This list"],
  ],
  "A chart, once Tab has reached it": [
    ["← ↑ ↓ →", "Move; with Shift, mark a range"],
    ["Enter", "Show that range"],
    ["Shift+Enter", "Compare the first range with it"],
  ],
};

/** @param {boolean} hasTimes */
export function helpDialog(hasTimes) {
  const sections = Object.entries(KEY_HELP)
    .filter(([title]) => hasTimes || !title.startsWith("A chart"))
    .map(([title, entries]) => {
      const items = entries.flatMap(([keys, text]) => {
        const caps = keys.split(" ").map((key) => make("kbd", {}, key));
        return [
          make("dt", {}, ...(keys === "1 9" ? [caps[0], "…", caps[1]] : caps)),
          make("dd", {}, text),
        ];
      });
      return make("section", {}, make("h3", {}, title), make("dl", {}, ...items));
    });
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = make(
    "dialog",
    { "aria-label": "Keys" },
    make("h2", {}, "Keys", close),
    make("div", {}, ...sections),
  );
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  return dialog;
}

/**
 * @param {App} app
 * @param {Commands} commands
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOfKey(app, commands, { key, ctrlKey, metaKey, altKey, target }) {
  const isInSearch = target === app.toolbar.search.input;
  if (ctrlKey !== altKey || metaKey) {
    // The browser's own search finds nothing on a canvas; pressed twice, it still opens.
    if (altKey || isInSearch) return undefined;
    return key === "f" && app.analysis ? commands.search : key === "z" ? commands.undo : undefined;
  }
  if (isInSearch)
    return key === "Escape" || key === "ArrowDown" ? () => app.workspace.focus() : undefined;
  if (/^[1-9]$/.test(key)) return () => app.tabs.openAt(Number(key) - 1);
  const anywhere = { d: commands.theme, u: commands.undo, "?": commands.help };
  if (!app.analysis) return { ...anywhere, Escape: commands.selectAll }[key];
  /** @type {Record<string, () => void>} */
  const byKey = {
    ...anywhere,
    k: commands.color,
    L: () => app.toolbar.labels.picker.open(),
    t: commands.total,
    i: commands.invert,
    m: commands.table,
    r: commands.reverse,
    f: commands.fold,
    T: () => app.toolbar.threads.picker.open(),
    n: () => commands.stepThroughMatches(1),
    N: () => commands.stepThroughMatches(-1),
    "/": commands.search,
    ".": () => app.currentGraph?.openMenu(),
    Escape: commands.back,
  };
  return (
    byKey[key] ??
    [...commands.saveActions(), ...app.currentActions()].find((item) => item.key === key)?.action
  );
}

/**
 * @param {App} app
 * @param {Commands} commands
 */
export function listenToKeys(app, commands) {
  addEventListener("keydown", (event) => {
    if (
      event.defaultPrevented ||
      event.isComposing ||
      document.querySelector("dialog[open], :popover-open")
    )
      return;
    const action = actionOfKey(app, commands, event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
