import { SaxesParser } from "saxes";
import { formatCount } from "@/lib/base/format";
import { KIB, LIMITS, mebibytes, MIB } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { attributeIn, CDATA, cdataAt, endOfName, endOfTag, endOfText, numberedCharacter, unescaped } from "./plain-xml";

/** Decoded only on request, since most elements of a large report are skipped tests. */
export type Attributes = (name: string) => string | undefined;

export interface XmlHandler {
  /** Returns whether the element's text is wanted. */
  open(name: string, attributes: Attributes): boolean;
  /** Returns whether the text of the enclosing element is wanted. */
  close(name: string): boolean;
  /** May be called many times for one element. */
  text(piece: string): void;
}

/** Slips that real tools make, after which the parser still knows where it is. */
const HARMLESS =
  /^((an|the) XML declaration must|the string "]]>"|malformed comment|duplicate attribute|documents may contain only one root|encoding value must)/;
const MAX_BUFFER = 128 * KIB;
const MAX_NAME = KIB;
const MAX_TAG = 4 * MIB;
const IN_TEXT = 13;
const AFTER_LESS_THAN = 15;
/** The states in which saxes gathers an element's text: text, an entity, and the three of CDATA. */
const TEXT_STATES = [IN_TEXT, 14, 20, 21, 22];

/** What saxes gathers without bound until a token ends. */
interface Buffers {
  text: string;
  name: string;
  entity: string;
  piTarget: string;
  state: number;
}

/** Where saxes is in the document, and the function that it calls in each state. */
interface Place {
  chunk: string;
  i: number;
  line: number;
  state: number;
  tags: { name: string }[];
  currentXMLVersion: string;
  textHandler: unknown;
  stateTable: (() => void)[];
}

class Parser extends SaxesParser {
  isAtEnd = false;

  // Overridden, because an error handler costs a stack trace for each stray byte.
  override fail(message: string): this {
    if (message === "disallowed character." || HARMLESS.test(message)) return this;
    if (/entity/.test(message)) throw this.broken("has an unescaped & or an entity, which is never expanded,");
    if (!this.isAtEnd) throw this.broken(`is not well-formed XML (${message.replace(/\.$/, "").slice(0, 100)})`);
    if ((this as unknown as Buffers).entity)
      throw this.broken("has an unescaped & that swallows the text up to its end");
    throw message.includes("root element") ? new Problem("broken-file", "is empty") : this.broken("ends mid-element");
  }

  acceptAnyCharacterReference(): void {
    const internals = this as unknown as { parseEntity(entity: string): string };
    const parseEntity = internals.parseEntity.bind(this);
    internals.parseEntity = (entity) =>
      /^#(\d+|x[\da-f]+)$/i.test(entity) ? numberedCharacter(entity) : parseEntity(entity);
  }

  /** Inside the root, reads plain tags and text itself, and hands back to saxes at the first thing that is not. */
  takeShortcuts(handler: XmlHandler): void {
    const place = this as unknown as Place;
    const readSlowly = place.stateTable[AFTER_LESS_THAN]!;
    place.stateTable[AFTER_LESS_THAN] = () => {
      const { chunk, i: start } = place;
      if (place.tags.length > 0 && place.currentXMLVersion === "1.0")
        readPlainXml(place, handler, place.textHandler !== undefined);
      if (place.i === start) return readSlowly.call(this);
      const read = chunk.slice(start, place.i);
      for (let at = read.indexOf("\n"); at >= 0; at = read.indexOf("\n", at + 1)) place.line++;
    };
  }

  broken(what: string): Problem {
    return new Problem("broken-file", `${what} at line ${this.line}`);
  }
}

