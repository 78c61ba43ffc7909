import { setImmediate as letOthersRun } from "node:timers/promises";
import { groupBy } from "@/lib/base/collections";
import { database, writeTransaction } from "@/lib/db/client";
import { GROUPED_BY, type Rules } from "@/lib/db/derived/state";
import { dropErrorWords } from "@/lib/db/derived/error-words";
import { newVersion } from "@/lib/db/jobs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { errorNamer } from "@/lib/domain/failure/named";
import { saveErrorLinks, saveErrors } from "../store/error-links";
import { groupingOf } from "./rules";

const FAILURES_AT_ONCE = 400;

/** Groups the failures that `recordRules` marked as due. Its progress is stored, so any process can take it up. */
export async function regroupFailures(rules: Rules): Promise<void> {
  const grouping = groupingOf(rules);
  const name = errorNamer(rules.errors);
  const moves = new Moves();
  for (;;) {
    const progress = await readSetting(await database(), GROUPED_BY);
    const [wanted, after] = progress?.split(" ") ?? [];
    if (wanted !== grouping || after === undefined) return;
    const failures = await labelFailuresAfter(Number(after), name);
    await writeTransaction(async (db) => {
      // Another process did these first, or has recorded other rules.
      if ((await readSetting(db, GROUPED_BY)) !== progress) return;
      const moved = failures.filter(({ errorId, error }) => errorId !== error.id);
      await saveErrors(db, failures);
      await saveErrorLinks(db, moves.add(moved));
      for (const [errorId, same] of groupBy(moved, ({ error }) => error.id))
        await db.failure.updateMany({ where: { id: { in: same.map(({ id }) => id) } }, data: { errorId } });
      // Edits are followed afresh afterwards.
      const edited = { id: { in: failures.map(({ id }) => id) }, ownErrorId: { not: null } };
      await db.failure.updateMany({ where: edited, data: { ownErrorId: null } });
      if (failures.length > 0) await dropErrorWords(db);
      const jobs = { id: { in: moved.map(({ jobId }) => jobId) } };
      await db.job.updateMany({ where: jobs, data: { revision: newVersion() } });
      // Later failures were stored under these rules.
      const isDone = failures.length < FAILURES_AT_ONCE;
      await writeSetting(db, GROUPED_BY, isDone ? grouping : `${grouping} ${failures.at(-1)!.id}`);
    });
  }
}

async function labelFailuresAfter(id: number, name: ReturnType<typeof errorNamer>) {
  const db = await database();
  const failures = await db.failure.findMany({
    where: { id: { gt: id } },
    orderBy: { id: "asc" },
    take: FAILURES_AT_ONCE,
    select: { id: true, jobId: true, errorId: true, message: true, case: { select: { name: true } } },
  });
  const labelled = [];
  for (const { message, case: test, ...failure } of failures) {
    // This also runs in the server's own process, whose requests must not wait for a whole batch.
    await letOthersRun();
    const own = labelFailure(message, test?.name ?? null);
    labelled.push({ ...failure, own, error: name(message, own) });
  }
  return labelled;
}

/** Where errors' failures have gone. A link to an error that was split leads to the largest part. */
class Moves {
  private readonly counts = new Map<string, number>();
  private readonly leaders = new Map<string, { id: string; count: number }>();

  /** Gives where each of these failures' former errors now leads. */
  add(failures: readonly { errorId: string; error: { id: string } }[]): Map<string, string> {
    for (const { errorId, error } of failures) {
      const count = (this.counts.get(`${errorId} ${error.id}`) ?? 0) + 1;
      this.counts.set(`${errorId} ${error.id}`, count);
      if (count >= (this.leaders.get(errorId)?.count ?? 0)) this.leaders.set(errorId, { id: error.id, count });
    }
    return new Map(failures.map(({ errorId }) => [errorId, this.leaders.get(errorId)!.id]));
  }
}
