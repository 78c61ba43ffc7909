import { expect, test } from "vitest";
import { testIdOf } from "@/lib/domain/run/test-identity";
import { fixture, readJUnit, readRunFiles } from "../support/junit";

const suite = (cases, attributes = 'name="s"') => `<testsuite ${attributes}>${cases}</testsuite>`;
const root = (...suites) => `<testsuites>${suites.join("")}</testsuites>`;
const pass = (name = "t", more = "") => `<testcase classname="c" name="${name}" ${more}/>`;
const fail = (name = "t", text = "boom", more = "") =>
  `<testcase classname="c" name="${name}"><failure>${text}</failure>${more}</testcase>`;

async function resultsOf(files, result?) {
  const isOne = typeof files === "string" || Buffer.isBuffer(files);
  return (await readRunFiles(isOne ? { "junit.xml": files } : files, result)).tests;
}
const statuses = async (files, result?) =>
  (await resultsOf(files, result)).map(({ name, status }) => `${name} ${status}`);
const texts = async (files) => Object.fromEntries((await resultsOf(files)).map(({ name, message }) => [name, message]));

// The files under fixtures/runners are what each runner wrote for a few invented tests.
test.each([
  ["ctest", ["ok passed", "saves failed", "slow failed"]],
  ["googletest", ["Grows passed", "Size failed", " failed"]],
  ["playwright", ["pays by card passed", "pays by card failed", "wobbles flaky", "wobbles flaky"]],
  [
    "jest",
    [
      "renders failed",
      "renders passed",
      "soon passed",
      "twice passed",
      "twice failed",
      "c.test.js failed",
      "c.test.js failed",
    ],
  ],
  [
    "pytest-rerunfailures",
    [
      "test_ok passed",
      "test_always failed",
      "test_second flaky",
      "test_third flaky",
      "test_teardown failed",
      "test_both failed",
      "test_setup failed",
      "test_skip_later flaky",
    ],
  ],
])("reads what %s writes", async (runner, expected) => {
  expect(await statuses(fixture(`runners/${runner}`))).toEqual(expected);
});

test("gives a Go test that failed only through its subtests their reason", async () => {
  const tests = await resultsOf(fixture("runners/gotestsum"));
  const saying = (words) =>
    tests.filter(({ message }) => message?.includes(words)).map((test) => `${test.name} ${test.status}`);
  expect(saying("too late")).toEqual([
    "TestCheckout/card/expired failed",
    "TestCheckout/card failed",
    "TestCheckout failed",
  ]);
  expect(saying("first time")).toEqual(["TestWobbles/a/b flaky", "TestWobbles flaky"]);
  expect(saying("child broke")).toEqual(["TestOwn/x failed"]);
  expect(saying("parent broke")).toEqual(["TestOwn failed"]);
});

test.each([
  ["a panic, which Go prints under the parent", "panic: nil map", "panic: nil map"],
  ["no text at all", "Failed", "T/a/b failed and printed nothing"],
])("a Go subtest and its parents share %s", async (_, parent, text) => {
  const file = suite(fail("T", parent) + fail("T/a", "") + fail("T/a/b", "--- FAIL: T/a/b (0.00s)"));
  expect(await texts(file)).toEqual({ T: text, "T/a": text, "T/a/b": text });
});

test.each([
  ["no text", suite(fail("t", "", "<system-out>why</system-out>")), "why"],
  ["CTest's word", suite(fail("t", "Failed", "<system-out>a</system-out><system-err>b</system-err>")), "a\nb"],
  ["output first", suite('<testcase name="t"><system-err>why</system-err><failure/></testcase>'), "why"],
  ["a timeout", suite(fail("t", "Timeout", "<system-out>waiting</system-out>")), "Timeout\nwaiting"],
  [
    "a reason of its own",
    suite(`${fail("t", "boom", "<system-out>a</system-out>")}<system-out>b</system-out>`),
    "boom",
  ],
  ["an exit code and no output", suite(fail("t", "exited with error code 2")), "exited with error code 2"],
  [
    "Bazel's log",
    suite(`${fail("t", "exited with error code 1")}<system-out>
Generated test.log (if the file is not UTF-8, then this may be unreadable):
<![CDATA[exec \${PAGER:-/usr/bin/less} "$0" || exit 1
Executing tests from //shop:t
${"-".repeat(77)}
why]]></system-out>`),
    "why",
  ],
  ["output that may be another test's", suite(`${fail("t", "")}${fail("u", "")}<system-out>why</system-out>`), ""],
])("a failure with %s has the right text", async (_, file, text) => {
  expect((await texts(file)).t).toBe(text);
});

