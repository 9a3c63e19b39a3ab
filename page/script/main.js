import { App } from "./app.js";
import { fill, make } from "./dom.js";
import { readHead } from "./head.js";
import { Header } from "./header.js";
import { Notes } from "./notes.js";
import { hasOverview } from "./state.js";
import { applyTheme } from "./theme.js";

const APP_ROOT = document.getElementById("app") ?? document.body;

/**
 * @param {HTMLElement[]} parts
 * @param {string} message
 */
function showOnly(parts, message) {
  fill(APP_ROOT, ...parts, make("p", { class: "notice", role: "alert" }, message));
  APP_ROOT.setAttribute("aria-busy", "false");
}

/** @param {unknown} error */
function showFailure(error) {
  showOnly([], `This page cannot be shown: ${error instanceof Error ? error.message : error}.`);
}

async function openPage() {
  applyTheme();
  const head = await readHead();
  if (head.series.length > 0 || hasOverview(head)) {
    new App(head, APP_ROOT, showFailure).render();
    return;
  }
  const parts = [new Header(head, null), new Notes(head)];
  for (const part of parts) part.show(null);
  showOnly(
    parts.map(({ element }) => element),
    "The profile has no samples.",
  );
}

openPage().catch(showFailure);
