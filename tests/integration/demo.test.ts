import { readdirSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { storeDemoIssues, writeDemo } from "@/ingest/demo";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { loadConfig } from "@/lib/config";
import { database } from "@/lib/db/client";
import { countOutcomes, isCounted, outcomeOf, secondsOf } from "@/lib/domain/run/run";
import { DAY } from "@/lib/base/time";
import { getBoard } from "@/lib/reports/board/board";
import { getError, listErrors } from "@/lib/reports/failure/errors";
import { getChangeReport } from "@/lib/reports/change/changes";
import { getVariants } from "@/lib/reports/job/variants";
import { slowThreshold } from "@/lib/stats/durations";
import { findStretches } from "@/lib/stats/shifts";
import { freshDatabase, temporaryFolder } from "../support/database";

const now = Date.now();
let config, summary, runs;

const runsOf = (job) => runs.filter((run) => run.job.name === job);

beforeAll(async () => {
  await freshDatabase();
  process.env.FLAKEPROOF_CONFIG = (await writeDemo(temporaryFolder(), now)).configPath;
  config = loadConfig();
  await storeDemoIssues(now);
  summary = await syncSources(config.sources, config);
  const include = { job: true, failures: { include: { error: true } } };
  runs = (await (await database()).run.findMany({ include, orderBy: { at: "asc" } })).map((row) => ({
    ...row,
    at: row.at.getTime(),
    startedAt: row.startedAt?.getTime() ?? null,
    finishedAt: row.finishedAt?.getTime() ?? null,
    batch: [],
    outcome: outcomeOf(row.result, row.at.getTime(), now),
  }));
});

test("the demo syncs cleanly, as synthetic runs that link nowhere", () => {
  expect(summary).toMatchObject({ complete: true, warnings: [], errors: [], added: runs.length });
  expect(runs.length).toBeGreaterThan(900);
  expect(runs.filter((run) => !run.synthetic || run.url !== null || (run.finishedAt ?? run.at) > now)).toEqual([]);
});

test.each([
  ["ha-management-cluster", "Gone", ["improved", "improved"]],
  ["longer-timeouts", "Still happening", ["not-improved"]],
  ["retry-image-pulls", "Too early to tell", ["inconclusive"]],
  ["new-cni-version", "Worse", ["regressed"]],
])("%s is %s, and its jobs are %j", async (id, headline, verdicts) => {
  const { overall, comparisons } = await getChangeReport(currentContext(), { id });
  expect([overall.headline, comparisons.map(({ verdict }) => verdict)]).toEqual([headline, verdicts]);
});

test("the fixed error is one group, and ends with the change", () => {
  const { error, mergedAt } = config.changes.find(({ id }) => id === "ha-management-cluster");
  const failures = runs.flatMap((run) => run.failures).filter(({ message }) => message.includes(error));
  expect(new Set(failures.map(({ errorId }) => errorId)).size).toBe(1);
  expect(failures.filter(({ at }) => at >= mergedAt)).toEqual([]);
});

test.each(["main", "release-1-8", "release-1-9"])("the missing image is a stretch of failures on %s", (branch) => {
  const counted = runsOf(`periodic-nimbus-e2e-${branch}`).filter(isCounted);
  const stretches = findStretches(counted.map(({ outcome }) => outcome === "passed"));
  expect(stretches.map(({ passed }) => passed === 0)).toEqual([false, true, false]);
});

const errorSaying = async (words) =>
  (await listErrors(currentContext(), { from: 0, limit: 100 })).items.find(({ title }) => title.includes(words));

test.each([
  ["could not join", "new", ["1423 linked open"]],
  ["control plane machines", "active", ["1187 linked open"]],
  ["load balancer", "active", ["1291 suggested open"]],
  ["pod sandbox", "active", []],
  ["ImagePullBackOff", "fixing", ["1393 linked open"]],
  ["GPU driver", "verifying", ["1303 linked closed"]],
  ["is not ready after", "gone", ["1201 linked closed"]],
  ["certificate has expired", "gone", ["1363 linked closed"]],
  ["from zero", "returned", ["1213 linked closed"]],
  ["missing from the gallery", "quiet", ["1379 linked closed"]],
])("the error that says %j is %s, with the issues %j", async (words, state, issues) => {
  const error = await errorSaying(words);
  expect([error.state, error.issues.map((one) => `${one.number} ${one.match} ${one.state}`)]).toEqual([state, issues]);
  expect(error.issues.filter(({ url }) => !new URL(url).host.endsWith(".example"))).toEqual([]);
});

test("a release branch fails until its cherry-pick, and a fix that held for a time comes undone", async () => {
  const storyOf = async (words) => (await getError(currentContext(), await errorSaying(words))).story;
  const picked = await storyOf("certificate has expired");
  expect(picked.filter(({ kind }) => kind === "fix-merged").map(({ branch }) => branch)).toEqual([
    "main",
    "release-1.9",
  ]);
  expect(picked.filter(({ kind, url }) => kind.startsWith("fix") && url !== null)).toEqual([]);
  expect((await storyOf("from zero")).slice(-2).map(({ kind }) => kind)).toEqual(["gone", "returned"]);
});

test("a PR broke a job, another brought in a flake, and a third error came from outside", async () => {
  const onsetOf = async (words) => (await getError(currentContext(), await errorSaying(words))).onset;
  expect(await onsetOf("VolumeSnapshotClass")).toMatchObject({ kind: "pull", suspects: [{ pull: 1399, url: null }] });
  expect((await onsetOf("pod sandbox")).suspects.slice(0, 3).map(({ pull }) => pull)).toContain(1365);
  expect(await onsetOf("could not join")).toMatchObject({
    kind: "outside",
    changed: [{ name: "env KUBERNETES_VERSION", before: "v1.36.1", after: "v1.36.2" }],
  });
});

test("the board has jobs that are failing, a recovery and an outage", async () => {
  const { failing, recovered, outages } = await getBoard(currentContext(), {});
  const names = (rows) => rows.map(({ job }) => job.replace("periodic-nimbus-", ""));
  expect(names(failing)).toEqual(expect.arrayContaining(["managed-main", "managed-release-1-9", "storage-main"]));
  expect(names(recovered)).toContain("gpu-main");
  const { id } = await errorSaying("RegionUnavailable");
  expect(outages.filter(({ errorIds }) => errorIds.includes(id))).toHaveLength(1);
});

test("runs end in every way there is", () => {
  expect(Object.values(countOutcomes(runs))).not.toContain(0);
  const kinds = new Set(runs.map(({ failureKind }) => failureKind));
  expect(kinds).toEqual(new Set([null, "tests", "timeout", "clone", "outside"]));
  expect(runs.some(({ outcome, failures }) => outcome === "passed" && failures.some(({ flaky }) => flaky))).toBe(true);
});

test("one finished run and one running are slow", () => {
  const all = runsOf("periodic-nimbus-e2e-main");
  const limit = slowThreshold(all.filter(({ outcome }) => outcome === "passed").map((run) => secondsOf(run, now)));
  expect(all.filter((run) => secondsOf(run, now) > limit).map(({ outcome }) => outcome)).toEqual(["passed", "running"]);
});

test("writing again on another day replaces the runs", async () => {
  const folder = temporaryFolder();
  const job = "periodic-nimbus-e2e-main";
  await writeDemo(folder, now - 400 * DAY);
  await writeDemo(folder, now);
  const written = readdirSync(path.join(folder, "synthetic-ci-logs/logs", job));
  expect(written.sort()).toEqual(runsOf(job).map(({ buildId }) => buildId));
});

test("a variant stands apart in the default window", async () => {
  const { values } = (await getVariants(currentContext(), {})).labels.find(({ label }) => label === "storage");
  expect(values[0]).toMatchObject({ value: "Snapshots", standsApart: "worse" });
});
