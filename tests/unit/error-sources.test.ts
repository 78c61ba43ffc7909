import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const labelOf = (...lines) => labelFailure(lines.join("\n"), "a test");
const titleOf = (...lines) => labelOf(...lines).wording;

const TREE = ["Shop", "/src/shop_test.go:90", "  at the till [AfterEach]", "  /src/shop_test.go:40"];
const SPEC = ["    takes cards", "    /src/shop_test.go:39", ""];

test.each([
  [[]],
  [["• Failure in Spec Teardown (AfterEach) [3.120 seconds]"]],
  [["Failure [3.120 seconds]"]],
  [["• Failure"]],
])("Ginkgo 1's containers are no message, below the heading %j", (heading) => {
  const report = ["    Mar  1 10:00:00.123: the drawer was not closed", "", "    /src/till.go:7"];
  expect(titleOf(...heading, ...TREE, ...SPEC, ...report)).toBe("the drawer was not closed");
});

test("a Go error's stack is no tree of containers", () => {
  expect(titleOf("the drawer [It] is stuck", "shop.open", "/src/till.go:7", "shop.main", "/src/main.go:3")).toBe(
    "the drawer [It] is stuck",
  );
});

const traceback = (line, source, helper = "assert_equal") => [
  "Traceback (most recent call last):",
  `  File "/src/test_till.py", line ${line}, in test_pay`,
  `    ${source}`,
  `  File "/src/helpers.py", line 12, in ${helper}`,
  "    raise AssertionError(message)",
  "AssertionError: 3 != 4",
];

test("a project's own assert_equal is no place, and the line that called it is shown", () => {
  expect(titleOf(...traceback(20, "assert_equal(till.coins, 4)"))).toBe(
    "assert_equal(till.coins, 4): AssertionError: 3 != 4 (at test_till.py:20)",
  );
  expect(labelOf(...traceback(20, "f()")).id).not.toBe(labelOf(...traceback(31, "f()")).id);
});

test("a helper that says what it checks is one place for all its callers", () => {
  const [one, other] = [20, 31].map((line) => labelOf(...traceback(line, "f()", "assert_drawer_closed")));
  expect(one.id).toBe(other.id);
});

test("gocheck gives its values, or the error that it got", () => {
  const compared = [
    "till_test.go:9:",
    "    c.Assert(till.Coins, Equals, 4)",
    "... obtained int = 3",
    "... expected int = 4",
  ];
  expect(titleOf(...compared)).toBe("till.Coins, Equals, 4: obtained 3, expected 4 (at till_test.go:9)");
  const value = '... value *errors.errorString = &errors.errorString{s:"the drawer is stuck"} ("the drawer is stuck")';
  expect(titleOf("till_test.go:7:", "    // It opens.", "    c.Assert(err, IsNil)", value)).toBe("the drawer is stuck");
});

test("test-unit's listing gives only the line that failed", () => {
  const listing = ["     7:   till.open", "  => 8:   assert_equal(4, till.coins)", "     9: end"];
  expect(titleOf("/src/test_till.rb:8:in `test_pay'", ...listing, "<4> expected but was", "<3>")).toBe(
    "assert_equal(4, till.coins): <4> expected but was <3> (at test_till.rb:8)",
  );
});

test("Minitest's heading is no message where its first line is missing", () => {
  expect(titleOf("TillTest#test_pay [/src/test_till.rb:8]:", "the drawer is stuck")).toBe("the drawer is stuck");
});

test("Node's falsy assertion is its whole expression, whatever fields follow", () => {
  const text = [
    "AssertionError [ERR_ASSERTION]: The expression evaluated to a falsy value:",
    "",
    "  assert(coins.some((coin) =>",
    "    coin.isGold))",
    "",
    "    at pay (/src/till.test.js:8:3)",
  ];
  const fields = [
    "    at main (/src/main.js:2:1) {",
    "  generatedMessage: true,",
    "  actual: false,",
    "  expected: true",
    "}",
  ];
  expect(titleOf(...text)).toContain("assert(coins.some((coin) => coin.isGold))");
  expect(labelOf(...text, ...fields)).toEqual(labelOf(...text));
});

