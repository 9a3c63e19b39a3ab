// The Overview: its charts against shop.py's figures, and its findings against `jfrkit analyze`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { fileWith, jfrkitJson, open, pageOf, recording, shopRecording } from "./browser.js";

const shop = shopRecording();
const page = pageOf(shop);
const legends = (reader) => reader.page.locator(".overview figcaption .legend").allTextContents();
const selectedTab = (reader) => reader.text('[role="tab"][aria-selected="true"]');

test("the charts give the recording's figures, and then a dragged range's", async () => {
  const reader = await open(page);
  assert.deepEqual(await legends(reader), [
    "JVM, mean 40%Machine, mean 75%",
    "Used, last 119 MiB",
    "Longest 10.0 msIn all 200 ms",
    "Rate, mean 5.00 MiB/s",
    "Most at once 49",
  ]);
  assert.match(await reader.text(".charts details"), /^Not shownWaitingNo wait was recorded/);
  await reader.drag("Heap after GC over time", 0.505, 0.745);
  assert.deepEqual(await legends(reader), [
    "JVM, mean 60%Machine, mean 75%",
    "Used, last 114 MiB",
    "Longest 10.0 msIn all 50.0 ms",
    "Rate, mean 10.0 MiB/s",
    "Most at once 44",
  ]);
  await reader.click("Stacks of Allocation");
  assert.equal(await reader.status(), "50 samples in all");
});

test("the keys choose a range, in the dark and at 420 px", async () => {
  const reader = await open(page, "", {
    viewport: { width: 420, height: 720 },
    colorScheme: "dark",
  });
  await reader.page.getByRole("application", { name: "CPU over time" }).focus();
  await reader.press("Home", "Shift+PageDown", "Enter", "2");
  await reader.ready();
  assert.equal(await reader.status(), "10 samples in all");
  await reader.press("1");
  const overflow = await reader.page.$eval(".overview", (it) => it.scrollWidth - it.clientWidth);
  assert.equal(overflow, 0);
});

test("a kind, or a link that names no tab, opens the graph; a page of a page keeps its Overview", async () => {
  assert.equal(await selectedTab(await open(pageOf("--alloc", shop))), "Allocation");
  assert.equal(await selectedTab(await open(page, "#search=order")), "CPU");
  assert.equal((await legends(await open(pageOf(page)))).length, 5);
  assert.equal(await selectedTab(await open(pageOf(page, pageOf("--cpu", shop)))), "CPU");
});

test("the findings are those of the command, and one leads to its frame", async () => {
  const input = recording("thread-pool");
  const { findings } = jfrkitJson("analyze", input);
  const reader = await open(pageOf(input));
  const titles = await reader.page.locator(".findings li h3").allTextContents();
  assert.deepEqual(
    titles,
    findings.map(({ title }) => title),
  );
  await reader.page.locator('[data-rule="allocation.hot-spot"] .link').first().click();
  await reader.ready();
  const { frame } = findings.find(({ rule }) => rule === "allocation.hot-spot");
  assert.equal(await reader.page.getByRole("searchbox").inputValue(), `"${frame}"`);
  assert.ok(parseFloat(await reader.text(".share")) > 20);
  assert.equal(await reader.text(".status b"), frame);
});

test("a secret that a finding is about is nowhere in the page", async () => {
  assert.match(await (await open(page)).text(".findings"), /secret\.exposed/);
  const sections = readFileSync(page, "utf8").matchAll(/data-section="\w+">([^<]*)/g);
  const stored = [...sections].map(([, text]) => gunzipSync(Buffer.from(text, "base64"))).join("");
  assert.ok(stored.includes("db.password") && !stored.includes("Tr0ub4dor3xq"));
});

test("rejoined frames are hatched, and their share is given", async () => {
  const stacks = "main;a;b;c;d;e;f;g;h;x 30\n[truncated];b;c;d;e;f;g;h;y 10\n";
  const reader = await open(pageOf("--rejoin", fileWith(stacks)));
  assert.equal(await reader.hover(0.5, 2), "a Total 40 samples (100.00%) · Rejoined 25.00%");
  assert.equal(await reader.hover(0.5, 3), "b Total 40 samples (100.00%)");
  const shades = async (share) => {
    const colors = [];
    for (let pixel = 0; pixel < 6; pixel++)
      colors.push(`${await reader.colorAt(share + pixel / 1176, 2)}`);
    return new Set(colors).size;
  };
  assert.deepEqual([await shades(0.5), await shades(0.9)], [1, 2]);
});
