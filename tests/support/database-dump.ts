import { database } from "@/lib/db/client";
import { statusAt, unpackCaseIds, unpackSeconds } from "@/lib/db/packing";

const inOrder = (items, keyOf) => items.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
const without = (row, ...keys) => Object.fromEntries(Object.entries(row).filter(([key]) => !keys.includes(key)));

/** Every stored run with its tests and failures, by job and build ID. Row ids, which depend on timing, are left out. */
export async function storedRuns() {
  const db = await database();
  const byId = async (table) => new Map((await table.findMany()).map((row) => [row.id, row]));
  const [jobs, cases, lists] = [await byId(db.job), await byId(db.testCase), await byId(db.caseList)];
  const details = new Map((await db.runDetail.findMany()).map((detail) => [detail.runId, detail]));
  const failures = await db.failure.findMany();

  const runs = (await db.run.findMany()).map((run) => {
    const detail = details.get(run.id);
    const seconds = detail && unpackSeconds(detail.milliseconds);
    const tests = (detail ? unpackCaseIds(lists.get(detail.listId).caseIds) : []).map((caseId, index) => ({
      ...without(cases.get(caseId), "id", "hash", "nameHash"),
      status: statusAt(detail.statuses, index),
      seconds: seconds[index],
    }));
    const ownFailures = failures
      .filter(({ runId }) => runId === run.id)
      .map((failure) => ({
        test: cases.get(failure.caseId)?.name ?? null,
        job: jobs.get(failure.jobId)?.name,
        ...without(failure, "id", "runId", "jobId", "caseId"),
      }));
    return {
      job: jobs.get(run.jobId).name,
      ...without(run, "id", "jobId", "storedAt"),
      reports: detail?.reports ?? [],
      warnings: detail?.warnings ?? [],
      tests: inOrder(tests, JSON.stringify),
      failures: inOrder(ownFailures, JSON.stringify),
    };
  });
  return inOrder(runs, ({ job, buildId }) => `${job} ${buildId.padStart(20)}`);
}

/** What two databases must agree on to hold the same data, whenever and in whatever order they got it. */
export async function dumpDatabase() {
  const db = await database();
  const jobs = await db.job.findMany({
    select: {
      name: true,
      type: true,
      repo: true,
      synthetic: true,
      runCount: true,
      oldestAt: true,
      newestAt: true,
      source: true,
      lastError: true,
    },
  });
  return {
    jobs: inOrder(jobs, ({ name }) => name),
    runs: await storedRuns(),
    errors: inOrder(await db.storedError.findMany(), ({ id }) => id),
    sources: inOrder(await db.source.findMany({ select: { url: true, lastError: true } }), ({ url }) => url),
  };
}
