import { SaxesParser } from "saxes";
import { KIB, LIMITS } from "@/lib/domain/limits";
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
  /^(disallowed character\.|malformed character entity|(an|the) XML declaration must|the string "]]>"|malformed comment|duplicate attribute|documents may contain only one root|encoding value must)/;
const MAX_BUFFER = 128 * KIB;

/** What saxes gathers without bound until a token ends. */
interface Buffers {
  text: string;
  name: string;
  entity: string;
  piTarget: string;
  attribList: unknown[];
}

class Parser extends SaxesParser {
  isAtEnd = false;

  // Overridden, because an error handler costs a stack trace for each stray byte.
  override fail(message: string): this {
    if (HARMLESS.test(message)) return this;
    if (/entity/.test(message)) throw this.broken("has an unescaped & or an entity, which is never expanded,");
    if (!this.isAtEnd) throw this.broken(`is not well-formed XML (${message.replace(/\.$/, "").slice(0, 100)})`);
    if ((this as unknown as Buffers).entity)
      throw this.broken("has an unescaped & that swallows the text up to its end");
    throw message.includes("root element") ? new Problem("broken-file", "is empty") : this.broken("ends mid-element");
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
  let isInTag = false;
  let wantsText = false;
  const onText = (piece: string) => handler.text(piece);
  function listen(wanted: boolean) {
    if (wanted === wantsText) return;
    wantsText = wanted;
    if (wanted) parser.on("text", onText);
    else parser.off("text");
  }

  parser.on("opentagstart", () => (isInTag = true));
  parser.on("opentag", ({ name, attributes }) => {
    isInTag = false;
    if (open.push(name) > LIMITS.junitDepth) {
      throw new Problem("over-limit", `is nested deeper than the limit of ${LIMITS.junitDepth} levels`);
    }
    listen(handler.open(name, attributes as Record<string, string>));
  });
  parser.on("closetag", () => listen(handler.close(open.pop()!)));
  parser.on("cdata", (piece) => wantsText && onText(piece));

  for await (const chunk of text) {
    parser.write(chunk);
    if (buffers.attribList.length > LIMITS.attributesPerElement) {
      throw new Problem("over-limit", `has an element over the limit of ${LIMITS.attributesPerElement} attributes`);
    }
    if (buffers.entity.length > MAX_BUFFER) parser.fail("entity");
    if (buffers.name.length + buffers.piTarget.length > MAX_BUFFER) parser.fail("a name that never ends");
    if (buffers.text.length <= MAX_BUFFER) continue;
    if (!isInTag && wantsText) onText(buffers.text);
    buffers.text = isInTag ? buffers.text.slice(0, MAX_BUFFER / 2) + buffers.text.slice(-MAX_BUFFER / 2) : "";
  }
  parser.isAtEnd = true;
  parser.close();
}
