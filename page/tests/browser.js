// What the browser tests share: using a page in Chromium as a reader would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { installed, linesOf, skip } from "./pages.js";

export * from "./pages.js";

const ROW_HEIGHT = 18;
// Chromium silently drops a page's eleventh download within a second.
const DOWNLOAD_GAP_MS = 110;

const { chromium } = await import("playwright-core").catch(() => skip("run `npm ci` first"));
const browser = await chromium.launch({ executablePath: installed("chromium") });
let openCount = 0;
let problems = [];
// Tests hand their tabs on, since a new one costs more than most tests do.
const usualContext = await newContext({});
let tabsInUse = 0;

async function newContext(options) {
  const context = await browser.newContext({
    viewport: { width: 1200, height: 720 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(60e3);
  context.on("console", (message) => problems.push(message.text()));
  context.on("weberror", (event) => problems.push(event.error().stack));
  context.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  context.on(
    "request",
    (request) =>
      (request.isNavigationRequest() && request.url().startsWith("file:")) ||
      request.url().startsWith("blob:") ||
      problems.push(request.url()),
  );
  return context;
}

afterEach(async () => {
  tabsInUse = 0;
  const seen = problems;
  problems = [];
  assert.deepEqual(seen, [], "the page logged something, threw, or used the network");
});

after(() => browser.close());

class Reader {
  constructor(page) {
    this.page = page;
  }

  ready() {
    return this.page.waitForSelector('#app[aria-busy="false"]');
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    if (keys.includes("u")) await this.ready();
  }

  async click(name, role = "button") {
    await this.page.getByRole(role, { name, exact: true }).dispatchEvent("click");
    await this.ready();
  }

  async text(selector) {
    return (await this.page.locator(selector).textContent()).trim();
  }

  status() {
    return this.text(".status");
  }

  /** Waits for the status bar to say so, after a step that takes effect later. */
  says(text) {
    return this.page.waitForFunction(
      (wanted) => document.querySelector(".status").textContent === wanted,
      text,
    );
  }

  fragment() {
    return this.page.evaluate(() => decodeURIComponent(location.hash));
  }

  async search(query) {
    await this.page.getByRole("searchbox", { name: "Search" }).fill(query);
    if (/[*+?]/.test(query)) await this.ready();
    return this.text(".share");
  }

  /** The middle of a row, counted from the graph's root edge, at a share of its width. */
  async pointOf(share, row, { graph = "Flame graph", growsUp = true } = {}) {
    const box = await this.page
      .getByRole("application", { name: graph })
      .locator("canvas")
      .boundingBox();
    const fromRoot = (row + 0.5) * ROW_HEIGHT;
    return [box.x + share * box.width, box.y + (growsUp ? box.height - fromRoot : fromRoot)];
  }

  /** Moves the mouse there, and returns what the status bar then says. */
  async hover(...place) {
    await this.page.mouse.move(...(await this.pointOf(...place)));
    return this.status();
  }

  async clickFrame(...place) {
    await this.page.mouse.click(...(await this.pointOf(...place)));
  }

  /** Drags across a chart, between two shares of its width to the right of its labels. */
  async drag(chart, fromShare, toShare) {
    const canvas = this.page.getByRole("application", { name: chart, exact: true });
    const { x, y, width } = await canvas.boundingBox();
    const left = chart === "Timeline" ? 0 : 64;
    await this.page.mouse.move(x + left + fromShare * (width - left), y + 20);
    await this.page.mouse.down();
    await this.page.mouse.move(x + left + toShare * (width - left), y + 20);
    await this.page.mouse.up();
  }

  /** What is painted there, as [red, green, blue, alpha]. */
  async colorAt(...place) {
    return this.page.evaluate(
      ([x, y]) => {
        const canvas = document.elementFromPoint(x, y);
        const { left, top } = canvas.getBoundingClientRect();
        const probe = new OffscreenCanvas(1, 1).getContext("2d");
        probe.drawImage(
          canvas,
          -Math.round((x - left) * devicePixelRatio),
          -Math.round((y - top) * devicePixelRatio),
        );
        return [...probe.getImageData(0, 0, 1, 1).data];
      },
      await this.pointOf(...place),
    );
  }

  /** The table's rows, each as its cells' texts, with the whole name last. */
  rows() {
    return this.page.$$eval(".methods tbody tr", (rows) =>
      rows.map((row) =>
        [...row.cells].map((cell) =>
          cell.matches(".name") ? cell.title : cell.firstChild.textContent,
        ),
      ),
    );
  }

  async download(start) {
    await sleep(DOWNLOAD_GAP_MS);
    const [file] = await Promise.all([this.page.waitForEvent("download"), start()]);
    return readFileSync(await file.path());
  }

  /** The view as the page saves it. */
  async saved(key = "s") {
    await this.click("Save");
    return linesOf((await this.download(() => this.press(key))).toString());
  }
}

/** Opens a page. Any console message, exception or further request fails the test. */
export async function open(path, fragment = "", options = null) {
  const page = options
    ? await (await newContext(options)).newPage()
    : (usualContext.pages()[tabsInUse++] ?? (await usualContext.newPage()));
  await page.mouse.move(0, 0);
  // The query makes it a new document, where a fragment alone would not.
  await page.goto(`${pathToFileURL(path)}?${++openCount}${fragment}`);
  const reader = new Reader(page);
  await reader.ready();
  return reader;
}

/** A profile whose boxes are at known places: alpha 0-20%, parse 20-80% and write 80-100%. */
export const SMALL_PROFILE = `main;alpha 20
main;parse_[j];byte[] 10
main;parse_[i];lex;parse_[j];token 30
main;parse_[j];token 15
main;parse_[j] 5
main;write;token 20
`;