test.each([
  ["two suites", root(suite(fail(), 'name="a"'), suite(pass(), 'name="b"')), ["t failed", "t passed"]],
  [
    "two outer suites",
    root(suite(suite(fail()), 'name="a"'), suite(suite(pass()), 'name="b"')),
    ["t failed", "t passed"],
  ],
  [
    "two hosts' files",
    { a: suite(fail(), 'hostname="a"'), b: suite(pass(), 'hostname="b"') },
    ["t failed", "t passed"],
  ],
  ["one host's files", { a: suite(fail(), 'hostname="a"'), b: suite(pass(), 'hostname="a"') }, ["t flaky"]],
  ["two hosts that both passed", root(suite(pass(), 'hostname="a"'), suite(pass(), 'hostname="b"')), ["t passed"]],
  [
    "a retry beside another host",
    root(suite(fail() + pass(), 'hostname="a"'), suite(fail(), 'hostname="b"')),
    ["t flaky", "t failed"],
  ],
  ["two whole pytest runs", root(suite(pass(), 'name="pytest"'), suite(pass(), 'name="pytest"')), ["t passed"]],
  ["a renamed pytest suite", suite('<testcase classname="tests.api" name="test_a"/>'.repeat(2)), ["test_a flaky"]],
  ["go test -count=2", suite(pass("TestA") + pass("TestA")), ["TestA passed"]],
  [
    "Flank's mark, with its attempts",
    suite('<testcase name="t" flaky="true"><failure>boom</failure></testcase>'),
    ["t flaky"],
  ],
  ["a suite's failure beside its tests", suite(`${pass()}<failure>boom</failure>`), ["t passed", "s failed"]],
  [
    "two inputs that differ in a hash",
    suite(fail("P@1b6d3586") + pass("P@4554617c")),
    ["P@1b6d3586 failed", "P@4554617c passed"],
  ],
  [
    "a failed set-up in a failed run",
    suite(fail("initializationError") + pass()),
    ["initializationError failed", "t passed"],
  ],
])("tells results from retries in %s", async (_, files, expected) => {
  expect(await statuses(files)).toEqual(expected);
});

const [LAST, FIRST] = ["x/test.xml", "x/test_attempts/attempt_1.xml"];

test.each([
  ["passed", "a class's retried set-up", suite(fail("classMethod") + pass()), ["classMethod flaky", "t passed"]],
  ["passed", "a set-up that nothing follows", suite(fail("initializationError")), ["initializationError failed"]],
  ["passed", "a failure that the job ignores", suite(fail("u") + pass()), ["u failed", "t passed"]],
  ["passed", "a retry with new objects", suite(fail("P@1b6d3586") + pass("P@4554617c")), ["P@1b6d3586 flaky"]],
  [
    "failed",
    "an attempt on another host",
    { [LAST]: suite(pass(), 'name="s" hostname="a"'), [FIRST]: suite(fail()) },
    ["t flaky"],
  ],
  [
    "failed",
    "an attempt that crashed",
    { [LAST]: suite(pass()), [FIRST]: suite(fail("//x")) },
    ["t passed", "//x flaky"],
  ],
  ["failed", "attempts that all failed", { [LAST]: suite(fail()), [FIRST]: suite(fail()) }, ["t failed"]],
  [
    "failed",
    "attempts with no folder",
    { "test.xml": suite(pass()), "attempt_1.xml": suite(fail("//x")) },
    ["t passed", "//x flaky"],
  ],
])("reads a %s run with %s", async (result, _, files, expected) => {
  expect(await statuses(files, result)).toEqual(expected);
});

test("warns of bytes that are not UTF-8, but not of a U+FFFD that the runner wrote", async () => {
  const latin1 = Buffer.from(suite(fail("t", "café")), "latin1");
  for (const size of [1, 2, 5, 65_536]) {
    expect((await readJUnit(latin1, size)).isNotUtf8).toBe(true);
    expect((await readJUnit(suite(fail("\ufffd", "é\ufffd\ufffd🙂")), size)).isNotUtf8).toBeUndefined();
  }
});

test.each([
  ["[1] shop.Parser@1b6d3586", "[1] shop.Parser@74a1448"],
  ["[1] [Ljava.lang.String;@1b6d3586, [B@4554617c", "[1] [Ljava.lang.String;@74a14482, [B@1540e19d"],
  ["[2] Shop$1@1b6d3586", "[2] Shop$1@74a14482"],
  ["[3] T$$Lambda$412/0x0000000800c8b1f0@1b6d3586", "[3] T$$Lambda$398/0x0000000800c7a440@74a14482"],
  ["Mock for Cart, hashCode: 12345", "Mock for Cart, hashCode: 987"],
  ["test_a[<object object at 0x7fb0ee62d990>]", "test_a[<object object at 0x10a3f26a0>]"],
  ["#<Cart:0x000055d0c0a81234> is empty", "#<Cart:0x00007f11aa001230> is empty"],
  ["TestGet/0xc000123450", "TestGet/0xc0009abcd0"],
  ["finds 123e4567-e89b-12d3-a456-426614174000", "finds 9B2F0C1E-7A55-4C7D-8E01-0F3A5B6C7D8E"],
])("%j and %j are one test, in a name or a classname", (one, other) => {
  expect(testIdOf("c", one)).toBe(testIdOf("c", other));
  expect(testIdOf(one, one)).toBe(testIdOf(other, other));
});

test.each([
  ["[1] shop.Parser@1b6d3586", "[2] shop.Parser@1b6d3586"],
  ["parses 0xdeadbeef", "parses 0xffffffff"],
  ["mails Bob@cafe.test", "mails Bob@face.test"],
  ["installs react@1234", "installs react@5678"],
])("%j and %j are two tests", (one, other) => {
  expect(testIdOf("c", one)).not.toBe(testIdOf("c", other));
});