test("Mocha's diff may stand above its error", () => {
  const error = ["Error: the drawer is stuck", "    at pay (/src/till.test.js:8:3)"];
  expect(labelOf("+ expected - actual", "", "-3", "+4", "", ...error)).toEqual(labelOf(...error));
});

test("a browser's call that outlived its test says what it waited for", () => {
  const text = ["Error: locator.click: Test ended.", "Call log:", "  - waiting for locator('#pay')"];
  expect(titleOf(...text)).toContain("waiting for locator('#pay')");
});

test("a diff shows what differs, whatever its message calls it", () => {
  const diff = ["till_test.go:9: wrong till:   shop.Till{", '  Name: "front",', "- Coins: 3,", "+ Coins: 4,", "}"];
  expect(titleOf(...diff)).toContain("- Coins: 3, + Coins: 4");
  const joined = ["till_test.go:9: diff (-want +got):", "`paid at till number`,", '- "1",', '+ "2",'];
  expect(titleOf(...joined)).toContain("paid at till number");
});

test("a package's timeout is in the subtest that hangs", () => {
  const hung = (name) =>
    labelOf("panic: test timed out after 9m0s", "running tests:", "Test (9m)", `Test/${name} (8m)`);
  expect(hung("Pay").wording).toBe("panic: test timed out after 9m0s (in Test/Pay)");
  expect(hung("Pay").id).not.toBe(hung("Refund").id);
});

test("a fault that was got in place of a text stays in the title", () => {
  expect(titleOf('till_test.go:9: no receipt (expected "paid", got ["the bank is unavailable"])')).toContain(
    "unavailable",
  );
});

test("GoogleTest's status that is not OK is its own error", () => {
  const status = (line) =>
    labelOf(
      `till_test.cc:${line}: Failure`,
      "Value of: Pay()",
      "Expected: is OK",
      "Actual: the card reader quota is used up",
    );
  expect(status(8).wording).toBe("the card reader quota is used up");
  expect(status(8).id).toBe(status(30).id);
});

test("a check of Boost.Test is one error at any line, with any values", () => {
  const check = (place, values) =>
    labelOf(`${place}: error: in "shop/pay": check till.coins() == wanted_total has failed [${values}]`);
  expect(check("./till.cpp(8)", "3 != 4").wording).toBe("check till.coins() == wanted_total has failed [3 != 4]");
  expect(check("./till.cpp(8)", "3 != 4").id).toBe(check("till.cpp(19)", "1 != 4").id);
});

test(".NET's gathered errors are the first of them, however many there are", () => {
  const gathered = (count) =>
    labelOf(
      `System.AggregateException : One or more errors occurred.${" (the card reader is not connected)".repeat(count)}`,
    );
  expect(gathered(1).wording).toBe("the card reader is not connected");
  expect(gathered(3)).toEqual(gathered(1));
});

test("Rust's error gives its message from within another", () => {
  const value = 'Error { repr: Os { code: 32, message: "the till file is locked" } }';
  expect(
    titleOf("thread 'pay' panicked at till.rs:8:3:", `called \`Result::unwrap()\` on an \`Err\` value: ${value}`),
  ).toBe("the till file is locked");
});

const gocheck = (line, source, ...values) => [
  `till_test.go:${line}:`,
  `    c.Check(${source})`,
  ...values.map((value) => `... ${value}`),
];

test("gocheck's error without words is known by its place", () => {
  const absent = (line) => labelOf(...gocheck(line, "err, NotNil", "value *shop.Error = (*shop.Error)(nil)"));
  expect(absent(7).wording).toContain("err, NotNil");
  expect(absent(7).id).not.toBe(absent(17).id);
});

test("gocheck's errors that miss one pattern are told apart", () => {
  const got = (error) =>
    labelOf(...gocheck(7, "err, ErrorMatches, want", `error string = "${error}"`, 'regex string = "no coins"'));
  expect(got("the drawer is stuck").id).not.toBe(got("connection refused").id);
});

test("gocheck's values are those of the place that is named", () => {
  const check = (line, coins) => gocheck(line, "coins, Equals, 4", `obtained int = ${coins}`, "expected int = 4");
  expect(labelOf(...check(7, 1), ...check(19, 2))).toEqual(labelOf(...check(19, 2)));
});

