import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const idOf = (text, name = "a test") => labelFailure(text, name).id;
const idsOf = (text, parts) => parts.map((part, at) => idOf(text.replace("@", part), `test ${at}`));

const SENDING = "System.Net.Http.HttpRequestException : An error occurred while sending the request.";
const TIMED_OUT = "---- System.Net.SocketException : The operation timed out";

test.each([
  [`${SENDING}@${TIMED_OUT}`, "\n", " ", "\\n"],
  ["Shop.TillException : The drawer is jammed.@at Shop.Till.Open(Int32 a) in /a/Till.cs:line 3", "\n", " "],
  ["shop.TillException: The drawer is jammed@at shop.Till.open(Till.java:3)", "\n\t", " "],
  ["shop.ShopException: no sale@Caused by: shop.TillException: the paper drawer is jammed", "\n", " "],
  ["Error: the drawer is jammed@at Till.open (/a/till.js:3:4)", "\n    ", " "],
])("a trace is read alike with and without its line breaks: %j", (text, ...breaks) => {
  expect(new Set(idsOf(text, breaks)).size).toBe(1);
});

test("an exception that says only what was being done takes in how that ended", () => {
  expect(labelFailure(`${SENDING}\n${TIMED_OUT}`, "a test").title).toMatch(/sending the request: .*timed out$/);
});

const ROOT = "cannot print two different receipts on one paper roll";
const UNAVAILABLE = "rpc error: code = Unavailable desc = The ledger is currently unavailable";

test.each([
  [ROOT, `failed to open any drawers: [${ROOT}]`],
  [ROOT, `failed to sell: unable to finish: ${ROOT}`],
  [ROOT, `failed to sell (error: ${ROOT})`],
  [ROOT, `till.Print("a", 2) = _, ${ROOT}; want _, nil`],
  [ROOT, `Print() error = ${ROOT}, wantErr false`],
  [ROOT, `PrintReceipt returned error ${ROOT}`],
  [ROOT, `Failure at [shop/tills/print:12]: ${ROOT}`],
  [ROOT, `read /dev/tty: EOF (expected "printed", got ["${ROOT}\\r\\n"])`],
  [UNAVAILABLE, `DropLedger got error ${UNAVAILABLE}`],
  ['Get "https://shop.example": EOF', 'Get: Get "https://shop.example": EOF'],
  ['till "a" has no route to the bank', 'failed to sell: TillError: till "a" has no route to the bank'],
  ["All paper rolls should be loaded", "All paper rolls should be loaded. Expected 0 but got 3; waiting jobs [1]"],
])("%j is the root of %j", (root, text) => expect(idOf(text)).toBe(idOf(root)));

test.each([
  ["@(ctx) = _, context deadline exceeded; want _, nil", "OpenTill", "CloseShop"],
  ["@(): connection reset by peer", "OpenTill", "CloseShop"],
  [`failed to start "@": ${ROOT}`, "cart", "till"],
  [`@: ${ROOT}`, "shop.example", "bank.example"],
  [`Print() failed with code @: ${ROOT}`, "3", "7"],
  ["The paper roll should be loaded. Got @", "connection refused", "permission denied"],
  ["spec.@: Invalid value: must be greater than zero replicas", "minReplicas", "maxSurge"],
  [`failed to reconcile @: ${ROOT}`, "PaperTill", "CashDrawer"],
  ["The paper receipt must match the schema. Field @ is a string", "price", "name"],
  ["Expected the shop's paper tills to settle. Reason: @", "Jam", "PowerCut"],
  [`expected "@ is invalid", got "${ROOT}"`, "cart", "till"],
])("%j keeps what tells %j from %j", (text, ...parts) => expect(new Set(idsOf(text, parts)).size).toBe(2));

const SILENT = "on 10.0.0.1:53: read udp 10.0.0.2:4444->10.0.0.1:53: i/o timeout";

test.each([
  ["the till cannot reach @", "http://10.0.0.1:80", "tftp://[::ffff:10.0.0.2]:69/a", "redis://localhost:6379"],
  ["the till was shut at 2026-01-02 03:04:05.1 @ m=+8.5 today", "+0000 UTC", "+0100 CET", "-0700 PDT", "+0300 +03"],
  ["the sale at /a/HttpTill.cs:@ lost its paper receipt", "12", "345"],
  [`lookup @ ${SILENT}`, "shop.example", "bank.example"],
  ["@ till.go:9] the paper drawer is missing", "F0102 03:04:05.1 7", "F20260102 03:04:05.1   7"],
])("what varies in %j is masked whatever its form", (text, ...parts) =>
  expect(new Set(idsOf(text, parts)).size).toBe(1),
);

