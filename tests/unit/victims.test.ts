import { expect, test } from "vitest";
import { howItFailed, testsSayWhy, withLogBehindWrapper } from "@/ingest/parse/how-it-failed";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { isEcho } from "@/lib/domain/failure/victims";
import { readRunFiles } from "../support/junit";

const fail = (name, text) => `<testcase name="${name}"><failure><![CDATA[${text}]]></failure></testcase>`;
const suite = (...cases) => `<testsuite name="shop">${cases.join("")}</testsuite>`;
const CAUSE = fail("pays", "the ledger is closed");
const STEP = "Run multi-stage test e2e - e2e-test container test";
const read = (...cases) => readRunFiles({ "junit.xml": suite(...cases) });
const statuses = async (...cases) => (await read(...cases)).tests.map(({ name, status }) => `${name} ${status}`);

test.each([
  ["ships", "[INTERRUPTED] Interrupted by User\nIn [It] at: a.go:1"],
  ["ships", "Test execution stopped due to a fatal error."],
  ["ships", "Error occurred and exit-on-error mode is in use."],
  ["ships", "Error [ERR_TEST_FAILURE]: test did not finish before its parent and was cancelled"],
  ["ships", "java.lang.IllegalStateException: ApplicationContext failure threshold (1) exceeded: skipping"],
  ["ships", "interrupted\nInterrupted by User"],
  ["ships", "Test was interrupted."],
  ["ships", "Test was cancelled by the user"],
  ["BeforeSuite", "/src/e2e.go:7\nBeforeSuite on Node 1 failed\n/src/e2e.go:7"],
  [STEP, "● cart › pays\nTest Suites: 1 failed, 1 total\nTests:       2 failed, 7 passed, 9 total\nTime: 3 s"],
  [STEP, "=== FAIL: shop pays\nDONE 9 tests, 1 skipped, 2 failures in 3.1s\nmake: *** [Makefile:2: test] Error 1"],
  [STEP, "ERROR till.py::pays\n=== 7 passed, 2 errors in 1.2s ==="],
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
  ["ships", "java.lang.IllegalStateException: Not started\n\tat shop.Van.go(Van.java:3)"],
  ["ships", "AssertionError: test was not executed"],
  ["ships", "Error: Interrupted by User"],
  ["ships", "interrupted"],
  ["ships", "Cancelled by user"],
  ["ships", "Aborted due to another order holding the van"],
  ["ships", "Aborted after an earlier failure\n    at ship (van.js:3:1)"],
  ["ships", "Test aborted because dependency redis is down"],
  ["ships", "Test aborted because user bob has no van"],
  ["TestLint", "● pays\nTests:       2 failed, 7 passed, 9 total"],
  [STEP, "● repays\nTests:       2 failed, 7 passed, 9 total"],
  [STEP, "=== FAIL: shop pays\nDONE 9 tests, 1 failure in 3.1s\nerror: the image was not pushed"],
  [STEP, "=== FAIL: shop pays\nDONE 9 tests, 1 failure in 3.1s\nCoverage is 7%"],
  ["Test", "signal: killed"],
  [STEP, "[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 0\nerror: no space left on device"],
  [STEP, "DONE 9 tests, 1 error in 3.1s"],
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

const titlesOf = (tests) => tests.map(({ name, message }) => labelFailure(message, name).title);
const titles = async (...cases) => titlesOf((await read(...cases)).tests);
const inClass = (classname, testCase) => testCase.replace("<testcase", `<testcase classname="${classname}"`);
const running = (name, ...logged) =>
  [`=== RUN   ${name}`, ...logged.map((line) => `    cart_test.go:4: ${line}`)].join("\n");
const unfinished = (name, ...logged) => fail(name, running(name, ...logged));
const finished = (name, ...logged) => fail(name, `${running(name, ...logged)}\n--- FAIL: ${name} (0.00s)`);
const PANIC = fail("TestA", "panic: no cart");

test("Ginkgo 1's echo is known when it is pasted alone", () => {
  expect(isEcho("BeforeSuite on Node 1 failed")).toBe(true);
});

test("kubetest's timeout stands for the steps that it stopped, and for no other", async () => {
  const timeout = inClass("e2e.go", fail("Timeout", "kubetest --timeout triggered"));
  const stopped = fail("Test", "error during ./e2e.sh (interrupted): exit status 1");
  expect(await statuses(stopped, timeout)).toEqual(["Timeout failed"]);
  expect(await statuses(stopped)).toEqual(["Test failed"]);
  expect(await statuses(fail("Up", "error during ./up.sh: exit status 1"), timeout)).toHaveLength(2);
});

test.each([
  [PANIC, "TestA"],
  [fail("TestA", "F0102 03:04:05.000000 1 db.go:8] no port is free"), "TestA"],
  [fail("TestMain", "no port is free\nFAIL\tshop\t0.1s"), "TestMain"],
])("Go tests and subtests that logged nothing are victims of %s", async (crash, name) => {
  const others = [unfinished("TestB"), unfinished("TestB/cash"), fail("TestC", "No test result found")];
  expect(await statuses(crash, ...others.map((other) => inClass("shop", other)))).toEqual([`${name} failed`]);
});

test.each([
  unfinished("TestB", "the total is 3"),
  unfinished("TestB", "Opening the till returned 500"),
  fail("TestB", "No test result found\n    cart_test.go:4: the total is 3"),
  finished("TestB"),
])("a crash does not explain %s", async (other) => {
  expect(await statuses(PANIC, other)).toEqual(["TestA failed", "TestB failed"]);
});

test("a crash does not explain another package's tests", async () => {
  expect(await statuses(inClass("cart", PANIC), inClass("till", unfinished("TestB")))).toHaveLength(2);
});

test("the Go test that hung has the timeout, wherever that was printed", async () => {
  const timeout = fail("TestMain", "panic: test timed out after 1m0s\n\trunning tests:\n\t\tTestB (1m0s)");
  const found = await titles(timeout, unfinished("TestB"), unfinished("TestC"));
  expect(found).toEqual(Array(2).fill(expect.stringMatching(/test timed out.*in TestB/)));
  const asserted = fail("TestB", "No test result found\n    cart_test.go:4: the till refused the card");
  expect((await titles(timeout, asserted))[1]).toBe("the till refused the card");
});

test("a Go test and its subtest are one error, unless each gives a reason", async () => {
  const [EMPTY, SHUT] = ["the cart was never filled", "the till was never opened"];
  const FAIL_NOW = "test executed panic(nil) or runtime.Goexit: subtest may have called FailNow on a parent test";
  const both = (inner, ...outer) => titles(finished("TestA/x", inner), finished("TestA", ...outer));
  expect(await both(EMPTY)).toEqual([EMPTY, EMPTY]);
  const { tests } = await read(finished("TestA/x", EMPTY), finished("TestA", "Closing the till left 3 drawers open"));
  expect(tests[1].message).toContain("drawers open");
  expect(await both(FAIL_NOW, EMPTY)).toEqual([EMPTY, EMPTY]);
  expect(await both(EMPTY, SHUT)).toEqual([EMPTY, SHUT]);
  expect(await both(FAIL_NOW)).toEqual(Array(2).fill(expect.stringContaining("FailNow")));
});

const FULL = "Error: the van pool is exhausted";
const withLog = async (tail, ...cases) =>
  titlesOf(withLogBehindWrapper((await read(...cases)).tests, { tail, timedOut: false }));

test("a lone step that only exited has the log's error", async () => {
  expect(await withLog(FULL, fail("Up", "exit status 1"))).toEqual([expect.stringContaining("van pool")]);
});

test.each([
  ["signal: killed"],
  ["exit status 1", fail("Down", "the lease is not ours")],
  ["exit status 1", inClass("e2e.go", fail("Timeout", "kubetest --timeout triggered"))],
  ["exit status 1", CAUSE],
])("a step that says %j takes no error from a log that may be another's (%#)", async (text, ...others) => {
  expect((await withLog(`Tearing down\n${FULL}`, fail("Up", text), ...others))[0]).toContain(text.slice(0, 11));
});

const kubetest = (command, ...output) =>
  [
    `2026/03/01 10:00:00 process.go:153: Running: ${command}`,
    ...output,
    `2026/03/01 10:04:00 process.go:155: Step '${command}' finished in 4m0.1s`,
  ].join("\n");
const during = (name, command, ending = "exit status 1") => fail(name, `error during ${command}: ${ending}`);
const EXHAUSTED = "the van pool is exhausted";
const DOWN_LOG = kubetest("./down.sh", "Error: the lease is not ours");

test.each(["exit status 1", "signal: killed"])("a step that ends in %j has its own command's error", async (ending) => {
  const [up, down] = [during("Up", "./up.sh", ending), during("Deferred TearDown", "./down.sh")];
  const log = `${kubetest("./up.sh", FULL)}\n${DOWN_LOG}`;
  expect(await withLog(log, up, down)).toEqual([EXHAUSTED]);
  expect(await withLog(log.slice(log.indexOf(FULL)), up, down)).toEqual([EXHAUSTED]);
  expect(await withLog(log, up, CAUSE)).toEqual([EXHAUSTED, "the ledger is closed"]);
  expect(testsSayWhy((await read(up, CAUSE)).tests)).toBe(false);
});

test.each([
  ["printed no error", `${kubetest("./get.sh", FULL)}\n${kubetest("./up.sh", "Starting")}\n${DOWN_LOG}`],
  ["is no longer in the log", DOWN_LOG],
  ["printed none on its last try", `${kubetest("./up.sh", FULL)}\n${kubetest("./up.sh", "Starting")}`],
])("a step whose command %s keeps its exit status", async (_, log) => {
  expect(await withLog(log, during("Up", "./up.sh"))).toEqual([expect.stringContaining("up.sh")]);
});

test.each([
  ["was tried again", `${kubetest("./up.sh", FULL)}\n${kubetest("./up.sh", FULL)}`],
  ["went on to run another", kubetest("./up.sh", FULL, kubetest("./dump.sh", "Dumped"))],
])("a step whose command %s has its error", async (_, log) => {
  expect(await withLog(`${log}\n${DOWN_LOG}`, during("Up", "./up.sh"))).toEqual([EXHAUSTED]);
});

test.each([
  ["make release", "undefined: van"],
  ["./up.sh", "up.sh"],
])("a compiler's error from above the end of the log is only a build's: %s", async (command, title) => {
  const log = `ship.go:3:2: undefined: van\n…\n${kubetest(command, "Waiting").replace(/.*\n/, "")}`;
  expect(await withLog(log, during("Up", command))).toEqual([expect.stringContaining(title)]);
});

test("a command has its error if the log ends within it, or if it only passed for a later step", async () => {
  expect(await withLog(kubetest("./up.sh", FULL).replace(/\n.*$/, ""), during("Up", "./up.sh"))).toEqual([EXHAUSTED]);
  const twice = `${kubetest("./down.sh", FULL)}\n${kubetest("./down.sh", "Done")}`;
  expect(await withLog(twice, during("TearDown Previous", "./down.sh"))).toEqual([EXHAUSTED]);
});

const kuttl = (step, ...lines) => lines.map((line) => `    logger.go:42: 10:00:00 | ${step} | ${line}`).join("\n");
const SHIP_FAILED = 'failed in step 1-ship\ncommand "./ship.sh" failed, exit status 1';

test("each kuttl test has the error of its own failed command", async () => {
  const log = [
    kuttl("van/1-ship", "running command: [./clear.sh]", "Error: no van to clear", "running command: [./ship.sh]"),
    kuttl("bike/1-ship", "running command: [./ship.sh]"),
    kuttl("van/1-ship", FULL, "command failure, skipping 1 additional commands"),
    kuttl("bike/1-ship", "Error: the tyre is missing", "test step failed 1-ship", "running command: [./logs.sh]"),
    kuttl("bike/1-ship", "Error: the pod is not found"),
    kuttl("boat/1-ship", "running command: [./clear.sh]", "Error: no boat to clear", "running command: [./ship.sh]"),
    kuttl("van", "Failed to collect events: forbidden"),
  ].join("\n");
  const cases = [
    fail("van", SHIP_FAILED),
    inClass("bike", fail("step 1-ship", SHIP_FAILED)),
    fail("boat", SHIP_FAILED),
  ];
  expect(await withLog(log, ...cases)).toEqual([EXHAUSTED, "the tyre is missing", expect.stringContaining("ship.sh")]);
});

test.each([
  ["in a step that passed", [FULL, "test step completed 1-ship"]],
  ["that its script got past", [FULL, "2 of 3 vans", "test step failed 1-ship"]],
])("a kuttl test takes no error %s", async (_, lines) => {
  const log = kuttl("van/1-ship", "running command: [./ship.sh]", ...lines);
  expect(await withLog(log, fail("van", SHIP_FAILED))).toEqual([expect.stringContaining("ship.sh")]);
});

test("a command's lines are masked before they are taken from the log", async () => {
  const tail = kuttl(
    "van/1-ship",
    "running command: [./ship.sh]",
    "password:",
    "  opensesame42",
    FULL,
    "test step failed",
  );
  const [{ message }] = withLogBehindWrapper((await read(fail("van", SHIP_FAILED))).tests, { tail, timedOut: false });
  expect(message).toContain(FULL);
  expect(message).not.toContain("opensesame");
});

test("a Go test takes no error from an earlier one that logged the same exit status", async () => {
  const log = [
    `=== RUN   TestA\n${FULL}\n    van_test.go:4: exit status 1\n--- PASS: TestA (0.00s)`,
    `${running("TestB", "exit status 1")}\n--- FAIL: TestB (0.00s)`,
  ];
  expect((await withLog(log.join("\n"), fail("TestB", "exit status 1")))[0]).not.toContain("van pool");
});

test("a traceback that ends in an exit status takes nothing from what was printed", async () => {
  const text =
    ">   ship()\nE   CalledProcessError: Command 'ship' returned non-zero exit status 1.\n\nship.py:3: Error";
  const printed = "<system-err>Error: invalid van settings:\n  password: opensesame</system-err></testcase>";
  expect((await read(fail("test_ships", text).replace("</testcase>", printed))).tests[0].message).toBe(text);
});

const raised = (program) =>
  `>   run()\nE   subprocess.CalledProcessError: Command '['/bin/${program}', 'load']' returned non-zero exit status 1.\n\nship.py:3: CalledProcessError`;
const BARE = expect.stringContaining("non-zero exit status");

const captured = (phase, text) => `----- Captured stderr ${phase} -----\n${text}`;
const OTHER = "Error: the cache is missing";

test.each([
  [[captured("setup", OTHER), captured("call", FULL), captured("teardown", OTHER)], "the van pool is exhausted"],
  [[captured("setup", OTHER), captured("teardown", OTHER)], BARE],
  [[captured("call", "Loading the van")], BARE],
])("a Python command's cause is only in the failed phase of its own test (%#)", (sections, title) => {
  const own = [raised("ship"), ...sections].join("\n");
  expect(labelFailure(own, "test_ships").title).toEqual(title);
  const earlier = `===== FAILURES =====\n_____ test_pays _____\n${raised("pay")}\n${captured("call", OTHER)}`;
  const summary = "===== short test summary info =====\nFAILED ship.py::test_pays - OSError: no such till";
  expect(labelFailure(`${earlier}\n_____ test_ships _____\n${own}\n${summary}`, null).title).toEqual(title);
});

test("a reason for stopping is not cut inside a secret, which could then not be masked", async () => {
  const text = `Not run because of a previous failure at https://ci:${"opensesame".repeat(40)}@shop.test`;
  expect((await read(fail("ships", text))).failureText).toBeNull();
});
