import fc from "fast-check";
import { expect, test } from "vitest";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { sharedTitle } from "@/lib/domain/failure/title/template";

const labelOf = (text) => labelFailure(text, "a test");
const CAUSE = "ledger licence key is invalid";

test.each([
  [
    "words that only announce",
    `Failed to seed the bank\nCopying fixtures\n${CAUSE}`,
    `Failed to seed the bank: ${CAUSE}`,
  ],
  ["a banner", `=== START OF STEP ===\n${CAUSE}`, CAUSE],
  ["a frame", `${CAUSE}\nshop/cart.(*Cart).Pay(...)\n/src/shop/cart.go:41 +0x1a\nFAIL\tshop/cart\t1.2s`, CAUSE],
  [
    "a list of a log's errors",
    `AssertionError: assert not ['2026-03-01T10:00:00Z ERROR job{id=7}: ${CAUSE}\\n']`,
    CAUSE,
  ],
  ["a log's quoted line", `<LogScan hosts=a(1) first="ERROR 2026-03-01 10:00:00,120 [main] ${CAUSE}">`, CAUSE],
  ["an object's fields", `"BankError(Code=7, Message='${CAUSE}')"`, `BankError: ${CAUSE}`],
  ["a dump that was cut short", `Unexpected error:\n<*errors.errorString | 0xc1>: {\ns: "${CAUSE}`, CAUSE],
  ["a command's dump", `Expected error:\n<*run.ExitError | 0xc1>: {\nStdErr: "${CAUSE}\\nbye`, CAUSE],
  [
    "a comparison",
    `Error Trace:\ta_test.go:4\nError:\tNot equal:\nexpected: 0\nactual: 2\na_test.go:6: ${CAUSE}`,
    CAUSE,
  ],
  ["a nil", "Expected\n<*shop.Invoice | 0x0>: nil\nnot to be nil", "Invoice: Expected nil not to be nil (in a test)"],
  ["gocheck's heading", `FAIL: bank_test.go:31: BankSuite.TestSeed\n\n... Error: ${CAUSE}`, `Error: ${CAUSE}`],
  ["a worker's heading", `[gw2] linux -- Python 3.12.1 /usr/bin/python\n${CAUSE}`, CAUSE],
  ["a logger's routine", `I0301 10:00:00.1 7 a.go:1] Starting the bank\nF0301 10:00:00.2 7 a.go:9] ${CAUSE}`, CAUSE],
  ["a runner's annotation", `--- FAIL: TestSeed (1s)\n##[error]    seed_test.go:4: ${CAUSE}`, CAUSE],
  ["a test's name", `test bank::seed ... thread 'main' panicked at '${CAUSE}', src/a.rs:3:5`, CAUSE],
  [
    "a dump whose message quotes a name",
    String.raw`got &shop.Error{Status:"Failure", Message:"till \"front\" not found", Code:404}`,
    'got &shop.Error: till "front" not found',
  ],
  ["an exception's arguments", `db.OperationalError: (2013, '${CAUSE}')`, `OperationalError: ${CAUSE} (code 2013)`],
  [
    "an exception in another's arguments",
    `ProtocolError: ('Sync aborted.', KeyProblem('${CAUSE}'))`,
    `ProtocolError: Sync aborted: KeyProblem: ${CAUSE}`,
  ],
  ["an error's number, on one line", `Unexpected error:     <bank.Error>: 7     ${CAUSE} occurred`, CAUSE],
  ["Ginkgo's place, on one line", `[FAILED] ${CAUSE} In [It] at: bank/seed.go:4 @ 03/01/26 10:00:00.1`, CAUSE],
  ["Ginkgo 1's places, on one line", `bank/seed.go:2 Mar  1 10:00:00.100: ${CAUSE} bank/seed.go:4`, CAUSE],
  [
    "a console's steps",
    `10:00:00 STEP: Seed the bank\nFAIL: ${CAUSE}\nExpected\n<bool>: false\nto be true`,
    `FAIL: ${CAUSE}`,
  ],
  [
    "an error's other fields",
    'Error Trace:\ta_test.go:4\nError:\tExpected nil, but got: &bank.Error{Code:1, Message:"the till is closing", Details:nil}',
    "the till is closing",
  ],
  ["a numbered failure", `Got 2 failures:\n\n1.1) Failure/Error: pay cart\n\n${CAUSE}`, CAUSE],
])("the title looks past %s", (_, text, title) => expect(labelOf(text).wording).toBe(title));

