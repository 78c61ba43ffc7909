import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { SOON, startCommand, startServe } from "../support/running-command";
import { march, pathsOf, storedPaths, syncFixture } from "../support/sync-fixture";

const config = { sources: [{ url: "gs://ci" }] };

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
