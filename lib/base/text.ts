import { LIMITS } from "./limits";

/** XML cannot hold the escape byte of a colour code, so Ginkgo writes U+FFFD for it and pytest `#x1B`. */
const COLOUR_CODE = /(?:[\u001b\ufffd]|#x1B)\[[0-9;]{0,32}[A-HJKm]/g;
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g;
export const CUT_MARK = "\n[… cut …]\n";

/** Text that both databases store alike and no terminal obeys. It is a copy, so it pins no large parser buffer. */
export function plainText(text: string): string {
  return Buffer.from(text.replace(COLOUR_CODE, "").replace(CONTROL, "")).toString();
}

export function oneLine(text: string): string {
  const plain = plainText(text);
  return plain.includes("\n") ? plain.replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap)) : plain;
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Keeps the first and last `end` bytes, cutting between characters. */
export function clipFailureText(text: string, end: number = LIMITS.failureTextEnd): string {
  if (Buffer.byteLength(text) <= 2 * end) return text;
  const head = Buffer.from(text.slice(0, end)).subarray(0, end).toString();
  const tail = Buffer.from(text.slice(-end)).subarray(-end).toString();
  return head.replace(/\ufffd$/, "") + CUT_MARK + tail.replace(/^\ufffd{1,3}/, "");
}

/** Only web addresses may become links. */
export function webUrl(text: string | null | undefined): string | null {
  const url = text ? URL.parse(text) : null;
  return url && ["http:", "https:"].includes(url.protocol) ? url.href : null;
}
