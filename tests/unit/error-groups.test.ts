import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readTests } from "@/ingest/parse/merge-tests";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { sharedTitle } from "@/lib/domain/failure/title/template";
import { goError } from "../support/failure-texts";

const titleOf = (message) => labelFailure(message, "[It] scales [aks]").title;
/** The errors of these messages, each by the title that is stored for it. */
function storedTitles(messages) {
  const titles = new Map();
  for (const label of messages.map((message) => labelFailure(message, "a test")))
    titles.set(label.id, sharedTitle(titles.get(label.id), label));
  return [...titles.values()];
}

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
  ["numbers glued to a word", "dropped internal messages@ times", "119", "7"],
  ["numbers glued to a unit", "the node has @ of memory left", "32964Ki", "812Ki"],
  ["numbered machines", "@ did not join", "worker1", "worker12"],
  ["versions in URLs", "cannot fetch https://dl.example.io/@/kubectl", "v1.33.2", "v1.34.0-rc.1"],
  ["the orders of a list", "operators @ are not available", "dns, console", "console, dns"],
  ["the orders of a bracketed list", "missing zones [@]", "east west", "west east"],
  [
    "the members of a long list",
    "operators @ are not available",
    "dns, console, ingress, storage",
    "auth, dns, etcd, node, ui",
  ],
  [
    "the orders of joined errors",
    "cleanup: [@]",
    "failed to stop a: busy, failed to stop b: gone",
    "failed to stop b: gone, failed to stop a: busy",
  ],
  [
    "the platform of a run",
    "the alert fired on p.JobType{@}",
    'Release:"4.20", Platform:"aws"',
    'Release:"4.19", Platform:"gcp"',
  ],
  ["home folders", "no binary at @/.cache/tests/mirror.gz", "/home/prow", "/tmp/home"],
  [
    "the callers of a named cause",
    '@: secret "pull-token" not found',
    "failed to sync",
    "error: could not start the job",
  ],
  ["the other fields of a response", 'the gateway said {"id":"@","message":"quota is used up"}', "north", "south"],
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
  ["waits of one unit", "not ready after @", "5m0s", "10m0s"],
  ["API versions", "no matches for kind Cluster in cluster.x-k8s.io/@", "v1beta1", "v1beta2"],
  ["API versions in names", "the webhook validate-@-cluster is gone", "v1alpha4", "v1beta1"],
  ["services", 'Get "https://@/a": EOF', "github.com", "quay.io"],
  ["repositories", "cannot fetch https://github.com/acme/@/releases/v1.2.3", "shop", "ledger"],
  ["services that are looked up", "lookup @: no such host", "github.com", "proxy.golang.org"],
  ["the words after lookup", "the lookup @", "failed", "table is full"],
  ["statuses with their phrase", "the upload gave @ Denied", "403", "401"],
  ["the members of a short list", "missing zones [@]", "east west", "north west"],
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

test.each([
  { said: ["only 2 of 5 are ready"], title: "only 2 of 5 are ready" },
  { said: ["only 2 of 5 are ready", "only 3 of 5 are ready"], title: "only N of 5 are ready" },
  { said: ["health gave 503, want 200", "health gave 500, want 200"], title: "health gave N, want 200" },
  { said: ["no answer from 127.0.0.1:5432", "no answer from 127.0.0.1:5432"], title: "no answer from 127.0.0.1:5432" },
  { said: ["no answer from 10.0.0.1:443", "no answer from 10.0.0.2:443"], title: "no answer from <address>" },
  { said: ['failed to sync: secret "a" not found'], title: 'failed to sync: secret "a" not found' },
  { said: ['failed to sync: secret "a" not found', 'secret "a" not found'], title: 'secret "a" not found' },
  { said: ['pod "coredns-x7k2p" died at 2026-06-08T17:02:26Z'], title: 'pod "coredns-*" died at <time>' },
])("a title shows what its failures share: $title", ({ said, title }) => expect(storedTitles(said)).toEqual([title]));

test.each([
  ["allowances, once the wait is named", "the till failed to print receipts within @", "30s", "2m0s"],
  ["readings at the end", "the till failed to print receipts@", ", last state: {paper: 0, ink: 4}", ""],
  [
    "ways to run out of time",
    "waiting for the shop's till to open: @",
    "Timeout exceeded",
    "Error: context deadline exceeded",
  ],
  ["pages that were searched", 'expected to find text "Paid" in "@"', "Cart Help", "Please wait"],
  ["machines in a list", "the shop is not open on nodes: @", '["north"]', '"east, west"'],
  ["names of data in brackets", "Segment [@][3] is still open", "orders", "old-carts"],
  ["classes", "@ ledger is locked", "db.BusyError:", "orm.QueryError: (driver.BusyError)"],
  ["calls of a browser's driver", "Error: @: the shop's window has been closed", "page.reload", "locator.fill"],
  ["gRPC codes before a component", "@etcdserver: no leader", "rpc error: code = Unavailable desc = ", "saving: "],
  ["methods of a request that was cut off", '@ "http://10.0.0.1/a": read tcp 10.0.0.2:1: reset by peer', "Get", "Put"],
])("one error has failures with different %s", (_, text, ...parts) =>
  expect(storedTitles(parts.map((part) => text.replace("@", part)))).toHaveLength(1),
);

