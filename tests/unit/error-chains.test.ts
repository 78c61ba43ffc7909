import fc from "fast-check";
import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { sharedTitle } from "@/lib/domain/failure/title/template";
import { goError } from "../support/failure-texts";

const labelOf = (text, name = "a test") => labelFailure(text, name);
const storedTitle = (texts) => texts.reduce((soFar, text) => sharedTitle(soFar, labelOf(text)), undefined);
const JAVA_FRAME = "\n\tat shop.CartTest.adds(CartTest.java:21)";
const CAUSE = "Printer failed to load a fresh paper roll";

test.each([
  ["@the till has too many drawers", "Error from server (Invalid): ", ""],
  ['failed to @ the till: Error 403: quota "paper" is exceeded', "open", "close"],
  [`${CAUSE}@`, "", ";"],
  ["the paper count is not correct. @", "Expected: 3 Actual: 2", "Expected: 1, actual: 3, till index: 0"],
  ["till driver stopped polling@", ", backtrace: 0xee 0x1a /opt/lib.so+0x58", ", backtrace: 0x2b"],
  ["no answer in @ milliseconds from the till", "30 000", "500"],
  ["Query (#@) lost its rows", "20260101_101010_00012_rnjt5", "20260202_111111_00345_abcde"],
  ["cannot seal ledger.@", "816", "31"],
  ["the till used @ of memory", "812kB", "1.2MB"],
  ["the upload was turned away (Request ID: @)", "BBkpa7", "Zuorte"],
  ["the order @ was lost", "01HZX3K9QWERTY8ABCDEF12345", "01J0A7M2ZXCVBN4GHJKMN67890"],
  ["the key lapsed on @ GMT", "Mon, 08 Jun 2026 17:02:26", "Tue, 14 Jul 2026 01:00:09"],
  ["no user @@example.com in the shop", "ann.smith42", "bob_k"],
  ["the till is stuck: #<Till id: 3, owner: @>", '"Ann"', '"Bob"'],
  ["leaked tills: @", "till-x7k2p, till-bcdf4", "till-zqwrt"],
  ["cannot lock '@'", String.raw`C:\Temp\x1y2\cart.db`, String.raw`D:\\j\\Temp\\zz9\\cart.db`],
  ["1 thread leaked from SUITE scope at shop.@: 1) Thread[id=2, name=Printer, group=main]", "CartTests", "TillTests"],
  ["Timeout 5000ms exceeded.\nCall log:\nwaiting for locator('#pay')@", " to be visible", ""],
  ['the order is wrong: {"id":3,"reason":"@"}', "changed my mind", "found it cheaper"],
  ["E   assert @ == None\n\ntest_a.py:9: Error", "<User O'Neil>", "<User Bob>"],
])("%j is one error with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one), "pays").id).toBe(labelOf(text.replace("@", other), "refunds").id);
});

