import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mergeTests } from "@/ingest/parse/merge-tests";
import { labelFailure } from "@/lib/domain/failure/failure-label";

const titleOf = (message) => labelFailure(message, "[It] scales [aks]").title;
const PLACE = "In [It] at: /go/src/acme/test/e2e/scale.go:88 @ 06/08/26 17:02:26.599";
const goError = (text, description = "Unexpected error:") =>
  `[FAILED] ${description}\n    <*errors.withStack | 0xc000d36bb8>: \n    ${text}\n    {\n        stack: [0x1a2b3c],\n    }\noccurred\n${PLACE}`;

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
    name: "a bare matcher, to its file",
    text: `[FAILED] Expected\n    <bool>: false\nto be true\n${PLACE}`,
    title: "Expected false to be true (in scale.go)",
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
    text: "[PANICKED] Test Panicked\nIn [It] at: /usr/local/go/src/runtime/panic.go:262 @ 06/08/26 17:02:26.599\n\nruntime error: invalid memory address or nil pointer dereference\n\nFull Stack Trace\n  acme.scale()",
    title: "runtime error: invalid memory address or nil pointer dereference",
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
])("the title looks past $name", ({ text, title }) => expect(titleOf(text)).toBe(title));

test.each([
  ["addresses", "dial tcp @: i/o timeout", "10.0.3.4:443", "172.16.200.14:6443"],
  ["IPv6 addresses", "dial tcp @: i/o timeout", "[fd00::1]:443", "[2001:db8:0:1::2f]:6443"],
  ["times", "the certificate expired at @", "2026-06-08T17:02:26Z", "2026-07-11T01:00:09.123+02:00"],
  [
    "UUIDs",
    "operation @ was cancelled",
    "3f2b8a10-1c2d-4e5f-8a9b-0c1d2e3f4a5b",
    "AAAAAAAA-1111-4222-8333-BBBBBBBBBBBB",
  ],
  ["pod suffixes", 'pod "coredns-@" was evicted', "5d78c9869d-x7k2p", "66bff467f8-zqwrt"],
  ["pod suffixes that are all digits", 'pod "coredns-@" was evicted', "5d78c9869d-x7k2p", "7456749874-24567"],
  ["daemon pod suffixes", 'pod "kube-proxy-@" was evicted', "x7k2p", "bcdf4"],
  ["suffixes that look like versions", 'pod "kube-proxy-@" was evicted', "x7k2p", "v2kzq"],
  ["suffixes that look like sizes", 'pod "kube-proxy-@" was evicted', "x7k2p", "246gb"],
  [
    "cluster names with vowels",
    "Timed out waiting for Cluster @ to provision",
    "e2e-25pyvi/e2e-25pyvi",
    "e2e-wllaqu/e2e-wllaqu",
  ],
  ["CAPZ's cluster names", "no Cluster capz-e2e-@", "25pyvi/capz-e2e-25pyvi-aks", "wllaqu/capz-e2e-wllaqu-cc"],
  ["resource groups", 'resource group "capz-e2e-@-vmss" could not be deleted', "25pyvi", "opqhn1"],
  ["names drawn from all letters", 'secret "md-rollout-@-kubeconfig" not found', "ylcxvm", "opqhn1"],
  ["test namespaces", 'namespace "@" is being terminated', "pods-4821", "pods-77"],
  ["hosts in URLs", 'Get "https://@/healthz": EOF', "a-1.westus.example.com:6443", "b.eastus.example.com"],
  ["hosts in lookups", "lookup @: no such host", "api.one.example.com", "api.two.example.org"],
  ["cloud nodes", "node @ is unreachable", "ip-10-0-1-7.ec2.internal", "ip-10-0-143-22.us-west-2.compute.internal"],
  ["commits", "no image for @", "08fefff581b9", "c6c68db6aa01"],
  ["temporary folders", "open /tmp/@/kubeconfig: permission denied", "e2e123456", "tmp.Xq3Zr"],
  ["measured times", "gave up after @", "31.204s", "2m3.5s"],
  ["counts", "only @ replicas are ready", "2 of 5", "11 of 12"],
  ["line numbers", "assertion at scale.go:@ broke", "88", "131"],
  [
    "nested causes",
    'deployment "aso" is not ready after 5m0s: @',
    'Get "https://a/b": EOF',
    "context deadline exceeded",
  ],
  [
    "nested causes of another kind",
    'deployment "aso" is not ready after 5m0s: @',
    'Get "https://a/b": net/http: TLS handshake timeout',
    "client rate limiter Wait returned an error: context deadline exceeded",
  ],
])("%s do not split an error", (_, message, one, other) => {
  expect(titleOf(goError(message.replace("@", one)))).toBe(titleOf(goError(message.replace("@", other))));
});

test.each([
  ["deployments", 'deployment "@" is not ready after 5m0s', "capz-controller-manager", "capi-controller-manager"],
  ["deployments with digits", 'deployment "@" is not ready', "auth-oauth2", "auth-route53"],
  ["six-letter words", 'pool "default-@" is empty', "system", "worker"],
  ["pods of different owners", 'pod "@-x7k2p" was evicted', "kube-proxy", "calico-node"],
  ["status codes", "the registry answered with status code @", "429", "503"],
  ["status codes in Azure's words", "GET failed: RESPONSE @", "409", "429"],
  ["exit codes", "command terminated with exit code @", "1", "137"],
  ["refused and timed out", "dial tcp 10.0.0.1:443: @", "connect: connection refused", "i/o timeout"],
  ["the causes of a request", 'failed to list pods: Get "https://a/pods": @', "EOF", "connection refused"],
  ["the waits that were allowed", "not ready after @", "5m0s", "30s"],
  ["API versions", "no matches for kind Cluster in cluster.x-k8s.io/@", "v1beta1", "v1beta2"],
  ["API versions in names", "the webhook validate-@-cluster is gone", "v1alpha4", "v1beta1"],
  ["architectures", "no image tools-@", "amd64", "arm64"],
])("%s tell errors apart", (_, message, one, other) => {
  expect(titleOf(goError(message.replace("@", one)))).not.toBe(titleOf(goError(message.replace("@", other))));
});

