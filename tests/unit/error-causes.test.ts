import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { readBuildLog } from "@/ingest/parse/build-log";
import { isCompilerError } from "@/lib/domain/failure/compiler";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { goError, PLACE } from "../support/failure-texts";

const idOf = (text, name = "a test") => labelFailure(text, name).id;
const titleOf = (text, name = "a test") => labelFailure(text, name).wording;
const kubectl = (stderr) =>
  `[FAILED] error running /usr/bin/kubectl --namespace=shop-12 exec cart -- date:\nCommand stdout:\n\nstderr:\n${stderr}\n\nerror:\nexit status 1\n${PLACE}`;
const oc = (stderr) =>
  goError(`Error running oc --kubeconfig=/a apply:\nStdOut>\nok\nStdErr>\n${stderr}\nexit status 1`);
const pytest = (error, file = "a") => `>       go()\nE       ${error}\n\n${file}.py:3: Error`;
const goTest = (...lines) => `=== RUN   TestA\n${lines.join("\n")}\n--- FAIL: TestA (0.1s)`;

test.each([
  [kubectl("Warning: v1 is old\nerror: unknown field foo"), "unknown field foo"],
  [kubectl("+ nc db 80\nnc: connection refused\ncommand terminated with exit code 1"), "nc: connection refused"],
  [
    kubectl("command terminated with exit code 7"),
    "kubectl exec failed: command terminated with exit code 7 (at scale.go:88)",
  ],
  [oc("Unable to connect to the server: EOF"), "Unable to connect to the server: EOF"],
  [pytest("OSError: [Errno 98] Address in use"), "OSError: [Errno 98] Address in use"],
  ["the package has [no test files]", "the package has [no test files]"],
  [
    pytest(
      "requests.exceptions.ConnectionError: HTTPConnectionPool(host='localhost', port=81): Max retries exceeded with url: /a (Caused by NewConnectionError('<urllib3.connection.HTTPConnection object at 0x7f>: Failed to establish a new connection: [Errno 111] Connection refused'))",
    ),
    "ConnectionError: localhost:81: [Errno 111] Connection refused",
  ],
  [goTest("a_test.go:9: the cart is empty", "t.go:85: 2026-01-01 09:27:39.144 [debu] stopped"), "the cart is empty"],
  [
    goTest("a_test.go:9: the cart is empty", "log.go:5: 2026-01-01T00:00:00Z\tERROR\tserving failed"),
    "the cart is empty",
  ],
  [`[FAILED] Alerts fired:\n\nalert DiskFull fired for 9 seconds with labels: {a="b"}`, "Unexpected alert DiskFull"],
  [
    "/a/suite.go:12\nExpected\n    <int>: 1\nto equal\n    <int>: 4\n/a/cart.go:51",
    "Expected 1 to equal 4 (at cart.go:51)",
  ],
  [
    "Error: Command failed: node a.js\nERROR: Error: the row is missing\n    at run (a.test.js:2:2)",
    "the row is missing",
  ],
  ["ERROR See the manual\nFATAL failed to start: dns is down", "FATAL failed to start: dns is down"],
  ["No test result found\na_test.go:9: STACKS\na_test.go:10: -----", "No test result found (at a_test.go:10)"],
  ["a_test.go:2: the cart is invalid a_test.go:3: the stock is invalid", "the stock is invalid"],
  [
    goError(
      `cleaning up: the ${"very ".repeat(9)}old shop was not deleted: timed out waiting for the condition, 2 pods remain (&errors.errorString{s:"x"})`,
    ),
    `cleaning up: the ${"very ".repeat(9)}old shop was not deleted: 2 pods remain`,
  ],
])("the cause is found and kept whole, case %#", (text, title) => expect(titleOf(text)).toBe(title));

test.each([
  ['pods "subpath-test-@" not found', "x7kq", "4s1d"],
  ['pods "execpod@" is forbidden', "4kx9z", "tvbnm"],
  ['claim "csi-hostpath@" is not bound', "4kx9z", "tvbnm"],
  ["no pod started on kind-@", "worker", "worker2"],
  ['nodes exist for a cluster with the name "test-@"', "amerit", "o8dk2s"],
  ["no builder in project e2e-test-@", "build-timing-7xk2p", "cli-hbzmg"],
  ["no such size in '@'", "uksouth", "eastus2"],
  ["no capacity in @", "us-east-1a", "europe-west4-b"],
  ["connect ECONNREFUSED @:8099", "127.0.0.1", "::1"],
  ["topic @ is gone", "Xk-Fq_ZsQhWbLmNoPqRsTg", "aBcDeFgHiJkLmNoP"],
  ['@ "https://127.0.0.1:1/a": dial tcp 127.0.0.1:1: i/o timeout', "Get", "Post"],
  ['@ "https://127.0.0.1:1/api/v1": dial tcp 127.0.0.1:1: connect: connection refused', "listing: Get", "adding: Put"],
  [
    "listing events: @",
    "context deadline exceeded",
    "client rate limiter Wait returned an error: rate: Wait(n=1) would exceed context deadline",
  ],
  [
    "found unexpected goroutines:\n[Goroutine @, with a.run on top of the stack:",
    "1 in state select",
    "9 in state sleep",
  ],
])("%j is one error with %j and %j", (text, one, other) => {
  expect(idOf(goError(text.replace("@", one)))).toBe(idOf(goError(text.replace("@", other))));
});

