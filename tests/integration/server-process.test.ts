import { once } from "node:events";
import { request } from "node:http";
import path from "node:path";
import { expect, test } from "vitest";
import { freshDatabase, temporaryFolder } from "../support/database";
import { SOON, startCommand, startServe } from "../support/running-command";
import { march, pathsOf, storedPaths, syncFixture } from "../support/sync-fixture";

const config = { sources: [{ url: "gs://ci" }] };

test("past the rate limit the answer is 429, but not for health and static files", async () => {
  await freshDatabase();
  const env = { FLAKEPROOF_RATE_LIMIT: "2", FLAKEPROOF_TRUST_PROXY: "loopback", FLAKEPROOF_LOG_LEVEL: "warn" };
  const server = await startServe(["--no-sync"], { env });
  const [script] = /\/_next\/static\/[^"]+\.js/.exec((await server.ask("/")).text);
  expect((await server.ask("/api/v1/jobs")).status).toBe(200);
  const refused = await server.ask("/api/v1/jobs");
  expect(refused.headers).toMatchObject({
    "content-type": "application/problem+json",
    "retry-after": expect.stringMatching(/^([1-9]|[1-5]\d|60)$/),
    "access-control-allow-origin": "*",
  });
  expect([refused.status, refused.json()]).toMatchObject([429, { status: 429, code: "rate-limited" }]);
  const others = [["/"], ["/api/v1/health"], [script], ["/", { headers: { "x-forwarded-for": "192.0.2.1" } }]];
  const answers = await Promise.all(others.map((question) => server.ask(...question)));
  expect(answers.map(({ status }) => status)).toEqual([429, 200, 200, 200]);
  expect([await server.stop(), server.stderr]).toEqual([0, ""]);
});

test.each([
  ["serve", { FLAKEPROOF_RATE_LIMIT: "lots" }, /FLAKEPROOF_RATE_LIMIT must be a number/],
  ["serve", { FLAKEPROOF_TRUST_PROXY: "nginx" }, /FLAKEPROOF_TRUST_PROXY must be/],
  ["serve", { FLAKEPROOF_LOG_LEVEL: "loud" }, /FLAKEPROOF_LOG_LEVEL must be one of debug, info/],
  ["worker", {}, /queue in PostgreSQL, and this database is SQLite/],
])("%s with %o on SQLite says why not, and exits 2", async (name, env, reason) => {
  const DATABASE_URL = `file:${path.join(temporaryFolder(), "test.db")}`;
  const command = startCommand([name], { env: { ...env, DATABASE_URL, PORT: "0" } });
  expect([await command.ended, command.stdout, command.stderr]).toEqual([2, "", expect.stringMatching(reason)]);
});

test("SIGTERM lets a request finish, stops the background sync, and exits 0", async () => {
  const { bucket, gcs } = await syncFixture({ faults: () => "silence" });
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  const server = await startServe([], { config, env: { FLAKEPROOF_TOKEN: "a-token" } });
  await expect.poll(() => gcs.load.now, SOON).toBeGreaterThan(0);

  const form = new FormData();
  for (const [key, value] of Object.entries({ job: "unit", build: "1", result: "passed" })) form.set(key, value);
  const encoded = new Response(form);
  const headers = { ...Object.fromEntries(encoded.headers), authorization: "Bearer a-token", expect: "100-continue" };
  const upload = request(`${server.url}/api/v1/runs`, { method: "POST", headers });
  await once(upload, "continue");
  const ended = server.stop();
  await expect.poll(() => server.ask("/api/v1/health").catch(({ code }) => code), SOON).toBe("ECONNREFUSED");
  const [response] = await once(upload.end(Buffer.from(await encoded.arrayBuffer())), "response");
  expect([response.resume().statusCode, response.headers.connection, await ended]).toEqual([201, "close", 0]);
  await expect.poll(() => gcs.load.now, SOON).toBe(0);
  expect(server.logs().filter(({ level }) => level !== "info")).toEqual([]);
});

test("a background process that dies is started again, and ends with its server", async () => {
  const { bucket, gcs } = await syncFixture();
  const run = bucket.addRun({ job: "ci-e2e", at: march(1) });
  const server = await startServe([], { config });
  await expect.poll(() => server.events("round"), SOON).toMatchObject([{ complete: true, added: 1 }]);
  expect(await storedPaths()).toEqual(pathsOf(run));

  // With a queue, the round would not be repeated so soon.
  const restarted = () => gcs.requests.length + server.events("worker").length;
  const before = restarted();
  process.kill(server.events("round")[0].pid, "SIGKILL");
  await expect.poll(restarted, SOON).toBeGreaterThan(before);
  server.child.kill("SIGKILL");
  expect(await server.ended).toBe("SIGKILL");
});

test.each([
  ["in a sync", () => "silence", ({ gcs }) => gcs.load.now],
  ["between syncs", undefined, ({ watcher }) => watcher.stdout.includes("1 run added")],
])("sync --watch exits 0 on SIGTERM %s", async (_, faults, isThere) => {
  const { bucket, gcs } = await syncFixture({ faults });
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  const watcher = startCommand(["sync", "--watch"], { config });
  await expect.poll(() => isThere({ gcs, watcher }), SOON).toBeTruthy();
  expect([await watcher.stop(), watcher.stderr]).toEqual([0, ""]);
});