test("a package's timeout is not in a subtest that had only just begun", () => {
  const hung = (...running) => titleOf("panic: test timed out after 9m0s", "running tests:", "Test (9m0s)", ...running);
  expect(hung("Test/Pay (3s)")).toContain("(in Test)");
  expect(hung("Test/Pay (0s)", "Test/Refund (8m58s)")).toContain("(in Test/Refund)");
});

test("the bytes and the type of GoogleTest's status tell no errors apart", () => {
  const status = (line, actual) =>
    labelOf(`till_test.cc:${line}: Failure`, "Value of: Pay()", "Expected: is OK", `Actual: ${actual}`).id;
  for (const words of ["", ", which has status NOT_FOUND: no till"])
    expect(status(8, `8-byte object <A3-7F 00-00>${words}`)).toBe(status(8, `8-byte object <B4-1C 00-00>${words}`));
  const wordless = "INTERNAL:  (of type absl::lts_20240116::Status)";
  expect(status(8, wordless)).not.toBe(status(30, wordless));
});

test("a message of Boost.Test keeps its first word", () => {
  expect(titleOf('till.cpp(8): fatal error: in "pay": critical section was never left')).toMatch(/^critical section/);
});

test("a diff whose lines only moved shows them", () => {
  const diff = (added) => labelOf("till_test.go:9: coins (-want +got):", '- "a",', '  "b",', `+ "${added}",`);
  expect(diff("a").wording).toContain('- "a", + "a"');
  expect(diff("a").id).toBe(diff("c").id);
});

test("go-cmp's diff is known by either kind of blank, and an error's class is none", () => {
  const diff = (blanks) =>
    labelOf(`till_test.go:9: wrong till: ${blanks}shop.Till{`, "- Coins: 3,", "+ Coins: 4,", "}");
  expect(diff("\u00a0\u00a0")).toEqual(diff("  "));
  expect(titleOf("till_test.go:9: wrong till: ValidationError(", "- name is required", ")")).toContain(
    "ValidationError",
  );
});

test("a state or a field that was got is no fault", () => {
  const got = (value) => labelOf(`till_test.go:9: wrong till, got ${value}, want "open"`).id;
  expect(got('"Unknown"')).toBe(got('"Pending"'));
  expect(got("[timeout:30 name:front]")).toBe(got("[timeout:30 name:back]"));
});

test("Node's falsy expression takes in nothing from below its frames", () => {
  const text = [
    "AssertionError: The expression evaluated to a falsy value:",
    "assert(till.isOpen &&",
    "at pay (/src/till.test.js:8:3)",
  ];
  expect(labelOf(...text, "served by till qx (front)").id).toBe(labelOf(...text).id);
});

test("Minitest's heading counts only above a failure's message", () => {
  const skipped = ["Skipped:", "TillTest#test_print [/src/test_till.rb:3]:", "needs a printer", ""];
  expect(titleOf(...skipped, "Failure:", "TillTest#test_pay [/src/test_till.rb:8]:", "the drawer is stuck")).toBe(
    "the drawer is stuck",
  );
  expect(titleOf("RuntimeError: the drawer is stuck", "TillTest#test_pay:")).toContain("the drawer is stuck");
});

test("test-unit's message may stand above its listing", () => {
  const report = ["Error: test_pay(TillTest): RuntimeError: the drawer is stuck", "  => 8:   till.open", "     9: end"];
  for (const below of [[], ["=========", "Finished in 0.1 seconds."]])
    expect(titleOf(...report, ...below)).toContain("the drawer is stuck");
});

test("a node that Ginkgo 1 names below the message is no part of the tree", () => {
  const [message, later] = ["the drawer is stuck", ["[AfterEach] Shop", "/src/shop.go:3", "Destroying namespace"]];
  const suite = ["Failure [3.1 seconds]", "[BeforeSuite] BeforeSuite", "/src/shop_test.go:9", ""];
  expect(titleOf(...suite, message, "", "/src/till.go:7", ...later)).toBe(message);
  expect(
    titleOf("• Failure [3.1 seconds]", message, ...Array(200).fill("one more line of output"), ...later),
  ).toContain(message);
});

