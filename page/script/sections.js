import { Cursor } from "./cursor.js";
import { withoutBidiControls } from "./names.js";

/**
 * The elements that hold one sort of the page's data, in order.
 * @param {string} tag
 */
export function findSections(tag) {
  return [...document.querySelectorAll(`script[data-section="${tag}"]`)];
}

/**
 * @param {string} text
 * @returns {Uint8Array<ArrayBuffer>}
 */
function decodeBase64(text) {
  const native = Reflect.get(Uint8Array, "fromBase64");
  if (native) return native(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @param {Element | undefined} section */
export async function openSection(section) {
  try {
    const packed = new Response(decodeBase64(section?.textContent ?? "")).body;
    const unpacked = packed?.pipeThrough(new DecompressionStream("gzip"));
    return new Cursor(new Uint8Array(await new Response(unpacked).arrayBuffer()));
  } catch (cause) {
    throw new Error("its data is damaged or incomplete", { cause });
  }
}

/**
 * The JSON in a section, or null if the page has no such section.
 * @param {string} tag
 */
export async function openReport(tag) {
  const [section] = findSections(tag);
  if (!section) return null;
  return JSON.parse(new TextDecoder().decode((await openSection(section)).bytes), (_, value) =>
    typeof value === "string" ? withoutBidiControls(value) : value,
  );
}