test.each([
  ["a rule that names its subject", "audit trail holds 3 orphaned refunds", "refund 7 is not linked to an order", true],
  ["a cause that is told", "Failed to seed the bank: fixture checksum drifted", CAUSE, true],
  ["a message above a remark", "Failed to seed the bank", "The colour theme is not supported by this console", true],
  ["a message above captured output", "Failed to seed the bank", `--- Captured stderr call ---\n${CAUSE}`, true],
  ["what a logger wrote later", "Failed to seed the bank", `10:00:01 ${CAUSE}`, false],
  ["a message that opens like routine work", "Created bucket has the wrong owner", "the cache is not warm", true],
  ["a message that opens like source", "await checkout took an age to settle", "the cache is not warm", true],
  ["a comparison that looks like source", "refunds = 3, want 4", "the cache is not warm", true],
  ["a warning that was raised", "DeprecationWarning: utcnow is on its way out", CAUSE, true],
  ["a timeout", "context deadline exceeded", "waiting for server to shut down", false],
])("a later line does not displace %s, and follows it only while shared", (_, first, later, isShown) => {
  const [alone, label] = [labelOf(first), labelOf(`${first}\n${later}`)];
  expect(label.id).toBe(alone.id);
  expect(label.wording).toBe(isShown ? `${alone.wording}; ${later.split("\n").at(-1)}` : alone.wording);
  expect(sharedTitle(label.wording, alone)).toBe(alone.wording);
});

test.each([
  ['rows = ["2026-03-01T10:00:00Z ERROR @"]\n>  assert size == 3\nE   assert 2 == 3'],
  ["E   assert 'paid' in 'ERROR 2026-03-01 10:00:00 @'"],
])("a logger's line is no cause where a test only holds or searches it: %j", (text) => {
  expect(labelOf(`${text.replace("@", CAUSE)}\ntest_cart.py:9: AssertionError`).title).toMatch(
    /^assert .*test_cart.py:9/,
  );
});

test("a wait in a helper is placed in the test that called it", () => {
  const text = "Error Trace:\t/src/testutil.go:12\n/src/cart_test.go:90\nError:\tShould be true";
  expect(labelOf(text).title).toBe("Should be true (at cart_test.go:90)");
});

test("whatever a test was doing and printed meanwhile, the line that tells gives the error", () => {
  const doing = fc.constantFrom("Failed to seed the bank", "Unable to pay", "Error running the audit");
  const printed = fc.array(fc.constantFrom("Copying fixtures", "Waiting for the queue", "", "step 4 of 9"), {
    maxLength: 8,
  });
  const property = fc.property(doing, printed, (first, lines) => {
    expect(labelOf([first, ...lines, CAUSE].join("\n")).id).toBe(labelOf(CAUSE).id);
  });
  fc.assert(property, { seed: 26 });
});

const FRAME = "\n\tat shop.CartTest.adds(CartTest.java:21)";

test.each([
  ["a heading", `1) test pays (Shop.CartTest)\n${CAUSE}`],
  ["a frame", `dropSync (shop:fs:12:10)\n${CAUSE}`],
  ["a source statement", `throw fault;\n^\nError: ${CAUSE}`],
  [
    "a thread's description",
    `a.UncaughtError: Uncaught in Thread[id=3, name=till]${FRAME}\nCaused by:\nError: ${CAUSE}`,
  ],
  ["a warning", `Warning: could not load the theme\nError: ${CAUSE}`],
  ["routine work", `Starting the shop\nCleaning up\n${CAUSE}`],
  [
    "a gutter",
    `| Traceback (most recent call last):\n|   File "a.py", line 9, in go\n|     go()\n| ValueError: ${CAUSE}`,
  ],
  ["an escaped line break", String.raw`${CAUSE}\n (Session: 12)`],
])("%s does not hide a line that states a fault", (_, text) => expect(labelOf(text).id).toBe(labelOf(CAUSE).id));