test("what a Go test deferred is no cause", () => {
  const cause = "till_test.go:30: failed to pay: the drawer is not closed";
  expect(labelOf(cause, "panic.go:694: error while stopping the till: exit status 130").id).toBe(labelOf(cause).id);
});

test.each([
  "till_test.go:12: failed to open the ledger: permission denied",
  "panic: runtime error: invalid memory address or nil pointer dereference [recovered]\nshop.Pay()\n/src/till.go:44 +0x1d",
])("an error that a Go test only logged is not the cause of %s", (cause) => {
  expect(labelOf("till_test.go:30: got expected error: the card is not valid", cause).id).toBe(labelOf(cause).id);
});

test("what a Go test logged while it polled is no cause, though a helper above it fails next", () => {
  const [polled, cause] = [
    "till_test.go:30: error: the bank is not open",
    "till_test.go:12: the drawer is not closed: failed",
  ];
  expect(labelOf(polled, polled, cause).id).toBe(labelOf(cause).id);
});

test("a Go error's own frames part none of its words", () => {
  const report = (...error) => titleOf("Error Trace: till_test.go:9", "Error: Received unexpected error:", ...error);
  expect(report("paying:", "example.com/shop/till/cards.Pay", "/src/pay.go:8", "- the bank is closed")).toBe(
    "paying: the bank is closed",
  );
  expect(report("timed out waiting for the condition", "waiting for the till to open")).toContain("the till to open");
});

test("an exception whose only other words are fields keeps its own", () => {
  const text =
    "io.grpc.StatusRuntimeException: DEADLINE_EXCEEDED: deadline exceeded after 4.9s. [buffered_nanos=15, open=3]";
  expect(titleOf(text)).toContain("DEADLINE_EXCEEDED");
});

test("xUnit's second error is beside its first, and not its cause", () => {
  const first = [
    "System.AggregateException : One or more errors occurred.",
    "---- Shop.TillException : the card reader is not connected",
  ];
  expect(labelOf(...first, "---- Shop.BankException : the bank's ledger was not saved").id).toBe(labelOf(...first).id);
});

test("an uncaught C++ exception is its message", () => {
  const text = [
    "terminate called after throwing an instance of 'shop::Error'",
    "  what():  [10:00:00] src/till.h:35: the drawer is out of coins",
  ];
  expect(titleOf(...text)).toBe("the drawer is out of coins");
});

test("gocheck gives the error that it got in place of another, with its advice in order", () => {
  const text = [
    "till_test.go:9:",
    '    c.Assert(err.Error(), Equals, "declined")',
    '... obtained string = "the bank is closed [try again later]"',
  ];
  expect(titleOf(...text, '... expected string = "declined"')).toBe(
    'the bank is closed [try again later]: expected string = "declined" (at till_test.go:9)',
  );
});

const uncaught = (name, what) => [`terminate called after throwing an instance of '${name}'`, `  what():  ${what}`];

test.each([
  ["shop::TillError", "std::exception", "shop::BankError", "std::exception"],
  ["shop::Error", "src/till.cc:35: Check failed: ok", "shop::Error", "src/bank.cc:95: Check failed: ok"],
])("an uncaught %s that says %s is told from another", (name, what, ...other) => {
  expect(labelOf(...uncaught(name, what)).id).not.toBe(labelOf(...uncaught(...other)).id);
});

test("a native library that aborts afterwards does not replace a test's own exception", () => {
  const own = ["java.lang.IllegalStateException: the ledger is missing a column", "at shop.Till.pay(Till.java:3)"];
  expect(labelOf(...own, ...uncaught("std::system_error", "Resource deadlock avoided")).id).toBe(labelOf(...own).id);
});

test.each(['""', '"" +'])("gocheck's error that opens with %s keeps its place", (value) => {
  const text = ["till_test.go:9:", '    c.Assert(err.Error(), Equals, "declined")', `... obtained string = ${value}`];
  expect(titleOf(...text)).toContain("till_test.go:9");
});

