import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { distinct, groupBy } from "@/lib/base/collections";
import { ERROR_RULES_VERSION } from "@/lib/domain/failure/describe-error";
import { errorNamer } from "@/lib/domain/failure/named";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { shortHash } from "@/lib/base/hash";
import { saveErrorGroups } from "../store/error-groups";

/** The hash of the names that failures were filed under, and the last failure that was. */
const GROUPED_UP_TO = "failuresGroupedUpTo";
const FAILURES_AT_ONCE = 400;

/** Applies the config's error names to new failures, and to all of them when the names or the rules have changed. */
export async function regroupFailures({ errors }: Config): Promise<void> {
  const db = await database();
  const stampOf = (named: typeof errors) => shortHash(named.map(({ name, pattern }) => [name, pattern]));
  const stamp = stampOf(errors);
  const [lastStamp = stampOf([]), lastId = 0] = (await readSetting(db, GROUPED_UP_TO))?.split(" ") ?? [];
  const outdated = await db.errorGroup.findFirst({
    where: { rulesVersion: { lt: ERROR_RULES_VERSION }, failures: { some: {} } },
  });
  const isCurrent = lastStamp === stamp && !outdated;
  if (isCurrent && errors.length === 0) return;

  const name = errorNamer(errors);
  const select = { id: true, jobId: true, errorId: true, message: true, case: { select: { name: true } } };
  let after = isCurrent ? Number(lastId) : 0;
  // If this is interrupted, neither the old names nor the new ones hold for every failure.
  if (!isCurrent) await writeTransaction((tx) => writeSetting(tx, GROUPED_UP_TO, "interrupted"));
  for (;;) {
    const failures = await db.failure.findMany({
      where: { id: { gt: after } },
      orderBy: { id: "asc" },
      take: FAILURES_AT_ONCE,
      select,
    });
    if (failures.length === 0) break;
    after = failures.at(-1)!.id;
    const labelled = failures.map((failure) => {
      const own = labelFailure(failure.message, failure.case?.name ?? null);
      return { ...failure, ownId: own.id, label: name(failure.message, own) };
    });
    const moves = groupBy(
      labelled.filter(({ errorId, label }) => errorId !== label.id),
      ({ label }) => label.id,
    );
    await writeTransaction(async (tx) => {
      await saveErrorGroups(
        tx,
        labelled.map(({ label }) => label),
      );
      for (const [errorId, moved] of moves) {
        await tx.failure.updateMany({ where: { id: { in: moved.map(({ id }) => id) } }, data: { errorId } });
        // A link made before any name was given follows its own failures, wherever the rest of a named group goes.
        const formerIds = distinct(moved.flatMap((failure) => [failure.errorId, failure.ownId]));
        await tx.errorGroup.updateMany({
          where: { id: { in: formerIds.filter((id) => id !== errorId) } },
          data: { movedTo: errorId },
        });
      }
      const jobIds = distinct([...moves.values()].flat().map(({ jobId }) => jobId));
      await tx.job.updateMany({ where: { id: { in: jobIds } }, data: { revision: { increment: 1 } } });
    });
  }
  if (!isCurrent || after !== Number(lastId))
    await writeTransaction((tx) => writeSetting(tx, GROUPED_UP_TO, `${stamp} ${after}`));
}
