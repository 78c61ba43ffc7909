import { expect, test } from "vitest";
import { howItFailed } from "@/ingest/parse/how-it-failed";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { readRunFiles } from "../support/junit";

const fail = (name, text) => `<testcase name="${name}"><failure><![CDATA[${text}]]></failure></testcase>`;
const suite = (...cases) => `<testsuite name="shop">${cases.join("")}</testsuite>`;
const CAUSE = fail("pays", "the ledger is closed");
const read = (...cases) => readRunFiles({ "junit.xml": suite(...cases) });
const statuses = async (...cases) => (await read(...cases)).tests.map(({ name, status }) => `${name} ${status}`);

test.each([
  ["ships", "[INTERRUPTED] Interrupted by User\nIn [It] at: a.go:1"],
  ["ships", "Test execution stopped due to a fatal error."],
  ["ships", "Error occurred and exit-on-error mode is in use."],
  ["ships", "Error [ERR_TEST_FAILURE]: test did not finish before its parent and was cancelled"],
  ["ships", "java.lang.IllegalStateException: ApplicationContext failure threshold (1) exceeded: skipping"],
  ["ships", "Test was interrupted."],
  ["ships", "Not run because of a previous failure"],
  ["Test", "error during ./hack/ginkgo-e2e.sh --ginkgo.focus=a: exit status 1"],
  ["Node Tests", "error during go run"],
  ["Run multi-stage test e2e - e2e-test container test", "Failing tests:\n\npays\n\nerror: 1 fail, 9 pass"],
  ["TestE2E", "Ran 2 of 2 Specs in 1 seconds\nFAIL! -- 1 Passed | 1 Failed | 0 Pending | 0 Skipped"],
])("%s is a victim when it says %j", async (name, text) => {
  expect(await statuses(fail(name, text), CAUSE)).toEqual(["pays failed"]);
});

test.each([
  ["ships", "[TIMEDOUT] A spec timeout occurred\nIn [It] at: a.go:1"],
  ["ships", "[ABORTED] the cluster is gone"],
  ["ships", "the job was not run by the scheduler"],
  ["ships", "not started: the worker has no queue"],
  ["ships", "exit status 1"],
  ["ships", "=== RUN   ships"],
  ["Test", "the kubeconfig is missing"],
  ["Down", "exit status 1"],
  ["Run multi-stage test e2e - e2e-gather container test", "error: no space left on device"],
])("%s is no victim when it says %j", async (name, text) => {
  expect(await statuses(fail(name, text), CAUSE)).toEqual([`${name} failed`, "pays failed"]);
});

test("a step that ran the tests is a failure while no test is", async () => {
  expect(await statuses(fail("Test", "exit status 1"))).toEqual(["Test failed"]);
});

test("a step that needs an earlier one is its victim", async () => {
  expect(await statuses(fail("Up", "exit status 1"), fail("Down", "exit status 2"))).toEqual(["Up failed"]);
});

test("Go tests that were under way when another crashed are victims", async () => {
  const paused = fail("TestB", "=== RUN   TestB\n=== PAUSE TestB");
  expect(await statuses(fail("TestA", "panic: no cart"), paused)).toEqual(["TestA failed"]);
});

test("a suite's timeout is the run's error, although its step failed too", async () => {
  const run = await read(fail("ships", "[TIMEDOUT] A suite timeout occurred"), fail("Test", "exit status 1"));
  expect(run.tests).toEqual([]);
  expect(labelFailure(run.failureText, null).title).toBe("The suite timed out");
});

test("a suite's timeout is an error beside a failed test, and fail-fast is none", async () => {
  const textBeside = async (stopped) =>
    howItFailed({ ...(await read(CAUSE, fail("ships", stopped))), result: "failed", startedAt: null }).failureText;
  expect(labelFailure(await textBeside("[TIMEDOUT] A suite timeout occurred"), null).title).toBe("The suite timed out");
  expect(await textBeside("[INTERRUPTED] Interrupted by Other Ginkgo Process")).toBeNull();
});

test("a hook that fails after its test has passed fails the test, and is no retry", async () => {
  const hook = fail("Cart &quot;after each&quot; hook: reset for &quot;pays&quot;", "the reset hung");
  expect(await statuses('<testcase name="Cart pays"/>', hook)).toEqual(["Cart pays failed"]);
});
