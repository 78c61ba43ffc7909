import { setImmediate as letOthersRun } from "node:timers/promises";
import { distinct, groupBy } from "@/lib/base/collections";
import { database, inChunks, writeTransaction, type Database } from "@/lib/db/client";
import {
  findErrorsOfRoots,
  findErrorsWithKeys,
  findLostSamples,
  findOldestFailures,
  findSampled,
  findSamplesOf,
  findSamplesSince,
  saveJoinedErrors,
  saveSampled,
  saveShownTitles,
} from "@/lib/db/derived/error-samples";
import type { Rules } from "@/lib/db/derived/state";
import { findErrorTitles } from "@/lib/db/failures";
import { jsonList, selectArrays } from "@/lib/db/sql";
import { joinAlike, joinedTitle, keysOfError } from "@/lib/domain/failure/alike/join";
import { errorOf } from "@/lib/domain/failure/describe-error";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { placeKeyOf } from "@/lib/judge/life/edits";
import { refileFailures, type FiledFailure } from "./refile-failures";

/** Files the failures of errors that say the same under the oldest of them. It reads only the failures that were stored
 * since the last time, and joins afresh only the errors that are no older than the oldest new one. */
export async function joinErrors({ errors: named }: Rules): Promise<void> {
  const db = await database();
  const { upTo, stamp } = await findSampled(db);
  const newest = (await db.failure.findFirst({ orderBy: { id: "desc" }, select: { id: true } }))?.id ?? 0;
  const lost = await findLostSamples();
  if (newest <= upTo && lost.length === 0) return;

  const lostIds = lost.map(({ id }) => id);
  const oldest = groupBy(await findOldestFailures(upTo, newest, lostIds), ({ id }) => id);
  // The config has the last word on the errors that it names.
  for (const { name } of named) oldest.delete(errorOf(name).id);
  const known = (await findSamplesOf([...oldest.keys()])).filter(isKept);
  const knownAt = new Map(known.map(({ id, at }) => [id, at]));
  const firsts = [...oldest.values()].map(
    (own) => own.sort((a, b) => a.at - b.at || ((a.testId ?? "") < (b.testId ?? "") ? -1 : 1))[0]!,
  );
  const sampled = await takeSamples(firsts.filter(({ id, at }) => at < (knownAt.get(id) ?? Infinity)));

  const from = [...sampled, ...lost].reduce((least, { at }) => Math.min(least, at), Infinity);
  const later = from < Infinity ? (await findSamplesSince(from)).filter(isKept) : [];
  const due = [...new Map([...later, ...sampled].map((error) => [error.id, error])).values()];
  const joined = joinAlike(due, await findErrorsWithKeys(distinct(due.flatMap(keysOfError)), from));
  const before = rootsOf([...known, ...later, ...lost]);
  const roots = rootsOf([...known, ...joined]);
  const failures = await findFailuresToRefile(roots, before);

  await writeTransaction(async (tx) => {
    // Otherwise another process did these first, or has regrouped or deleted failures, and comes here next.
    if ((await findSampled(tx)).stamp !== stamp) return;
    await saveJoinedErrors(tx, joined, lostIds);
    await refileFailures(tx, failures, roots);
    await retitle(tx, distinct([...before.values(), ...roots.values()]));
    await saveSampled(tx, Math.max(upTo, newest));
  });
}

const isKept = ({ failureId }: { failureId: number | null }) => failureId !== null;
const rootsOf = (errors: readonly { id: string; rootId: string }[]) =>
  new Map(errors.map(({ id, rootId }) => [id, rootId]));

/** An error that names a place is left to `followEdits`. */
async function takeSamples(firsts: readonly { id: string; at: number; failureId: number }[]) {
  const db = await database();
  const titles = await findErrorTitles(firsts.map(({ id }) => id));
  const unplaced = firsts.filter(({ id }) => placeKeyOf(titles.get(id) ?? "") === null);
  return inChunks(unplaced, async (some) => {
    const byFailure = new Map(some.map((first) => [first.failureId, first]));
    const select = { id: true, message: true, case: { select: { name: true } } };
    const failures = await db.failure.findMany({ where: { id: { in: [...byFailure.keys()] } }, select });
    const samples = [];
    for (const { id: failureId, message, case: test } of failures) {
      // A server does this between its requests.
      await letOthersRun();
      const { id, words } = labelFailure(message, test?.name ?? null);
      const first = byFailure.get(failureId)!;
      if (words && id === first.id) samples.push({ ...first, words });
    }
    return samples;
  });
}

/** The failures still under an error that is joined to another, and those that were moved for one whose root changes. */
async function findFailuresToRefile(
  roots: ReadonlyMap<string, string>,
  before: ReadonlyMap<string, string>,
): Promise<FiledFailure[]> {
  const idsWhere = (holds: (id: string, rootId: string) => boolean) =>
    JSON.stringify([...roots].flatMap(([id, rootId]) => (holds(id, rootId) ? id : [])));
  const columns = 'id, "jobId", coalesce("ownErrorId", "errorId") AS own, "errorId"';
  const rows = await selectArrays<[number, number, string, string]>(
    ['id, "jobId", own, "errorId"'],
    `(SELECT ${columns} FROM "Failure" WHERE "errorId" IN ${jsonList("$1", "text")}
      UNION SELECT ${columns} FROM "Failure" WHERE "ownErrorId" IN ${jsonList("$2", "text")}) failures`,
    idsWhere((id, rootId) => rootId !== id),
    idsWhere((id, rootId) => rootId !== before.get(id)),
  );
  return rows.map(([id, jobId, errorId, filedAs]) => ({ id, jobId, errorId, filedAs }));
}

async function retitle(db: Database, rootIds: readonly string[]): Promise<void> {
  const groups = groupBy(await findErrorsOfRoots(db, rootIds), ({ rootId }) => rootId);
  const changes = [...groups.values()].flatMap((errors) =>
    errors.flatMap(({ id, rootId, shownTitle, ownTitle }) => {
      const title = id === rootId && errors.length > 1 ? joinedTitle(errors) : ownTitle;
      return title === shownTitle ? [] : [[id, title, ownTitle] as const];
    }),
  );
  await saveShownTitles(db, changes);
}
