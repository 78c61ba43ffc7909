import { findImportsWithoutTests } from "@/lib/db/failures";
import type { PlacedJob } from "./place-change";

/** The IDs of a job's runs that were imported without tests, and so cannot show whether they had an error. Their passes
 * are among them, since counting only those would make any error look gone. */
export async function findRunsWithoutTests({ job, runs }: PlacedJob): Promise<Set<number>> {
  const imported = runs.flatMap(({ run }) => (run.origin === "import" ? run : []));
  const ids = new Set(imported.length > 0 ? await findImportsWithoutTests(job) : []);
  const bare = imported.filter(({ id }) => ids.has(id));
  const has = (outcome: string) => bare.some((run) => run.outcome === outcome);
  // In a full export, only the runs that failed before their first test have none.
  const wereLeftOut = has("passed") || bare.length === imported.length;
  return wereLeftOut && has("failed") ? ids : new Set();
}
