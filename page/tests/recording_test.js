// Pages of real recordings: their numbers are those of the collapsed output.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import {
  collapsed,
  fileWith,
  grouped,
  jfrkitJson,
  linesOf,
  open,
  pageOf,
  pageWithStatus,
  percent,
  recording,
  stacksOf,
  sumOf,
} from "./browser.js";

const jdk = recording("jdk25");
const profiler = recording("async-profiler");
const pool = recording("thread-pool");
const jdkPage = pageOf(jdk);
const poolPage = pageOf(pool);
const tabsOf = (reader) => reader.page.getByRole("tab").allTextContents();

test("each kind has a tab, whose samples and totals are those of the collapsed output", async () => {
  const kinds = {
    CPU: ["--cpu", "Time"],
    "Wall clock": ["--wall", "Time"],
    Allocation: ["--alloc", "Bytes"],
    "Live objects": ["--live", "Sampled bytes"],
    Locks: ["--lock", "Time"],
    "Native memory": ["--nativemem", "Bytes"],
  };
  const reader = await open(pageOf(profiler));
  const others = ["Overview", "Waiting"];
  const profiles = (await tabsOf(reader)).filter((tab) => !others.includes(tab));
  assert.deepEqual(profiles, Object.keys(kinds));
  for (const [tab, [option, measure]] of Object.entries(kinds)) {
    await reader.click(tab, "tab");
    await reader.click("Samples");
    assert.deepEqual(await reader.saved(), collapsed(option, profiler), tab);
    await reader.click(measure);
    assert.deepEqual(await reader.saved(), collapsed(option, "--total", profiler), tab);
  }
});

test("options of the command line give the page the same stacks as collapsed text", async () => {
  for (const options of [
    ["--alloc", "--threads", "--lines", "--bci", "--dot"],
    ["--cpu", "--reverse", "--no-suffix", "--simple"],
    ["--lock", "--reverse", "--threads", "--total"],
  ]) {
    const reader = await open(pageOf(...options, jdk));
    assert.deepEqual(await reader.saved(), collapsed(...options, jdk), options.join(" "));
  }
});

