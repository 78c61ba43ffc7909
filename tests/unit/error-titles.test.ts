import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { sharedTitle } from "@/lib/domain/failure/title/template";
import { goError, PLACE } from "../support/failure-texts";

const labelOf = (text, name = "a test") => labelFailure(text, name);
const titleOf = (text) => labelOf(text).wording ?? labelOf(text).title;
const testify = (error, rest = "") => `Error Trace: /a/cart_test.go:9\nError: ${error}\nTest: TestCart\n${rest}`;
const WEBHOOK =
  'Internal error occurred: failed calling webhook "cart.shop.example": failed to call webhook: Post "https://shop-webhook.shop-system.svc:443/validate-cart?timeout=10s": dial tcp 10.0.0.1:443: connect: connection refused';
const FILLER = "the workload cluster with a highly available control plane and two pools of spot machines";

test.each([
  {
    kept: "a chain's middle",
    text: `setting up the shop: applying the manifests of the shop: creating the first cart: ${WEBHOOK}`,
    words: ["failed calling webhook", "cart.shop.example", "connection refused"],
  },
  {
    kept: "a fault before a stock ending",
    text: `upgrading ${FILLER}: draining the old pool: the budget of shop is exhausted: waiting for the drain to finish: context canceled`,
    words: ["upgrading", "budget of shop is exhausted"],
  },
  {
    kept: "a sentence's end",
    text: `After the upgrade of ${FILLER} its resource group was not deleted`,
    words: ["After the upgrade", "was not deleted"],
  },
  {
    kept: "the sentence around a dump",
    text: `pod &Pod{Spec:Spec{${"Volume{Name:a,},".repeat(60)}},} was never scheduled`,
    words: ["pod", "was never scheduled"],
  },
  {
    kept: "the sentence after a command line",
    text: `running "helm upgrade --install ${"--set shop.replicas=3 ".repeat(9)}shop": another operation is in progress`,
    words: ["helm upgrade", "another operation is in progress"],
  },
])("a shortened title keeps $kept", ({ text, words }) => {
  for (const word of words) expect(titleOf(goError(text))).toContain(word);
});

