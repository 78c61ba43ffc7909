import { createReadStream, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { readReports } from "@/ingest/parse/junit";
import { isCompilerError } from "@/lib/domain/failure/compiler";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { findErrors } from "@/lib/domain/failure/find-errors";
import { holdsTerms, termsOf } from "@/lib/domain/failure/matching";
import { sourcePlaceOf } from "@/lib/domain/failure/source-place";
import { goError, PLACE } from "../support/failure-texts";

/** The title of an error that has this one failure. */
const shown = ({ title, wording = title }) => wording;
const titleOf = (message) => shown(labelFailure(message, "[It] scales [aks]"));

test.each([
  { name: "Gomega's unexpected error", text: goError("quota is used up"), title: "quota is used up" },
  {
    name: "a timed-out wait",
    text: goError("the lease is held", "Timed out after 900.001s.\nExpected success, but got an error:"),
    title: "the lease is held",
  },
  {
    name: "an older Gomega, which dumps the fields first",
    text: 'Unexpected error:\n    <*errors.errorString | 0xc0002>: {\n        s: "disk is full",\n    }\n    disk is full\noccurred',
    title: "disk is full",
  },
  {
    name: "a dump that was cut short",
    text: 'Unexpected error:\n    <*errors.errorString | 0xc0002>: {\n        s: "disk is full",',
    title: "disk is full",
  },
  {
    name: "a vague cause, to what was being done",
    text: goError("context deadline exceeded", "Failed to apply the template\nUnexpected error:"),
    title: "Failed to apply the template: context deadline exceeded",
  },
  {
    name: "a bare matcher, to its place",
    text: `[FAILED] Expected\n    <bool>: false\nto be true\n${PLACE}`,
    title: "Expected false to be true (at scale.go:88)",
  },
  {
    name: "OpenShift's prefix",
    text: "fail [github.com/openshift/origin/test/extended/dns.go:112]: Jul  2 10:11:12.345: the resolver gave no answer",
    title: "the resolver gave no answer",
  },
  {
    name: "go test's own lines",
    text: "=== RUN   TestSync\n    sync_test.go:41: the cache never synced\n--- FAIL: TestSync (0.52s)",
    title: "the cache never synced",
  },
  {
    name: "testify's trace",
    text: "=== RUN   TestA\n    a_test.go:9:\n\tError Trace:\t/src/a_test.go:9\n\tError:\tReceived unexpected error:\n\t\tlease lost\n\tTest:\tTestA",
    title: "lease lost",
  },
  {
    name: "the log before a panic",
    text: "=== RUN   TestA\nstarting\npanic: assignment to entry in nil map [recovered]\ngoroutine 7 [running]:",
    title: "panic: assignment to entry in nil map",
  },
  {
    name: "Ginkgo's report of a panic",
    text: "[PANICKED] Test Panicked\nIn [It] at: /usr/local/go/src/runtime/panic.go:262 @ 06/08/26 17:02:26.599\n\nruntime error: invalid memory address or nil pointer dereference\n\nFull Stack Trace\n  acme.scale()\n    /src/scale.go:12 +0x44",
    title: "runtime error: invalid memory address or nil pointer dereference (at scale.go:12)",
  },
  {
    name: "pytest's listing",
    text: "def test_port():\n>       connect()\nE       ConnectionRefusedError: no listener\n\ntest_a.py:4: ConnectionRefusedError",
    title: "ConnectionRefusedError: no listener",
  },
  {
    name: "a Python traceback",
    text: "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    load()\nKeyError: 'region'",
    title: "KeyError: 'region'",
  },
  { name: "nothing at all, to the test", text: "", title: "No reason given: [It] scales" },
  { name: "boilerplate alone, to the test", text: "Failed", title: "No reason given: [It] scales" },
  ...[
    [
      "a wait's error",
      "[FAILED] wait for the pod: Timed out after 300.001s.\nThe pod is still pending",
      "wait for the pod: The pod is still pending",
    ],
    [
      "a spec's timeout, to its step",
      `[TIMEDOUT] A spec timeout occurred\n${PLACE}\n\nAt [By Step] attaching the disk (Step Runtime: 4m2s)`,
      "A spec timeout occurred: attaching the disk",
    ],
    [
      "a list of errors",
      'fail [a/pods.go:14]: Expected\n<[]error | len:1, cap:1>: [\n<*errors.errorString | 0xc0>{\ns: "the label is missing",\n},\n]\nto be empty',
      "the label is missing",
    ],
    [
      "go test's clean-up",
      "=== RUN   TestA\n    a_test.go:3: starting the database\n    a_test.go:9: refund was booked twice\n    a_test.go:4: stopping the database\n--- FAIL: TestA",
      "refund was booked twice",
    ],
    [
      "go test's retries",
      "a_test.go:3: dial failed, retrying\na_test.go:9: refund was booked twice",
      "refund was booked twice",
    ],
    [
      "got and want, to their place",
      "=== RUN   TestA\n    a_test.go:9: got 503, want 200\n--- FAIL: TestA",
      "got 503, want 200 (at a_test.go:9)",
    ],
    [
      "the race detector's verdict",
      "=== RUN   TestA\n==================\nWARNING: DATA RACE\nWrite at 0x00c0 by goroutine 8:\n  shop.add()\n      /src/stock.go:12 +0x44\n\nPrevious read at 0x00c0 by goroutine 7:\n  shop.total()\n      /src/cart.go:30 +0x3c\n==================\n    testing.go:1490: race detected during execution of test",
      "Data race in cart.go",
    ],
    [
      "testify's assertion, to its message",
      "a_test.go:9:\n\tError Trace:\t/src/a_test.go:9\n\tError:\tShould be true\n\tTest:\tTestA\n\tMessages:\tthe cache never warmed up",
      "the cache never warmed up",
    ],
    [
      "testify's fields on one line",
      "a_test.go:9: Error Trace: /src/a_test.go:9 Error: Not equal: expected: 4 actual : 3 Test: TestA",
      "Not equal: expected 4, actual 3 (at a_test.go:9)",
    ],
    [
      "Go's build error",
      "Build error\n# example.test/shop [example.test/shop.test]\n./cart.go:3:27: undefined: total",
      "cart.go:3:27: undefined: total",
    ],
    [
      "Jest's suite that failed to run",
      "● Test suite failed to run\n\n    Cannot find module './cart'\n\n    > 1 | require(\"./cart\");\n\n      at Object.require (a.test.js:1:1)",
      "Cannot find module './cart'",
    ],
    ["gotestsum's verdict", "Failed\nFAIL\tshop/cart [build failed]", "Package shop/cart does not compile"],
    [
      "Jest's rejected promise",
      "Error: expect(received).resolves.toBe()\n\nReceived promise rejected instead of resolved\nRejected to value: [Error: lease lost]\n    at Object.expect (/src/a.test.js:7:28)",
      "lease lost",
    ],
    [
      "Mocha's repeated message",
      "expected false to be true\nAssertionError: expected false to be true\n    at Context.<anonymous> (test/a.js:4:62)",
      "AssertionError: expected false to be true (at a.js:4)",
    ],
    [
      "Playwright's timeout",
      "a.spec.js:5:1 › pays ───\n\n    Test timeout of 3000ms exceeded.\n\n    Error: locator.click: Test timeout of 3000ms exceeded.\n    Call log:\n      - waiting for locator('#pay')\n\n        at /src/a.spec.js:5:79",
      "locator.click: Test timeout of 3000ms exceeded, waiting for locator('#pay')",
    ],
    [
      "pytest's set-up",
      'failed on setup with "a.Offline: no warehouse"\n>   connect()\nE   a.Offline: no warehouse\n\na.py:3: Offline',
      "Offline: no warehouse",
    ],
    [
      "unittest's values, to its message",
      'Traceback (most recent call last):\n  File "a.py", line 3, in test\n    self.assertTrue(done, why)\nAssertionError: False is not true : the queue is not drained',
      "AssertionError: the queue is not drained",
    ],
    [
      "an exception of any name",
      'Traceback (most recent call last):\n  File "a.py", line 3, in test\n    raise Offline(why)\nshop.db.Offline: no warehouse',
      "Offline: no warehouse",
    ],
    [
      "Java's wrappers",
      "java.lang.IllegalStateException: Failed to load the context\n\tat shop.A.b(A.java:3)\nCaused by: java.net.BindException: Address already in use\n\tat shop.C.d(C.java:9)\n\t... 12 more",
      "BindException: Address already in use",
    ],
    [
      "a wrapper that quotes its cause",
      "java.util.concurrent.ExecutionException: java.io.IOException: disk is full\n\tat shop.A.b(A.java:3)",
      "IOException: disk is full",
    ],
    [
      "JUnit's own frames",
      "org.opentest4j.AssertionFailedError: expected: <4> but was: <3>\n\tat org.junit.jupiter.api.Assertions.fail(Assertions.java:55)\n\tat app//shop.CartTest.adds(CartTest.java:21)",
      "AssertionFailedError: expected: <4> but was: <3> (at CartTest.java:21)",
    ],
    [
      "xUnit's assertion",
      "Assert.Equal() Failure\nExpected: 4\nActual:   3\n   at Shop.CartTests.Adds() in C:\\src\\CartTests.cs:line 21",
      "Assert.Equal() Failure: expected 4, actual 3 (at CartTests.cs:21)",
    ],
    [
      ".NET's wrappers",
      "System.AggregateException : One or more errors occurred.\n---- System.IO.IOException : disk is full\n   at Shop.A.B() in /src/A.cs:line 3",
      "IOException: disk is full",
    ],
    [
      "a Rust thread's name",
      "thread 'cart::adds' panicked at src/cart.rs:9:5:\nthe ledger is locked\nnote: run with `RUST_BACKTRACE=1`",
      "the ledger is locked",
    ],
    [
      "an older Rust thread's name",
      "thread 'cart::adds' panicked at 'the ledger is locked', src/cart.rs:9:5",
      "the ledger is locked",
    ],
    [
      "Rust's assertion",
      "thread 'a' panicked at src/cart.rs:9:5:\nassertion `left == right` failed\n  left: 3\n right: 4",
      "assertion `left == right` failed: left 3, right 4 (at cart.rs:9)",
    ],
    [
      "RSpec's source",
      "Failure/Error: expect(total).to eq(4)\n\n  expected: 4\n       got: 3\n\n  (compared using ==)\n./spec/cart_spec.rb:9:in `block'",
      "expect(total).to eq(4): expected 4, got 3 (at cart_spec.rb:9)",
    ],
    [
      "Minitest's heading",
      "Error:\nCartTest#test_adds:\nRuntimeError: the ledger is locked\n    test/cart_test.rb:9:in `test_adds'",
      "RuntimeError: the ledger is locked",
    ],
    [
      "a program's earlier output",
      "opening the store\nloaded 12 rows\nerror: disk is read-only\nclosing",
      "error: disk is read-only",
    ],
    [
      "Bazel's exit code",
      "exited with error code 1\n[ RUN      ] Tls.Handshake\ntls_test.cc:117: Failure\nFailed\ncertificate has expired\n[  FAILED  ] Tls.Handshake",
      "certificate has expired",
    ],
    [
      "a preamble",
      "Marked as flake until https://bugs.example/1 is fixed\n\n7 pods went back to Pending",
      "7 pods went back to Pending",
    ],
    [
      "a banner",
      "*** NON-BLOCKING FAILURE: This test failure is not terminal.\nthe route was not admitted",
      "the route was not admitted",
    ],
    [
      "Node's own frames, to the test",
      "Error: Timeout of 2000ms exceeded. For async tests, call done()\n    at listOnTimeout (internal/timers.js:554:17)",
      "Timeout of 2000ms exceeded (in [It] scales)",
    ],
    ["the test's own name", "CartTest::[It] scales [aks]\nthe ledger is locked", "the ledger is locked"],
    [
      "an error in go test's clean-up",
      "a_test.go:9: refund was booked twice\na_test.go:4: failed to clean up the bucket",
      "refund was booked twice",
    ],
  ].map(([name, text, title]) => ({ name, text, title })),
])("the title looks past $name", ({ text, title }) => expect(titleOf(text)).toBe(title));

test.each([
  ["go-first-log-line", ["refund was booked twice", "export bucket denied the write"]],
  [
    "generic-assertion",
    [
      'expect("EUR").toBe("USD") (at price.test.js:14)',
      "expect(false).toBe(true) (at session.test.js:14)",
      "reply.status == 200: assert 503 == 200 (at test_api.py:9)",
      "len(rows) == 4: assert 3 == 4 (at test_import.py:21)",
    ],
  ],
  ["wrapper-as-title", ["dns record never appeared", "disk never attached"]],
  ["test-name-as-title", ["page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:3000/"]],
  ["location-as-title", ["Expected equality of workers (3) and 4 (at pool_test.cc:24)", "certificate has expired"]],
  ["python-wrong-line", ["Exception: warehouse is offline"]],
])("the errors of %s.xml are titled by their causes", async (name, titles) => {
  const file = path.join(import.meta.dirname, `../fixtures/misread/${name}.xml`);
  const [report] = await readReports([
    { path: file, size: statSync(file).size, read: (consume) => consume(createReadStream(file)) },
  ]);
  const labels = report.cases.map((one) => labelFailure(one.message, one.name));
  expect([...new Map(labels.map((label) => [label.id, shown(label)])).values()]).toEqual(titles);
});

test("an assertion that says nothing is one error at one place, whatever its test and its values", () => {
  const idOf = (name, value, line) =>
    labelFailure(
      `[FAILED] Expected\n  <string>: ${value}\nto equal\n  <string>: Running\nIn [It] at: /${name}/wait.go:${line}`,
      name,
    ).id;
  expect(idOf("scales", "Pending", 12)).toBe(idOf("upgrades", "Failed", 12));
  expect(idOf("scales", "Pending", 12)).not.toBe(idOf("scales", "Pending", 40));
});

test("an error in the place of testify's wanted value is not hidden by the test's message", () => {
  const labelOf = (actual, wanted = "paid") =>
    labelFailure(
      `Error Trace: /a/cart_test.go:9\nError: Not equal:\nexpected: "${wanted}"\nactual  : "${actual}"\nTest: TestCart\nMessages: the order is settled`,
      "TestCart",
    );
  expect(shown(labelOf("the ledger refused this card"))).toBe(
    "the order is settled: the ledger refused this card (at cart_test.go:9)",
  );
  expect(labelOf("the ledger refused this card").id).not.toBe(labelOf("pending").id);
  expect(labelOf("cancelled").id).toBe(labelOf("pending").id);
  for (const rest of [", status: 503", "\\nIt exits if the file is not found"])
    expect(shown(labelOf(`replicas: 3${rest}`, `replicas: 2${rest}`))).toBe("the order is settled");
});

test.each(["cart.go:12", "[src/cart.rs:12]", "<autogenerated>:1"])(
  "the place %s before a message parts no error",
  (place) =>
    expect(labelFailure(`${place}: the shop has no leader`, "a").id).toBe(
      labelFailure("the shop has no leader", "b").id,
    ),
);

describe("on OpenShift", () => {
  const phase = (log) =>
    `"e2e" pod "e2e-install" failed: could not watch pod: the pod ci-op-n2nq4qw9/e2e-install failed after 28m24s (failed containers: test): ContainerFailed one or more containers exited\n\nContainer test exited with code 1, reason Error\n---\n${log}\n---\nLink to step on registry info site: https://steps.example/install`;
  const tail = (last) =>
    `ror: this line was cut\n${"Successfully copied the artifacts\n".repeat(60)}${last}\nerror: failed to execute wrapped command: exit status 1`;

  test.each([
    ["error: no quota in eastus", "error: no quota in eastus"],
    ["+ exit 1", "Step install failed"],
    [
      "Blocking test failures:\n\n\t* [sig-arch] operators should start [Serial]\n\nerror: 1 blocking fail, 30 pass",
      "Test failed: operators should start",
    ],
  ])("a step and its phase are one error when the log ends in %j", (last, title) => {
    expect(shown(labelFailure(tail(last), "Run multi-stage test e2e - e2e-install container test"))).toBe(title);
    expect(shown(labelFailure(phase(tail(last)), "Run multi-stage test pre phase"))).toBe(title);
  });

  test("a phase that is pasted on one line is found by its words, and not as a step that printed no error", async () => {
    const stored = [phase("+ exit 1"), phase(tail("error: no quota in eastus"))];
    const errors = stored.map((text) => ({ ...labelFailure(text, "Run multi-stage test pre phase"), text }));
    const pasted = stored[1].replace(/\s+/g, " ");
    const found = await findErrors(pasted, {
      byId: (id) => errors.find((error) => error.id === id),
      withWords: () => errors.filter(({ text }) => holdsTerms(text, termsOf(pasted))),
      readingAlike: (alike) => alike,
      ofSetUps: () => [],
      all: () => errors,
    });
    expect(found).toMatchObject([{ id: errors[1].id, match: "words" }]);
  });

  test("a monitor's tally is told apart by its namespace", () => {
    const label = labelFailure("6 container starts had issues", "[sig-arch] pods in ns/dns should start");
    expect(shown(label)).toBe("6 container starts had issues (in ns/dns)");
  });

  test("an operator's trouble is named by its reason", () => {
    const text =
      "2 unexpected clusteroperator state transitions during e2e test run.\n\nMay 14 16:10:15.112 E clusteroperator/dns condition/Degraded reason/NoPods status/True none";
    expect(titleOf(text)).toBe("clusteroperator/dns reported NoPods (Degraded=True)");
  });
});

const AFTERMATH = [
  "make: *** [Makefile:712: test-e2e] Error 1",
  "+ EXIT_VALUE=2",
  "Cleaning up after docker in docker.",
  '{"component":"entrypoint","error":"wrapped process failed: exit status 2","level":"error"}',
].join("\n");

test.each([
  {
    name: "its last error",
    log: `pulling\nERROR: no quota in eastus\n${AFTERMATH}`,
    title: "ERROR: no quota in eastus",
  },
  {
    name: "an error before a harmless tally",
    log: "E0608 17:02:26.599000   12 main.go:4] cannot reach 10.0.0.1:443\n12 passed, 0 failed",
    title: "cannot reach 10.0.0.1:443",
  },
  {
    name: "the make target, if nothing else went wrong",
    log: `building\n${AFTERMATH}`,
    title: "make test-e2e failed",
  },
  {
    name: "the innermost make target",
    log: `building\nmake[1]: *** [Makefile:90: generate] Error 2\n${AFTERMATH}`,
    title: "make generate failed",
  },
  { name: "its last line, if none reads like an error", log: "one\nout of date: go.sum", title: "out of date: go.sum" },
  {
    name: "its ending, whatever the log says",
    log: "The job timed out\nerror: interrupted",
    title: "The job timed out",
  },
  {
    name: "the error before make's, not the clean-up's after it",
    log: `error: image not found\n${AFTERMATH}\nsed: can't read kubeconfig`,
    title: "error: image not found",
  },
  {
    name: "a structured line's words",
    log: 'level=error msg="no quota" error="0 cores left"\nlevel=info msg="1 failed upload"',
    title: "error: no quota: 0 cores left",
  },
  {
    name: "a missing program",
    log: `./hack/e2e.sh: line 12: kind: command not found\n${AFTERMATH}`,
    title: "kind: command not found",
  },
  {
    name: "a Go test's message",
    log: `--- FAIL: TestA (0.1s)\n    a_test.go:9: refund was booked twice\nFAIL\nFAIL\tshop\t0.1s\n${AFTERMATH}`,
    title: "refund was booked twice",
  },
  {
    name: "pytest's exception",
    log: "==== FAILURES ====\n>   connect()\nE   Offline: no warehouse\n\na.py:3: Offline\n==== 1 failed, 3 passed in 0.2s ====",
    title: "Offline: no warehouse",
  },
  {
    name: "the linker's reason",
    log: "a.c:(.text+0x5): undefined reference to `total'\ncollect2: error: ld returned 1 exit status",
    title: "a.c:(.text+<hex>): undefined reference to `total'",
  },
  { name: "the lack of a log", log: "", title: "The job failed with no failed test, and no log says why" },
])("a run with no failed test is filed under $name", ({ log, title }) => {
  expect(shown(labelFailure(log, null))).toBe(title);
});

test.each([
  ["pkg/cart.go:12:3: undefined: total"],
  ["vet: pkg/cart.go:12:3: missing return"],
  ["src/cart.cc:12:3: error: 'total' was not declared in this scope"],
  ["src/cart.ts(12,3): error TS2304: Cannot find name 'total'"],
  ["[ERROR] src/Cart.java:[12,3] cannot find symbol"],
  ['cart.py:12: error: Name "total" is not defined'],
  [
    "error[E0425]: cannot find value `total`\n --> src/cart.rs:12:3",
    "src/cart.rs:12:3: error[E0425]: cannot find value `total`",
  ],
])("a build log is filed under the compiler's line %j", (line, title = line) => {
  const label = labelFailure(`building\n${line}\nerror: could not compile\n${AFTERMATH}`, null);
  expect(shown(label)).toBe(title);
  expect([label.title, title].map(isCompilerError)).toEqual([true, true]);
  expect(labelFailure(line.replace("12", "40"), null).id).toBe(label.id);
});

test.each(["error: no quota", "got 3, want 4 (at a_test.go:9)", "make build failed"])(
  "%j is no compiler's error",
  (title) => expect(isCompilerError(title)).toBe(false),
);

test.each([
  [`[FAILED] no quota\n${PLACE}`, "/go/src/acme/test/e2e/scale.go", 88],
  ["a_test.go:3: starting\na_test.go:9: no quota", "a_test.go", 9],
  [
    'File "/src/a.py", line 3, in test\nFile "/usr/lib/python3.11/json.py", line 7, in load\nValueError: no',
    "/src/a.py",
    3,
  ],
  [
    "Error: no\n at run (/src/node_modules/a/b.js:1:2)\n at Object.<anonymous> (/src/a.test.js:14:22)",
    "/src/a.test.js",
    14,
  ],
  ["tests/pool_test.cc:24\nFailed", "tests/pool_test.cc", 24],
])("the place of %j is found", (text, file, line) => expect(sourcePlaceOf(text)).toEqual({ file, line }));

test("a host and port is no place", () => expect(sourcePlaceOf("dial db.example.com:5432: refused")).toBeNull());
