import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { POSTGRES_SERVER } from "../support/database";
import { SOON, startCommand, startServe } from "../support/running-command";
import { march, pathsOf, storedPaths, syncFixture } from "../support/sync-fixture";

const SECRET = "the hook's secret";
const underPull = (number) => `pr-logs/pull/acme_widget/${number}`;

/** A GitHub that knows nothing, and lists the PRs that it was asked about. */
async function askedPulls() {
  const asked = [];
  const github = createServer(({ url }, response) => {
    asked.push(Number(/^\/repos\/acme\/widget\/pulls\/(\d+)$/.exec(url)?.[1]));
    response.writeHead(404, { "content-type": "application/json" }).end("{}");
  });
  await once(github.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("GITHUB_API_URL", `http://127.0.0.1:${github.address().port}`);
  onTestFinished(() => void (github.close(), vi.unstubAllEnvs()));
  return asked;
}

/** A server that does not poll. On PostgreSQL it only queues its tasks, so a worker stands beside it. */
async function startHooked(config) {
  const env = { FLAKEPROOF_WEBHOOK_SECRET: SECRET, FLAKEPROOF_LOG_LEVEL: "debug" };
  const worker = POSTGRES_SERVER ? startCommand(["worker"], { config, env }) : null;
  const server = await startServe(["--no-sync"], { config, env });
  if (worker) await expect.poll(() => worker.events("round"), SOON).toHaveLength(1);

  async function announce({ path }) {
    const link = `https://prow.example/view/gs/ci/${path}`;
    const body = JSON.stringify({ repository: { full_name: "acme/widget" }, target_url: link });
    const signature = `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;
    const headers = { "x-github-event": "status", "x-hub-signature-256": signature };
    expect((await server.ask("/api/v1/webhook", { method: "POST", headers, body })).status).toBe(202);
  }
  return { server, announce, finished: () => (worker ?? server).events("task").map(({ pull }) => pull?.pull) };
}

test.each([
  ["a bucket", ({ url }) => url],
  ["a directory", ({ folder }) => folder],
])("a task syncs its one job from %s, looks up its PR, and says nothing of the source", async (_, urlOf) => {
  const { bucket } = await syncFixture();
  const asked = await askedPulls();
  const { server, announce, finished } = await startHooked({ sources: [{ url: urlOf(bucket) }], issues: [] });
  const sources = async () => (await server.ask("/api/v1/health")).json().sources;
  const before = await sources();
  const run = bucket.addRun({ job: "pull-e2e", at: march(1), under: underPull(7), alias: false });
  bucket.addRun({ job: "pull-e2e-other", at: march(2), under: underPull(7) });

  await announce(run);
  await expect.poll(finished, SOON).toEqual([7]);
  expect([await storedPaths(), asked, await sources()]).toEqual([pathsOf(run), [7], before]);
  expect(await server.stop()).toBe(0);
});

test("repeats of a task merge while they wait, but not with the one that has begun", async () => {
  const { bucket, gcs } = await syncFixture();
  await askedPulls();
  const { announce, finished } = await startHooked({ sources: [{ url: bucket.url }] });
  const [first, last] = [7, 8].map((pull) =>
    bucket.addRun({ job: "pull-e2e", at: march(pull), under: underPull(pull) }),
  );
  let release;
  const released = new Promise((resolve) => (release = resolve));
  gcs.options.faults = () => released;

  await announce(first);
  await expect.poll(() => gcs.load.now, SOON).toBeGreaterThan(0);
  for (const run of [first, first, first, last]) await announce(run);
  release();
  await expect.poll(finished, SOON).toContain(8);
  expect(finished()).toEqual([7, 7, 8]);
});

test("a sync is followed up, and what goes wrong there is a warning in its summary", async () => {
  const { bucket } = await syncFixture();
  bucket.addRun({ job: "pull-e2e", at: march(1), under: underPull(7) });
  const config = { sources: [{ url: bucket.url }], changes: [{ repo: "acme/widget", pull: 7, jobs: ["pull-e2e"] }] };
  const sync = startCommand(["sync", "--json"], { config });
  expect([await sync.ended, JSON.parse(sync.stdout)]).toMatchObject([
    0,
    { complete: true, added: 1, warnings: [expect.stringContaining("GitHub did not answer")] },
  ]);
});
