import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseJUnit } from "@/ingest/parse/junit";
import { summariseReports } from "@/ingest/parse/merge-tests";
import { chunksOf, damaged } from "../support/bytes";

const XML = `<?xml version="1.0" encoding="UTF-8"?><!-- note --><testsuites><testsuite name="s">
<testcase name="[It] a [x]" classname="c" time="1.5"><system-err>Attempt #1 Failed.  Retrying</system-err></testcase>
<testcase name="b"><failure message="é &amp; &#10;"><![CDATA[\u001b[1m<boom>]]></failure></testcase>
<testcase name="c"><skipped/></testcase></testsuite></testsuites>`;
const read = (bytes, size?) => parseJUnit("junit.xml", chunksOf(bytes, size));

it.each([
  ["plain", XML],
  ["gzipped", gzipSync(XML)],
])("reads or names any damaged %s file", async (_, valid) => {
  const property = fc.asyncProperty(damaged(valid), async (bytes) => {
    const report = await read(bytes);
    expect(report.cases).toHaveLength(report.passed + report.failed);
    expect(JSON.stringify(summariseReports([report]))).not.toMatch(/\\u00[01]|\\ud[89a-f]/);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

it("names a problem wherever a file is cut, and invents no pass", async () => {
  for (let length = 0; length < XML.length; length++) {
    const { problem, cases } = await read(XML.slice(0, length));
    expect(problem).not.toBeNull();
    expect(cases.map(({ status }) => status)).toEqual(["flaky", "failed"].slice(0, cases.length));
  }
});
