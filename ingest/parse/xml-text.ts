import { KIB } from "@/lib/base/limits";

export const MAX_NAME = KIB;

const REFERENCE = String.raw`(lt|gt|amp|quot|apos|#\d{1,14}|#x[\da-fA-F]{1,14});`;
const REFERENCES = new RegExp(`&${REFERENCE}`, "g");
const REFERENCE_HERE = new RegExp(`&${REFERENCE}`, "y");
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

/** `indexOf` crosses the text between references far faster than one pattern for the whole search would. */
function findStrayAmpersand(text: string, from: number): number {
  for (let at = text.indexOf("&", from); at >= 0; at = text.indexOf("&", at + 1)) {
    REFERENCE_HERE.lastIndex = at;
    if (!REFERENCE_HERE.test(text)) return at;
  }
  return Infinity;
}

/** The part of a document that is still in memory: the newest chunk, and enough before it to finish a name.
 * Positions count from the document's start, as the tokenizer's do. */
export class XmlWindow {
  /** What was kept back from the last chunk, to be read with the next. */
  heldBack = "";
  private chunk = "";
  private chunkStart = 0;
  /** The text just before the chunk. Joining the two would copy every chunk once more. */
  private tail = "";
  private firstLine = 1;
  private nextStray = -1;

  get start(): number {
    return this.chunkStart - this.tail.length;
  }

  get end(): number {
    return this.chunkStart + this.chunk.length;
  }

  /** Moves on to a chunk, and returns the text to tokenize, in which no reference is cut and each line ends in `\n`. */
  advance(next: string): string {
    let chunk = this.heldBack + next;
    this.heldBack = UNFINISHED.exec(chunk.slice(-LONGEST_REFERENCE))?.[0] ?? "";
    chunk = chunk.slice(0, chunk.length - this.heldBack.length);
    if (chunk.includes("\r")) chunk = chunk.replace(/\r\n?/g, "\n");

    this.firstLine = this.lineAt(this.end);
    this.tail = this.slice(this.end - MAX_NAME, this.end);
    this.chunkStart = this.end;
    this.chunk = chunk;
    this.nextStray = -1;
    return chunk;
  }

  /** The tokenizer will not be shown the next `length` characters, so those after them move up. */
  leaveOut(length: number): void {
    this.chunkStart -= length;
    this.nextStray -= length;
  }

  slice(from: number, to: number): string {
    const { chunk, chunkStart } = this;
    if (from >= chunkStart) return chunk.slice(from - chunkStart, to - chunkStart);
    const joined = this.tail + chunk.slice(0, Math.max(0, to - chunkStart));
    return joined.slice(Math.max(0, from - this.start), to - this.start);
  }

  /** The position of the first `&` from here on that starts no reference, or `Infinity`. */
  strayAmpersandFrom(from: number): number {
    if (this.nextStray < from)
      this.nextStray = this.chunkStart + findStrayAmpersand(this.chunk, from - this.chunkStart);
    return this.nextStray;
  }

  lineAt(position: number): number {
    const end = position - this.chunkStart;
    if (end < 0) return this.firstLine - (this.tail.slice(end).split("\n").length - 1);
    let line = this.firstLine;
    for (let at = this.chunk.indexOf("\n"); at >= 0 && at < end; at = this.chunk.indexOf("\n", at + 1)) line++;
    return line;
  }
}