test.each([
  ["Expected\n<string>: Cart\nto match fields: {\n.@:\nExpected\n<int>: 0\nto be >\n<int>: 1\n}", "Total", "Owner"],
  [
    "Error Trace:\ta_test.go:4\nError:\tReceived unexpected error:\ntimed out\nwaiting for the @ to open",
    "till",
    "shop",
  ],
  [`Container startup failed${FRAME}\nprobing\nError: image @ was not found`, "till", "shop"],
])("generic or open words in %j take in what failed, which tells errors apart", (text, one, other) => {
  const [first, second] = [one, other].map((name) => labelOf(text.replace("@", name)));
  expect(first.wording).toContain(one);
  expect(first.id).not.toBe(second.id);
});

test.each([
  ["an earlier message of the test", "a_test.go:3: the @ is not open\na_test.go:9: refund was not booked twice"],
  ["what was last awaited", "a_test.go:3: Waiting for the @ to open\na_test.go:9: context deadline exceeded"],
  ["an outer exception", `a.ShopException: Could not reopen our @${FRAME}\nCaused by: a.KeyException: ${CAUSE}`],
  [
    "a later sentence",
    "The shop could not store the night's receipts: Code: 244. The @ is not reachable. It may have been switched off for the night by someone",
  ],
])("a title shows %s, which tells no errors apart", (_, text) => {
  const [till, shelf] = ["till", "shelf"].map((name) => labelOf(text.replace("@", name)));
  expect(till.wording).toContain("till");
  expect(till.id).toBe(shelf.id);
  expect(sharedTitle(till.wording, shelf)).not.toMatch(/till|shelf/);
});

test.each([
  [
    "a sentence",
    `Error waiting for the shop's nightly stock count to finish: "the-shop-nightly-stock-count-run" came to its end with a stale total`,
    "stale total",
  ],
  [
    "a selector",
    `Timeout 5000ms exceeded.\nCall log:\nwaiting for ${"locator('.shop-page-body').".repeat(5)}getByLabel('Pay')`,
    "getByLabel('Pay')",
  ],
])("shortening keeps the end of %s", (_, text, end) => expect(labelOf(text).wording).toContain(end));

test("a dump that is all of a failure gives its message", () => {
  expect(labelOf("Error: {\ncode: 7,\nmessage: 'ledger is locked'\n}\nat a (/a/b.js:1:1)").title).toBe(
    "ledger is locked",
  );
});

const testify = (error, file = "a") => `Error Trace:\t/src/${file}_test.go:9\nError:\t${error}\nTest:\tTestCart\n`;
const wrapped = (outer, inner) => `a.ShopException: ${outer}${FRAME}\nCaused by: ${inner}${FRAME}`;
const clicked = (locator) =>
  `TimeoutError: locator.click: Timeout 500ms exceeded.\n\nCall log:\n\n\n- waiting for ${locator}`;

test.each([
  ["a_test.go:3: theme not found, using defaults\na_test.go:9: failed to delete the @: access denied", "till", "shop"],
  ["a_test.go:3: theme not found, using defaults\nshop.go:9: failed to delete the @: access denied", "till", "shop"],
  ["a_test.go:9: the @ key is invalid\nshop.go:4: error while stopping the till: exit status 130", "ledger", "bank"],
  ["exited with code 1\nerror: could not load the theme\nerror: failed to delete the @: access denied", "till", "shop"],
  ["Failed to reset the shop\nError: failed to delete the @: it is still in use", "ledger", "drawer"],
  ["@_test.go:9: context deadline exceeded\nwaiting for goroutines to finish", "a", "b"],
  [
    testify("Should be true", "@") + testify('"the shop said: your quota is exhausted" does not contain "ok"'),
    "a",
    "b",
  ],
  [`${testify("Should be true", "@")}http: TLS handshake error from 127.0.0.1:4: bad certificate`, "a", "b"],
  [clicked("locator('@')"), "#list", "#item"],
  [clicked("getByRole('button', { name: '@' })"), "Pay now", "Cancel"],
  [clicked("locator('li').filter({ hasText: '@' })"), "Apples", "Pears"],
  [
    "E   TimeoutError: Timeout 500ms exceeded.\nE   Call log:\nE   waiting for locator('@')\na.py:9: Error",
    "#pay",
    "#undo",
  ],
  [wrapped("Could not import the ledger", "java.nio.file.@Exception: /ledger"), "NoSuchFile", "AccessDenied"],
  [wrapped("Could not load the orders", "a.NullPointerException: null").replaceAll("Cart", "@"), "Cart", "Till"],
  [String.raw`a_test.go:9: install failed: Release rolled back\nError: @`, "unknown flag", "quota is used up"],
])("%j is two errors with %j and %j", (text, one, other) => {
  expect(labelOf(text.replaceAll("@", one)).id).not.toBe(labelOf(text.replaceAll("@", other)).id);
});

