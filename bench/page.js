// Times a flame graph page in headless Chromium, and prints JSON: node page.js ours|default|jfrconv FILE
// Each step is timed from outside, from the input until the next frame has been drawn.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SEARCH = "java/util/HashMap";
const ZOOM_ROW = 12;
const [maker, file] = process.argv.slice(2);

const executablePath = process.env.PATH.split(":")
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
page.setDefaultTimeout(0);
const seconds = {};

async function timed(name, action) {
  const start = performance.now();
  await action();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  seconds[name] = (performance.now() - start) / 1000;
}

async function zoom(canvas, rowHeight) {
  const { x, y, width, height } = await canvas.boundingBox();
  const point = [x + width / 2, y + height - (ZOOM_ROW + 0.5) * rowHeight];
  await page.mouse.move(...point);
  await timed("zoom", () => page.mouse.click(...point));
}

async function timeOurs() {
  await timed("draw", async () => {
    await page.goto(pathToFileURL(file).href);
    await page.waitForFunction(() => document.querySelector(".graph canvas")?.style.width);
  });
  await page.keyboard.press("/");
  await timed("search", () => page.keyboard.insertText(SEARCH));
  await zoom(page.locator(".graph canvas").first(), 18);
  if (!page.url().includes("zoom=")) throw new Error("the click missed the graph");
  await page.keyboard.press("Escape");
  for (const [name, key] of Object.entries({ total: "t", table: "m", reverse: "r" })) {
    await timed(name, () => page.keyboard.press(key));
  }
  await page.keyboard.press("r");
  await timed("fold", () => page.keyboard.press("f"));
}

async function timeDefault() {
  await timed("overview", async () => {
    await page.goto(pathToFileURL(file).href);
    await page.waitForFunction(() => document.querySelector(".overview canvas")?.style.width);
  });
  await timed("tab", async () => {
    await page.getByRole("tab", { name: "Allocation" }).dispatchEvent("click");
    await page.waitForFunction(() => document.querySelector(".graph canvas")?.style.width);
  });
  const { x, y, width } = await page.locator(".profile .timeline canvas").first().boundingBox();
  await page.mouse.move(x + 0.3 * width, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 0.7 * width, y + 10);
  await timed("range", () => page.mouse.up());
  if (!page.url().includes("range=")) throw new Error("the drag missed the timeline");
}

async function timeJfrconv() {
  await timed("draw", () => page.goto(pathToFileURL(file).href));
  page.on("dialog", (prompt) => prompt.accept(SEARCH));
  await timed("search", () => page.keyboard.press("Control+f"));
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await zoom(page.locator("canvas"), 16);
}

await { ours: timeOurs, default: timeDefault, jfrconv: timeJfrconv }[maker]();
await browser.close();
console.log(JSON.stringify(seconds));
