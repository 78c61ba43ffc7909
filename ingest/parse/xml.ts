import { QuoteType, Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import { formatCount } from "@/lib/base/format";
import { KIB, LIMITS, mebibytes, MIB } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { MAX_NAME, unescaped, XmlWindow } from "./xml-text";

/** Decoded only on request, since most elements of a large report are skipped tests. */
export type Attributes = (name: string) => string | undefined;

export interface XmlHandler {
  /** Returns whether the element's text is wanted. */
  open(name: string, attributes: Attributes): boolean;
  /** Returns whether the text of the enclosing element is wanted. */
  close(name: string): boolean;
  /** May be called many times for one element. */
  text(piece: string): void;
  shortcut?: Shortcut;
}

/** For elements so many and so alike that a pattern finds them several times faster than the tokenizer does. */
export interface Shortcut {
  /** Every match holds this text, so a chunk without it is not searched. */
  mark: string;
  /** Global. A match is one well-formed element, of two levels at most, and the white space after it. */
  pattern: RegExp;
  /** Is offered each match that is an element. One that it does not take is read like any other. */
  take(): boolean;
}

/** A longer attribute keeps only its two ends. */
const MAX_VALUE = 128 * KIB;
const MAX_TAG = 4 * MIB;
const NAME = /^[A-Za-z_:\u00c0-\uffff][\w:.\u00b7-\uffff-]*$/;
const CDATA_START = /^[^<]*<!\[CDATA\[/;

/** Streams XML to a handler in bounded memory. Slips that real tools make are let through: control characters,
 * a misplaced declaration, a repeated attribute and several roots. */
export async function readXml(text: AsyncIterable<string>, handler: XmlHandler): Promise<void> {
  const window = new XmlWindow();
  const reader = new XmlReader(window, handler);
  const tokenizer = new Tokenizer({ xmlMode: true, decodeEntities: false }, reader);
  const { shortcut } = handler;
  for await (const chunk of text) {
    const added = window.advance(chunk);
    reader.finishEndTag();
    let read = 0;
    if (shortcut && added.includes(shortcut.mark)) {
      for (const { 0: match, index } of added.matchAll(shortcut.pattern)) {
        if (index > read) tokenizer.write(added.slice(read, index));
        const start = window.end - added.length + index;
        const isTaken = reader.isElementAt(start, start + match.length) && shortcut.take();
        if (isTaken) window.leaveOut(match.length);
        read = isTaken ? index + match.length : index;
      }
    }
    tokenizer.write(added.slice(read));
    reader.passOnOpenCdata();
  }
  reader.onend();
}

/** The tokenizer reports only positions, holds no text, and accepts anything. This turns its positions into elements,
 * and refuses a document that is damaged or over a limit. */
class XmlReader implements TokenizerCallbacks {
  private readonly elements: string[] = [];
  /** Everything before this position has been dealt with. */
  private done = 0;
  private place: "text" | "start tag" | "end tag" | "cdata" = "text";
  private hasRoot = false;
  private wantsText = false;
  private tagName = "";
  private tagSize = 0;
  private names: string[] = [];
  private values: string[] = [];
  private value = "";

  constructor(
    private readonly window: XmlWindow,
    private readonly handler: XmlHandler,
  ) {}

  /** Whether a shortcut's match is what it seems: inside the root, but in no tag, comment, CDATA section or wanted text. */
  isElementAt(start: number, end: number): boolean {
    const depth = this.elements.length;
    const isBetweenTags = this.place === "text" && this.done === start && !this.wantsText;
    return isBetweenTags && depth > 0 && depth + 2 <= LIMITS.junitDepth && this.window.strayAmpersandFrom(start) >= end;
  }

  onopentagname(start: number, end: number): void {
    this.tagName = this.nameAt(start, end);
    if (!NAME.test(this.tagName)) throw this.malformed("disallowed character in tag name", end);
    this.place = "start tag";
    this.names = [];
    this.values = [];
    this.tagSize = 0;
  }

  onattribname(start: number, end: number): void {
    this.names.push(this.nameAt(start, end));
    this.tagSize += end - start;
    this.value = "";
  }

  onattribdata(start: number, end: number): void {
    this.checkReferences(start, end);
    const value = this.value + this.window.slice(start, end);
    this.value = value.length > MAX_VALUE ? value.slice(0, MAX_VALUE / 2) + value.slice(-MAX_VALUE / 2) : value;
  }

  onattribend(quote: QuoteType, end: number): void {
    if (quote !== QuoteType.Double && quote !== QuoteType.Single)
      throw this.malformed("attribute without a quoted value", end);
    this.tagSize += this.value.length;
    if (this.values.push(this.value) <= LIMITS.attributesPerElement && this.tagSize <= MAX_TAG) return;
    const limit = this.tagSize > MAX_TAG ? `${mebibytes(MAX_TAG)} of` : formatCount(LIMITS.attributesPerElement);
    throw new Problem("over-limit", `has an element over the limit of ${limit} attributes`);
  }

  onopentagend(end: number): void {
    if (this.elements.push(this.tagName) > LIMITS.junitDepth)
      throw new Problem("over-limit", `is nested deeper than the limit of ${LIMITS.junitDepth} levels`);
    const { names, values } = this;
    this.hasRoot = true;
    this.backToText(end + 1);
    this.wantsText = this.handler.open(this.tagName, (name) => {
      const index = names.lastIndexOf(name);
      return index < 0 ? undefined : unescaped(values[index]!.replaceAll("\n", " ").replaceAll("\t", " "));
    });
  }

  onselfclosingtag(end: number): void {
    this.onopentagend(end);
    this.wantsText = this.handler.close(this.elements.pop()!);
  }

  onclosetag(start: number, end: number): void {
    if (this.nameAt(start, end) !== this.elements.at(-1)) throw this.malformed("unexpected close tag", end);
    this.place = "end tag";
    this.done = end;
    this.finishEndTag();
  }

  /** The tokenizer skips whatever lies between an end tag's name and the next `>`, which could be a whole test. */
  finishEndTag(): void {
    while (this.place === "end tag" && this.done < this.window.end) {
      const character = this.window.slice(this.done, ++this.done);
      if (character === ">") {
        this.place = "text";
        this.wantsText = this.handler.close(this.elements.pop()!);
      } else if (character.trim()) throw this.malformed("disallowed character in close tag", this.done);
    }
  }

  ontext(start: number, end: number): void {
    this.done = end;
    if (this.elements.length === 0) {
      // The tokenizer takes the `]>` that ends a DOCTYPE's own declarations for text.
      const offset = this.window.slice(start, end).search(this.hasRoot ? /\S/ : /[^\s\]>]/);
      if (offset >= 0) throw this.malformed("text data outside of root node", start + offset);
    } else {
      this.checkReferences(start, end);
      if (this.wantsText) this.handler.text(unescaped(this.window.slice(start, end)));
    }
  }

  oncdata(start: number, end: number, endOffset: number): void {
    if (this.wantsText) this.handler.text(this.window.slice(Math.max(start, this.done), end - endOffset));
    this.backToText(end + 1);
  }

  /** The tokenizer reports a CDATA section only at its end, when its start may have left the window. */
  passOnOpenCdata(): void {
    const { window } = this;
    if (this.place === "text" && this.done >= window.start) {
      const opening = CDATA_START.exec(window.slice(this.done, window.end));
      if (opening) [this.place, this.done] = ["cdata", this.done + opening[0].length];
    }
    const certain = window.end - "]]".length;
    if (this.place !== "cdata" || certain <= this.done) return;
    if (this.wantsText) this.handler.text(window.slice(this.done, certain));
    this.done = certain;
  }

  oncomment = (_: number, end: number) => this.backToText(end + 1);
  ondeclaration = (_: number, end: number) => this.backToText(end + 1);
  onprocessinginstruction = (_: number, end: number) => this.backToText(end + "?>".length);
  // The tokenizer calls these only if it is asked to decode references.
  onattribentity(): void {}
  ontextentity(): void {}

  onend(): void {
    const { end, heldBack } = this.window;
    if (this.elements.length > 0 || this.done < end || heldBack.trim()) throw this.broken("ends mid-element", end);
    if (!this.hasRoot) throw new Problem("broken-file", "is empty");
  }

  private backToText(position: number): void {
    this.place = "text";
    this.done = position;
  }

  private nameAt(start: number, end: number): string {
    if (end - start > MAX_NAME) throw this.malformed("a name that never ends", end);
    return this.window.slice(start, end);
  }

  private checkReferences(start: number, end: number): void {
    const stray = this.window.strayAmpersandFrom(start);
    if (stray < end) throw this.broken("has an unescaped & or an entity, which is never expanded,", stray);
  }

  private malformed(why: string, position: number): Problem {
    return this.broken(`is not well-formed XML (${why})`, position);
  }

  private broken(what: string, position: number): Problem {
    return new Problem("broken-file", `${what} at line ${this.window.lineAt(position)}`);
  }
}
