import { SaxesParser } from "saxes";
import { formatCount } from "@/lib/domain/format";
import { KIB, LIMITS, mebibytes, MIB } from "@/lib/domain/limits";
import { Problem } from "@/lib/domain/problem";

export interface XmlHandler {
  /** Returns whether the element's text is wanted. */
  open(name: string, attributes: Record<string, string>): boolean;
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
/** The states in which saxes gathers an element's text: text, an entity, and the three of CDATA. */
const TEXT_STATES = [13, 14, 20, 21, 22];

/** What saxes gathers without bound until a token ends. */
interface Buffers {
  text: string;
  name: string;
  entity: string;
  piTarget: string;
  state: number;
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

  /** Tools write `&#27;` and the like, which XML 1.0 forbids. */
  acceptAnyCharacterReference(): void {
    const internals = this as unknown as { parseEntity(entity: string): string };
    const parseEntity = internals.parseEntity.bind(this);
    internals.parseEntity = (entity) => {
      if (!/^#(\d+|x[\da-f]+)$/i.test(entity)) return parseEntity(entity);
      const code = Number(`0${entity.slice(1)}`);
      return code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
    };
  }

  broken(what: string): Problem {
    return new Problem("broken-file", `${what} at line ${this.line}`);
  }
}

/** Streams XML to a handler in bounded memory. This is the only module that knows saxes. */
export async function readXml(text: AsyncIterable<string>, handler: XmlHandler): Promise<void> {
  const parser = new Parser();
  const buffers = parser as unknown as Buffers;
  const open: string[] = [];
  const tag = { isOpen: false, attributes: 0, size: 0 };
  let wantsText = false;
  const onText = (piece: string) => handler.text(piece);
  function listen(wanted: boolean) {
    if (wanted === wantsText) return;
    wantsText = wanted;
    if (wanted) parser.on("text", onText);
    else parser.off("text");
  }

  function checkName(name: string) {
    if (name.length > MAX_NAME) parser.fail("a name that never ends");
  }

  parser.acceptAnyCharacterReference();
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
    if (open.push(name) > LIMITS.junitDepth) {
      throw new Problem("over-limit", `is nested deeper than the limit of ${LIMITS.junitDepth} levels`);
    }
    listen(handler.open(name, attributes as Record<string, string>));
  });
  parser.on("closetag", () => listen(handler.close(open.pop()!)));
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
