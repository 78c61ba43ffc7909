import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { database } from "@/lib/db/client";
import { freshDatabase, temporaryFolder } from "../support/database";
import { addHistory, prowBucket } from "../support/prow-bucket";
import { SOON, startServe } from "../support/running-command";

const RUNS = "/api/v1/jobs/ci-e2e/runs";
const TOKEN = "a-token-for-writing";
let server, bucket, sync;

beforeAll(async () => {
  await freshDatabase();
  bucket = prowBucket(temporaryFolder(), "ci");
  addHistory(bucket, 60);
  const config = {
    sources: [{ url: bucket.folder }, { url: "/no/such/bucket" }],
    changes: [{ id: "fix", title: "Long enough to compress. ".repeat(40), mergedAt: "2026-03-02", jobs: ["*"] }],
  };
  const parsed = parseConfig(JSON.stringify(config), "test.yaml");
  sync = () => syncSources(parsed.sources, parsed);
  await sync();
  server = await startServe(["--no-sync"], { config, env: { FLAKEPROOF_TOKEN: TOKEN }, isKept: true });
});
afterAll(() => server?.kill());

describe.each([
  ["JSON", RUNS, /^application\/json/],
  ["CSV", `${RUNS}?format=csv`, /^text\/csv/],
  ["Markdown", "/api/v1/changes/fix?format=markdown", /^text\/markdown/],
  ["SVG", "/api/v1/changes/fix/chart.svg", /^image\/svg\+xml/],
])("a read of %s", (_, location, type) => {
  test("has an ETag, and is not sent again to a client that has it", async () => {
    const { headers } = await server.ask(location);
    expect(headers).toMatchObject({ "cache-control": "no-cache", "content-type": expect.stringMatching(type) });
    expect(headers["content-encoding"]).toBeUndefined();
    expect(await server.ask(location, { headers: { "if-none-match": `"other", ${headers.etag}` } })).toMatchObject({
      status: 304,
      text: "",
      headers: { etag: headers.etag, "cache-control": "no-cache", "access-control-allow-origin": "*" },
    });
    expect((await server.ask(location, { headers: { "if-none-match": '"other"' } })).status).toBe(200);
    expect(await server.ask(location, { method: "HEAD" })).toMatchObject({ text: "", headers: { etag: headers.etag } });
  });

  test.each([
    ["gzip", "gzip", gunzipSync],
    ["br, gzip", "gzip", gunzipSync],
    ["gzip;q=0", undefined, (bytes) => bytes],
    ["compress", undefined, (bytes) => bytes],
  ])("is compressed as %s allows", async (accepted, encoding, decode) => {
    const plain = await server.ask(location);
    const { headers, bytes } = await server.ask(location, { headers: { "accept-encoding": accepted } });
    expect([headers["content-encoding"], headers.vary]).toEqual([encoding, expect.stringContaining("Accept-Encoding")]);
    expect(decode(bytes).toString()).toBe(plain.text);
  });
});

test("a new run changes the ETag", async () => {
  const headers = { "if-none-match": (await server.ask(RUNS)).headers.etag };
  const { id } = bucket.addRun({ job: "ci-e2e", at: "2026-03-20T00:00Z" });
  await sync();
  expect((await server.ask(RUNS, { headers })).json().items[0].buildId).toBe(id);
});

test("an error is never a 304", async () => {
  const { status, headers } = await server.ask("/api/v1/jobs/none", { headers: { "if-none-match": "*" } });
  expect([status, headers.etag, headers["content-type"]]).toEqual([404, undefined, "application/problem+json"]);
});

test.each(["/", "/jobs/ci-e2e", "/no-such-page"])("every script of %s has the policy's new nonce", async (page) => {
  const planted = { "content-security-policy": "script-src 'nonce-planted'" };
  const [first, second] = [await server.ask(page, { headers: planted }), await server.ask(page)];
  const nonceOf = ({ headers }) => /'nonce-(.{24})'/.exec(headers["content-security-policy"])[1];
  const scripts = first.text.match(/<script[^>]*>/g);
  expect(scripts.filter((script) => !script.includes(`nonce="${nonceOf(first)}"`))).toEqual([]);
  expect(nonceOf(first)).not.toBe(nonceOf(second));
  expect(first.headers).toMatchObject({ "x-content-type-options": "nosniff", "referrer-policy": "same-origin" });
  expect(first.headers["content-security-policy"]).toContain("default-src 'self';");
  expect(first.headers["content-security-policy"]).not.toMatch(/\*|http|unsafe-eval|script-src[^;]*unsafe/);
});

