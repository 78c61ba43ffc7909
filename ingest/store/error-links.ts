import type { Database } from "@/lib/db/client";
import { execute, jsonArrays } from "@/lib/db/sql";
import type { ErrorLabel } from "@/lib/domain/failure/describe-error";
import { saveErrorTitles } from "./error-titles";

/** Says where a link to each of these errors leads once it has no failure of its own. */
export async function saveErrorLinks(db: Database, links: ReadonlyMap<string, string>): Promise<void> {
  const moved = [...links].filter(([from, to]) => from !== to);
  if (moved.length === 0) return;
  await execute(
    db,
    `UPDATE "ErrorGroup" SET "movedTo" = value->>1 FROM ${jsonArrays("$1")} WHERE "ErrorGroup".id = value->>0`,
    JSON.stringify(moved),
  );
}

/** Stores some failures' errors. Where the config names one, the error of the failure's own text leads to it. */
export async function saveErrors(db: Database, labels: readonly { own: ErrorLabel; error: ErrorLabel }[]) {
  await saveErrorTitles(
    db,
    labels.flatMap(({ own, error }) => (own.id === error.id ? error : [own, error])),
  );
  await saveErrorLinks(db, new Map(labels.map(({ own, error }) => [own.id, error.id])));
}

export function findFailuresOfRun(db: Database, runId: number) {
  const select = { errorId: true, flaky: true, message: true, case: { select: { name: true } } };
  return db.failure.findMany({ where: { runId }, select });
}

export type RunFailures = Awaited<ReturnType<typeof findFailuresOfRun>>;

/** Newer rules may read another text from the same files. Each former error then leads to its test's new one,
 * and a victim's to what the run now fails with. */
export async function linkRereadErrors(db: Database, runId: number, former: RunFailures): Promise<void> {
  const present = await findFailuresOfRun(db, runId);
  const byTest = new Map(present.map((failure) => [failure.case?.name, failure.errorId]));
  const byText = new Map(present.map(({ message, errorId }) => [message, errorId]));
  const cause = present.find(({ flaky }) => !flaky)?.errorId;
  const links = former.map(({ errorId, message, case: test }) => {
    return [errorId, byText.get(message) ?? byTest.get(test?.name) ?? cause ?? errorId] as const;
  });
  await saveErrorLinks(db, new Map(links));
}
