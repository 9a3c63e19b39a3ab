const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads the numbers and texts of a section. Numbers beyond 2^53 lose their last digits. */
export class Cursor {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /** A varint as JFR has them: a ninth byte carries eight bits. */
  unsigned() {
    const first = this.bytes[this.at++];
    if (first < 0x80) return first;
    const second = this.bytes[this.at++];
    if (second < 0x80) return (first & 0x7f) | (second << 7);
    return this.#longer((first & 0x7f) | ((second & 0x7f) << 7));
  }

  /** @param {number} value What the first two bytes gave. */
  #longer(value) {
    for (let scale = 2 ** 14; ; scale *= 0x80) {
      if (this.at >= this.bytes.length) throw new Error("a section ends too early");
      const byte = this.bytes[this.at++];
      if (byte < 0x80 || scale === 2 ** 56) return value + byte * scale;
      value += (byte & 0x7f) * scale;
    }
  }

  signed() {
    const isNegative = this.bytes[this.at] & 1;
    const value = this.unsigned();
    return isNegative ? -(value + 1) / 2 : value / 2;
  }

  /** The bytes that follow their own count. */
  block() {
    const size = this.unsigned();
    this.at += size;
    return this.bytes.subarray(this.at - size, this.at);
  }

  text() {
    return UTF8.decode(this.block());
  }

  /**
   * The items that follow their own count.
   * @template T
   * @param {() => T} readItem
   */
  list(readItem) {
    return Array.from({ length: this.unsigned() }, readItem);
  }
}