test.each([
  {
    name: "bare matchers in two files",
    of: (file) => `Expected\n    <bool>: false\nto be true\nIn [It] at: /a/${file}.go:1`,
  },
  {
    name: "vague causes of two steps",
    of: (step) => goError("context deadline exceeded", `${step}\nUnexpected error:`),
  },
  {
    name: "two waits",
    of: (what) => `[FAILED] Timed out after 60.001s.\nwaiting for the ${what}\nExpected\n  <int>: 1`,
  },
  {
    name: "two errors that Azure spreads over lines",
    of: (code) =>
      goError(
        `PUT https://management.azure.com/subscriptions/s\n    --------------------\n    RESPONSE 409: 409 Conflict\n    ERROR CODE: ${code}\n    --------------------`,
      ),
  },
])("boilerplate does not join $name", ({ of }) => expect(titleOf(of("upgrade"))).not.toBe(titleOf(of("scale"))));

test("an ID depends on the title alone, and stays the same between releases", () => {
  // printf '"quota is used up"' | sha256sum
  expect(labelFailure(goError("quota is used up"), "a").id).toBe("4e6d83e7d4d5");
});

test.each([{ order: [0, 1, 2] }, { order: [1, 0, 2] }, { order: [2, 1, 0] }])(
  "echoes from other Ginkgo processes fold into their cause, in the order $order",
  ({ order }) => {
    const echo = "[FAILED] SynchronizedBeforeSuite failed on Ginkgo parallel process #1\nThe first function failed.";
    const messages = [goError("kind could not start"), echo, echo];
    const node = { suite: "e2e", classname: "e2e", name: "[SynchronizedBeforeSuite]", status: "failed", seconds: 1 };
    const tests = mergeTests([order.map((index) => ({ ...node, message: messages[index] }))]);
    expect(tests.map(({ message }) => titleOf(message))).toEqual(["kind could not start"]);
  },
);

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
    title: "cannot reach <address>",
  },
  {
    name: "the make target, if nothing else went wrong",
    log: `building\n${AFTERMATH}`,
    title: "make: *** [Makefile:N: test-e2e] Error 1",
  },
  {
    name: "the innermost make target",
    log: `building\nmake[1]: *** [Makefile:90: generate] Error 2\n${AFTERMATH}`,
    title: "make[N]: *** [Makefile:N: generate] Error 2",
  },
  { name: "its last line, if none reads like an error", log: "one\nout of date: go.sum", title: "out of date: go.sum" },
  {
    name: "its ending, whatever the log says",
    log: "The job timed out\nerror: interrupted",
    title: "The job timed out",
  },
  { name: "the lack of a log", log: "", title: "The job failed with no failed test, and no log says why" },
])("a run with no failed test is filed under $name", ({ log, title }) => {
  expect(labelFailure(log, null).title).toBe(title);
});

describe("for any", () => {
  const drawn = (alphabet, length) =>
    fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length });
  const generated = (length) => drawn("bcdfghjklmnpqrstvwxz2456789", length);
  const sighting = fc.record({
    pod: fc.tuple(generated(10), generated(5)).map((parts) => parts.join("-")),
    cluster: drawn("abcdefghijklmnopqrstuvwxyz0123456789", 6),
    ip: fc.ipV4(),
    port: fc.integer({ min: 1, max: 65_535 }),
    uuid: fc.uuid(),
    at: fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
    took: fc.integer({ min: 1, max: 999_999 }).map((count) => `${(count / 1000).toFixed(3)}s`),
  });
  const messagesOf = ({ pod, cluster, ip, port, uuid, at, took }) => [
    `pod "coredns-${pod}" of Cluster e2e-${cluster}/e2e-${cluster} crashed at ${at.toISOString()}`,
    `request ${uuid} failed after ${took}: dial tcp ${ip}:${port}: connection refused`,
    `request ${uuid} failed after ${took}: dial tcp ${ip}:${port}: i/o timeout`,
    `the resource group capz-e2e-${cluster} could not be deleted`,
  ];

  test("generated names, addresses and times, each error is one group", () => {
    fc.assert(
      fc.property(sighting, (values) => {
        expect(messagesOf(values).map((message) => titleOf(goError(message)))).toEqual([
          'pod "coredns-*" of Cluster <name> crashed at <time>',
          "request <uuid> failed after <duration>: dial tcp <address>: connection refused",
          "request <uuid> failed after <duration>: dial tcp <address>: i/o timeout",
          "the resource group capz-e2e-* could not be deleted",
        ]);
      }),
      { seed: 7, numRuns: 1500 },
    );
  });

  test("text, the title is one short well-formed line", () => {
    const pieces = fc.constantFrom("\n", "Expected", "Unexpected error:", "{", "}", "Error Trace:", "Error:", "\ud800");
    const text = fc.array(fc.oneof(pieces, fc.string({ unit: "binary", size: "medium" }))).map((all) => all.join(""));
    fc.assert(
      fc.property(text, fc.constantFrom("a test", null), (message, name) => {
        const { id, title } = labelFailure(message, name);
        expect(id).toMatch(/^[\w-]{12}$/);
        expect(title).toMatch(/^[^\n]{1,320}$/);
        expect(title.isWellFormed()).toBe(true);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});
