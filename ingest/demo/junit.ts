import type { TestResult } from "./model";

const escape = (text: string) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
const attribute = (text: string) => escape(text).replaceAll("\n", "&#xA;");

function testCase(suite: string, { name, seconds, failure, retried }: TestResult): string {
  const node = name.slice(0, name.indexOf("]") + 1);
  const report = (message: string) => escape(`[FAILED] ${message}\nIn ${node} at: test/e2e/suite_test.go:142`);
  let body = "";
  if (failure) {
    body = `<failure message="${attribute(failure)}" type="failed">${report(failure)}</failure>`;
  } else if (retried) {
    body = `<system-err>Failure recorded during attempt 1:\n${report(retried)}\nAttempt #1 Failed.  Retrying</system-err>`;
  }
  const status = failure ? "failed" : "passed";
  return `    <testcase name="${attribute(name)}" classname="${suite}" status="${status}" time="${seconds}">${body}</testcase>`;
}

/** A report as Ginkgo v2 writes it. */
export function ginkgoReport(suite: string, tests: readonly TestResult[], startedAt: number): string {
  const failures = tests.filter(({ failure }) => failure).length;
  const seconds = tests.reduce((sum, test) => sum + test.seconds, 0);
  const totals = `tests="${tests.length}" disabled="0" errors="0" failures="${failures}" time="${seconds}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite name="${suite}" ${totals} timestamp="${new Date(startedAt).toISOString().slice(0, 19)}">
${tests.map((test) => testCase(suite, test)).join("\n")}
  </testsuite>
</testsuites>
`;
}
