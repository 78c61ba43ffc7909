import type { Database } from "@/lib/db/client";
import { execute, jsonArrays, jsonList, select } from "@/lib/db/sql";
import { ERROR_RULES_VERSION, type ErrorLabel } from "@/lib/domain/failure/describe-error";
import { sharedTitle } from "@/lib/domain/failure/title/template";

/** Stores the errors of some failures. Each title keeps the values that these failures share with the earlier ones. */
export async function saveErrorTitles(db: Database, labels: readonly ErrorLabel[]): Promise<void> {
  if (labels.length === 0) return;
  const stored = await select<{ id: string; title: string }>(
    db,
    `SELECT id, title FROM "ErrorGroup" WHERE "rulesVersion" = ${ERROR_RULES_VERSION} AND id IN ${jsonList("$1", "text")}`,
    JSON.stringify([...new Set(labels.map(({ id }) => id))]),
  );
  const titles = new Map(stored.map(({ id, title }) => [id, title]));
  for (const label of labels) titles.set(label.id, sharedTitle(titles.get(label.id), label).toWellFormed());
  await execute(
    db,
    // SQLite needs the WHERE to tell ON CONFLICT from a join.
    `INSERT INTO "ErrorGroup" (id, title, "rulesVersion")
     SELECT value->>0, value->>1, ${ERROR_RULES_VERSION} FROM ${jsonArrays("$1")} WHERE true
     ON CONFLICT (id) DO UPDATE SET title = excluded.title, "rulesVersion" = excluded."rulesVersion"`,
    JSON.stringify([...titles]),
  );
}