test.each([
  [
    `[FAILED] Unexpected error:\n<syscall.Errno>: 0x6f\noccurred\n${PLACE}`,
    "Unexpected syscall.Errno with code 111 (at scale.go:88)",
  ],
  [
    `[FAILED] Expected success, but got an error:\n<*shop.apiError | 0xc01>: {\nCode: 503,\n}\n${PLACE}`,
    "Unexpected shop.apiError with code 503 (at scale.go:88)",
  ],
  ["a_test.go:3: 503", "Failed with 503 (at a_test.go:3)"],
  ["143 != 0", "Failed with 143 != 0 (in a test)"],
  [":0\nthe probe lost its target\n:0", "the probe lost its target"],
  [testify("Should be true", "Messages:\nthe cart never filled"), "the cart never filled"],
  [testify("Should be true", "cart_test.go:10: the cart never filled"), "the cart never filled"],
  [testify("Should be true", "log.go:1: 10:00:00 the cache is not warm"), "Should be true (at cart_test.go:9)"],
  [
    testify('"the shop said: your quota is exhausted" does not contain "ok"'),
    "the shop said: your quota is exhausted (at cart_test.go:9)",
  ],
  ["Should be true\nthe ledger is out by two cents", "Should be true: the ledger is out by two cents"],
  [
    `[FAILED] Expected\n<string>: > GET / HTTP/1.1\n< HTTP/1.1 503 Service Unavailable\nto contain substring\n<string>: 200\n${PLACE}`,
    "HTTP/1.1 503 Service Unavailable",
  ],
  [
    "a_test.go:3: the shop refused the order, retrying\na_test.go:9: gave up after 30 attempts",
    "the shop refused the order, retrying",
  ],
  ["timeout after 12 attempts (last error: the shop is closed)", "the shop is closed"],
  ['Timed out after 900s\ndeployments.apps "x" not found', 'deployments.apps "x" not found'],
  ['a_test.go:4: Timed out after 900s\ndeployments.apps "x" not found', 'deployments.apps "x" not found'],
  [
    'command "docker exec a" failed: exit status 1\nCommand Output: container a is not running',
    "container a is not running",
  ],
  ["node:assert:1\nthrow err;\n^\n\nError: the cart is gone\nat a (/a/cart.js:3:1)", "the cart is gone"],
  [testify("Received unexpected error:\nthe cart is gone").replace(/^(?=.)/gm, "10:00:00 "), "the cart is gone"],
  [
    `[FAILED] for carts\nExpected\n<int>: 1\nto equal\n<int>: 2\n${PLACE}`,
    "for carts: Expected 1 to equal 2 (at scale.go:88)",
  ],
  [goError("the cart is gone").replaceAll("\n", " "), "the cart is gone"],
  ["a.go:1 Expected <bool>: false to be true a.go:7", "Expected false to be true (at a.go:7)"],
  ['shop.Fault{StatusCode:400, Message:"the request failed"}', "shop.Fault: the request failed (status 400)"],
  [
    "log.go:9: a.go:3 dialing failed\na_test.go:4: leaked a timer\na_test.go:5: ======== FAIL ========",
    "leaked a timer",
  ],
  [
    "page.click: Timeout 5000ms exceeded.\nCall log:\n- waiting for getByText('Pay')",
    "page.click: Timeout 5000ms exceeded, waiting for getByText('Pay')",
  ],
  ["Parent suite setup failed:\nthe database did not start", "the database did not start"],
  ["(in test file a.bats, line 7)\n`[ -f cart ]' failed", "`[ -f cart ]' failed (at a.bats:7)"],
  [
    "I0601 22:44:22.407311 1 gate.go:3] gates: on\na_test.go:12:\nExpected\n<int>: 1\nto equal\n<int>: 2",
    "Expected 1 to equal 2 (at a_test.go:12)",
  ],
])("%j has the title %j", (text, title) => expect(titleOf(text)).toBe(title));

test.each([
  ["pods [@] are not ready", "web-x7k2p", "web-bcdf4 web-zqwrt"],
  ["the cart @ is empty", "&Cart{Owner:ann, Items:[]Item{{a}}}", "&Cart{Owner:bob, Items:nil}"],
  ["cannot open @/cart.db", "/tmp/pytest-of-ann/pytest-3/test_a0", "/var/tmp/build/tmpk2j4h1xq"],
  [String.raw`cannot lock C:\Users\a\AppData\Local\Temp\@\cart.db`, "xkafjaab.mqp", "pqowieur.aaa"],
  ["database shop_@ is locked", "x8f3k2", "9qz1ab"],
  ["no service in @", "kuttl-test-calm-otter", "kuttl-test-bold-heron"],
  ["the total is wrong: got @", '"abc"', '"a b"'],
  ["@: write /data/cart.db: no space left on device", "starting the shop", "failed to serve"],
  ['saving failed owner=@ cart=2 error="the database is closed"', "otter", "heron"],
  ["waiting: [@]", "gave up waiting for a-x7k2p", "gave up waiting for a-bcdf4 gave up waiting for a-zqwrt"],
  ["the clock is off by @", "-250", "31"],
  ['running "kind create --name @ --wait 1m": no nodes', "otter", "heron"],
  [`@: ${WEBHOOK}`, "creating the cart", "updating the stock of the shop"],
  ['@: secret "token" not found', "waiting for the shop", "reading the config"],
])("%j is one error with %j and %j", (text, one, other) => {
  expect(labelOf(goError(text.replace("@", one))).id).toBe(labelOf(goError(text.replace("@", other))).id);
});

test.each(['{"metadata": {}}', '{\n"metadata": {},\n"status": {\n"ready": false\n}\n}', "{}"])(
  "a bare assertion after the dump %j is filed by its place",
  (dump) => {
    const text = `[FAILED] Timed out after 600.000s.\n${dump}\n\nExpected\n    <bool>: false\nto be true\n${PLACE}`;
    for (const name of ["scales", "boots", null])
      expect(labelFailure(text, name).title).toBe("Expected false to be true (at scale.go:88)");
  },
);

