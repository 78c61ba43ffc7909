import { expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { parseConfig } from "@/lib/config/parse";
import { flakeproof, spawnFlakeproof } from "../support/cli";
import { dumpDatabase } from "../support/database-dump";
import { prowBucket } from "../support/prow-bucket";
import { HISTORY_RUNS, historyFixture, march, syncFixture } from "../support/sync-fixture";

const stopped = (url) => `The sync of ${url} stopped at its time limit. The next sync goes on from there.`;

function syncWithin(timeLimit, ...urls) {
  const config = parseConfig(JSON.stringify({ sources: urls.map((url) => ({ url })) }), "test.yaml");
  return syncSources(config.sources, config, { timeLimit });
}

test.each([
  { name: "downloads stall", fault: "stall", when: ({ name }) => name.includes("ci-e2e/") && name.endsWith(".xml") },
  { name: "a job's listing hangs", fault: "silence", when: ({ name }) => name === "logs/ci-e2e/" },
  { name: "the search of PRs hangs", fault: "silence", when: ({ name }) => name.endsWith("acme_widget/") },
])("when $name, the sync stops at its limit, and the next ends as one that never stopped", async ({ fault, when }) => {
  const { gcs, sync, clean } = await historyFixture();
  gcs.options.faults = (request) => (when(request) ? fault : undefined);
  const first = await syncWithin(1500, "gs://ci");
  expect(first).toMatchObject({ complete: false, failed: 0, errors: [stopped("gs://ci")] });
  expect(first.added).toBeLessThan(HISTORY_RUNS);
  gcs.options.faults = undefined;
  expect(await sync()).toMatchObject({ complete: true, added: HISTORY_RUNS - first.added, updated: 0 });
  expect(await dumpDatabase()).toEqual(clean);
});

test("a source that hangs leaves time for the next", async () => {
  const { root, bucket, gcs } = await syncFixture();
  prowBucket(root, "down");
  bucket.addRun({ job: "ci-e2e", at: march(1) });
  gcs.options.faults = ({ bucket }) => (bucket === "down" ? "silence" : undefined);
  expect(await syncWithin(6000, "gs://down", "gs://ci")).toMatchObject({ added: 1, errors: [stopped("gs://down")] });
});

test.each(["15", "0m", "2d"])("--time-limit %s is refused", async (limit) => {
  const result = await flakeproof(["sync", "--time-limit", limit]);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining("such as 90s, 15m or 2h") });
});

test("--allow-pause passes a sync that only ran out of time, but not a source that hangs or refuses", async () => {
  const { gcs } = await historyFixture();
  const sync = (...more) => spawnFlakeproof(["sync", "gs://ci", "--time-limit", "3s", ...more]);
  gcs.options.faults = () => "silence";
  expect(await sync("--allow-pause")).toMatchObject({ status: 1 });
  gcs.options.faults = () => 403;
  expect(await sync("--allow-pause")).toMatchObject({ status: 1 });
  gcs.options.faults = ({ name }) => (name === "logs/ci-e2e/" ? "silence" : undefined);
  expect(await sync("--allow-pause")).toMatchObject({ status: 0, stderr: expect.stringContaining(stopped("gs://ci")) });
  expect(await sync()).toMatchObject({ status: 1 });
});