test.each([
  ["a_test.go:9: got {\nOwner: @\n}, want nil", "Ann Smith", "Bob Jones"],
  ['a_test.go:9: unexpected response: {\n"owner": "@",\n}', "ann", "bob"],
  ["a_test.go:9: unexpected pods: [\n@\n]", "cart-api", "till-db"],
  [`${testify("Should be true")}@`, "http: TLS handshake error from 127.0.0.1:4: bad certificate", ""],
  [wrapped("Error creating bean '@'", "java.lang.OutOfMemoryError: Metaspace"), "cartRepo", "tillRepo"],
  [wrapped("could not store the @", "org.sqlite.SQLiteException: database is locked"), "nightly orders", "new users"],
  ["wrong number of goroutines: @", "500", "512"],
  ["failed to download every chunk, remaining: @", "404", "399"],
])("%j is one error with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).toBe(labelOf(text.replace("@", other)).id);
});

test("a title blames no wait that other work came after", () => {
  const text = "a_test.go:3: Waiting for the till\na_test.go:5: paying now\na_test.go:9: context deadline exceeded";
  expect(labelOf(text).wording).toBe("context deadline exceeded (at a_test.go:9)");
});

test("a title's further clauses are shared alike in any order, and never leave a value without its label", () => {
  const labels = [", remaining: 2", ". Last seen: 7, total: 2", ". Last seen: 7, total: 3"].map((remark) =>
    labelOf(`the till is not open${remark}`),
  );
  for (const order of [labels, labels.toReversed(), labels.slice(0, 2)])
    expect(order.reduce(sharedTitle, undefined)).toBe("the till is not open");
});

test("an assertion that there is no error is filed under the one that there was", () => {
  expect(labelOf(`assertion failed: error is not nil: ${CAUSE}`).id).toBe(labelOf(CAUSE).id);
});

test("a database's errors in one test are told apart by their arguments", () => {
  const [lost, locked] = ["(2013, 'Lost connection to server')", "(1213, 'Deadlock found in a table')"];
  expect(labelOf(`db.OperationalError: ${lost}`).id).not.toBe(labelOf(`db.OperationalError: ${locked}`).id);
});

test("a port that is taken fails only its own caller", () => {
  const taken = (caller) => labelOf(`failed to start the ${caller}: listen tcp :80: bind: address already in use`);
  expect(taken("shop").id).not.toBe(taken("bank").id);
});

test.each([
  ["ConnectionError: ('Connection aborted.', @)", "timeout('timed out')", "gaierror(-2, 'Name not known')"],
  ["FileNotFoundError(2, 'No such file or directory', '@')", "kubectl", "docker"],
  ["Expected success, but got an error: <*errors.errorString | 0xc1>: @", "403 Forbidden", "429 Too Many Requests"],
])("%j is two errors with %j and %j, each with its words", (text, ...causes) => {
  const [one, other] = causes.map((cause) => labelOf(text.replace("@", cause)));
  expect(one.id).not.toBe(other.id);
  expect(one.wording).toContain(causes[0]);
});

test("a port is one address, with or without its host", () => {
  const taken = (address) => labelOf(`listen tcp ${address}: bind: address already in use`);
  expect(taken(":8080").id).toBe(taken("0.0.0.0:8080").id);
});
