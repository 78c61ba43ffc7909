import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { StoredHistory } from "@/lib/db/derived/histories";
import { findFailures } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { findRuns } from "@/lib/db/runs";
import { findCases, findCasesOfRuns } from "@/lib/db/test-results";
import { labelsFromName, type VariantRule } from "@/lib/domain/run/variants";
import { HISTORY_VERSION, type StoredSeries } from "./columns";
import { condense } from "./condense";
import { shiftPlacesOf } from "./outcomes";
import { pack } from "./packing";

/** A history does not tell running from lost, so any time will do. */
const ANY_TIME = { now: 0 };

/** A hash of all that a history depends on besides its job's runs. */
export const historyRules = (variants: readonly VariantRule[]): string =>
  shortHash([HISTORY_VERSION, variants.flatMap(({ test, otherwise }) => (test ? [test.source, otherwise] : []))]);

async function condenseJob({ id: jobId }: Job, variants: readonly VariantRule[]): Promise<StoredSeries[]> {
  const runs = await findRuns(ANY_TIME, jobId);
  const { casesOfRun, lostLists } = await findCasesOfRuns(jobId);
  const failures = await findFailures({ jobId });
  return condense({
    runs,
    casesOfRun,
    lostLists,
    cases: await findCases([
      ...distinct(casesOfRun.values()).flat(),
      ...failures.flatMap(({ caseId }) => caseId ?? []),
    ]),
    failuresOfRun: groupBy(failures, ({ runId }) => runId),
    labelsOfTest: (name) => labelsFromName(variants, "test", name),
  });
}

/** The job's version was read before its runs are, so a history is never older than it claims. */
export const makeHistory = async (job: Job, variants: readonly VariantRule[]): Promise<Uint8Array> =>
  pack(await condenseJob(job, variants));

/** With its shifts, so that no reader has to search for them. */
export async function makeHistoryToStore(job: Job, variants: readonly VariantRule[]): Promise<StoredHistory> {
  const series = (await condenseJob(job, variants)).map((one) => ({ ...one, shifts: shiftPlacesOf(one) }));
  return { jobId: job.id, version: job.version, rules: historyRules(variants), data: pack(series) };
}
