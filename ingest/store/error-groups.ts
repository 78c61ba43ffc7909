import type { Database } from "@/lib/db/client";
import { execute, jsonArrays } from "@/lib/db/sql";
import { ERROR_RULES_VERSION, type ErrorLabel } from "@/lib/domain/failure/describe-error";

export async function saveErrorGroups(db: Database, labels: readonly ErrorLabel[]): Promise<void> {
  if (labels.length === 0) return;
  await execute(
    db,
    // SQLite needs the WHERE to tell ON CONFLICT from a join.
    `INSERT INTO "ErrorGroup" (id, title, "rulesVersion")
     SELECT value->>0, value->>1, ${ERROR_RULES_VERSION} FROM ${jsonArrays("$1")} WHERE true
     ON CONFLICT (id) DO UPDATE SET title = excluded.title, "rulesVersion" = excluded."rulesVersion"`,
    JSON.stringify([...new Map(labels.map(({ id, title }) => [id, title.toWellFormed()]))]),
  );
}
