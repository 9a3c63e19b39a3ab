// The graph: drawing, pointing, zooming, searching, and what the URL keeps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileWith, open, pageOf, SMALL_PROFILE } from "./browser.js";

const input = fileWith(SMALL_PROFILE);
const small = pageOf(input);
const downwards = { growsUp: false };

test("boxes stand in the order of their names, and one box joins a name's frame types", async () => {
  const reader = await open(small);
  assert.equal(await reader.hover(0.5, 0), "all Total 100 samples (100.00%)");
  assert.equal(await reader.hover(0.19, 2), "alpha Total 20 samples (20.00%)");
  assert.equal(await reader.hover(0.81, 2), "write Total 20 samples (20.00%)");
  assert.equal(await reader.hover(0.1, 3), "100 samples in all");
  assert.equal(
    await reader.hover(0.21, 2),
    "parse Total 60 samples (60.00%) · Self 5 samples (5.00%)",
  );
  assert.match(await reader.text(".tooltip"), /^parse.*60\.00%.*Compiled 50\.00%Inlined 50\.00%$/);
});

test("a click zooms, and Back, Forward and a link show the same", async () => {
  const reader = await open(small);
  await reader.clickFrame(0.5, 2);
  const zoomed = await reader.hover(0.02, 3);
  assert.equal(zoomed, "byte[] Total 10 samples (10.00%) · Of the zoom (16.67%)");
  const colleague = await open(small, await reader.fragment());
  assert.equal(await colleague.hover(0.02, 3), zoomed);

  await reader.page.mouse.move(0, 0);
  const moved = (go) =>
    reader.page.evaluate(
      (way) => new Promise((done) => (addEventListener("hashchange", done), history[way]())),
      go,
    );
  await moved("back");
  assert.match(await reader.hover(0.02, 2), /^alpha/);
  await moved("forward");
  assert.equal(await reader.hover(0.02, 3), zoomed);
  await reader.press("Escape");
  assert.match(await reader.hover(0.02, 2), /^alpha/);
});

test("a fragment that makes no sense still opens the page", async () => {
  const reader = await open(small, "#kind=no&zoom=zz.-1.%&layout=x&method=gone&range=b-a&sort=?&x");
  assert.match(await reader.hover(0.1, 2), /^alpha/);
});

test("the keys walk the graph, zoom and copy", async () => {
  const reader = await open(small);
  await reader.press("ArrowUp", "ArrowUp", "ArrowUp", "ArrowRight");
  assert.match(await reader.status(), /^write/);
  await reader.press("ArrowLeft", "Enter", "ArrowUp");
  assert.equal(await reader.status(), "lex Total 30 samples (30.00%) · Of the zoom (50.00%)");
  const clipboard = () => reader.page.evaluate(() => navigator.clipboard.readText());
  await reader.press("c");
  await reader.says("Copied the name.");
  assert.equal(await clipboard(), "lex");
  await reader.press(".", "ArrowUp", "Enter");
  await reader.says("Copied 3 frames.");
  assert.equal(await clipboard(), "lex\nparse\nmain");
  await reader.press("Backspace");
  assert.match(await reader.status(), /^main/);
  await reader.press("?");
  assert.match(await reader.text("dialog[open]"), /Fold recursion/);
});

test("search takes text or a pattern, and counts a stack once", async () => {
  const reader = await open(small);
  assert.equal(await reader.search("PARSE"), "60.00%");
  assert.equal(await reader.search("^(alpha|write)$"), "40.00%");
  assert.equal(await reader.search("byte["), "10.00%");
  assert.equal(await reader.search("byte[]"), "10.00%");
  for (const query of ["(", "*", "\\", "(?<", "all"])
    assert.equal(await reader.search(query), "No match");
  await reader.click("Match case");
  assert.equal(await reader.search("PARSE"), "No match");
  assert.equal(await reader.search("(?i)PARSE"), "60.00%");
  await reader.search("token");
  await reader.clickFrame(0.5, 2);
  assert.equal(await reader.text(".share"), "65.00% of all, 75.00% here");
});

test("Enter steps through the matches, widest first, and zooms to one too narrow to see", async () => {
  const reader = await open(pageOf(fileWith(`a;hit 30000\nb;hit;hit 50000\nc;d;hit 1\nc;e 3\n`)));
  await reader.search("hit");
  const steps = [];
  for (const key of ["Enter", "Enter", "Enter", "Shift+Enter"]) {
    await reader.press(key);
    steps.push(
      /^(Match \d) hit Total ([\d,]+)/
        .exec(await reader.status())
        .slice(1)
        .join(": "),
    );
    if (steps.length === 3) assert.match(await reader.hover(0.1, 3), /^hit Total 1 sample /);
  }
  assert.deepEqual(steps, ["Match 1: 50,000", "Match 2: 30,000", "Match 3: 1", "Match 2: 30,000"]);
});

