// Filters, the table of methods, callers and callees, and differences, on profiles small enough to
// work out by eye.
import assert from "node:assert/strict";
import { test } from "node:test";
import { collapsed, fileWith, linesOf, open, pageOf, SMALL_PROFILE } from "./browser.js";

const small = pageOf(fileWith(SMALL_PROFILE));
const callers = { graph: "Callers" };
const callees = { graph: "Callees", growsUp: false };

test("a frame's stacks can be hidden or kept, and that can be undone", async () => {
  const reader = await open(small);
  await reader.page.mouse.click(...(await reader.pointOf(0.9, 3)), { button: "right" });
  await reader.click("Hide its stacks", "menuitem");
  assert.deepEqual(await reader.saved(), [
    "main;alpha 20",
    "main;parse_[j] 5",
    "main;parse_[j];byte[] 10",
  ]);
  await reader.hover(0.1, 2);
  await reader.press("o");
  assert.equal(await reader.fragment(), "#hide=token&only=alpha");
  assert.equal(await reader.hover(0.9, 2), "alpha Total 20 samples (100.00%)");
  await reader.press("h");
  assert.match(await reader.text("main .notice"), /^Nothing to show/);
  await reader.press("u", "u");
  assert.equal(await reader.status(), "35 samples in all");
  await reader.click("Undo");
  assert.deepEqual(await reader.saved(), linesOf(SMALL_PROFILE));
});

test("folding cuts loops out, whatever their length", async () => {
  const profile = "a;a;a;b 1\na;b;c;a;d 2\na;b;c;b;c;e 4\na;b;a;c;b 8\na;c 16\nx;y;x 32\n";
  const reader = await open(pageOf(fileWith(profile)));
  await reader.click("Fold recursion");
  assert.deepEqual(await reader.saved(), [
    "a;b 1",
    "a;b;c;e 4",
    "a;c 16",
    "a;c;b 8",
    "a;d 2",
    "x 32",
  ]);
  await reader.press("u");
  assert.deepEqual(await reader.saved(), linesOf(profile));
});

test("folding agrees with the plain way of doing it, on thousands of random stacks", async () => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const stacks = Array.from({ length: 6000 }, () =>
    Array.from({ length: 1 + random(14) }, () => "abcdef"[random(6)]),
  );
  const fold = (frames) =>
    frames.reduce(
      (path, frame) =>
        path.includes(frame) ? path.slice(0, path.indexOf(frame) + 1) : [...path, frame],
      [],
    );
  const text = (all) => all.map((frames) => `${frames.join(";")} 1\n`).join("");
  const reader = await open(pageOf(fileWith(text(stacks))), "#fold=1");
  assert.deepEqual(await reader.saved(), collapsed(fileWith(text(stacks.map(fold)))));
});

test("saving keeps to the zoom, in either direction", async () => {
  const reader = await open(small);
  await reader.clickFrame(0.9, 2);
  assert.deepEqual(await reader.saved(), ["main;write;token 20"]);
  await reader.click("Reverse");
  await reader.clickFrame(0.5, 2);
  assert.deepEqual(await reader.saved(), [
    "token;parse_[j];lex;parse_[i];main 30",
    "token;parse_[j];main 15",
  ]);
});

test("the table counts recursion once, sorts, and follows the search", async () => {
  const reader = await open(small);
  await reader.click("Methods");
  assert.deepEqual((await reader.rows()).map(String), [
    "65,65,token",
    "20,20,alpha",
    "10,10,byte[]",
    "5,60,parse",
    "0,100,main",
    "0,30,lex",
    "0,20,write",
  ]);
  const names = async () => (await reader.rows()).map((row) => row.at(-1)).join(" ");
  await reader.click("Total");
  assert.equal(await names(), "main token parse lex alpha write byte[]");
  await reader.click("Method");
  assert.equal(await names(), "alpha byte[] lex main parse token write");
  await reader.search("t");
  assert.equal(await names(), "byte[] token write");
});

test("a long table scrolls to its end", async () => {
  const lines = Array.from({ length: 400 }, (_, index) => `f${index} ${400 - index}\n`);
  const reader = await open(pageOf(fileWith(lines.join(""))), "#table=1");
  await reader.page.waitForFunction(() => {
    const table = document.querySelector(".methods");
    table.scrollTo(0, table.scrollHeight);
    return table.querySelector("tbody tr:last-child .name").title === "f399";
  });
  assert.deepEqual((await reader.rows()).at(-1), ["1", "1", "f399"]);
});

test("a chosen method shows its callers and callees", async () => {
  const reader = await open(small);
  await reader.press("m", "ArrowDown");
  assert.equal(await reader.fragment(), "#table=1&method=token");
  assert.match(await reader.hover(0.5, 1, callers), /^parse Total 45 samples/);
  assert.match(await reader.hover(0.9, 1, callers), /^write Total 20 samples/);
  assert.match(await reader.hover(0.1, 2, callers), /^lex Total 30 samples/);
  await reader.hover(0.5, 1, callers);
  await reader.press("g");
  assert.match(await reader.hover(0.5, 1, callers), /^main Total 60 samples/);
  assert.match(await reader.hover(0.5, 1, callees), /^lex Total 30 samples/);
  await reader.clickFrame(0.5, 1, callees);
  assert.deepEqual(await reader.saved("S"), ["main;parse_[i];lex;parse_[j];token 30"]);
});

const base = fileWith("main;gone 20\nmain;grows 10\nmain;same 30\n");
const changed = fileWith("main;grows 30\nmain;new 80\nmain;same 30\n");

test("a difference shows frames of either side, in blue and orange", async () => {
  const reader = await open(pageOf("--diff", base, changed));
  const tint = async (share) => {
    const [red, , blue] = await reader.colorAt(share, 2);
    return red - blue > 60 ? "orange" : blue - red > 60 ? "blue" : "grey";
  };
  assert.deepEqual(
    [await tint(0.09), await tint(0.28), await tint(0.6), await tint(0.9)],
    ["blue", "orange", "orange", "grey"],
  );
  assert.equal(
    await reader.hover(0.05, 2),
    "gone Base 20 samples (33.33%) · New 0 samples (0.00%) · Change −20 (only in base)",
  );
  assert.match(await reader.hover(0.2, 2), /^grows .* Change \+20 \(\+200\.00%\)$/);
  assert.deepEqual(await reader.saved(), collapsed("--diff", base, changed));
  await reader.click("New");
  assert.match(await reader.hover(0.05, 2), /^grows/);
  await reader.click("Base");
  assert.match(await reader.hover(0.3, 2), /^gone/);
  await reader.click("Methods");
  assert.deepEqual(
    (await reader.rows()).map((row) => `${row.at(-1)} ${row[1]}`),
    ["new +80", "grows +20", "main 0", "same 0", "gone −20"],
  );
});

test("with --normalize, a longer run of the same work shows no change", async () => {
  const longer = fileWith("main;gone 140\nmain;grows 70\nmain;same 210\n");
  const reader = await open(pageOf("--diff", "--normalize", base, longer), "#table=1");
  const changes = async () => (await reader.rows()).map((row) => row[3]);
  assert.deepEqual(await changes(), ["0", "0", "0", "0"]);
  await reader.click("Compare shares");
  assert.deepEqual(await changes(), ["+180", "+120", "+60", "+360"]);
});
