/** Numbers the names of frames. Equal names are one frame, wherever they came from. */
export class NameTable {
  /** By number. The first is the root's, which no frame has. */
  texts = ["all"];
  /** @type {Map<string, number>} */
  #numbers = new Map();

  /** @param {string} given */
  add(given) {
    const text = printable(given);
    let number = this.#numbers.get(text);
    if (number === undefined) {
      number = this.texts.push(text) - 1;
      this.#numbers.set(text, number);
    }
    return number;
  }

  /**
   * The number of a name, or -1.
   * @param {string} text
   */
  find(text) {
    return this.#numbers.get(text) ?? -1;
  }

  /**
   * By number: 1 for each of these names.
   * @param {readonly string[]} texts
   */
  maskOf(texts) {
    const mask = new Uint8Array(this.texts.length);
    for (const number of texts.map((text) => this.find(text))) {
      if (number > 0) mask[number] = 1;
    }
    return mask;
  }
}

/**
 * Spells out the controls of direction, which would turn the text around them.
 * @param {string} text
 */
export function withoutBidiControls(text) {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16)}`,
  );
}

/** @param {string} text */
export function printable(text) {
  // eslint-disable-next-line no-control-regex
  return withoutBidiControls(text).replace(/[\u0000-\u001f\u007f]/g, " ");
}

/**
 * A Java name without its package. Other names stay whole.
 * @param {string} name
 */
export function withoutPackage(name) {
  return name.replace(/^(?:[a-z_][\w$]*[./])+(?=[A-Z])/, "");
}

/**
 * Threads whose names differ only in their numbers are one group.
 * @param {string} threadName
 */
export function threadGroupOf(threadName) {
  return printable(threadName).replace(/\d+/g, "#") || "(unnamed)";
}