test.each([
  [`waiting for deployment @: ${CAUSE}`, "cart", "till"],
  [`rolling out @: ${CAUSE}`, "cart-api", "till-api"],
  [`failed to reach @: ${CAUSE}`, "github.com", "quay.io"],
  ["request failed with status @: the payment gateway has rejected this order", "429", "503"],
  ['deployment "@" is not ready: secret "key" not found', "cart", "till"],
  ["failed to @ the cart: failed to read the response body: connection reset by peer", "create", "delete"],
  ["failed to open the shop's till. Got @", "404", "503"],
  ["failed to open the shop's till. Got 3 @", "timeouts", "refusals"],
  ["the shop's till is not open, @", "drawer stuck in its rail", "paper roll used up"],
  ["1 thread leaked from SUITE scope at shop.CartTests: 1) Thread[id=2, name=@, group=main]", "Printer", "Scanner"],
  ['Assert.Contains() Failure: Sub-string not found\nString: "a"\nat A.B() in /a/@.cs:line 2', "Cart", "Till"],
  ["Failed asserting that two strings are identical.\n\n/a/@Test.php:7", "Cart", "Till"],
  ["failed to install @: cannot re-use a name that is still in use", "cilium", "calico"],
  ["pod @: Back-off restarting failed container", "coredns", "etcd"],
  ["failed to @: the server could not find the requested resource", "create the widget", "list snapshots"],
  ["failed to deploy @: failed to build container image: exit status 1", "cart", "till"],
  [`exit code @: ${CAUSE}`, "137", "2"],
  ["received @: the page could not be shown", "404", "503"],
  ["@: unbound variable", "CLIENT_ID", "TENANT_ID"],
  ["StatusRuntimeException: @: table orders", "ALREADY_EXISTS", "NOT_FOUND"],
  ["failed to execute query, SQL: @", "SELECT a FROM orders", "DELETE FROM users"],
  ["worker crashed badly, stack trace: @", "main.parseConfig()", "main.flushCache()"],
  ["failed to open the shop, @?", "is docker running", "did you set the key"],
  ["the cart's rollout failed, 3 pods @: [a-1 b-2]", "unschedulable", "terminating"],
  ["the cart's write failed, cause: @{region: 12345}", "NotLeader", "StaleEpoch"],
  ['an error on the server ("Internal Server Error") has prevented the request (get @.k8s.io)', "metrics", "tills"],
  ["request failed: got @ fetching pods", "404", "503"],
  ["request failed: got @ status from the proxy", "404", "503"],
  ["user @@example.com cannot list pods", "admin", "viewer"],
  ["duplicate operationId: @", "createPet", "deleteUser"],
  ["failed to get session id: @", "timeout", "forbidden"],
  ["migration @ failed to apply", "20240101_add_users", "20240202_drop_orders"],
  ["hugepages-@ is not allocatable on the node", "2Mi", "1Gi"],
  ["expected no Exception, got #<ArgumentError: @>", "wrong number of arguments", "invalid date"],
  ["1 thread leaked from SUITE scope at @: 1) Thread[id=2, name=pool-1-thread-1, group=main]", "CartTests", "Tills"],
  ["Timeout 5000ms exceeded.\nCall log:\nwaiting for frameLocator('@').locator('button')", "#card", "#wallet"],
  ["Command failed with exit code 1: pnpm @\nerror: Command could not complete its work", "build", "lint"],
  ["E   assert 'name' in 'Validation failed for the form'\n\ntest_@.py:9: Error", "cart", "till"],
  ["E   assert 'paid' in '500 Internal Server Error'\n\ntest_@.py:9: Error", "cart", "till"],
  ["E   assert 'paid' in 'ValueError: cannot parse line 502'\n\ntest_@.py:9: Error", "cart", "till"],
  ["Error Trace:\t/src/testutil.go:12\n/go/pkg/mod/a/wait.go:73\n/src/@_test.go:40\nError:\tShould be true", "a", "b"],
  [
    "failed to @ the cart: tls: failed to verify certificate: x509: certificate signed by unknown authority",
    "open",
    "save",
  ],
  [
    "failed to @ the cart: net/http: request canceled while waiting for connection (Client.Timeout exceeded while awaiting headers)",
    "open",
    "save",
  ],
  ["failed to install @: failed to download chart archive: 404", "cilium", "calico"],
  ["failed to download chart archive: @", "404", "503"],
  ["timed out waiting for the @ to open, last error: failed to get pods", "till", "shop"],
  ["Timed out after 30s waiting for the @ to open. Last error: <nil>", "till", "shop"],
  ["Error from server (@): error when applying the patch to the till", "Conflict", "Forbidden"],
  [
    "Command failed with exit code 1: pnpm @\nerror: failed to remove the scratch folder: directory is not empty",
    "build",
    "lint",
  ],
  [`Error Trace:\t/src/@_test.go:4\nError:\t"the shop said: your quota is exhausted" does not contain "ok"`, "a", "b"],
  [
    "Expected\n<string>: the shop said: your quota is exhausted\nto contain substring\n<string>: ok\nIn [It] at: /src/@.go:4",
    "a",
    "b",
  ],
  [
    `a.ShopException: Could not open the shop's @${JAVA_FRAME}\nCaused by: java.net.ConnectException: Connection refused`,
    "ledger",
    "till",
  ],
])("%j is two errors with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).not.toBe(labelOf(text.replace("@", other)).id);
});

