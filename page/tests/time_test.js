// Time, labels and snapshots on a page made with no option but --span. shop.py has the figures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { collapsed, open, pageOf, recording, shopRecording } from "./browser.js";

const shop = shopRecording();
const page = pageOf("--span", "acme.Request", shop);

test("dragging over the timeline narrows the graph, the table and the threads", async () => {
  const reader = await open(page, "#kind=cpu");
  assert.equal(await reader.status(), "50 samples in all");
  await reader.drag("Timeline", 0.01, 0.49);
  assert.equal(await reader.status(), "19 samples in all");
  assert.equal(await reader.text(".chips"), "Time22:13:20.00 to 22:13:30.00 (10 s)");
  await reader.press("m");
  assert.deepEqual((await reader.rows()).map(String), ["10,10,App.search", "9,9,App.report"]);
  await reader.press("T");
  assert.match(await reader.text(".options:visible"), /^pool-#-thread-#100.00%.*52.63%.*47.37%$/);
});

test("ranges of unequal length say so, and a search gives each side's share", async () => {
  const reader = await open(page, "#range=0-10000&versus=10000-12000");
  assert.equal(await reader.status(), "Base 19 samples · New 10 samples");
  assert.equal(await reader.text(".caveat"), "The base lasts 10 s and the new side 2 s");
  assert.equal(await reader.search("search"), "Base 52.63%, new 0.00%");
});

test("a range of a real recording is that of --from and --to", async () => {
  for (const [name, kind] of [
    ["jdk25", "alloc"],
    ["async-profiler", "wall"],
    ["thread-pool", "cpu"],
  ]) {
    const reader = await open(pageOf(`--${kind}`, recording(name)), "#total=1");
    await reader.drag("Timeline", 0.3, 0.7);
    const day = /\d{4}-\d\d-\d\d/.exec(await reader.text(".facts"))[0];
    const clocks = (await reader.text(".chips")).match(/\d\d:\d\d:[\d.]+/g);
    const [from, to] = clocks.map((clock) => `${Date.parse(`${day}T${clock}Z`)}`);
    const expected = collapsed(`--${kind}`, "--total", "--from", from, "--to", to, recording(name));
    assert.ok(expected.length > 0);
    assert.deepEqual(await reader.saved(), expected, name);
  }
});

test("live objects are those of the latest snapshot in the range", async () => {
  const reader = await open(page, "#kind=live");
  assert.deepEqual(await reader.saved(), collapsed("--live", shop));
  assert.deepEqual(collapsed("--live", page), collapsed("--live", shop));
  assert.equal(await reader.status(), "3 samples in all");
  await reader.drag("Timeline", 0.01, 0.49);
  assert.equal(await reader.status(), "2 samples in all");
  const both = await open(page, "#kind=live&range=0-10000&versus=0-20000");
  assert.equal(await both.status(), "Base 2 samples · New 3 samples");
  const none = await open(page, "#kind=live&range=0-1000&versus=0-20000");
  assert.match(await none.text("main .notice"), /^No snapshot/);
});

test("labels filter and split, and a request leads to its stacks", async () => {
  const reader = await open(page, "#kind=cpu");
  await reader.press("L");
  assert.equal(
    await reader.text(".options:visible"),
    "endpoint/order<b>60.00%no endpoint30.00%/search10.00%",
  );
  await reader.page.locator('input[name="endpoint=/search"]').check();
  assert.equal(await reader.status(), "5 samples in all");
  await reader.click("All labels");
  await reader.page.getByRole("combobox").selectOption("endpoint");
  await reader.press("Escape");
  const split = collapsed("--cpu", "--span", "acme.Request", "--by-label", "endpoint", shop);
  assert.deepEqual(await reader.saved(), split);
  assert.deepEqual(collapsed("--cpu", "--by-label", "endpoint", page), split);
  await reader.hover(0.1, 1);
  await reader.press("h");
  assert.equal(await reader.status(), "20 samples in all");

  await reader.click("Requests", "tab");
  const rows = await reader.page.locator(".requests tbody tr").allTextContents();
  assert.match(rows[0], /^3.00 s22:13:30.990endpoint \/order<b>acme.Request on \[pool-2-thread-1/);
  assert.match(rows[1], /^450 ms22:13:20.990endpoint \/search/);
  await reader.page.locator(".requests .link").last().click();
  await reader.ready();
  await reader.click("Samples");
  assert.equal(await reader.status(), "5 samples in all");
});

test("a group's box takes only the threads that are listed, and no name turns its label", async () => {
  const reader = await open(page, "#kind=cpu");
  await reader.press("T");
  assert.match(await reader.text(".options:visible"), /\[abc\\u202edef tid=\d+\]/);
  await reader.page.getByPlaceholder("Find a thread").fill("pool-1-");
  await reader.page.locator(".options .group input").check();
  assert.equal(await reader.status(), "19 samples in all");
});

test("a method that allocates is self in the tooltip as in the table", async () => {
  const reader = await open(page, "#kind=alloc");
  assert.match(await reader.hover(0.5, 1), /^App.order Total 100 .* Self 100 samples/);
  await reader.press("m");
  assert.deepEqual((await reader.rows()).map(String), ["100,100,App.order", "100,100,Cart"]);
});