test("a logger's remark gives way to its fatal error", () => {
  const log = "I0102 03:04:05.1 7 a.go:1] polishing the tills\nF0102 03:04:06.1 7 a.go:2] the drawer is missing";
  expect(labelFailure(log, "a test").title).toBe("the drawer is missing");
});

test("Gradle's short form gives a place", () => {
  const { title } = labelFailure("java.lang.AssertionError at TillTest.java:31", "a test");
  expect(title).toBe("AssertionError (at TillTest.java:31)");
});

test.each([
  "java.lang.AssertionError: Semaphore did not complete within 9 seconds\n\tat shop.Tests.adds(@.java:31)",
  "--- FAIL: TestIt (1s)\n    @_test.go:22: timer expired after 9 seconds",
  "Error: Test exceeded its max duration\n    at Timeout._onTimeout (/a/setup.js:4:2)\n    at go (/a/@.js:3:1)",
  "Assert.True() Failure\n   at Shop.PageAssert.Shows() in /a/PageAssert.cs:line 7\n   at Shop.A.B() in /a/@.cs:line 3",
])("a wait that names nothing is placed at its caller: %j", (text) => {
  expect(labelFailure(text.replace("@", "cart"), "a test").title).toMatch(/ \(at cart[\w.]+:\d+\)$/);
});

test("a timeout that names what is down is one error wherever it is met", () => {
  const text = "--- FAIL: TestIt (1s)\n    @_test.go:22: the ledger was not down within 9 seconds";
  expect(new Set(idsOf(text, ["cart", "till"])).size).toBe(1);
});

test.each([
  ["tests/test_till.py::test_opens_drawer[eur]", "tests/test_till.py::test_opens_drawer[usd]", true],
  ["shop.FastTillTest > opensPaperDrawer", "shop.SlowTillTest#opensPaperDrawer(int)[2]", true],
  ["shop.TillTest.testCreateSuccess", "shop.CartTest.testCreateSuccess", false],
  ["tests/test_till.py::test_empty_input", "tests/test_cart.py::test_empty_input", false],
  ["till::tests::it_works", "cart::tests::it_works", false],
  ["shop.TillTest.opensDrawer", "shop.TillTest.closesDrawer", false],
  ["shop.TillTest.testAdd", "shop.CartTest.testAdd", false],
  ["TestTill/opens_drawer", "TestSafe/opens_drawer", false],
  ["the till opens (slowly)", "the till opens (twice)", false],
])("whether %j and %j are one place for a bare assertion is %s", (one, other, isOne) => {
  expect(idOf("assert False", one) === idOf("assert False", other)).toBe(isOne);
});

test.each([
  "waiting for tills: got 1, want 3",
  'case 1: input "a", expected 3, got 3',
  "got error as expected: drawer closed",
])("what a Go test logged on its way is not its failure: %j", (logged) => {
  const failure = "till_test.go:30: ledger balance: got 5, want 6";
  expect(idOf(`till_test.go:12: ${logged}\n${failure}`)).toBe(idOf(failure));
});

test("an error page is no link of a chain", () => {
  const text = "the till returned error page instead of the cart";
  expect(labelFailure(text, "a test").title).toBe(text);
});

test.each([
  "java.lang.AssertionError: Method at com.shop.@.open() is not annotated\n\tat a.b.C.d(C.java:1)",
  "java.lang.IllegalStateException: Leaked drawer opened at com.shop.@.open(A.java:3)\n\tat a.b.C.d(C.java:1)",
  "org.mockito.UnfinishedStubbingException: Unfinished stubbing detected here: -> at com.shop.@.setUp(A.java:3)",
])("a frame that a message names stays in it: %j", (text) =>
  expect(new Set(idsOf(text, ["Till", "Cart"])).size).toBe(2),
);

test("a crash in a timer's callback is placed there", () => {
  const text = "TypeError: Cannot read properties of undefined\n    at Timeout._onTimeout (/a/till.js:4:2)";
  expect(labelFailure(text, "a test").title).toMatch(/\(at till\.js:4\)$/);
});
