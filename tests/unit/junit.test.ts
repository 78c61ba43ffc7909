import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { readReports } from "@/ingest/parse/junit";
import { fileOf } from "../support/bytes";
import { readJUnit as read } from "../support/junit";

const suite = (cases) => `<testsuite name="s">${cases}</testsuite>`;
const withChildren = (children) => suite(`<testcase classname="c" name="t">${children}</testcase>`);
const caseWith = async (children, chunkSize?) => (await read(withChildren(children), chunkSize)).cases[0];
const TWO = suite(
  '<testcase name="naïve 🙂"/><testcase name="b"><failure>é\r\n&lt;<![CDATA[]]a]]></failure></testcase>',
);
const TWO_READ = { problem: null, cases: [{ name: "naïve 🙂" }, { status: "failed", message: "é\n<]]a" }] };

describe("a testcase", () => {
  it.each([
    ["", "passed"],
    ["<system-out>FAIL <failure/></system-out>", "passed"],
    ["<failure/>", "failed"],
    ["<error/>", "failed"],
    ["<skipped/><error/>", "failed"],
    ["<failure/><skipped/>", "failed"],
    ["<failure/><rerunFailure/>", "failed"],
    ["<flakyFailure/>", "flaky"],
    ["<flakyError/>", "flaky"],
    ["<system-err>Attempt #1 Failed.  Retrying ↺</system-err>", "flaky"],
    ["<system-err>Attempt #1 \ufffd[1mFailed\ufffd[0m.  Retrying ↺</system-err>", "flaky"],
    ["<system-err>Attempt #1 Passed.  Repeating ↺</system-err>", "passed"],
    ["<failure/><system-err>Attempt #1 Failed.  Retrying</system-err>", "failed"],
    ["<skipped/>", undefined],
  ])("holding %j is %s", async (children, status) => {
    expect((await caseWith(children))?.status).toBe(status);
  });

  it.each([
    ['<failure message="m"/>', "m"],
    ["<failure>body</failure>", "body"],
    ['<failure message="m">body</failure>', "m\nbody"],
    ['<failure message="boom">[FAILED] boom</failure>', "[FAILED] boom"],
    ['<failure message="a\nb">[FAILED] a\nb</failure>', "[FAILED] a\nb"],
    ["<failure/>", ""],
    ["<failure>one</failure><error>two</error>", "one\n\ntwo"],
    ["<flakyFailure><stackTrace>why</stackTrace><system-out>noise</system-out></flakyFailure>", "why"],
    ["<system-err>Failure recorded during attempt 1:\nboom\n&lt; Exit [It] t</system-err>", "boom"],
  ])("holding %j has the text %j", async (children, message) => {
    expect((await caseWith(children)).message).toBe(message);
  });

  it.each([
    ["a raw escape byte", "\u001b"],
    ["Ginkgo's U+FFFD", "\ufffd"],
    ["a character reference", "&#27;"],
    ["a hex character reference", "&#x1B;"],
    ["pytest's #x1B", "#x1B"],
  ])("loses colour codes written with %s", async (_, escape) => {
    const red = `${escape}[38;5;9mred${escape}[0m`;
    const report = await read(suite(`<testcase name="${red}"><failure message="${red}!">${red}</failure></testcase>`));
    expect(report).toMatchObject({ problem: null, cases: [{ name: "red", message: "red!\nred" }] });
  });

  it.each([
    ["12.5", 12.5],
    ["3.4071e-05", 0.000034071],
    ["0", 0],
    ["1,234.5", 1234.5],
    ["0,123", 0.123],
    ["12,5", 12.5],
    ["1,234", null],
    ["", null],
    ["-1", null],
    ["NaN", null],
  ])("with time %j took %s seconds", async (time, seconds) => {
    expect((await read(suite(`<testcase time="${time}"/>`))).cases[0].seconds).toBe(seconds);
  });

  it("keeps the first and last 16 KiB of a long failure", async () => {
    const [head, tail] = ["h".repeat(16_384), "t".repeat(16_384)];
    const { message } = await caseWith(`<failure>${head}${"-".repeat(1_000_000)}${tail}</failure>`);
    expect(message).toBe(`${head}\n[… cut …]\n${tail}`);
  });
});

