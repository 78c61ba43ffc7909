import { KIB } from "@/lib/base/limits";

export const MAX_NAME = KIB;

const REFERENCE = String.raw`(lt|gt|amp|quot|apos|#\d{1,14}|#x[\da-fA-F]{1,14});`;
const REFERENCES = new RegExp(`&${REFERENCE}`, "g");
const STRAY_AMPERSAND = new RegExp(`&(?!${REFERENCE})`, "g");
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
/** The end of a chunk that may be the first part of a reference, or of a Windows line end. */
const UNFINISHED = /(?:&#?\w*|\r)$/;
const LONGEST_REFERENCE = 18;

/** Tools write references such as `&#27;`, although XML 1.0 forbids them, so every number is accepted. */
function characterOf(_: string, reference: string): string {
  if (reference[0] !== "#") return ENTITIES[reference]!;
  const code = Number(`0${reference.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
}

export const unescaped = (text: string): string => (text.includes("&") ? text.replace(REFERENCES, characterOf) : text);

/** The part of a document that is still in memory: the newest chunk, and enough before it to finish a name.
 * Positions count from the document's start, as the tokenizer's do. */
export class XmlWindow {
  start = 0;
  /** What was kept back from the last chunk, to be read with the next. */
  heldBack = "";
  private text = "";
  private firstLine = 1;
  private nextStray = -1;

  get end(): number {
    return this.start + this.text.length;
  }

  /** Moves on to a chunk, and returns the text to tokenize, in which no reference is cut and each line ends in `\n`. */
  advance(chunk: string): string {
    let added = this.heldBack + chunk;
    this.heldBack = UNFINISHED.exec(added.slice(-LONGEST_REFERENCE))?.[0] ?? "";
    added = added.slice(0, added.length - this.heldBack.length);
    if (added.includes("\r")) added = added.replace(/\r\n?/g, "\n");

    const start = Math.max(this.start, this.end - MAX_NAME);
    this.firstLine = this.lineAt(start);
    this.text = this.slice(start, this.end) + added;
    this.start = start;
    this.nextStray = -1;
    return added;
  }

  slice(from: number, to: number): string {
    return this.text.slice(Math.max(0, from - this.start), to - this.start);
  }

  /** The position of the first `&` from here on that starts no reference, or `Infinity`. */
  strayAmpersandFrom(from: number): number {
    if (this.nextStray < from) {
      STRAY_AMPERSAND.lastIndex = Math.max(0, from - this.start);
      this.nextStray = this.start + (STRAY_AMPERSAND.exec(this.text)?.index ?? Infinity);
    }
    return this.nextStray;
  }

  lineAt(position: number): number {
    const end = position - this.start;
    let line = this.firstLine;
    for (let at = this.text.indexOf("\n"); at >= 0 && at < end; at = this.text.indexOf("\n", at + 1)) line++;
    return line;
  }
}