test("a title keeps the callers that its failures share, although their values differ", () => {
  const [one, other] = [2, 3].map((count) => labelOf(`restocking: queue "a" is missing ${count} items`));
  expect(sharedTitle(sharedTitle(undefined, one), other)).toBe('restocking: queue "a" is missing N items');
});

test.each([
  [
    "cart_test.cc:9: Failure\nValue of: cart.wait()\nActual: false (The till never opened)\nExpected: true",
    "The till never opened",
  ],
  ["cart_test.cc:9: Failure\nValue of: cart.paid()\nActual: false\nExpected: true\nStack trace:\n0x1: Run()", "paid()"],
  ["[ RUN      ] Cart.Pays/0\nthe till is closed", "the till is closed"],
  [
    "a.LaunchException: The shop did not start\nCaused by: a.RetryException: Retry limit reached",
    "The shop did not start",
  ],
  ["exited with code 1\nerror: the till is closed\n[ERROR] `pay --all` exited with status 1.", "the till is closed"],
])("a runner's own remarks in %j give way to the cause", (text, cause) => {
  expect(titleOf(text)).toContain(cause);
});

const JAVA_FRAME = "\n\tat shop.CartTest.adds(CartTest.java:21)";

test.each([
  [
    "a retry helper's count",
    "The code passed to eventually never returned normally. Attempted 9 times over 2 minutes. Last failure message: 7 did not equal 5.",
    "7 did not equal 5 (in a test)",
  ],
  [
    "a command's report",
    "FAILURE after 1.2s: a.sh:3: executing 'shop pay' expecting success\nStandard error from the command:\nthe till is not open",
    "the till is not open",
  ],
  [
    "a wait that ran out after the error",
    "a_test.go:3: the till refused the key\na_test.go:9: timed out waiting for the condition",
    "the till refused the key",
  ],
  [
    "a Go error's type",
    'Unexpected error:\n<*errors.errorString>: &errors.errorString{s:"carts remain"}',
    "carts remain",
  ],
  [
    "Awaitility's lambda",
    `Condition with alias 'the till opens' didn't complete within 5 seconds because condition with lambda expression in a.B that uses a.C was not fulfilled.${JAVA_FRAME}`,
    "'the till opens' didn't complete within 5 seconds",
  ],
  [
    "values on lines of their own",
    `Expecting:\n <[1]>\nto contain exactly:\n <[2]>\nbut some were not found:\n <[2]>${JAVA_FRAME}`,
    "Expecting <[1]> to contain exactly <[2]> (at CartTest.java:21)",
  ],
  [
    "a diff's legend",
    "a_test.go:3: the cart differs (-want +got):\nCart{\n- Total: 3,\n+ Total: 4,\n}",
    "the cart differs (-want +got): - Total: 3, + Total: 4,",
  ],
  [
    "a mock's stock phrase",
    "unknown file: Failure\n\nUnexpected mock function call - returning directly.\nFunction call: openTill(3)",
    "Unexpected mock function call: openTill",
  ],
  [
    "what a test printed first",
    "opening the till\nMismatched calls of pay\n    at mustCall (/a/common.js:3:1)",
    "Mismatched calls of pay",
  ],
  [
    "an error that is only a name",
    goError("shop/in-use", "the cart should be free\nUnexpected error:"),
    "the cart should be free: shop/in-use",
  ],
  ["a time with its zone", "2026-01-02 10:44:16.75 +0000 UTC m=+108.18: the till jammed", "the till jammed"],
  [
    "a spec's heading",
    "• Failure [1.2 seconds]\nShop\n/a/shop.go:1\n  pays [It]\n  /a/shop.go:4\n  the till jammed\n  /a/shop.go:9",
    "the till jammed",
  ],
])("the title looks past %s", (_, text, title) => expect(titleOf(text)).toBe(title));