test.each([
  "Error: deadline has elapsed\nthread 'a' panicked at 'the test returned a termination value', /rustc/a/lib.rs:1:5",
  'File "/a/site-packages/t.py", line 4, in pay\nTimeoutError\n\nThe above exception was the direct cause of the following exception:\n\ntenacity.RetryError: RetryError[<Future at 0x7f state=finished raised TimeoutError>]',
])("%j says too little to be one error in two tests", (text) => {
  expect(labelOf(text, "pays").id).not.toBe(labelOf(text, "refunds").id);
});

test.each([
  `java.lang.AssertionError:\nExpected: a string containing "cannot open the till"\n but: null${JAVA_FRAME}`,
  "E   assert 'cannot open the till' not in 'log: cannot open the till'\n\ntest_a.py:9: Error",
])("the words that %j looked for are not taken for its error", (text) => {
  expect(labelOf(text).wording).toMatch(/^(?:AssertionError: )?(?:Expected|assert)/);
});

test("a title keeps no stump of a dump that its failures do not share", () => {
  const texts = ["Cart", "Till"].map((type) => `the disk attach failed, status: &${type}{Reason: abcdefghijk}`);
  expect(storedTitle(texts)).toBe("the disk attach failed");
});

const OUTAGE = "503 Service Unavailable: no till is healthy";

test.each([
  ["AssertJ", `java.lang.AssertionError:\nExpecting actual:\n  "${OUTAGE}"\nto contain:\n  "paid"${JAVA_FRAME}`],
  ["Hamcrest", `java.lang.AssertionError:\nExpected: a string containing "paid"\n but: was "${OUTAGE}"${JAVA_FRAME}`],
  ["Jest", `expect(received).toContain(expected)\n\nExpected substring: "paid"\nReceived string: "${OUTAGE}"`],
  ["Chai", `AssertionError: expected '${OUTAGE}' to include 'paid'\n    at a (/a/cart.js:3:1)`],
  ["pytest", `>   assert 'paid' in body\nE   AssertionError: assert 'paid' in '${OUTAGE}'\n\ntest_a.py:9: Error`],
  ["RSpec", `Failure/Error: expect(body).to include('paid')\n  expected "${OUTAGE}" to include "paid"`],
  ["xUnit", `Assert.Contains() Failure: Sub-string not found\nString: "${OUTAGE}"\nNot found: "paid"`],
])("the error in a text that %s searched is the cause", (_, text) => expect(labelOf(text).title).toBe(OUTAGE));

test("a value that was compared, and not searched, is no cause", () => {
  const text = `assert 'a' in cart\n>   assert said == 'ok'\nE   assert '${OUTAGE}' == 'ok'\n\ntest_a.py:9: Error`;
  expect(labelOf(text).title).toBe("assert … == … (at test_a.py:9)");
});

const TOLD = "the drawer's top hinge is not oiled";

test.each([
  ["an API server's", `an error on the server ("${TOLD}") has prevented the request from succeeding (get tills)`],
  ["an assertion on a message", `Expecting message:\n  <"${TOLD}">\nto match regex:\n  <"a|b">\nbut did not.`],
  ["a field of a command's", `Execution error: stderr: "${TOLD}"`],
  ["a matcher's report", goError(`wanted "paid" in the output: Expected\n<string>: ${TOLD}\nto contain substring`)],
  ["a report with escaped lines", String.raw`command 'pay' failed \nStdout:\n \t \nStderr:\n \t ` + TOLD],
  ["an exit code", `Command failed with exit code 1: pnpm run migrate\n\n> shop migrate\nerror: ${TOLD}`],
  ["a heading of testify's", `Error: Received unexpected error:\n${TOLD}`],
  [
    "tenacity's",
    `File "/a/t.py", line 4, in pay\nOSError: ${TOLD}\n\nThe above exception was the direct cause of the following exception:\n\nFile "/a/t.py", line 9, in test\ntenacity.RetryError: RetryError[<Future at 0x7f state=finished raised OSError>]`,
  ],
  [
    "anyhow's",
    `thread 'a' panicked at src/a.rs:9:5:\ncalled \`Result::unwrap()\` on an \`Err\` value: failed to pay\n\nCaused by:\n    0: opening\n    1: ${TOLD}`,
  ],
  [
    "an old Rust runner's",
    `Error: ${TOLD}\nthread 'a' panicked at 'the test returned a termination value with a non-zero status code', /rustc/a/lib.rs:1:5`,
  ],
])("an error behind %s words is the same as on its own", (_, text) => expect(labelOf(text).title).toBe(TOLD));