test.each([
  ["the probe-@ check broke", "http", "grpc"],
  ["@ is missing", "clusterctl", "clusteradm"],
  ["@ is missing", "ValidatingAdmissionPolicy", "AWSEBSCSIDriverOperator"],
  ['namespace "kube-@" is gone', "system", "public"],
  ["found unexpected goroutines:\n[Goroutine 1 in state select, with @ on top of the stack:", "a.run", "b.watch"],
])("%j is two errors with %j and %j", (text, one, other) => {
  expect(titleOf(goError(text.replace("@", one)))).toContain(one);
  expect(idOf(goError(text.replace("@", one)))).not.toBe(idOf(goError(text.replace("@", other))));
});

test.each([
  pytest("Failed: Timeout >60.0s", "@"),
  pytest("IndexError: list index out of range", "@"),
  pytest("TypeError: 'NoneType' object is not subscriptable", "@"),
  "TypeError: Cannot read properties of undefined (reading 'id')\n    at add (/src/@.ts:9:5)",
  '[FAILED] Timed out after 300.000s.\nExpected Pod to be in <v1.PodPhase>: "Running"\nIn [It] at: /a/@.go:1',
  "org.awaitility.core.ConditionTimeoutException: Condition with a.B was not fulfilled within 9 seconds.\n\tat a.B.c(@.java:8)",
])("a stock phrase is told apart by its place, and not by its test: %j", (text) => {
  const [cart, stock] = [text.replace("@", "cart"), text.replace("@", "stock")];
  expect(idOf(cart)).not.toBe(idOf(stock));
  expect(idOf(cart)).toBe(idOf(cart, "another test"));
});

test.each([
  ["[sig-arch] platform pods in ns/@ should not fail to start", "2 container starts had issues", 1],
  ["[sig-arch] all containers in ns/@ must have a policy", "pods/a containers[b] should have a policy", 2],
])("two namespaces that fail %j with %j have %i errors", (name, text, count) => {
  expect(new Set(["dns", "etcd"].map((space) => idOf(text, name.replace("@", space)))).size).toBe(count);
});

describe("a build log", () => {
  const MAKE = "make: *** [Makefile:4: build] Error 1\n";
  const COMPILER = "pkg/a.go:12:3: undefined: replicas";
  const NOISE = "removing a container that the job had started\n".repeat(2000);
  async function titleOfLog(log, chunkSize = 65_536) {
    const chunks = log.match(new RegExp(`[^]{1,${chunkSize}}`, "g")).map((chunk) => Buffer.from(chunk));
    const { tail } = await readBuildLog({
      path: "log",
      size: log.length,
      read: (consume) => consume(Readable.from(chunks)),
    });
    return titleOf(tail, null);
  }

  test.each(["go: ", "main.go:12:2: "])("blames the module proxy, not the code, after %j", async (lead) => {
    const line = "k8s.io/api@v0.31.0: reading https://proxy.golang.org/k8s.io/api/@v/v0.31.0.zip: 502 Bad Gateway";
    const title = await titleOfLog(`go: downloading a v1\n${lead}${line}\n${MAKE}`);
    expect(title).toBe("Downloading Go modules from proxy.golang.org: 502 Bad Gateway");
    expect(isCompilerError(title)).toBe(false);
  });

  test("blames the code for an import that no module provides", async () => {
    expect(isCompilerError(await titleOfLog(`a.go:3:2: no required module provides package b\n${MAKE}`))).toBe(true);
  });

  test.each([97, 4096, 1_000_000])(
    "has its compiler's error found far above the end, in chunks of %i",
    async (size) => {
      const log = `${NOISE}${COMPILER}\n${MAKE}${NOISE}error: no such container\n`;
      expect(await titleOfLog(log, size)).toBe(COMPILER);
    },
  );

  test("is not filed under a compiler's error that the job got past", async () => {
    expect(await titleOfLog(`${COMPILER}\n${NOISE}error: no quota\n${MAKE}`)).toBe("error: no quota");
  });
});

const assertion = (line, error) =>
  `cart_test.go:${line}:\nError Trace: cart_test.go:${line}\nError: ${error}\nTest: TestA`;

test.each([
  ["the heading of an output", "** stderr **\nthe till is not open\n** /stderr **", "the till is not open"],
  [
    "a step that is named after its error",
    goTest("kuttl/harness/a: case.go:1: could not find the till", "kuttl/harness/a: case.go:2: failed in step 0-open"),
    "could not find the till",
  ],
  [
    "an exit status whose output a later assertion quotes",
    goTest(
      assertion(4, "Received unexpected error:\nexit status 1"),
      assertion(5, String.raw`"level=fatal msg=\"the till is not open\"\n" does not contain "paid"`),
    ),
    "error: the till is not open",
  ],
  [
    "a helper that was told to stop",
    `[FAILED] Opening the shop: Told to stop trying after 0.2s.\nthe till has no drawer\n${PLACE}`,
    "Opening the shop: the till has no drawer",
  ],
  [
    "a helper that fails in the teardown",
    goTest("cart_test.go:4: could not pay", "shop.go:8: Deleting the shop", "shop.go:9: failed to save its logs"),
    "could not pay",
  ],
  [
    "a post-mortem",
    goTest("cart_test.go:4: could not pay", "a_test.go:8: --------post-mortem--------", "a_test.go:9: status error: 7"),
    "could not pay",
  ],
  [
    "Mocha's advice",
    "Timeout of 2000ms exceeded. For async tests, call done",
    "Timeout of 2000ms exceeded (in a test)",
  ],
  [
    "an exception's fields",
    '<BadLog nodes=a(1) first="ERROR [main] till.cc:35 - the drawer is not shut">',
    "BadLog: the drawer is not shut",
  ],
  [
    "an element's looks",
    `Element <a class="${"wide ".repeat(20)}" id="pay"> is not clickable`,
    'Element <a id="pay"> is not clickable',
  ],
])("the title looks past %s", (_, text, title) => expect(titleOf(text)).toBe(title));
