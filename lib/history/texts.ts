import type { Numbers } from "@/lib/base/collections";

/** Many short texts, end to end. Build IDs and commits are most of a history, and as a rule hexadecimal and of one length. */
export interface Texts {
  /** Two digits to a byte, or else UTF-8. */
  bytes: Uint8Array;
  encoding: "hex" | "utf8";
  /** Where each ends, in digits or bytes. If all have one length, it is just that. */
  ends: Numbers | number;
}

export function packTexts(texts: readonly string[]): Texts {
  const whole = texts.join("");
  const encoding = /[^0-9a-f]/.test(whole) ? "utf8" : "hex";
  const lengths = texts.map((text) => Buffer.byteLength(text));
  let end = 0;
  return {
    encoding,
    // An odd digit at the end would be dropped.
    bytes: new Uint8Array(Buffer.from(encoding === "hex" ? `${whole}0` : whole, encoding)),
    ends: lengths.every((length) => length === lengths[0])
      ? (lengths[0] ?? 0)
      : lengths.map((length) => (end += length)),
  };
}

/** Gives a text by its index. */
export function textReader({ bytes, encoding, ends }: Texts): (index: number) => string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const endOf = (index: number) => (typeof ends === "number" ? (index + 1) * ends : (ends[index] ?? 0));
  return (index) => {
    const [start, end] = [endOf(index - 1), endOf(index)];
    if (encoding === "utf8") return buffer.toString(encoding, start, end);
    const skipped = start % 2;
    return buffer.toString(encoding, start >> 1, (end + 1) >> 1).slice(skipped, skipped + end - start);
  };
}
