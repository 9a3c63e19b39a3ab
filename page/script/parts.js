import { Cursor } from "./cursor.js";

/** The elements that hold the page's data: the head, then each kind's blocks. */
export function findParts() {
  return [...document.querySelectorAll('script[type="application/gzip"]')];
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

/** @param {Element | undefined} part */
export async function openPart(part) {
  try {
    const packed = new Response(decodeBase64(part?.textContent ?? "")).body;
    const unpacked = packed?.pipeThrough(new DecompressionStream("gzip"));
    return new Cursor(new Uint8Array(await new Response(unpacked).arrayBuffer()));
  } catch (cause) {
    throw new Error("its data is damaged or incomplete", { cause });
  }
}