test.each(["Assertion conditions were not met", "Assertion condition failed"])("%s is not Awaitility's", (words) => {
  expect(titleOf(`java.lang.AssertionError: ${words}`)).toContain(words);
});

const gomega = (...lines) => [`[FAILED] ${lines[0]}`, ...lines.slice(1), "In [It] at: /src/e2e/till.go:88 @ 01/01/27"];

test("a helper that lists its attempts failed by the last", () => {
  const attempts = ["till_test.go:9: All attempts fail:", "#1: connection reset by peer", '#2: secrets "ca" not found'];
  expect(titleOf(...attempts)).toBe('secrets "ca" not found');
});

test("a command's error outweighs what it printed before", () => {
  const error = 'deployment "till" is not ready after 5m0s';
  const output = [
    "failed to run tillctl upgrade:",
    "stdout:",
    "Checking the drawer...",
    "",
    "stderr:",
    `Error: ${error}`,
  ];
  const text = gomega("Unexpected error:", "<*errors.withStack | 0xc1>: ", ...output, ": exit status 1", "occurred");
  expect(labelOf(...text)).toEqual(labelOf(error));
});

test("a pod that is not running is known by its reason", () => {
  const pod = (...reasons) =>
    labelOf(
      ...gomega(
        'Expected Pod to be in <v1.PodPhase>: "Running"',
        "Got instead:",
        "<*v1.Pod | 0xc1>: ",
        "name: till",
        ...reasons.map((reason) => `reason: ${reason}`),
      ),
    );
  expect(pod("Unschedulable").wording).toBe('Expected Pod to be in "Running": Unschedulable (at till.go:88)');
  expect(pod("ContainersNotReady", "ErrImagePull").id).toBe(pod("ContainersNotReady", "ImagePullBackOff").id);
  expect(pod("ContainersNotReady", "ErrImagePull").id).not.toBe(pod("ContainersNotReady", "CrashLoopBackOff").id);
});

test("a wait takes in the description of what last failed in it, where that says more", () => {
  const wait = (inner) =>
    titleOf(
      ...gomega(
        "Timed out after 300.001s.",
        "The till was not opened in time",
        "The function passed to Eventually failed at /src/wait.go:7 with:",
        inner,
        "Expected",
        "<bool>: false",
        "to be true",
      ),
    );
  expect(wait("the card reader lacks power")).toBe("The till was not opened in time: the card reader lacks power");
  expect(wait("till is not yet opened")).toBe("The till was not opened in time");
});

test("an error with no text is known by its code, behind any empty field", () => {
  const text = gomega("Unexpected error:", "<exec.CodeExitError>: {Err: nil, Code: 137}", "occurred");
  expect(titleOf(...text)).toBe("Unexpected exec.CodeExitError with code 137 (at till.go:88)");
});

test("a class that could not be initialised is one error in its first test and the later ones", () => {
  const thrown = "java.lang.IllegalStateException: Could not find a valid till drawer";
  const later = [
    "java.lang.NoClassDefFoundError: Could not initialize class shop.Till",
    `Caused by: java.lang.ExceptionInInitializerError: Exception ${thrown} [in thread "main"]`,
  ];
  expect(labelOf(...later).id).toBe(labelOf("java.lang.ExceptionInInitializerError", `Caused by: ${thrown}`).id);
});

test("chainsaw's table and summary are no cause in a log", () => {
  const log = [
    "=== STDERR",
    'Error: chart "till" not found',
    "| 10:11:12 | a | step-1 | SCRIPT | ERROR |",
    "=== ERROR",
    "exit status 1",
    "- Failed  tests 1",
    "Done with failures.",
    "Error: some tests failed",
  ];
  expect(labelFailure(log.join("\n"), null).wording).toContain('chart "till" not found');
});

test("what a command printed is one error in any of kuttl's tests", () => {
  const logOf = (test) =>
    labelFailure(`    logger.go:42: 10:11:12 | ${test}/1-run | Error: chart "till" not found`, null);
  expect(logOf("pay").wording).toBe('Error: chart "till" not found');
  expect(logOf("refund").id).toBe(logOf("pay").id);
});
