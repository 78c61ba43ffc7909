import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, it } from "vitest";
import { readXml } from "@/ingest/parse/xml";
import { damaged } from "../support/bytes";

const KEYS = ["name", "classname", "a:b", "constructor"];

/** Everything that a handler is told. */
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
      note("open", name, ...KEYS.map((key) => attribute(key)));
      wanted.push(name !== "quiet");
      return wanted.at(-1);
    },
    close(name) {
      note("close", name);
      wanted.pop();
      return wanted.at(-1) ?? false;
    },
    text: (piece) => (text += piece),
  }).catch(({ message }) => events.push(message));
  return events;
}

/** The same events by saxes, a parser that follows the standard to the letter, or `null` if it finds a fault. */
function eventsBySaxes(xml) {
  const [events, open] = [[], []];
  let [text, isSound] = ["", true];
  const note = (...event) => {
    events.push([text, ...event]);
    text = "";
  };
  const addText = (piece) => void (open.length > 0 && open.at(-1) !== "quiet" && (text += piece));
  const parser = new SaxesParser();
  parser.on("error", ({ message }) => void (isSound &&= /disallowed character\.|duplicate attribute/.test(message)));
  parser.on("opentag", ({ name, attributes }) => {
    note("open", name, ...KEYS.map((key) => attributes[key]));
    open.push(name);
  });
  parser.on("closetag", () => note("close", open.pop()));
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.write(xml).close();
  return isSound ? events : null;
}

const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(""));
const words = joined(
  fc.constantFrom(
    ..."x é🙂\n\t>=/]\u001b\u0085",
    ...["\r\n", "\r", "&amp;", "&lt;", "&quot;", "&apos;", "&#10;", "&#x1F642;", "&amp;lt;", " name="],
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
  .tuple(fc.constantFrom("", '<?xml version="1.0"?>\n', "<!DOCTYPE root [<!ELEMENT a ANY>]>\n"), content)
  .map(([start, inner]) => `${start}<root>${inner}</root\n>\n`);
const chunkSize = fc.constantFrom(1, 17, 60, Infinity);

it("reads well-formed XML as saxes does, in chunks of any size", async () => {
  const property = fc.asyncProperty(document, chunkSize, async (xml, size) => {
    const expected = eventsBySaxes(xml);
    fc.pre(expected !== null);
    expect(await eventsOf(xml, size)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it("reads damaged XML alike in chunks of any size, to the line of an error", async () => {
  const property = fc.asyncProperty(document.chain(damaged).map(String), chunkSize, async (xml, size) => {
    expect(await eventsOf(xml, size)).toEqual(await eventsOf(xml, 2));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it.each([100, 5000])("passes on a long CDATA section, and no part of a long comment, in chunks of %i", async (size) => {
  const long = "<![CDATA[ ]] & </a>".repeat(500);
  const events = await eventsOf(`<a><!--${long}--><b></b${" ".repeat(3000)}><![CDATA[${long}]]></a>`, size);
  expect(events.map(([text]) => text)).toEqual(["", "", "", long]);
});

it("reads a reference to a character that XML forbids, or that does not exist", async () => {
  expect((await eventsOf("<a>&#x1B;&#99999999;</a>", 1)).at(-1)).toEqual(["\u001b\ufffd", "close", "a"]);
});

it.each([
  ["a name of over 1 KiB", `<a><${"b".repeat(1025)}/></a>`, /a name that never ends/],
  ["an end tag of another element", "<a>\n<b\n>\n</bc></a>", /unexpected close tag\) at line 4/],
  ["an end tag that would swallow the next element", "<a><b></b\n<c/></a>", /in close tag\) at line 2/],
  ["a tag that was cut, and written again", '<a><b c="d<b c="d"/></a>', /without a quoted value/],
  ["a name that was cut, and written again", "<a><b<b/></a>", /in tag name/],
  ["a second root that is cut", "<a/><a", /ends mid-element/],
  ["an entity in a value that nobody asks for", '<a>\n<b c="&d;"/></a>', /never expanded, at line 2/],
])("refuses %s", async (_, xml, problem) => {
  expect((await eventsOf(xml, Infinity)).at(-1)).toMatch(problem);
});
