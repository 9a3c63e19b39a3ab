// Making pages with jfr2flame, and the figures to hold them to.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SKIPPED = 77;
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BIN = process.env.JFRKIT_BIN ?? join(ROOT, "build/dev/bin");
const JFR2FLAME = join(BIN, "jfr2flame");

export const folder = mkdtempSync(join(tmpdir(), "jfrkit-page-"));
let fileCount = 0;
process.on("exit", () => rmSync(folder, { recursive: true, maxRetries: 5 }));

export function skip(reason) {
  console.log(`skipped: ${reason}`);
  process.exit(SKIPPED);
}

export function installed(program) {
  const paths = process.env.PATH.split(":").map((each) => join(each, program));
  return paths.find(existsSync) ?? skip(`${program} is not installed`);
}

export function shopRecording() {
  const path = join(folder, "shop.jfr");
  const env = { ...process.env, PYTHONPATH: join(ROOT, "testing"), PYTHONDONTWRITEBYTECODE: "1" };
  execFileSync("python3", [join(ROOT, "page/tests/shop.py"), path], { env });
  return path;
}

export const jfrkitJson = (command, ...words) =>
  JSON.parse(execFileSync(join(BIN, "jfrkit"), [command, "--json", ...words], { stdio: "pipe" }));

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
