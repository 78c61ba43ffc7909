import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const labelOf = (text, caller, name = "a test") => labelFailure(text.replaceAll("@", caller), name);
const script = (error, ...frames) => [error, ...frames, "Context.<anonymous> (@.js:13:4)"].join("\n    at ");
const java = (error, ...frames) => [error, ...frames, "shop.Tests.adds(@.java:31)"].join("\n\tat ");
const python = (error, ...helpers) =>
  [
    'Traceback (most recent call last):\n  File "/src/@.py", line 45, in test_it\n    go()',
    ...helpers.map((name, at) => `  File "/src/base.py", line ${at + 1}, in ${name}\n    go()`),
    error,
  ].join("\n");
const goTest = (message) => `--- FAIL: TestIt (1s)\n    @_test.go:22: ${message}`;

test.each([
  script("Error: expected 1 to equal 2", "Assertion.be (index.js:69:22)"),
  script("AssertionError: expected false to be true", "Proxy.methodWrapper (lib/chai.js:7824:25)"),
  script("AssertionError [ERR_ASSERTION]: false == true", "innerOk (assert.js:400:5)"),
  script("WaitError: condition not met before timeout", "async waitFor (/src/timing.js:31:36)"),
  script("AssertError: expected stub to be called once but was called 0 times"),
  script("Error: expected 3 to be below 1"),
  java("java.lang.AssertionError: expected:<3> but was:<4>", "io.kotest.matchers.ShouldKt.shouldBe(should.kt:19)"),
  java("java.util.concurrent.TimeoutException", "shop.Base$Helpers.waitTillCondition(Base.java:650)"),
  java("java.lang.AssertionError: Status expected:<200> but was:<404>"),
  java("java.lang.AssertionError: Expected java.io.IOException to be thrown, but nothing was thrown."),
  "Assert.True() Failure\n   at Xunit.Assert.True(Boolean a) in /_/Asserts.cs:line 2\n   at Shop.A.B() in /src/@.cs:line 31",
  "Failed asserting that false is true.\n\n/src/vendor/phpunit/Constraint.php:122\n/src/@.php:31",
  python("RuntimeError: The predicate wasn't true before the timeout expired", "wait_until", "_poll"),
  "@.py:12: in test_it\n    wait_until(up)\nbase.py:35: in wait_until\n    raise TimeoutError()\nE   TimeoutError",
  "def test_it():\n>   wait_for(up)\n\n@.py:12: \n_ _ _\ndef wait_for(f):\n>   go()\nE   TimeoutError\n\nbase.py:35: TimeoutError",
  goTest("condition did not become true within 5s"),
  goTest("wrong result: got 3, want 4"),
  "--- FAIL: TestIt (1s)\n    soon.go:22: @_test.go:80: condition never satisfied",
  "Error Trace:\t/src/wait.go:22\n/src/retry.go:9\n/src/@_test.go:80\nError:\tCondition never satisfied",
  java("java.lang.AssertionError: rows expected:<500> but was:<3>"),
  'Failed asserting that exception of type "NoFunds" is thrown.\n\n/src/@.php:31',
])("words that name nothing are placed at the caller of a shared helper: %j", (text) => {
  expect(labelOf(text, "cart").title).toMatch(/ \(at cart[\w.]+:\d+\)$/);
  expect(labelOf(text, "cart").id).toBe(labelOf(text, "cart", "another test").id);
});

test.each([
  python("TimeoutError: Timeout waiting for 'postgres' to be ready", "wait_until"),
  python("TimeoutError: timed out", "wait_for_broker"),
  python("TimeoutError: timed out", "start_broker", "wait_until"),
  python("ConnectionRefusedError: [Errno 111] Connection refused", "wait_until"),
  goTest("unexpected status: got 503, want 200"),
  goTest('wrong reply: got "connection refused", want "pong"'),
  goTest("call failed with code 1205"),
  ...["i/o timeout", "Not Found", "Block not found", "k8s failed"].map(goTest),
  script("ReferenceError: state is not defined"),
  java("java.lang.IllegalStateException: Internal error"),
  java("java.lang.AssertionError: Status expected:<200> but was:<503>"),
  goTest("unexpected status: got 429, want 200"),
  goTest("expected 200 OK, got 403 Forbidden"),
  goTest("expected nil, got ECONNREFUSED"),
  goTest("expected no error, got i/o timeout"),
  goTest("Timed out waiting for etcd: expected true got false"),
  "Failed asserting that exception message 'database has gone away' contains 'no funds'.\n\n/src/@.php:31",
  java("java.lang.NullPointerException", "shop.Consumer.poll(Consumer.java:10)"),
  script("TypeError: Cannot read properties of undefined (reading 'id')", "Queue.retry (/src/queue.js:10:2)"),
  python("AttributeError: 'NoneType' object has no attribute 'key'", "verify"),
])("a cause that hits many tests stays one error: %j", (text) => {
  expect(labelOf(text, "cart").id).toBe(labelOf(text, "stock", "another test").id);
});

test("a Go helper that hides its caller leaves the test as the place", () => {
  expect(labelOf("--- FAIL: TestIt (1s)\n    wait.go:22: timed out", "", "TestIt").title).toBe("timed out (in TestIt)");
});

test.each([
  [java("java.lang.AssertionError: balance expected:<3> but was:<#>"), "4", "null"],
  [java("java.lang.AssertionError: state expected:<RUNNING> but was:<#>"), "FAILED", "CREATED"],
  [java("java.lang.AssertionError: rows expected:<600> but was:<#>"), "502", "499"],
  [goTest("got #, want ready"), "pending", "false"],
  [goTest("ratio: got #, want 2"), "1.503", "1.603"],
])("the assertion %j is one error whether it got %j or %j", (text, one, other) => {
  expect(labelOf(text.replace("#", one), "cart").id).toBe(labelOf(text.replace("#", other), "cart").id);
});

test.each([
  "java.lang.AssertionError: expected:<1> but was:<2>\n\tat shop.Tests.retryOnError(Tests.java:@)\n\tat java.base/java.lang.reflect.Method.invoke(Method.java:580)\n\tat shop.Rule.evaluate(Rule.java:9)",
  "Error Trace:\t/src/verify.go:@\n/src/cart_test.go:80\nError:\tShould be true",
])("a test, or a helper with checks of its own, keeps its place: %j", (text) => {
  expect(labelOf(text, "22").title).toMatch(/:22\)$/);
});