describe("a file", () => {
  it("is counted by its cases, at any depth, and never by its header", async () => {
    const report = await read(
      `<testsuites tests="9" failures="0"><testsuite name="outer" tests="0">
        ${suite('<testcase name="a" status="failed"/><testcase name="b"><skipped/></testcase>')}
        <testcase name="c" status="run"><error/></testcase>
      </testsuite></testsuites>`,
    );
    expect(report).toMatchObject({ passed: 1, failed: 1, skipped: 1, cases: [{ suite: "s" }, { suite: "outer" }] });
  });

  it.each([
    ["gzip", gzipSync(TWO)],
    ["gzip twice", gzipSync(gzipSync(TWO))],
    ["gzip padded with zeros", Buffer.concat([gzipSync(TWO), Buffer.alloc(5000)])],
    ["UTF-8 with a byte order mark", `\ufeff${TWO}`],
    ["UTF-16", Buffer.from(`\ufeff${TWO}`, "utf16le")],
    ["utf8 after a comment", `<!-- c -->\n<?xml version="1.0" encoding="utf8"?>${TWO}`],
    ["a second root", `<testsuite/>${TWO}`],
    ["a document with a type", `<!DOCTYPE testsuite>${TWO}`],
  ])("is read as %s, in chunks of any size", async (_, content) => {
    for (const size of [1, 2, 3, 7, 65_536]) expect(await read(content, size)).toMatchObject(TWO_READ);
  });

  it("is read in the encoding that it declares", async () => {
    const xml = `<?xml version="1.0" encoding="ISO-8859-1"?>${suite('<testcase name="café"/>')}`;
    expect((await read(Buffer.from(xml, "latin1"))).cases[0].name).toBe("café");
  });

  it("finds a retry, and all its text, wherever it lies in a long timeline", async () => {
    for (let padding = 131_040; padding < 131_100; padding += 5) {
      const timeline = `${"x".repeat(padding)}Failure recorded during attempt 1:\n${"boom ".repeat(200)}\nAttempt #2`;
      const found = await caseWith(`<system-err>${timeline}${"x".repeat(200_000)}</system-err>`, 500);
      expect(found).toMatchObject({ status: "flaky", message: "boom ".repeat(200).trim() });
    }
  });

  it("gives long failures the same text whatever the size of the chunks", async () => {
    const long = Array.from({ length: 30_000 }, (_, index) => `n${index}`).join(" ");
    const children = `<failure message="${long}">[FAILED] ${long}<!-- ${"note ".repeat(60_000)} --></failure>`;
    const whole = await caseWith(children, 1e7);
    expect(whole.message).toMatch(/n29999$/);
    for (const size of [1000, 50_000]) expect(await caseWith(children, size)).toEqual(whole);
  });

  it.each([
    ["", /^is empty/],
    [" \n", /^is empty/],
    [gzipSync(""), /^is empty/],
    ["<html><body/></html>", /^is not JUnit: its root element is <html>/],
    ["PASS\n", /^is not well-formed XML/],
    [gzipSync(TWO).subarray(0, 60), /^is a damaged or incomplete gzip file/],
    [withChildren("<failure>a & b</failure>"), /unescaped &/],
    [suite("<testcase><failure>&#</failure></testcase><testcase><failure>;</failure></testcase>"), /unescaped &/],
  ])("that cannot be read is named (%#)", async (content, problem) => {
    expect(await read(content)).toMatchObject({ cases: [], problem: expect.stringMatching(problem) });
  });

  it("that is cut short keeps its whole cases, and never takes the cut one for a pass", async () => {
    const report = await read('<testsuite><testcase name="a"/>\n<testcase name="b"><fail');
    expect(report).toMatchObject({ passed: 1, failed: 0, problem: expect.stringContaining("at line 2") });
  });

  it("that is broken costs no other", async () => {
    const reports = await readReports([fileOf("a", "<testsuite"), fileOf("b", TWO)]);
    expect(reports).toMatchObject([{ path: "a", problem: expect.any(String) }, TWO_READ]);
  });

  it.each([TWO, gzipSync(TWO)])("whose transfer fails is not mistaken for a broken one (%#)", async (content) => {
    async function* interrupted() {
      yield Buffer.from(content).subarray(0, 30);
      throw new Error("connection reset");
    }
    await expect(
      readReports([{ path: "junit.xml", size: 99, read: (consume) => consume(interrupted()) }]),
    ).rejects.toThrow("connection reset");
  });
});
