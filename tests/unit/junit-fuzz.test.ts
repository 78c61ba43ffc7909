import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { damaged } from "../support/bytes";
import { readJUnit, readRunFiles } from "../support/junit";

const XML = `<?xml version="1.0" encoding="UTF-8"?><!-- note --><testsuites><testsuite name="s">
<testcase name="[It] a [x]" classname="c" time="1.5"><system-err>Attempt #1 Failed.  Retrying</system-err></testcase>
<testcase name="b"><failure message="é &amp; &#10;"><![CDATA[\u001b[1m<boom>]]></failure></testcase>
<testcase name="c"><skipped/></testcase><error>no class</error><system-out>log</system-out></testsuite></testsuites>`;
const PARTS = {
  passed: '<testcase name="p"/>',
  failed: '<testcase name="f"><failure/></testcase>',
  disabled: '<testcase name="d" status="disabled"/>',
  other: "<system-out><error>quoted</error></system-out>",
};

it.each([
  ["plain", XML],
  ["gzipped", gzipSync(XML)],
])("reads or names any damaged %s file, in chunks of any size", async (_, valid) => {
  const property = fc.asyncProperty(damaged(valid), fc.integer({ min: 1, max: 99 }), async (bytes, size) => {
    const [report, run] = [await readJUnit(bytes), await readRunFiles({ "junit.xml": bytes })];
    expect(report.cases).toHaveLength(report.passed + report.failed);
    expect(run.tests.length + run.warnings.length).toBeGreaterThan(0);
    expect(JSON.stringify(run)).not.toMatch(/\\u00[01]|\\ud[89a-f]/);
    if (report.problem === null) expect(await readJUnit(bytes, size)).toEqual(report);
  });
  await fc.assert(property, { seed: 1, numRuns: 600 });
});

it("names a problem wherever a file is cut, keeps each whole case, and invents no pass", async () => {
  for (let length = 0; length < XML.length; length++) {
    const cut = XML.slice(0, length);
    const { warnings, tests } = await readRunFiles({ "junit.xml": cut });
    expect(warnings).toHaveLength(1);
    const statuses = tests.filter(({ name }) => name !== "s").map(({ status }) => status);
    expect(statuses).toEqual(["flaky", "failed"].slice(0, cut.split("</testcase>").length - 1));
  }
});

it("counts every case and every suite's own failure, however the suites nest", async () => {
  const { suite } = fc.letrec((tie) => ({
    suite: fc
      .array(fc.oneof({ maxDepth: 3 }, fc.constantFrom(...Object.values(PARTS)), tie("suite")), { maxLength: 5 })
      .chain((parts) =>
        fc.constantFrom("", "<error>own</error>").map((own) => `<testsuite>${parts.join("")}${own}</testsuite>`),
      ),
  }));
  const property = fc.asyncProperty(suite, async (xml) => {
    const count = (part) => xml.split(part).length - 1;
    expect(await readJUnit(xml)).toMatchObject({
      passed: count(PARTS.passed),
      failed: count(PARTS.failed) + count("<error>own"),
      skipped: count(PARTS.disabled),
      problem: null,
    });
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});

it("counts skipped cases by its shortcut as the tokenizer does, whatever their attributes, text and damage", async () => {
  const joined = (part, maxLength) => fc.array(part, { maxLength }).map((parts) => parts.join(""));
  const text = joined(fc.constantFrom(..."a é>'/=\n\t", "\r\n", "&amp;", "&#10;", "&", "]]>", "-->"), 3);
  const name = fc.constantFrom("name", "classname", "status", "flaky", "a-b", "1");
  const attributes = joined(
    fc.tuple(name, text).map(([key, value]) => ` ${key}="${value}"`),
    3,
  );
  const gap = fc.constantFrom("", " ", "\n\t", "\r\n");
  const skip = fc.tuple(attributes, gap, attributes, fc.option(text), gap).map(([own, before, inner, why, after]) => {
    const skipped = why === null ? `<skipped${inner}/>` : `<skipped${inner}>${why}</skipped>`;
    return `<testcase${own}>${before}${skipped}${after}</testcase>${after}`;
  });
  const file = joined(fc.oneof({ weight: 4, arbitrary: skip }, fc.constantFrom(...Object.values(PARTS))), 6).map(
    (cases) => `<testsuite>\n${cases}</testsuite>`,
  );
  let skipped = 0;
  const size = fc.constantFrom(150, 65_536);
  const property = fc.asyncProperty(fc.oneof(file, file.chain(damaged)), size, async (xml, chunkSize) => {
    // No chunk of one byte holds a whole case, so the tokenizer reads them all.
    const expected = await readJUnit(xml, 1);
    // A larger chunk may hold bad bytes that lie past a fault, which the decoder then sees.
    expect({ ...(await readJUnit(xml, chunkSize)), isNotUtf8: null }).toEqual({ ...expected, isNotUtf8: null });
    skipped += expected.skipped;
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
  expect(skipped).toBeGreaterThan(200);
});

it("reads a plain skipped case the same in one piece as a letter at a time, wherever it stands", async () => {
  const SKIP = '<testcase name="test_a" classname="tests.a">\n<skipped message="a &amp; b"></skipped></testcase>\n';
  const { content } = fc.letrec((tie) => ({
    content: fc
      .array(
        fc.oneof(
          { maxDepth: 3 },
          fc.constantFrom(
            ...[SKIP, SKIP, SKIP, SKIP.replace("&amp;", "&"), SKIP.replace("></skipped>", "/>"), "<", "</x>"],
            ...[SKIP.replace(/<skipped.*skipped>/, ""), ...Object.values(PARTS)],
          ),
          fc
            .tuple(
              fc.constantFrom(
                "<!--…-->",
                "<![CDATA[…]]>",
                "<x y='…'/>",
                "<x>…</x >",
                "<testsuite>…</testsuite>",
                "<system-out>…</system-out>",
                '<testcase name="outer">…<failure>…</failure></testcase>',
              ),
              tie("content"),
            )
            .map(([outer, inner]) => outer.replaceAll("…", String(inner))),
        ),
        { maxLength: 5 },
      )
      .map((parts) => parts.join("")),
  }));
  const property = fc.asyncProperty(content, fc.constantFrom("", SKIP), async (inner, after) => {
    const xml = `<testsuite>${inner}</testsuite>${after}`;
    expect(await readJUnit(xml)).toEqual(await readJUnit(xml, 1));
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
  expect(await readJUnit(`<testsuite>${SKIP}<!--${SKIP}-->${SKIP}</testsuite>`)).toMatchObject({ skipped: 2 });
});
