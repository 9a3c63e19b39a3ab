// The main paths again in Firefox, which is driven through its own Marionette protocol.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { folder, installed, pageOf, shopRecording } from "./pages.js";

const program = installed("firefox-esr");
const page = pathToFileURL(pageOf("--span", "acme.Request", shopRecording()));
const profile = join(folder, "firefox");
mkdirSync(profile);
// The proxy is a closed port, so that Firefox's own services stay off the network.
const preferences = {
  "marionette.port": 0,
  "network.proxy.type": 1,
  "network.proxy.socks": "127.0.0.1",
  "network.proxy.socks_port": 1,
  "network.proxy.failover_direct": false,
  "network.dns.disabled": true,
};
const lines = Object.entries(preferences).map(
  (pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`,
);
writeFileSync(join(profile, "user.js"), lines.join(""));
const firefox = spawn(
  program,
  ["--headless", "--marionette", "--no-remote", "--profile", profile],
  {
    stdio: "ignore",
    env: { ...process.env, HOME: profile },
  },
);
const ended = once(firefox, "exit");

async function until(condition) {
  while (!(await condition())) {
    assert.equal(firefox.exitCode, null, "Firefox has ended");
    await sleep(50);
  }
}

const portFile = join(profile, "MarionetteActivePort");
await until(() => existsSync(portFile) && readFileSync(portFile, "utf8") !== "");
const socket = connect(Number(readFileSync(portFile, "utf8")), "127.0.0.1");
const received = socket[Symbol.asyncIterator]();
let pending = Buffer.alloc(0);

/** A message is its length, a colon and JSON. */
async function receive() {
  for (;;) {
    const start = pending.indexOf(":") + 1;
    const end = start + parseInt(pending.subarray(0, start));
    if (start > 0 && pending.length >= end) {
      const message = JSON.parse(pending.subarray(start, end));
      pending = pending.subarray(end);
      return message;
    }
    pending = Buffer.concat([pending, (await received.next()).value]);
  }
}

async function call(command, parameters = {}) {
  const text = JSON.stringify([0, 1, command, parameters]);
  socket.write(`${Buffer.byteLength(text)}:${text}`);
  const [, , error, result] = await receive();
  assert.equal(error, null);
  return result?.value;
}

await receive();
await call("WebDriver:NewSession");
after(async () => {
  await call("Marionette:Quit");
  socket.destroy();
  await ended;
});

const run = (script, ...args) =>
  call("WebDriver:ExecuteScript", { script: `return (${script})(...arguments)`, args });
const text = (selector) => run((it) => document.querySelector(it).textContent, selector);
const ready = () =>
  until(() => run(() => document.querySelector('#app[aria-busy="false"]') !== null));
let openCount = 0;

async function open(fragment = "") {
  await call("WebDriver:Navigate", { url: `${page}?${++openCount}${fragment}` });
  await ready();
}

async function act(type, actions) {
  await call("WebDriver:PerformActions", { actions: [{ id: type, type, actions }] });
  await ready();
}

const press = (keys) =>
  act(
    "key",
    [...keys].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
  );

/** A pointer's move to a share of an element's width, so many pixels above its lower edge. */
const moveTo = (selector, share, above, left = 0) =>
  run(
    (...given) => {
      const box = document.querySelector(given[0]).getBoundingClientRect();
      const x = box.left + given[3] + given[1] * (box.width - given[3]);
      return { type: "pointerMove", x: Math.round(x), y: Math.round(box.bottom - given[2]) };
    },
    ...[selector, share, above, left],
  );

test("a range on the Overview narrows the graph, and Undo widens it", async () => {
  await open();
  const chart = '[data-chart="cpu"]';
  assert.equal(await text(`${chart} .legend`), "JVM, mean 40%Machine, mean 75%");
  const [from, to] = [await moveTo(chart, 0.005, 20, 64), await moveTo(chart, 0.495, 20, 64)];
  await act("pointer", [
    from,
    { type: "pointerDown", button: 0 },
    to,
    { type: "pointerUp", button: 0 },
  ]);
  assert.equal(await text(`${chart} .legend`), "JVM, mean 20%Machine, mean 75%");
  await press("2");
  assert.equal(await text(".status"), "19 samples in all");
  await act("pointer", [await moveTo(".graph canvas", 0.9, 27)]);
  assert.equal(await text(".status"), "App.search Total 10 samples (52.63%)");
  await press("uu");
  assert.equal(await text(`${chart} .legend`), "JVM, mean 40%Machine, mean 75%");
});

test("the graph is painted, patterns run, and the table and the labels work", async () => {
  await open("#kind=cpu");
  const alpha = await run(() => {
    const canvas = document.querySelector(".graph canvas");
    return canvas.getContext("2d").getImageData(canvas.width - 5, canvas.height - 9, 1, 1).data[3];
  });
  assert.equal(alpha, 255);
  await press("/(or|d)+er.*");
  assert.equal(await text(".share"), "60.00%");
  await open("#kind=cpu&label=endpoint%3D/search");
  await press("m");
  assert.equal(await text(".methods tbody"), "5100.00%5100.00%App.search ");
});