test.each([
  ["a state", "the till failed to print receipts, state: @", "Jammed", "Offline"],
  ["a status code", "the till failed to print receipts, status code: @", "429", "503"],
  ["a status line", "the till answered [HTTP/1.1 @]", "503 Service Unavailable", "404 Not Found"],
  ["a host", "the till failed to print receipts, server: @", "github.com", "quay.io"],
  ["a deployment in brackets", "deployment [@] is not ready", "cart-api", "till-api"],
  ["what was awaited", "Condition not met within timeout 500. Waiting for the @", "till to open", "shop to close"],
])("failures that end in or name %s of their own stay apart", (_, text, ...parts) =>
  expect(storedTitles(parts.map((part) => text.replace("@", part)))).toHaveLength(2),
);

test("a title keeps a last value that is shared, whatever follows it and in any order", () => {
  const said = 'deployment "cart-api" is not ready after 5m0s';
  const texts = ["", ": context deadline exceeded", ', last seen: {"ready": 0, "up": 1}'].map((tail) => said + tail);
  fc.assert(
    fc.property(fc.shuffledSubarray(texts, { minLength: 2 }), (some) => {
      expect(storedTitles(some)).toEqual([said]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a long chain keeps what was being done and why it failed", () => {
  const chain = `creating the bucket: ${["signing", "routing", "queueing", "sending"].map((step) => `${step} the request to the storage service: `).join("")}connection reset by peer`;
  expect(titleOf(chain)).toMatch(/^creating the bucket: .*…: .*connection reset by peer$/);
});

test("long names of tests that give no reason stay apart", () => {
  const idOf = (driver) => labelFailure("", `${"volumes ".repeat(20)}${driver}${" should mount".repeat(20)}`).id;
  expect(idOf("nfs")).not.toBe(idOf("iscsi"));
});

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
    const { tests } = readTests([order.map((index) => ({ ...node, message: messages[index] }))]);
    expect(tests.map(({ message }) => titleOf(message))).toEqual(["kind could not start"]);
  },
);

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

  test("order of arrival, the titles are the same", () => {
    const value = fc.constantFrom("1", "22", '"a"', '"a b"', '"c d e"', `"${"long ".repeat(30)}"`);
    const lead = fc.constantFrom(
      "",
      "Error: ",
      "Error: TimeoutError: ",
      "failed to pay: ",
      "failed to load the till: ",
    );
    const ending = fc.constantFrom("", " (2 tries left)", ": context deadline exceeded", ': Get "https://a/b": EOF');
    const message = fc.oneof(
      fc.tuple(value, value).map(([got, want]) => `got ${got}, want ${want}`),
      fc
        .tuple(lead, fc.nat(1), ending)
        .map(([before, count, after]) => `${before}till "a" is not ready for ${count} carts${after}`),
    );
    const orders = fc
      .array(message, { minLength: 2, maxLength: 6 })
      .chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })));
    fc.assert(
      fc.property(orders, ([one, other]) => {
        expect(storedTitles(one).sort()).toEqual(storedTitles(other).sort());
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  test("text, the title is one short well-formed line", () => {
    const pieces = fc.constantFrom(
      "\n",
      "Expected",
      "Unexpected error:",
      "{",
      "}",
      "Error Trace:",
      "Error:",
      "\ud800",
      "\ue100",
      ": ",
      "E   assert ",
      "a.py:3: ",
      " == ",
      "got 12 ",
      '"',
    );
    const text = fc.array(fc.oneof(pieces, fc.string({ unit: "binary", size: "medium" }))).map((all) => all.join(""));
    fc.assert(
      fc.property(text, fc.constantFrom("a test", null), (message, name) => {
        const { id, title, wording = title } = labelFailure(message, name);
        expect(id).toMatch(/^[\w-]{12}$/);
        for (const shown of [title, wording]) {
          expect(shown).toMatch(/^[^\n\ue000-\uf8ff]{1,120}$/);
          expect(shown.isWellFormed()).toBe(true);
        }
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});
