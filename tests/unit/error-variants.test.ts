import { expect, test } from "vitest";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const labelOf = (text) => labelFailure(text, "a test");
const CAUSE = "ledger licence key is invalid";
const stack = (...calls) => calls.map((call) => `${call}(0xc0001, {0x2, 0x3})\n\t/src/a.go:12 +0x2ef`).join("\n");
const leak = (...calls) => `    check.go:9: Leaked goroutine: goroutine 7 [select]:\n${stack(...calls)}`;
const [TILL, BANK] = ["shop.example/till.(*Till).run", "shop.example/bank.poll"];
const REFUSED = "on 10.0.0.1:53: read udp 10.0.0.2:4444->10.0.0.1:53: read: connection refused";

test.each([
  ["@", `${leak(TILL)}\n${leak(BANK)}`, `${leak("time.Sleep", BANK)}\n${leak(TILL)}`],
  ["Unexpected goroutines running after all test(s).\n1 instances of:\n@", stack(BANK), stack("sync.Wait", BANK)],
  ["block @ is corrupted", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01BX5ZZKBKACTAV9WEVGEMMVRZ"],
  ["the licence expired on @", "Jan 2, 2026", "February 13, 2026"],
  [`@ ${REFUSED}`, "lookup shop.example", 'Get "https://bank.example": dial tcp: lookup bank.example'],
  [`@Error: ${CAUSE}\n    at pay (/src/a.js:1:2)`, "", "Unhandled promise rejection: "],
  [`Initialization method Shop.Tests.@ threw exception. System.IO.IOException: ${CAUSE}.`, "Pay", "Ship"],
  ["the licence expired on @", "Friday, Jan 2, 2026 3:04:05 PM", "Sat, Sept 12, 2026 at 11:04 AM"],
  [
    'Error: expect(received).not.toThrow()\n\nError message: "connect ECONNREFUSED 127.0.0.1:5432"\n    at a (/src/@.js:1:2)',
    "cart",
    "stock",
  ],
])("%j is one error with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).toBe(labelOf(text.replace("@", other)).id);
});

test.each([
  ["@", leak("time.Sleep", TILL), leak("time.Sleep", BANK)],
  ["cannot call read@ on a closed till", "Int32", "Int64"],
  ["the till has no @ address", "IPv4", "IPv6"],
  ["Test failed: TestPay@", "1", "2"],
  ["lookup @ on 10.0.0.1:53: no such host", "shop.example", "bank.example"],
  ["TypeError: fetch failed\n    at pay (/src/a.js:1:2) {\n  [cause]: Error: @\n}", "read ECONNRESET", "bad port"],
  ["column AddressLine@ does not exist", "1", "2"],
  ["ClassNotFoundException: shop.Migration@", "12", "13"],
  ["the till rejects the firmware of @, 2048", "Marker 3", "Decoder 12"],
  [
    "Error: Matcher did not succeed in 1000ms\n ❯ @.test.ts:5:16\nCaused by: AssertionError: expected false to be true // Object.is equality",
    "cart",
    "stock",
  ],
])("%j is two errors with %j and %j", (text, one, other) => {
  expect(labelOf(text.replace("@", one)).id).not.toBe(labelOf(text.replace("@", other)).id);
});

test.each([
  `Error Trace:\ta_test.go:3\nError:\tTarget error should be in err chain:\nexpected: "no funds"\nin chain: "${CAUSE}"`,
  `Error: expect(received).not.toThrow()\n\nError name: "Error"\nError message: "${CAUSE}"\n    at a (/src/a.js:1:2)`,
  `java.lang.AssertionError:\nExpecting code not to raise a throwable but caught\n  "java.io.IOException: ${CAUSE}\n\tat a.B.c(B.java:3)`,
  `E   assert 1 == 0\nE    +  where 1 = <Result ValueError('${CAUSE}')>.exit_code\n\na.py:9: AssertionError`,
  `E   assert 1 == 0\nE    +  where 1 = CompletedProcess(args=['a'], stderr='${CAUSE}\\n').returncode\n\na.py:9: AssertionError`,
  `Error: Request failed with status code 409\n{"message":"${CAUSE}"}\n    at a (/src/a.js:1:2)`,
  `E   ApiException: (403)\nE   Reason: Forbidden\nE   HTTP response body: {"error":{"reason":"${CAUSE}"}}`,
  `The data provider specified for Shop\\CartTest::testPay is invalid.\nRuntimeException: ${CAUSE}`,
  `Error Trace:\ta_test.go:3\nError:\tReceived unexpected error:\n${CAUSE}\nTest:\tTestPay\n${leak(TILL)}`,
  `${leak(TILL)}\npanic: ${CAUSE}`,
  `    a_test.go:3: ${CAUSE}\n${leak(TILL).replace("check.go", "panic.go")}`,
  `${leak(TILL)}\n    a_test.go:3: ${CAUSE}`,
  `E   assert 1 == 0\nE    +  where 1 = CompletedProcess(args=['a'], stderr='UserWarning: cannot use the old till\\n${CAUSE}\\n').returncode\n\na.py:9: AssertionError`,
])("the title names the error behind %j", (text) => expect(labelOf(text).title).toContain(CAUSE));

test.each([
  'upload got status 500\n{"level":"info","msg":"cannot close the till"}',
  'upload got status 500\n{"log.level":"info","message":"cannot close the till"}',
  'upload got status 500\nrequest body: {"message":"my till is not paid for"}',
  'upload got status 500\n{"description":"a red till","price":3}',
  'upload got status 401\n{"message":"invalid key for the till: horseBatteryStaple"}',
])("JSON that is no reason, or may quote a credential, stays out of the title: %j", (text) => {
  expect(labelOf(text).title).toBe(text.split("\n")[0]);
});

test.each([429, 503])("a status of %i is one error, whose title may show its body", (status) => {
  const [one, other] = ["carts", "stock"].map((name) =>
    labelOf(`upload got status ${status}\n{"message":"cannot list ${name} for now"}`),
  );
  expect(one.id).toBe(other.id);
  expect(one.wording).toContain("cannot list carts");
});

test("an ID is that of its title as it is quoted, so a link holds in a database that is built anew", () => {
  const title = "No module named 'till'";
  expect(labelOf(title)).toMatchObject(errorOf(title));
});
