import { App } from "./app.js";
import { fill, make } from "./dom.js";
import { readHead } from "./head.js";
import { Header } from "./header.js";
import { applyTheme } from "./theme.js";

const APP_ROOT = document.getElementById("app") ?? document.body;

/**
 * @param {HTMLElement | null} header
 * @param {string} message
 */
function showOnly(header, message) {
  fill(APP_ROOT, header, make("p", { class: "notice", role: "alert" }, message));
  APP_ROOT.setAttribute("aria-busy", "false");
}

/** @param {unknown} error */
function showFailure(error) {
  showOnly(null, `This page cannot be shown: ${error instanceof Error ? error.message : error}.`);
}

async function openPage() {
  applyTheme();
  const head = await readHead();
  if (head.series.length > 0) {
    new App(head, APP_ROOT, showFailure).render();
    return;
  }
  const header = new Header(head, null);
  header.show(null);
  showOnly(header.element, "The profile has no samples.");
}

openPage().catch(showFailure);
