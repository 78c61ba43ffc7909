import fc from "fast-check";
import { expect, test } from "vitest";
import { clipFailureText } from "@/lib/base/text";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const labelOf = (text) => labelFailure(text, "a test");

const REPORTS = [
  "--- FAIL: TestPay (0.41s)\n    pay_test.go:12: the invoice was never sent",
  "    pay_test.go:9:\n        \tError Trace:\tpay_test.go:9\n        \tError:      \tShould be true\n        \tMessages:   \tthe till is still open",
  "[FAILED] Expected\n    <bool>: false\nto be true\nIn [It] at: /src/shop/pay.go:41",
  "shop.TillException: the drawer is stuck\n\tat shop.Till.open(Till.java:7)",
];
const MARGINS = [
  ...["2026-03-01T10:00:00.1234567Z ", "[10:00:00] ", "10:00:00: ", "I0301 10:00:00.123] "],
  ...["#12 7.31 ", 'Step #2 - "test": ', "[3] ", "tests  | ", "    default: "],
];

test("a report is the same error behind whatever consoles put before each of its lines", () => {
  const margins = fc.uniqueArray(fc.constantFrom(...MARGINS), { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(fc.constantFrom(...REPORTS), margins, (report, some) => {
      expect(labelOf(report.replace(/^/gm, some.join("")))).toEqual(labelOf(report));
    }),
    { seed: 5, numRuns: 200 },
  );
});

test.each([
  "Permission denied:  /tmp/a",
  "Type 'string | undefined' is not assignable",
  "kubelet: the disk is not mounted",
  "[storage] the disk is not mounted",
])("%j keeps its opening when it is said twice", (line) =>
  expect(labelOf(`${line}\n${line}`).id).toBe(labelOf(line).id),
);

test("go-junit-report's message may stand above a console's lines", () => {
  expect(labelOf(`Failed\n${REPORTS[0].replace(/^/gm, MARGINS[0])}`).wording).toBe("the invoice was never sent");
});

test("the start of a failure from Prow's page is the error of the whole", () => {
  const text = "Expected success, but got an error:\n<*shop.Error | 0xc1>: \nthe till is not open\n{\nCode: 7,";
  expect(labelOf(`{${text}`).wording).toBe("the till is not open");
});

test("a container's line is one error, whatever other lines stand beside it", () => {
  const line = "web-1  | Error: the till is not open";
  const logs = [line, `Attaching to web-1\n${line}`, `${line}\nweb-1  |     at f (a.js:1:2)`];
  for (const log of logs) expect(labelFailure(log, null).wording).toBe("Error: the till is not open");
});

test("a long text keeps its error when its middle is cut out", () => {
  const report = `${"    pay_test.go:3: Waiting for the till\n".repeat(2000)}${REPORTS[0]}`;
  for (const margin of MARGINS)
    expect(labelOf(clipFailureText(report.replace(/^/gm, margin))).wording).toBe("the invoice was never sent");
});
