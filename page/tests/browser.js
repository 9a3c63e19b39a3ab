// What the browser tests share: making pages with jfr2flame, and using them as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";

const SKIPPED = 77;
const ROW_HEIGHT = 18;
// Chromium silently drops a page's eleventh download within a second.
const DOWNLOAD_GAP_MS = 110;
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const JFR2FLAME = join(process.env.JFRKIT_BIN ?? join(ROOT, "build/dev/bin"), "jfr2flame");

function skip(reason) {
  console.log(`skipped: ${reason}`);
  process.exit(SKIPPED);
}

const { chromium } = await import("playwright-core").catch(() => skip("run `npm ci` first"));
const executablePath =
  process.env.PATH.split(":")
    .map((folder) => join(folder, "chromium"))
    .find(existsSync) ?? skip("chromium is not installed");
const browser = await chromium.launch({ executablePath });
const folder = mkdtempSync(join(tmpdir(), "jfrkit-page-"));
let fileCount = 0;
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

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const recording = (name) => join(ROOT, "testdata", `${name}.jfr.gz`);

export function fileWith(content, extension = "collapsed") {
  const path = join(folder, `${++fileCount}.${extension}`);
  writeFileSync(path, content);
  return path;
}

function jfr2flame(words, status) {
  try {
    return execFileSync(JFR2FLAME, words, { stdio: "pipe", maxBuffer: 1 << 28 }).toString();
  } catch (error) {
    if (error.status !== status) throw error;
    return "";
  }
}

export function pageOf(...words) {
  return pageWithStatus(0, ...words);
}

export function pageWithStatus(status, ...words) {
  const path = join(folder, `${++fileCount}.html`);
  jfr2flame([...words, "--out", path], status);
  return path;
}

/** Collapsed text as sorted lines. */
export const linesOf = (text) => text.split("\n").filter(Boolean).sort();

export const collapsed = (...words) =>
  linesOf(jfr2flame(["-o", "collapsed", "--out", "-", ...words], 0));

/** The collapsed output as { frames, value }, without suffixes. */
export function stacksOf(...words) {
  return collapsed("--no-suffix", ...words).map((line) => {
    const space = line.lastIndexOf(" ");
    return { frames: line.slice(0, space).split(";"), value: Number(line.slice(space + 1)) };
  });
}

export const sumOf = (stacks) => stacks.reduce((sum, { value }) => sum + value, 0);
export const grouped = (number) => number.toLocaleString("en-US");
export const percent = (part, whole) => `${((100 * part) / whole).toFixed(2)}%`;

class Reader {
  constructor(page) {
    this.page = page;
  }

  ready() {
    return this.page.waitForSelector('#app[aria-busy="false"]');
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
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
  async saved() {
    await this.click("Save");
    return linesOf((await this.download(() => this.press("s"))).toString());
  }
}

/** Opens a page. Any console message, exception or further request fails the test. */
export async function open(path, fragment = "", options = null) {
  const page = options
    ? await (await newContext(options)).newPage()
    : (usualContext.pages()[tabsInUse++] ?? (await usualContext.newPage()));
  await page.mouse.move(0, 0);
  // The query makes it a new document, where a fragment alone would not.
  await page.goto(`${pathToFileURL(path)}?${++fileCount}${fragment}`);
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