test.each([
  ["a read", "GET", RUNS, undefined, "*"],
  ["a read that fails", "GET", "/api/v1/none", undefined, "*"],
  ["asking to read", "OPTIONS", RUNS, "GET", "*"],
  ["a write", "POST", "/api/v1/runs", undefined, undefined],
  ["asking to write", "OPTIONS", "/api/v1/runs", "POST", undefined],
  ["a page", "GET", "/jobs", undefined, undefined],
  ["the metrics", "GET", "/metrics", undefined, undefined],
])("from another origin, %s", async (_, method, location, askedFor, allowed) => {
  const headers = { origin: "https://example.org", ...(askedFor && { "access-control-request-method": askedFor }) };
  expect((await server.ask(location, { method, headers })).headers["access-control-allow-origin"]).toBe(allowed);
});

test.each([
  ["POST", "/api/v1/jobs", "GET, HEAD, OPTIONS"],
  ["DELETE", RUNS, "GET, HEAD, OPTIONS"],
  ["GET", "/api/v1/runs", "OPTIONS, POST"],
  ["TRACE", "/api/v1/runs", "OPTIONS, POST"],
  ["PROPFIND", "/api/v1/jobs", "GET, HEAD, OPTIONS"],
  ["POST", "/metrics", "GET, HEAD"],
])("%s %s is a 405 problem document", async (method, location, allow) => {
  const answer = await server.ask(location, { method });
  expect(answer).toMatchObject({ status: 405, headers: { allow, "content-type": "application/problem+json" } });
  expect(answer.json()).toMatchObject({ status: 405, title: "Method Not Allowed", code: "wrong-method" });
});

test.each(["/api/v1/jobs/100%", "/jobs/%E0%A4"])("the broken escape in %s is the client's fault", async (location) => {
  expect((await server.ask(location)).json()).toMatchObject({ status: 400, code: "bad-input" });
});

async function metrics() {
  const lines = (await server.ask("/metrics")).text.split("\n").filter((line) => line.startsWith("flakeproof_"));
  return Object.fromEntries(
    lines.map((line) => /^flakeproof_(.*) (\S+)$/.exec(line).slice(1)).map(([k, v]) => [k, +v]),
  );
}

test("metrics tell each source's lag and errors, though another process synced it", async () => {
  const db = await database();
  await db.source.update({ where: { url: bucket.folder }, data: { lastSyncAt: new Date(Date.now() - 86_400_000) } });
  await db.job.update({ where: { name: "ci-counted" }, data: { lastError: "Its runs could not be listed." } });
  const values = await metrics();
  expect(values).toMatchObject({
    database_up: 1,
    [`sync_lag_seconds{source="${bucket.folder}"}`]: expect.closeTo(86_400, -3),
    [`sync_error{source="${bucket.folder}"}`]: 0,
    [`sync_job_errors{source="${bucket.folder}"}`]: 1,
    'sync_error{source="/no/such/bucket"}': 1,
  });
  expect(Object.keys(values)).not.toContain('sync_lag_seconds{source="/no/such/bucket"}');
});

test("request times are labelled by pattern, whatever is asked for", async () => {
  for (const name of ["odd-1", "odd-2", "odd-3"])
    for (const start of ["/api/v1/tests/", "/api/", "/", "/_next/static/"]) await server.ask(start + name);
  const values = await metrics();
  expect(values['http_request_duration_seconds_count{method="GET",route="/api/v1/tests/[id]",status="404"}']).toBe(3);
  expect(Object.keys(values).join()).not.toContain("odd-");
});

test("the log is JSON with no secret or query, and standard output has the address alone", async () => {
  await server.ask(`/api/v1/jobs/${TOKEN}?key=pasted`, { headers: { authorization: "Bearer mistaken" } });
  await expect
    .poll(server.logs, SOON)
    .toContainEqual(expect.objectContaining({ level: "info", path: "/api/v1/jobs/[hidden]", status: 400 }));
  expect(server.stderr).not.toMatch(new RegExp(`${TOKEN}|pasted|mistaken|next\\.config`));
  expect(server.stdout).toBe(`flakeproof is at ${server.url}\n`);
});
