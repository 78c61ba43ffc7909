import { outagesOf } from "@/lib/answers/surroundings";
import { groupBy } from "@/lib/base/collections";
import type { Context } from "@/lib/config/context";
import { sourceUrl } from "@/lib/contracts/links";
import type { RunDetail } from "@/lib/contracts/run-detail";
import type { RunReport, RunTest } from "@/lib/contracts/runs";
import { findErrorTitles } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { sourcePlaceOf } from "@/lib/domain/failure/source-place";
import { rankRunErrors } from "@/lib/domain/run/likeliest-root";
import { pathInRepo } from "@/lib/domain/run/repo-path";
import type { Run } from "@/lib/domain/run/run";
import { isInOutage } from "@/lib/judge/status/rate";
import { withoutOutages } from "../failure/figures";
import { loadSubjectHistory } from "../failure/spread";
import { issueFinder } from "@/lib/answers/error-issues";

/** One passed run with an error may be chance. */
const LEAST_TOLERATED = 2;
/** Looking up an error's runs is slow, and a run with more errors than this has collapsed anyway. */
const ERRORS_LOOKED_UP = 100;

/** A run's errors, likeliest root first. `outsideIds` are those that it had outside any test. */
export async function reportRunErrors(
  context: Context,
  job: Job,
  run: Run,
  tests: readonly Pick<RunTest, "name" | "status" | "errorId">[],
  outsideIds: readonly string[],
  asOf?: number,
): Promise<RunDetail["errors"]> {
  const testsOf = groupBy(tests, ({ errorId }) => errorId);
  const ids = [...new Set([...outsideIds, ...testsOf.keys()])].flatMap((id) => id ?? []);
  if (ids.length === 0) return [];
  const titles = await findErrorTitles(ids);
  const issueOf = await issueFinder(context, asOf);
  const history = await loadSubjectHistory(context, { asOf }, job.id);
  const counted = withoutOutages(context, history);
  const runCounts = counted.countRunsWithErrors(ids);
  const itself = isInOutage(run, outagesOf(job.name, context.config)) ? 0 : 1;
  const runsOf = history.narrowedTo(0, (name) => name === job.name).findRunsWithErrors(ids.slice(0, ERRORS_LOOKED_UP));

  const errors = ids.map((id, index) => {
    const inJob = runsOf[index] ?? [];
    const passed = inJob.filter(({ passed }) => passed).length;
    const outageRuns = counted.outageRunsOf(id, "error");
    return {
      id,
      title: titles.get(id)!,
      failedTests: (testsOf.get(id) ?? []).flatMap(({ name, status }) => (status === "failed" ? name : [])),
      isOutside: outsideIds.includes(id),
      isTolerated: passed >= LEAST_TOLERATED && 2 * passed > inJob.length,
      otherRuns: Math.max(0, outageRuns.counted ? outageRuns.runs - 1 : runCounts[index]! - itself),
    };
  });
  return rankRunErrors(errors).map(({ id, title, otherRuns, failedTests, rootSign }) => ({
    id,
    title,
    issue: issueOf(id),
    otherRuns,
    failed: failedTests.length,
    flaky: (testsOf.get(id)?.length ?? 0) - failedTests.length,
    rootSign,
  }));
}

/** Where a failure happened and, if that is in the run's repository, a link to it at the tested commit. */
export function sourceOf(run: RunReport, classname: string, message: string | null) {
  const place = message ? sourcePlaceOf(message) : null;
  if (!place) return { source: null, sourceUrl: null };
  const path = run.repo && pathInRepo(place.file, run.repo, classname);
  // A PR's run tests a merge that no one can open, and its head is nearest. A batch has no such commit.
  const commit = run.batch.length > 0 ? null : run.pull === null ? run.commit : run.head;
  return {
    source: `${path || place.file}:${place.line}`,
    sourceUrl: path && commit ? sourceUrl(run, commit, path, place.line) : null,
  };
}