/** Starts just after a `<`. It leaves the root's end tag to saxes, which keeps track of what may follow that. */
function readPlainXml(place: Place, handler: XmlHandler, wantsText: boolean): void {
  const { chunk, tags } = place;
  for (let start = place.i; ; start = ++place.i) {
    let end: number;
    if (chunk[start] === "/") {
      const { name } = tags[tags.length - 1]!;
      end = start + name.length + 2;
      if (tags.length === 1 || chunk[end - 1] !== ">" || chunk.slice(start + 1, end - 1) !== name) return;
      tags.pop();
      wantsText = handler.close(name);
    } else if (chunk[start] === "!") {
      const text = cdataAt(chunk, start);
      if (text === null) return;
      end = start + CDATA.start.length + text.length + CDATA.end.length;
      if (wantsText) handler.text(text);
    } else {
      const nameEnd = endOfName(chunk, start);
      end = nameEnd && endOfTag(chunk, nameEnd);
      if (!end) return;
      const name = chunk.slice(start, nameEnd);
      wantsText = handler.open(name, (key) => attributeIn(chunk.slice(nameEnd, end), key));
      if (chunk[end - 2] === "/") wantsText = handler.close(name);
      else tags.push({ name });
    }
    place.i = chunk[end] === "<" ? end : endOfText(chunk, end);
    if (wantsText && place.i > end) handler.text(unescaped(chunk.slice(end, place.i)));
    if (chunk[place.i] !== "<") return void (place.state = IN_TEXT);
  }
}

/** Streams XML to a handler in bounded memory. This is the only module that knows saxes. */
export async function readXml(text: AsyncIterable<string>, handler: XmlHandler): Promise<void> {
  const parser = new Parser();
  const buffers = parser as unknown as Buffers;
  const tag = { isOpen: false, attributes: 0, size: 0 };
  let depth = 0;
  let wantsText = false;
  const onText = (piece: string) => handler.text(piece);
  function listen(wanted: boolean) {
    if (wanted === wantsText) return wanted;
    wantsText = wanted;
    if (wanted) parser.on("text", onText);
    else parser.off("text");
    return wanted;
  }
  function open(name: string, attributes: Attributes) {
    checkName(name);
    if (++depth > LIMITS.junitDepth) {
      throw new Problem("over-limit", `is nested deeper than the limit of ${LIMITS.junitDepth} levels`);
    }
    return listen(handler.open(name, attributes));
  }
  function close(name: string) {
    depth--;
    return listen(handler.close(name));
  }

  function checkName(name: string) {
    if (name.length > MAX_NAME) parser.fail("a name that never ends");
  }

  parser.acceptAnyCharacterReference();
  parser.takeShortcuts({ open, close, text: onText });
  parser.on("opentagstart", ({ name }) => {
    checkName(name);
    tag.isOpen = true;
    tag.attributes = tag.size = 0;
  });
  parser.on("attribute", ({ name, value }) => {
    tag.size += name.length + Math.min(value.length, MAX_BUFFER);
    if (++tag.attributes <= LIMITS.attributesPerElement && tag.size <= MAX_TAG) return;
    const limit = tag.size > MAX_TAG ? `${mebibytes(MAX_TAG)} of` : formatCount(LIMITS.attributesPerElement);
    throw new Problem("over-limit", `has an element over the limit of ${limit} attributes`);
  });
  parser.on("opentag", (element) => {
    const { name, attributes } = element;
    tag.isOpen = false;
    // saxes would hold these until the element closes.
    element.attributes = {};
    // Some tools write several roots, and saxes would take CDATA in a later one for text outside any.
    Object.assign(parser, { closedRoot: false });
    open(name, (key) => (attributes as Record<string, string>)[key]);
  });
  parser.on("closetag", ({ name }) => close(name));
  parser.on("cdata", (piece) => wantsText && onText(piece));

  for await (const chunk of text) {
    parser.write(chunk);
    if (buffers.entity.length > MAX_BUFFER) parser.fail("entity");
    checkName(buffers.name + buffers.piTarget);
    if (buffers.text.length <= MAX_BUFFER) continue;
    if (!tag.isOpen && wantsText && TEXT_STATES.includes(buffers.state)) onText(buffers.text);
    buffers.text = tag.isOpen ? buffers.text.slice(0, MAX_BUFFER / 2) + buffers.text.slice(-MAX_BUFFER / 2) : "";
  }
  parser.isAtEnd = true;
  parser.close();
}
