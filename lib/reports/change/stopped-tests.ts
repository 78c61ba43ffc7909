import { findFailures } from "@/lib/db/failures";
import { CELL } from "@/lib/domain/failure/test-history";
import { isSuiteNode } from "@/lib/domain/run/test-identity";
import type { PoolMember, Share } from "@/lib/domain/verdict/pool";
import { loadTestTable } from "../failure/test-table";

/** How many of the last runs with the error, and of the last passes since, are looked at. */
const LAST_RUNS = 3;

type Part = Pick<PoolMember, "withError"> & Pick<Share, "runs">;

/** Whether, in every job that had the error, its tests have dropped out of a suite that still runs. */
export async function haveTestsStopped(parts: readonly Part[]): Promise<boolean> {
  const compared = parts.filter(({ runs }) => runs.before.length > 0 && runs.after.length > 0);
  for (const part of compared) if (!(await hasStopped(part))) return false;
  return compared.length > 0;
}

async function hasStopped({ runs, withError }: Part): Promise<boolean> {
  const hits = runs.before.filter(({ id }) => withError?.has(id)).slice(-LAST_RUNS);
  const passes = runs.after.filter(({ outcome }) => outcome === "passed").slice(-LAST_RUNS);
  if (hits.length === 0 || passes.length === 0) return false;
  const table = await loadTestTable([...hits, ...passes]);
  const failures = await findFailures({ runIds: hits.map(({ id }) => id) });
  const failed = failures.map(({ caseId }) => table.rows.get(table.cases.get(caseId ?? 0)?.testId ?? ""));
  const ranSince = ({ cells }: { cells: Uint8Array }) =>
    cells.subarray(hits.length).some((cell) => cell !== CELL.notRun);
  // Some jobs list their tests only when they fail, so a test is missed only beside others that are still listed.
  const suiteStillRuns = [...table.rows.values()].some(
    (row) => row.cells.subarray(0, hits.length).some(Boolean) && ranSince(row),
  );
  return suiteStillRuns && failed.every((row) => row && !isSuiteNode(row.test.name) && !ranSince(row));
}
