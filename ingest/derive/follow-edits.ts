import { groupBy } from "@/lib/base/collections";
import type { Config } from "@/lib/config";
import { database, inChunks, writeTransaction } from "@/lib/db/client";
import { findErrorTitles } from "@/lib/db/failures";
import { findJobsById, findJobsStamp } from "@/lib/db/jobs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { jsonList, selectArrays, timeCell } from "@/lib/db/sql";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { loadHistory } from "@/lib/history";
import { areOneAssertion, findSuccessions, placeKeyOf, rootsOf, type PlacedFailure } from "@/lib/judge/life/edits";
import { refileFailures } from "./refile-failures";

/** The setting that holds the jobs' stamp as it was when edits were last followed. */
const FOLLOWED = "editsFollowedAt";

type Row = [
  id: number,
  jobId: number,
  filedAs: string,
  ownId: string,
  at: number,
  branch: string | null,
  repo: string | null,
  pull: number | null,
  testId: string,
];

/** Files the failures of an error whose test was edited under the error that it was before, and takes them back if the
 * former one is seen again. Says whether any failure moved. */
export async function followEdits(config: Config): Promise<boolean> {
  const stamp = await findJobsStamp();
  if (stamp === (await readSetting(await database(), FOLLOWED))) return false;
  const titles = await findErrorTitles();
  const alike = [...groupBy(titles.keys(), (id) => placeKeyOf(titles.get(id)!))].filter(
    ([key, ids]) => key !== null && ids.length > 1,
  );
  const rows = await findFailuresOf(alike.flatMap(([, ids]) => ids));
  const jobs = await findJobsById([...new Set(rows.map(([, jobId]) => jobId))]);
  const renamed = (await loadHistory({ config, now: Date.now() }, jobs, { from: 0 })).findRenamedTests();
  const failures = rows.map(([id, jobId, filedAs, errorId, at, branch, repo, pull, testId]) => ({
    ...{ id, jobId, filedAs, errorId, at, pull },
    branch: `${repo} ${branch}`,
    testId: renamed.get(testId) ?? testId,
  }));
  const successions = [...groupBy(failures, ({ errorId }) => placeKeyOf(titles.get(errorId) ?? "")).values()].flatMap(
    findSuccessions,
  );
  const masked = await findMaskedTitles(failures, successions.flat());
  const titlesOf = (id: string) => ({ masked: masked.get(id) ?? id, shared: titles.get(id) ?? "" });
  const roots = rootsOf(successions.filter(([former, later]) => areOneAssertion(titlesOf(former), titlesOf(later))));

  return writeTransaction(async (db) => {
    // Otherwise a run was stored or regrouped meanwhile, and whoever did that comes here next.
    if ((await findJobsStamp(db)) !== stamp) return false;
    const hasMoved = await refileFailures(db, failures, roots);
    await writeSetting(db, FOLLOWED, await findJobsStamp(db));
    return hasMoved;
  });
}

/** The failures in tests that these errors have, with those that an edit has filed under another. */
function findFailuresOf(errorIds: readonly string[]): Promise<Row[]> {
  return selectArrays<Row>(
    [
      'f.id, f."jobId", f."errorId", coalesce(f."ownErrorId", f."errorId")',
      timeCell("f.at"),
      'r.branch, r.repo, r.pull, t."testId"',
    ],
    `"Failure" f JOIN "Run" r ON r.id = f."runId" JOIN "TestCase" t ON t.id = f."caseId" WHERE f."errorId" IN ${jsonList("$1", "text")}`,
    JSON.stringify(errorIds),
  );
}

/** A stored title keeps the values that its failures share, so the masked one is made again from a failure's text. */
async function findMaskedTitles(failures: readonly (PlacedFailure & { id: number })[], errorIds: readonly string[]) {
  const wanted = new Set(errorIds);
  const samples = new Map(failures.flatMap(({ errorId, id }) => (wanted.has(errorId) ? [[errorId, id]] : [])));
  const db = await database();
  const select = { errorId: true, ownErrorId: true, message: true, case: { select: { name: true } } };
  const found = await inChunks([...samples.values()], (ids) =>
    db.failure.findMany({ where: { id: { in: ids } }, select }),
  );
  return new Map(
    found.map(({ errorId, ownErrorId, message, case: test }) => {
      const label = labelFailure(message, test?.name ?? null);
      const id = ownErrorId ?? errorId;
      // An error that the config names has the same words as no other.
      return [id, label.id === id ? label.title : id];
    }),
  );
}
