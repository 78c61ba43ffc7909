import { createReadStream } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { restoreBackup } from "@/ingest/backup/restore";
import { dropOldDetail } from "@/ingest/store/retention";
import { recordEnd, recordProgress } from "@/ingest/store/sync-state";
import { currentContext } from "@/lib/config/context";
import { database, disconnect, writeTransaction } from "@/lib/db/client";
import { distinct } from "@/lib/base/collections";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { HOUR, toIso } from "@/lib/base/time";
import { listDurations } from "@/lib/reports/job/durations";
import { getError, listErrorRuns, listErrors } from "@/lib/reports/failure/errors";
import { listJobs } from "@/lib/reports/job/jobs";
import { getTest, listTests } from "@/lib/reports/failure/tests";
import { getVariants, listVariantRuns } from "@/lib/reports/job/variants";
import { listChangePoints } from "@/lib/reports/job/shifts";
import { getJson } from "../support/api";
import { freshDatabase, ROOT, temporaryFolder } from "../support/database";
import { seededRandom } from "../support/random";
import { hourly, runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const PAGE = { limit: 1000 };
const tally = async (query = {}) =>
  (await listErrors(currentContext(), { ...PAGE, ...query })).items.map(
    ({ title, failures }) => `${failures} ${title}`,
  );
const failing = (job, hour, message = "no quota") => runAt(job, hour, { tests: { boots: message } });

async function everyPage(list, limit) {
  const items = [];
  for (let cursor; cursor !== null;) {
    const page = await list({ limit, cursor });
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("on any dates, the figures across jobs are those of a plain count of the runs", async () => {
  const random = seededRandom(11);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [names, messages] = [
    ["boots", "scales from old", "drains from old"],
    ["no quota", "lease lost", "bad token"],
  ];
  const resultOf = () => pick([null, null, null, pick(messages), { status: "flaky", message: pick(messages) }]);
  const runs = ["ci-a", "ci-b", "ci-c", "ci-d"].flatMap((job) =>
    hourly(job, 60, () => ({
      branch: pick(["main", "main", "old", null]),
      labels: { os: pick(["linux", "windows"]) },
      tests: Object.fromEntries(names.filter(() => random() < 0.8).map((name) => [name, resultOf()])),
      ...(random() < 0.1 && { result: "aborted" }),
    })),
  );
  setConfig({ variants: [{ test: "from (?<from>old)" }] });
  await storeRuns(runs);
  const nameOf = ({ job, buildId }) => `${job} ${buildId}`;

  for (const [first, last] of [
    [0, 59],
    [0, 5],
    [17, 41],
    [30, 31],
    [50, 99],
  ]) {
    const range = { from: START + first * HOUR, to: START + last * HOUR };
    const inRange = runs.filter(({ at }) => at >= range.from && at <= range.to).sort((a, b) => b.at - a.at);
    const results = inRange.flatMap((run) => run.tests.map((test) => ({ ...test, run })));
    const runsOf = (some) => distinct(some.map(({ run }) => run));
    const costOf = (some) => runsOf(some.filter(({ status, run }) => status === "failed" && run.result === "failed"));
    const countOf = (some, wanted) => some.filter(({ status }) => status === wanted).length;

    const errors = await everyPage((paging) => listErrors(currentContext(), { ...range, ...paging }), 1);
    expect(errors.map(({ title }) => title).sort()).toEqual(
      distinct(results.flatMap((one) => one.message ?? [])).sort(),
    );
    expect(errors).toEqual(errors.toSorted((a, b) => b.failedRuns - a.failedRuns));
    for (const { id, title, ...listed } of errors) {
      const own = results.filter(({ message }) => message === title);
      expect(listed).toMatchObject({ failures: own.length, runs: runsOf(own).length, failedRuns: costOf(own).length });
      const hitRuns = await everyPage((paging) => listErrorRuns(currentContext(), { id, ...range, ...paging }), 7);
      expect(hitRuns.map(nameOf)).toEqual(runsOf(own).map(nameOf));
      const { timeline } = await getError(currentContext(), { id, ...range });
      expect(timeline.reduce((sum, { hit }) => sum + hit, 0)).toBe(runsOf(own).length);
      expect(timeline.reduce((sum, { runs }) => sum + runs, 0)).toBe(
        inRange.filter((run) => run.result !== "aborted" || runsOf(own).includes(run)).length,
      );
    }

    const tests = (await listTests(currentContext(), { ...range, ...PAGE })).items;
    expect(tests).toHaveLength(distinct(results.flatMap(({ name, message }) => (message ? name : []))).length);
    for (const listed of tests) {
      const own = results.filter(({ name }) => name === listed.name);
      const counts = { passed: countOf(own, "passed"), failed: countOf(own, "failed"), flaky: countOf(own, "flaky") };
      expect(listed).toMatchObject({ ...counts, failedRuns: costOf(own).length });
      expect(await getTest(currentContext(), { id: listed.id, ...range })).toMatchObject(listed);
      expect((await listTests(currentContext(), { ...range, ...PAGE, kind: listed.kind })).items).toContainEqual(
        listed,
      );
    }

    const labelled = results.filter(
      ({ name, run }) => name.endsWith("old") && run.labels.os === "linux" && run.result !== "aborted",
    );
    const { matrix } = await getVariants(currentContext(), { ...range, rows: "os", columns: "from" });
    const failed = countOf(labelled, "failed");
    expect(matrix.cells.find(({ row }) => row === "linux")).toMatchObject({ failed, passed: labelled.length - failed });
    const label = ["os=linux", "from=old"];
    const labelledRuns = await everyPage(
      (paging) => listVariantRuns(currentContext(), { ...range, label, ...paging }),
      25,
    );
    expect(labelledRuns.map(nameOf)).toEqual(runsOf(labelled).map(nameOf));
  }
});

test("a report shows a new or changed run at once, and a new process shows the same", async () => {
  await storeRuns([failing("ci-a", 0), failing("ci-b", 0)]);
  expect(await tally()).toEqual(["2 no quota"]);
  await storeRuns([failing("ci-a", 0, "lease lost"), failing("ci-b", 1), failing("ci-c", 1)], { tidy: false });
  expect(await tally()).toEqual(["3 no quota", "1 lease lost"]);
  await storeRuns([]);
  await disconnect();
  expect(await tally()).toEqual(["3 no quota", "1 lease lost"]);
});

test("the job list follows a job's runs, its name and its last sync", async () => {
  const listed = async () =>
    (await listJobs(currentContext(), PAGE)).items.map(({ name, runs, lastError }) => [name, runs, lastError]);
  await storeRuns([failing("ci-a", 0)]);
  expect(await listed()).toEqual([["ci-a", 1, null]]);
  setConfig({ aliases: { "ci-a": "ci-b" } });
  await storeRuns([]);
  expect(await listed()).toEqual([["ci-b", 1, null]]);
  await recordEnd("gs://ci", null, new Map([["ci-b", "Access denied."]]));
  expect(await listed()).toEqual([["ci-b", 1, "Access denied."]]);
});

test("a small project is current during a sync", async () => {
  const jobs = Array.from({ length: 30 }, (_, index) => `ci-${index}`);
  await recordProgress("gs://ci", new Date(), { runsDone: 0, runsFound: 30 });
  await storeRuns(
    jobs.map((job) => failing(job, 0)),
    { tidy: false },
  );
  const seen = async () => (await getJson("/errors")).items[0].failures;
  expect(await seen()).toBe(30);
  expect(await tally({ job: "ci-9" })).toEqual(["1 no quota"]);

  await storeRuns([failing("ci-8", 1, "lease lost")], { tidy: false });
  expect(await getError(currentContext(), { id: errorOf("lease lost").id })).toMatchObject({ jobs: ["ci-8"] });
  await storeRuns([]);
  expect(await seen()).toBe(30);
});

test("an edit of the config's variants applies at once", async () => {
  await storeRuns([runAt("ci-a", 0, { tests: { "upgrades from old": null } })]);
  expect((await getVariants(currentContext(), {})).labels).toEqual([]);
  setConfig({ variants: [{ test: "from (?<from>\\w+)" }] });
  expect((await getVariants(currentContext(), {})).labels).toMatchObject([
    { label: "from", values: [{ value: "old", passed: 1 }] },
  ]);
});

test("a running process sees a backup that is restored over its database", async () => {
  const [prisma, file] = [path.join(ROOT, "prisma"), path.join(temporaryFolder(), "backup")];
  await storeRuns([failing("ci-a", 0, "lease lost")]);
  await backUpToFile(prisma, file);
  await freshDatabase();
  await storeRuns([failing("ci-b", 0)]);
  expect(await tally()).toEqual(["1 no quota"]);
  await restoreBackup(prisma, { name: file, input: createReadStream(file) }, { force: true });
  expect((await listErrors(currentContext(), PAGE)).items).toMatchObject([{ title: "lease lost", jobs: ["ci-a"] }]);
});

test("a failure whose run's tests were dropped still counts for its error", async () => {
  await storeRuns([failing("ci-a", 0)]);
  await dropOldDetail({ retentionDays: 1 });
  const [{ id }] = (await listErrors(currentContext(), PAGE)).items;
  expect(await getError(currentContext(), { id })).toMatchObject({
    runs: 1,
    samples: [{ test: "boots", message: "no quota" }],
  });
});

test("durations are paged past runs that have none, and judged alike on every page", async () => {
  const describe = (hour) => (hour > 20 && hour < 50 ? { finishedAt: null } : { minutes: hour === 15 ? 90 : 30 });
  await storeRuns(hourly("ci-a", 53, describe));
  const runs = await everyPage((paging) => listDurations(currentContext(), { job: "ci-a", ...paging }), 2);
  expect(runs.map(({ buildId }) => Number(buildId))).toEqual([52, 51, 50, ...[...Array(21).keys()].reverse()]);
  expect(runs.filter(({ outlier }) => outlier)).toMatchObject([{ buildId: "15" }]);
});

test("a glob that would take a backtracking engine hours is answered", async () => {
  await storeRuns([failing(`ci-${"a".repeat(70)}`, 0)]);
  expect((await getVariants(currentContext(), { job: `${"*a".repeat(25)}b` })).labels).toEqual([]);
});

test("every answer across jobs says whether it is complete", async () => {
  const runs = Array.from({ length: 200 }, (_, index) => ({ ...failing(`ci-${index}`, 0), labels: { os: "linux" } }));
  await storeRuns(runs.slice(0, 1));
  const [[error], [failed]] = [(await getJson("/errors")).items, (await getJson("/tests")).items];
  const subjects = [`/errors/${error.id}`, `/tests/${failed.id}`].flatMap((one) => [one, `${one}/runs`]);
  const paths = ["/errors", "/tests", ...subjects, "/variants", "/variants/runs?label=os=linux", "/digest"];
  const claims = async () => distinct((await Promise.all(paths.map(getJson))).map(({ complete }) => complete));
  expect(await claims()).toEqual([true]);

  await recordProgress("gs://ci", new Date(), { runsDone: 1, runsFound: 200 });
  expect(await claims()).toEqual([false]);
  await storeRuns(runs, { tidy: false });
  expect(await claims()).toEqual([false]);
  await recordEnd("gs://ci", null, new Map());
  expect([await claims(), await tally()]).toEqual([[true], ["200 no quota"]]);
  setConfig({ errors: [{ name: "Quota", pattern: "quota" }] });
  expect(await claims()).toEqual([false]);
});

test("a shift's sides tell running from lost at the time of asking", async () => {
  const describe = (hour) => (hour === 39 ? { result: null } : hour >= 20 ? { failureText: "no quota" } : {});
  await storeRuns(hourly("ci", 40, describe));
  const afterAt = async (hour) => {
    const context = { ...currentContext(), now: START + hour * HOUR };
    return (await listChangePoints(context, { job: "ci", ...PAGE })).items;
  };
  expect(await afterAt(40)).toMatchObject([
    { buildId: "20", after: { failed: 19, excluded: { running: 1, lost: 0 } } },
  ]);
  expect(await afterAt(99)).toMatchObject([{ before: { passed: 20 }, after: { excluded: { running: 0, lost: 1 } } }]);
});

test("a running process follows a database that is rolled back, and then takes another course", async () => {
  const compare = async () => (await getJson(`/compare?job=ci&at=${toIso(START + HOUR)}`)).after;
  await storeRuns([runAt("ci", 0)]);
  const earlier = await (await database()).job.findFirst();
  async function rollBack() {
    await writeTransaction(async (db) => {
      await db.run.deleteMany({ where: { buildId: { not: "0" } } });
      await db.job.updateMany({ data: { revision: earlier.revision, summary: earlier.summary } });
    });
  }
  const later = [1, 2, 3, 4];
  await storeRuns(later.map((hour) => failing("ci", hour)));
  expect([await compare(), await tally()]).toMatchObject([{ passed: 0, failed: 4 }, ["4 no quota"]]);
  await rollBack();
  await storeRuns(later.map((hour) => (hour === 1 ? failing("ci", hour, "lease lost") : runAt("ci", hour))));
  expect([await compare(), await tally()]).toMatchObject([{ passed: 3, failed: 1 }, ["1 lease lost"]]);
  await rollBack();
  expect([await compare(), await tally()]).toMatchObject([{ passed: 0, failed: 0 }, []]);
});