test.each([
  ["a dump's reason", "the search gave {Status:404 Reason:no such shelf here Type:missing}", "no such shelf here"],
  ["what a retry awaited", "timed out waiting for the pay button -- last error: no drawer", "the pay button"],
  ["what follows a bracket", 'till "a" (got 6) and shelf "b" (got 6) have the wrong revision', "wrong revision"],
  ["an errno below a timeout", "Timeout of 2000ms exceeded.\nconnect ECONNREFUSED 127.0.0.1:5432", "ECONNREFUSED"],
  [
    "the caller of a test's helper",
    "Error Trace:\t/src/testutil.go:12\n/src/harness.go:40\n/src/cart_test.go:90\nError:\tShould be true",
    "(at harness.go:40)",
  ],
])("a title keeps %s", (_, text, words) => expect(labelOf(text).wording).toContain(words));

test("a title keeps a caller less its values, in whatever order its failures come", () => {
  const texts = ["till-1", "till-22", "till-333"].map((till) => `failed to read the logs of ${till}: ${TOLD}`);
  fc.assert(
    fc.property(fc.shuffledSubarray(texts, { minLength: 2 }), (some) => {
      expect(storedTitle(some)).toBe(`failed to read the logs of …: ${TOLD}`);
    }),
    { seed: 1, numRuns: 20 },
  );
  expect(storedTitle([...texts, `failed to read the logs of shelves: ${TOLD}`])).toBe(TOLD);
});

test.each([
  "timed out waiting for @",
  "failed to sync: volume @ is not ready",
  "failed to get @: context deadline exceeded",
  "@ is missing. Did the job run?",
  `a.ShopException: could not load the till${JAVA_FRAME}\nCaused by: a.IOException: @ is closed`,
])("the letters that were drawn for a name do not decide how %j is read", (text) => {
  const shapes = [
    /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
    /^[0-9a-f]{5}a1[0-9a-f]{5}$/,
    /^web-[bcdfgxz2456789]{10}-[bcdfgxz2456789]{5}$/,
    /^\/tmp\/tmp[a-z0-9_]{8}\/a\.db$/,
  ];
  for (const shape of shapes) {
    const names = fc.sample(fc.stringMatching(shape), { numRuns: 30, seed: 26 });
    expect([...new Set(names.map((name) => labelOf(text.replace("@", name)).title))]).toHaveLength(1);
  }
});

test.each([
  ["expected @ to be nil", "1a2b3c4d5e6f", "ab1cd2ef3abc"],
  ["expected @ to be nil", "1234567.5", "12.5"],
  ["the ledger did not sync in @", "950 ms", "1 minute 3 seconds"],
  ["the ledger did not sync in @", "PT30S", "PT1M0.5S"],
  ["cannot allocate @ for the ledger", "20.00 MiB", "1.50 GiB"],
  ["the ledger drifted by @", "1.2e-05", "0.003"],
  ["the ledger drifted by [@]", "-3", "4"],
  ["the @ replica never caught up", "2nd", "3rd"],
  ["found @ in the ledger", "1 leaked file", "3 leaked files"],
  ["cannot read backup-@.tar", "20260102T150405Z", "20260213T010405Z"],
  ["the key lapsed on @", "2026-01-02 15:04:05,123", "2026-01-03 15:04:05"],
])("how a value is written in %j parts no errors: %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).toBe(labelOf(text.replace("@", other)).id);
});

test.each([
  ["the job did not end within @", "5 seconds", "10 minutes"],
  ["failed to @: 3f2b8a10-1c2d-4e5f-8a9b-0c1d2e3f4a5b not found", "bill the order", "load the user"],
  ["the ledger holds 3 @ too many", "seconds", "segments"],
  ["failed to sync: secret shop-@ is not ready", "ledger", "tills"],
])("words beside a value in %j still tell errors apart: %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).not.toBe(labelOf(text.replace("@", other)).id);
});
