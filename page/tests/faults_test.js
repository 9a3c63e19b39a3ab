// Searching, saving, history and narrow windows, where a page could mislead.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileWith, open, pageOf, SMALL_PROFILE } from "./browser.js";

const small = pageOf(fileWith(SMALL_PROFILE));
const named = pageOf(
  fileWith(`main;[vdso] 10
main;a/b/Outer$Inner.visit;z/Alpha.run 20
main;a/b/Outer$Inner.visitAll 30
main;java/util/HashMap.put;=cmd() 15
main;org/apache/some/very/long/package/name/of/a/library/Servlet.service 25
`),
);

test("a name is found as it is pasted", async () => {
  const reader = await open(named);
  for (const [query, share] of [
    ["[vdso]", "10.00%"],
    ["[main tid=3]", "No match"],
    ["a.b.Outer$Inner.visit ", "50.00%"],
    ['"a.b.Outer$Inner.visit"', "20.00%"],
    ["\tat java.base/java.util.HashMap.put(HashMap.java:618)", "15.00%"],
    ["^(\\w+/)+Hash.*", "15.00%"],
  ])
    assert.equal(await reader.search(query), share, query);
});

test("a pattern that would never end leaves the page usable, also from a link", async () => {
  const reader = await open(named, `#search=${encodeURIComponent("(\\w+.?)+Foo")}`);
  assert.equal(await reader.text(".share"), "Pattern too slow");
  assert.equal(await reader.search("vdso"), "10.00%");
});

test("shares are saved as the screen compares them", async () => {
  const lines = (value) => Array.from({ length: 10 }, (_, at) => `hot;f${at} ${value}\n`).join("");
  const base = fileWith(`${lines(6)}rest 140\n`);
  const reader = await open(pageOf("--diff", "--normalize", base, fileWith("hot;f0 7\nrest 13\n")));
  const saved = await reader.saved();
  assert.deepEqual([saved[0], saved[1], saved[10]], ["hot;f0 0.6 7", "hot;f1 0.6 0", "rest 14 13"]);
});

test("the table is saved as a table, sorted by the name shown, and nothing as a message", async () => {
  const reader = await open(named, "#table=1&sort=name");
  const csv = (await reader.download(() => reader.press("s"))).toString().split("\r\n");
  assert.equal(csv[0], '"Self (samples)","Total (samples)","Method"');
  assert.deepEqual(csv.slice(2, 5), [
    `15,15,"'=cmd()"`,
    '20,20,"z/Alpha.run"',
    '0,15,"java/util/HashMap.put"',
  ]);
  const image = await reader.download(() => reader.press("p"));
  assert.equal(image.readUInt32BE(20), 2 * (12 + 24 + 18 + 9 * 20 + 12));
  const empty = await open(named, "#hide=main");
  await empty.press("s");
  assert.equal(await empty.status(), "There is nothing to save.");
});

test("an image leaves out the rows that show nothing", async () => {
  const tower = Array.from({ length: 3000 }, (_, depth) => `f${depth}`).join(";");
  const reader = await open(pageOf(fileWith(`wide 999\n${tower} 1\n`)));
  assert.ok((await reader.download(() => reader.press("p"))).readUInt32BE(20) < 500);
});

test("Undo and Back are one history", async () => {
  const reader = await open(small);
  await reader.hover(0.1, 2);
  await reader.press("h", "f");
  await reader.page.goBack();
  await reader.press("u");
  assert.equal(await reader.fragment(), "");
  assert.ok(await reader.page.getByRole("button", { name: "Undo" }).isDisabled());
  await reader.page.goForward();
  assert.equal(await reader.fragment(), "#hide=alpha");
});

test("keys in the table act on its chosen row, which is marked and in view", async () => {
  const reader = await open(small, "#table=1&method=token");
  await reader.page.getByRole("application", { name: "Callers" }).focus();
  await reader.press("ArrowUp", "ArrowUp");
  await reader.page.locator(".methods").focus();
  await reader.press("h");
  assert.match(await reader.fragment(), /hide=token/);

  const lines = Array.from({ length: 3000 }, (_, index) => `f${index} ${3000 - index}\n`);
  const long = pageOf(fileWith(lines.join("")));
  for (const search of ["", "f1"]) {
    const { page } = await open(long, `#table=1&method=f2500&search=${search}`);
    const chosen = page.locator("tr[aria-current] .name");
    assert.equal(await chosen.getAttribute("title"), "f2500");
    const [row, table] = [await chosen.boundingBox(), await page.locator(".methods").boundingBox()];
    assert.ok(row.y > table.y && row.y + row.height <= table.y + table.height + 1);
  }
});

test("a clicked frame stays under the pointer, and a button leads out", async () => {
  const frames = Array.from({ length: 90 }, (_, depth) => `f${depth}`);
  const reader = await open(pageOf(fileWith(`${frames.join(";")} 1\nz 1\n`)));
  await reader.clickFrame(0.3, 24);
  assert.match(await reader.hover(0.9, 24), /^f23 /);
  await reader.click("Reset zoom");
  assert.equal(await reader.fragment(), "");
});

test("by package, the application's own frames are the vivid ones", async () => {
  const reader = await open(named, "#color=package");
  const vividness = async (share) => {
    const channels = (await reader.colorAt(share + 0.005, 2)).slice(0, 3);
    return Math.max(...channels) - Math.min(...channels);
  };
  const [own, jdk, library] = [
    await vividness(0.58),
    await vividness(0.742),
    await vividness(0.99),
  ];
  assert.ok(own > 2 * library && library > 2 * jdk, `${own} ${library} ${jdk}`);
});

test("at 420 px a difference has its shares, its legend and the frame's name", async () => {
  const page = pageOf("--diff", fileWith(SMALL_PROFILE), fileWith("main;alpha 50\n"));
  const reader = await open(page, "", { viewport: { width: 420, height: 720 } });
  await reader.hover(0.1, 2);
  for (const selector of [".status b", "footer .legend"])
    assert.ok((await reader.page.locator(selector).boundingBox()).width > 25, selector);
  await reader.press("m");
  assert.ok(await reader.page.locator(".methods td.bar small").first().isVisible());
  const name = await reader.page.locator(".methods td.name").first().boundingBox();
  assert.ok(name.width > 140 && name.x + name.width <= 420);
});
