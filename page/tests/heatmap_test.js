// The heat map: a range's graph is that of --from and --to.
import assert from "node:assert/strict";
import { test } from "node:test";
import { collapsed, grouped, open, pageOf, recording, stacksOf, sumOf } from "./browser.js";

const jdk = recording("jdk25");
const page = pageOf("-o", "heatmap", "--alloc", jdk);
const samplesIn = (...range) => grouped(sumOf(stacksOf("--alloc", ...range, jdk)));

async function drag(reader, fromShare, toShare) {
  const { x, y, width } = await reader.page.locator(".heatmap canvas").boundingBox();
  await reader.page.mouse.move(x + fromShare * width, y + 50);
  await reader.page.mouse.down();
  await reader.page.mouse.move(x + toShare * width, y + 50, { steps: 2 });
  const [title, start, amount] = await reader.page.locator(".tooltip > *").allTextContents();
  await reader.page.mouse.up();
  const day = /\d{4}-\d\d-\d\d/.exec(await reader.text(".facts"))[0];
  const fromMs = Date.parse(`${day}T${start.split(" ")[1]}Z`);
  const [from, to] = title.match(/[\d.]+/g).map((seconds) => Math.round(seconds * 1000));
  return { amount, options: ["--from", `${fromMs}`, "--to", `${fromMs + to - from}`] };
}

test("it opens with everything selected, and a dragged range shows its graph", async () => {
  const reader = await open(page);
  assert.equal(await reader.status(), `${samplesIn()} samples in all`);
  const { amount, options } = await drag(reader, 0.6, 0.3);
  assert.notEqual(samplesIn(...options), samplesIn());
  assert.equal(amount, `${samplesIn(...options)} samples`);
  assert.deepEqual(await reader.saved(), collapsed("--alloc", ...options, jdk));

  const colleague = await open(page, await reader.fragment());
  await colleague.click("Zoom in");
  assert.equal((await drag(colleague, 0.001, 0.999)).amount, amount);
  await reader.click("Select all");
  assert.equal(await reader.status(), `${samplesIn()} samples in all`);
});

test("a second range shows the difference, by Shift or by the button", async () => {
  const reader = await open(page);
  const first = await drag(reader, 0.1, 0.3);
  await reader.page.keyboard.down("Shift");
  const second = await drag(reader, 0.5, 0.6);
  await reader.page.keyboard.up("Shift");
  assert.equal(
    await reader.status(),
    `Base ${first.amount} · New ${samplesIn(...second.options)} samples`,
  );
  await reader.click("Compare with…");
  const third = await drag(reader, 0.4, 0.8);
  assert.equal(await reader.status(), `Base ${first.amount} · New ${third.amount}`);
  await reader.press("u", "u");
  assert.equal(await reader.status(), `${first.amount} in all`);
});

test("the keys choose ranges too, and GC pauses are marked", async () => {
  const reader = await open(page);
  await reader.page.locator(".heatmap canvas").focus();
  await reader.press("Shift+End");
  assert.match(await reader.status(), new RegExp(` ${samplesIn()} samples · GC pause [\\d.]+ ms$`));
  await reader.press(
    "Home",
    "Shift+PageDown",
    "Enter",
    "ArrowRight",
    "Shift+PageDown",
    "Shift+Enter",
  );
  assert.match(await reader.fragment(), /^#range=0-\d+&versus=\d+-\d+$/);
  const markedPixels = await reader.page.locator(".heatmap canvas").evaluate((canvas) => {
    const strip = new OffscreenCanvas(canvas.width, 1).getContext("2d");
    strip.drawImage(canvas, 0, -103);
    return strip
      .getImageData(0, 0, canvas.width, 1)
      .data.filter((value, at) => at % 4 === 3 && value).length;
  });
  assert.ok(markedPixels > 0);
});

test("other pages have no heat map", async () => {
  const reader = await open(pageOf("--alloc", jdk));
  assert.equal(await reader.page.locator(".heatmap").isVisible(), false);
  assert.equal(await reader.status(), `${samplesIn()} samples in all`);
});

test("Zoom out goes back one level, and no button moves", async () => {
  const reader = await open(page, "#range=200-600&span=0-2000_100-800");
  const place = () => reader.page.getByRole("button", { name: "Zoom in" }).boundingBox();
  const before = await place();
  await reader.click("Zoom out");
  assert.equal(await reader.fragment(), "#range=200-600&span=0-2000");
  await reader.click("Zoom out");
  assert.deepEqual(await place(), before);
});