test("reversed stacks still begin with their thread", async () => {
  const stacks = stacksOf("--alloc", "--reverse", "--threads", pool);
  const reader = await open(pageOf("--alloc", "--reverse", "--threads", pool));
  await reader.press("ArrowDown", "ArrowDown");
  const thread = await reader.text(".status b");
  assert.match(thread, /^\[pool-/);
  const own = sumOf(stacks.filter(({ frames }) => frames[0] === thread));
  assert.ok((await reader.status()).startsWith(`${thread} Total ${grouped(own)} sample`));
  await reader.press(...Array(24).fill("ArrowDown"));
  assert.match(await reader.status(), /^[^[]/);
});

test("the table, the search and the tooltips agree with the collapsed output", async () => {
  const stacks = stacksOf("--cpu", pool);
  const holding = (name) => sumOf(stacks.filter(({ frames }) => frames.includes(name)));
  const endingIn = (name) => sumOf(stacks.filter(({ frames }) => frames.at(-1) === name));
  const reader = await open(poolPage, "#kind=cpu");
  const matched = sumOf(
    stacks.filter(({ frames }) => frames.some((frame) => frame.startsWith("java/util/"))),
  );
  assert.ok(matched > 0);
  assert.equal(await reader.search("^java/util/"), percent(matched, sumOf(stacks)));
  await reader.search("");
  await reader.click("Methods");
  const rows = await reader.rows();
  assert.ok(rows.length > 5);
  assert.deepEqual(
    rows,
    rows.map(([, , name]) => [grouped(endingIn(name)), grouped(holding(name)), name]),
  );

  await reader.click("Flame");
  await reader.click("Time");
  await reader.hover(0.5, 0);
  assert.match(
    await reader.text(".tooltip"),
    new RegExp(`\\d m?s100.00%${grouped(sumOf(stacksOf("--cpu", "--total", pool)))} ns`),
  );
  await reader.click("Allocation", "tab");
  await reader.hover(0.4, 0);
  assert.match(
    await reader.text(".tooltip"),
    new RegExp(`\\d [KMG]iB100.00%${grouped(sumOf(stacksOf("--alloc", "--total", pool)))} bytes`),
  );
});

test("threads are chosen one by one, or by the group that their names make", async () => {
  const stacks = stacksOf("--alloc", "--threads", pool);
  const groupOf = (label) => label.slice(1, label.lastIndexOf(" tid=")).replace(/\d+/g, "#");
  const labels = [...new Set(stacks.map(({ frames }) => frames[0]))];
  const member = labels.find((label) =>
    labels.some((other) => other !== label && groupOf(other) === groupOf(label)),
  );
  const inAll = (wanted) =>
    `${grouped(sumOf(stacks.filter(({ frames }) => wanted(frames[0]))))} samples in all`;

  const reader = await open(poolPage, "#kind=alloc");
  await reader.press("T");
  const box = (name) => reader.page.locator(`.options input[name="${name}"]`);
  await box(member).check();
  assert.equal(
    await reader.status(),
    inAll((label) => label === member),
  );
  await box(groupOf(member)).check();
  assert.equal(
    await reader.status(),
    inAll((label) => groupOf(label) === groupOf(member)),
  );
  await reader.page.getByPlaceholder("Find a thread").fill("THREAD-3");
  assert.match(
    await reader.text(".options:visible"),
    /^pool-#-thread-#[\d.]+%\[pool-1-thread-3 tid=\d+\][\d.]+%$/,
  );
  await reader.click("All threads");
  await reader.page.getByLabel("A frame for each thread").check();
  await reader.click("Threads");
  assert.deepEqual(await reader.saved(), collapsed("--alloc", "--threads", pool));
});

test("odd names of threads stay text", async () => {
  const reader = await open(jdkPage, "#kind=lock");
  await reader.press("T");
  await reader.page.getByRole("checkbox", { name: '[</script>; "😀" tid=' }).check();
  const stacks = stacksOf("--lock", "--threads", jdk);
  const odd = stacks.filter(({ frames }) => frames[0].startsWith("[</script>"));
  const colleague = await open(jdkPage, new URL(reader.page.url()).hash);
  assert.match(await colleague.status(), new RegExp(`^${sumOf(odd)} samples? in all`));
});

test("the header names the JVM, the time and the events", async () => {
  const reader = await open(poolPage, "#kind=cpu");
  const facts = await reader.text(".facts");
  assert.match(facts, /^OpenJDK 64-Bit Server VM 25\S*, pid \d+/);
  assert.match(facts, /\d{4}-\d\d-\d\d \d\d:\d\d:\d\d to .* UTC \([\d.]+ m?s\)/);
  assert.ok(facts.includes(`${grouped(sumOf(stacksOf("--cpu", pool)))} samples of jdk.`), facts);
  const part = await open(pageOf("--from", "500", "--to", "2000", pool));
  assert.match(await part.text(".facts"), /UTC \(1\.50 s\)/);
});

test("the header warns of damage", async () => {
  const bytes = gunzipSync(readFileSync(jdk));
  const reader = await open(pageWithStatus(3, fileWith(bytes.subarray(0, -2000), "jfr")));
  assert.match(await reader.text(".notes.warning summary"), /chunk \d/);
});

test("the header warns of truncated stacks, kind by kind", async () => {
  const reader = await open(poolPage, "#kind=cpu");
  assert.match(
    await reader.text(".notes.warning summary"),
    /^\d+% of the stacks are truncated.*stackdepth/,
  );
  const truncated = stacksOf("--alloc", "--mark-truncated", pool).filter(
    ({ frames }) => frames[0] === "[truncated]",
  );
  await reader.click("Allocation", "tab");
  assert.match(
    await reader.text(".notes.warning"),
    new RegExp(`^Truncated stacks.* ${grouped(sumOf(truncated))} samples.*CPU: .*stackdepth`),
  );
});

test("a note about one kind stands on its tab alone", async () => {
  const reader = await open(jdkPage, "#kind=wall");
  assert.match(await reader.text(".notes"), /not wall time/);
  await reader.click("CPU", "tab");
  assert.doesNotMatch(await reader.text(".notes"), /not wall time/);
});

test("old objects show by site or by holder, beside the findings", async () => {
  const reader = await open(jdkPage, "#kind=cpu");
  assert.equal(await reader.page.locator("aside").isVisible(), false);
  await reader.click("Live objects", "tab");
  assert.match(await reader.text("aside > ol"), /Held by .*Sampler\./);
  await reader.click("Holder");
  assert.deepEqual(await reader.saved(), collapsed("--live", "--retained", jdk));
  await reader.page.locator("aside .link").first().click();
  await reader.ready();
  const site = jfrkitJson("leaks", jdk).groups[0].site.replace(/:\d+$/, "");
  assert.equal(await reader.fragment(), `#kind=live&search="${site}"`);
  assert.match(await reader.text(".share"), /^[\d.]+%$/);
  await reader.page.locator("aside p", { hasText: "Held by" }).first().getByRole("button").click();
  await reader.ready();
  assert.match(await reader.fragment(), /^#kind=retained&search="/);
  assert.match(await reader.text(".share"), /^[\d.]+%$/);
});

test("an empty selection and a damaged page each say so", async () => {
  const empty = await open(pageOf("--trace", jdk));
  assert.equal(await empty.text(".notice"), "The profile has no samples.");
  const spoilt = readFileSync(jdkPage, "latin1").replace(
    /(data-section="names">.{40}).{8}/,
    "$1AAAAAAAA",
  );
  const damaged = await open(fileWith(Buffer.from(spoilt, "latin1"), "html"));
  assert.match(await damaged.text(".notice"), /its data is damaged/);
});

test("a stored page of version 1 converts to one of today", async () => {
  const stored = (name) => fileURLToPath(new URL(`version-1.${name}`, import.meta.url));
  const reader = await open(pageOf(stored("html.gz")), "#kind=lock&split=1&total=1");
  assert.deepEqual(await reader.saved(), linesOf(readFileSync(stored("collapsed"), "utf8")));
});