test("--reverse, --inverted, --highlight and --minwidth set how the page opens", async () => {
  const reversed = await open(pageOf("--reverse", input));
  assert.equal(await reversed.hover(0.9, 1, downwards), "token Total 65 samples (65.00%)");
  assert.equal(await reversed.hover(0.9, 2, downwards), "write Total 20 samples (20.00%)");
  assert.equal(await reversed.search("lex"), "30.00%");
  const both = await open(pageOf("--reverse", "--inverted", input));
  assert.match(await both.hover(0.9, 1), /^token/);

  const reader = await open(
    pageOf("--inverted", "--highlight", "^wr.te", "--minwidth", "12", input),
  );
  assert.equal(await reader.text(".share"), "20.00%");
  const [red, green, blue] = await reader.colorAt(0.98, 2, downwards);
  assert.ok(red > green + 50 && blue > green + 50, "a match is purple");
  assert.equal(await reader.hover(0.25, 3, downwards), "100 samples in all");
  assert.match(await reader.hover(0.31, 3, downwards), /^lex/);
  await reader.click("Remove At least 12%");
  assert.match(await reader.hover(0.25, 3, downwards), /^byte\[\]/);
});

test("a stack 5,000 deep opens at its root, scrolls, and is drawn on a window-sized canvas", async () => {
  const frames = Array.from({ length: 5000 }, (_, depth) => `f${depth}`);
  const reader = await open(pageOf(fileWith(`${frames.join(";")} 1\n`)));
  assert.match(await reader.hover(0.5, 1), /^f0 /);
  await reader.page.waitForSelector('.graph[aria-busy="false"]');
  assert.ok((await reader.page.locator(".graph:visible canvas").boundingBox()).height < 720);
  await reader.page
    .locator(".graph:visible")
    .evaluate(
      (graph) =>
        new Promise((done) => (graph.addEventListener("scroll", done), graph.scrollTo(0, 0))),
    );
  assert.match(await reader.hover(0.5, 1, downwards), /^f4999 /);
  await reader.search("^f2500$");
  await reader.press("Enter");
  assert.match(await reader.hover(0.5, 2), /^f2500 /);
});

test("boxes too narrow to draw still fill their place", async () => {
  const lines = Array.from({ length: 20000 }, (_, index) => `main;leaf${index} 1\n`);
  const reader = await open(pageOf(fileWith(lines.join(""))));
  assert.ok((await reader.colorAt(0.5, 2))[3] > 0);
  assert.equal((await reader.colorAt(0.5, 3))[3], 0);
  assert.equal(await reader.search("leaf1999.$"), "0.05%");
});

test("names and titles stay text", async () => {
  const name = `</script><img src=x onerror=alert(1)>"'&amp 😀 $& {{sections}}`;
  const reader = await open(pageOf("--title", `</title>${name}`, fileWith(`main;${name} 1\n`)));
  assert.equal(await reader.page.title(), `</title>${name}`);
  assert.equal(await reader.text("h1"), `</title>${name}`);
  await reader.hover(0.5, 2);
  assert.equal(await reader.text(".tooltip strong"), name);
  await reader.press("o", "m");
  assert.equal((await reader.rows())[0].at(-1), name);
  assert.equal(await reader.page.locator("img").count(), 0);
});

test("the theme follows the system until it is switched", async () => {
  const reader = await open(small, "", { colorScheme: "dark" });
  const brightness = async () => (await reader.colorAt(0.9, 0))[0];
  assert.ok((await brightness()) < 100);
  await reader.press("d");
  assert.ok((await brightness()) > 180);
});

test("a narrow, dense screen gets a sharp graph and no sideways scrolling", async () => {
  const reader = await open(small, "", {
    viewport: { width: 360, height: 640 },
    deviceScaleFactor: 3,
  });
  const canvas = reader.page.locator(".graph:visible canvas");
  assert.equal(await canvas.evaluate(({ width, clientWidth }) => width / clientWidth), 3);
  assert.match(await reader.hover(0.9, 2), /^write/);
  for (const key of ["/", "Escape", "g"]) {
    await reader.press(key);
    assert.equal(await reader.page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
});

test("the image holds a caption, every row and a legend, at twice the size", async () => {
  const reader = await open(small);
  const image = await reader.download(() => reader.press("p"));
  assert.equal(image.toString("latin1", 1, 4), "PNG");
  assert.deepEqual(
    [image.readUInt32BE(16), image.readUInt32BE(20)],
    [2400, 2 * (12 + 24 + 2 * 18 + 6 * 18 + 26 + 12)],
  );
});

test("a negative value is left out with a warning, also when counting samples", async () => {
  const reader = await open(pageOf(fileWith("a 5\nb -2\n")));
  assert.equal(await reader.status(), "5 samples in all");
  assert.match(await reader.text(".notes summary"), /Some values are negative/);
});