test.each([
  ["@the till never opened", "java.lang.AssertionError: ", ""],
  ["@the till never opened", "Error: retry.try timeout: Error: retry.try timeout: ", "Timed out retrying after 40ms: "],
  ["@the ledger holds another writer", "LedgerBusyException: ", "util/retry.go:12: "],
  ["@: the signing certificate of the till has expired", "paying", "refunding the last order"],
  ["the till did not open@", " (ports: 81, 82)", " (port 9 only)"],
  ['till "a" was not closed: timed out waiting for the condition@', ", 2 carts remain", ""],
  ["the till should be open, got @", "Jammed", "Closed"],
  ["the till is locked@", "; please try again", ""],
  ["@: etcdserver: leader changed", "failed to pay", "listing the carts"],
  ["the till is unable to open the drawer@", " (get drawers)", ""],
  ["@RuntimeError: the till jammed", "FAILED tests/a.py::test_a - ", ""],
  [String.raw`cannot lock C:\@\cart.db`, "shop", String.raw`work\a`],
  ["Node shop-pool-@ failed to boot", "6ovw", "iqqf"],
  ["TimeoutError('the service @ failed to start')", "docker-shop-17", "ip-10-0-0-1"],
  ['pod "@-3f2b8a10-1c2d-4e5f-8a9b-0c1d2e3f4a5b" never ran', "secrets", "volumes"],
  ['Operation cannot be fulfilled on carts "@": the object has been modified', "first", "second"],
  [WEBHOOK.replace("cart.shop", "@.shop"), "cart", "stock"],
  ["@the lease broker failed to lend a project: none left", "failed to prepare: ", ""],
  ["failed to fill the cart with fresh stock: @", "context deadline exceeded", "timed out waiting for the condition"],
  ["too slow: wanted under 3; got 4@", ", wanted under 5; got 6", ""],
  ["@ leaked from the suite", "1 thread", "3 threads"],
  ["the pay button is not clickable. It lies under the @", "banner", "menu"],
  ['no till "shop-@"', "bqcajcpk", "kmlkywdq"],
  ["AssertionError: expected 'h1' to contain 'Pick a till'\n    at a (/a/@)", "cart.js:3:1", "cart.js:40:1"],
])("%j is one error with %j and %j, in any test", (text, one, other) => {
  expect(labelOf(text.replace("@", one), "pays").id).toBe(labelOf(text.replace("@", other), "refunds").id);
});

test.each([
  ['starting: exec: "@": executable file not found in $PATH', "kind", "helm"],
  [WEBHOOK.replace("shop-webhook", "@-webhook"), "shop", "ledger"],
  ["Error @: the order was turned away", "429", "503"],
  ["@: 'till'", "KeyError", "NameError"],
  ["AssertionError: expected 'h1' to contain '@'", "Pick a till", "Pay for it"],
])("%j is two errors with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).not.toBe(labelOf(text.replace("@", other)).id);
});

test("a long value leaves room for the one that it is compared with", () => {
  const title = titleOf(`AssertionError: expected [${"Closing".repeat(30)}] but found [Jammed]${JAVA_FRAME}`);
  expect(title).toMatch(/^expected \[Closing\w+…\w+\] but found \[Jammed\] \(at CartTest.java:21\)$/);
});

test("a title keeps a value of several words that its failures share, and the wrappers that they share", () => {
  const [one, other] = ['Error: TimeoutError: the till says @"a b"', 'TimeoutError: the till says @"c"'].map((text) =>
    labelOf(text.replace("@", "got ").concat(', received "no more carts"')),
  );
  expect(sharedTitle(one.wording, other)).toBe('TimeoutError: the till says got …, received "no more carts"');
});

test("an error is the same whether or not a test announces it as unexpected", () => {
  const ids = ["Unexpected error: ", "unexpected error: ", ""].map((lead) => labelOf(`${lead}the till is closed`).id);
  expect(new Set(ids).size).toBe(1);
});
