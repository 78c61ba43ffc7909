import fc from "fast-check";
import { expect, it } from "vitest";
import { readXml } from "@/ingest/parse/xml";
import { damaged } from "../support/bytes";

/** Everything that a handler is told. Given one character at a time, saxes reads it all, and so is the reference. */
async function eventsOf(xml, size) {
  const events = [];
  const wanted = [];
  let text = "";
  const note = (...event) => {
    events.push([text, ...event]);
    text = "";
  };
  async function* chunks() {
    for (let start = 0; start < xml.length; start += size) yield xml.slice(start, start + size);
  }
  await readXml(chunks(), {
    open(name, attribute) {
      note("open", name, ...["name", "classname", "a:b", "constructor"].map(attribute));
      wanted.push(name !== "quiet");
      return wanted.at(-1);
    },
    close(name) {
      note("close", name);
      wanted.pop();
      return wanted.at(-1) ?? false;
    },
    text: (piece) => (text += piece),
  }).catch(({ message }) => {
    // saxes reports this one wherever a chunk happens to end.
    events.push(message.replace(/(outside of root node\)).*/, "$1"));
  });
  return events;
}

const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(""));
const words = joined(
  fc.constantFrom(
    ..."x é🙂\n\t>=/]\u001b\u0085",
    ...["\r\n", "\r", "&amp;", "&lt;", "&quot;", "&apos;", "&#10;", "&#x1B;", "&#99999999;", "&amp;lt;", " name="],
  ),
  4,
);
const space = fc.constantFrom(" ", " ", " ", "\n  ", "\t", "\r\n");
const attribute = fc
  .tuple(space, fc.constantFrom("name", "classname", "a:b", "é"), fc.constantFrom('"', "'"), words, fc.boolean())
  .map(([gap, name, quote, value, quotes]) => {
    const inner = quotes ? ` name=${quote === '"' ? "'y'" : '"y"'}` : "";
    return `${gap}${name}=${quote}${value}${inner}${quote}`;
  });
const { content } = fc.letrec((tie) => ({
  content: joined(
    fc.oneof(
      { maxDepth: 3, depthIdentifier: "xml" },
      words,
      words.map((text) => `<![CDATA[<&${text}]]>`),
      fc.constantFrom("<!-- <a> -->", "<?note a?>"),
      { weight: 4, arbitrary: tie("element") },
    ),
    4,
  ),
  element: fc
    .tuple(fc.constantFrom("a", "ab", "quiet", "n:a-1", "aé"), joined(attribute, 3), fc.option(tie("content")))
    .map(([name, attributes, inner]) =>
      inner === null ? `<${name}${attributes}/>` : `<${name}${attributes}>${inner}</${name}>`,
    ),
}));
const document = fc
  .tuple(fc.constantFrom("", '<?xml version="1.0"?>\n', '<?xml version="1.1"?>'), content, content)
  .map(([declaration, first, second]) => `${declaration}<root>${first}</root>\n<root>${second}</root>`);

it.each([
  ["well-formed", document],
  ["damaged", document.chain(damaged).map(String)],
])("reads %s XML just as saxes alone does, to the line of an error", async (_, documents) => {
  const property = fc.asyncProperty(documents, fc.constantFrom(17, 60, Infinity), async (xml, size) => {
    expect(await eventsOf(xml, size)).toEqual(await eventsOf(xml, 1));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each([
  ["a name of over 1 KiB", `<a><${"b".repeat(1025)}/></a>`, /a name that never ends/],
  ["an end tag of another element", "<a>\n<b\n>\n</bc></a>", /unexpected close tag\) at line 4/],
  ["an entity in a value that nobody asks for", '<a>\n<b c="&d;"/></a>', /never expanded, at line 2/],
])("refuses %s", async (_, xml, problem) => {
  expect((await eventsOf(xml, Infinity)).at(-1)).toMatch(problem);
});
