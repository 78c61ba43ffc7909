import type { Context } from "@/lib/config/context";
import type { Page, Side } from "@/lib/contracts/common";
import type { Comparison, JobComparison, PlacedRunReport, PlacedRunsFilter } from "@/lib/contracts/comparison";
import type { Job } from "@/lib/db/jobs";
import { formatDate, formatShare } from "@/lib/base/format";
import {
  ignoringShifts,
  placeRuns,
  runsOn,
  SIDE_REACH,
  testsPull,
  type Placement,
  type Reason,
  type Split,
} from "@/lib/domain/verdict/placement";
import { countOutcomes, isCounted, oldestFirst, revisionKey, type Run } from "@/lib/domain/run/run";
import { steadyStretches } from "@/lib/domain/run/stretches";
import { DAY, toIso } from "@/lib/base/time";
import { isProvisional, verdictInWords, type Situation } from "@/lib/domain/verdict/verdict-words";
import { isReliable, rateOf, total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { compareCounts, decideVerdict, weighEvidence } from "@/lib/stats/verdict";
import { mapPage, paged } from "../paging";
import { reportRun } from "../job/runs";
import { sideOfRuns } from "../side";

const PACE_RUNS = 30;
const TRAIL_POINTS = 100;

/** A job's runs with each given its side of a split. Every report on a comparison starts from one. */
export interface PlacedJob extends Placement {
  job: Job;
  split: Split;
}

export const placeJob = (job: Job, runs: readonly Run[], split: Split): PlacedJob => ({
  job,
  split,
  ...placeRuns(runs, split),
});

export const runsOnBranch = ({ runs }: Placement): Run[] =>
  runs.filter(({ reason }) => reason !== "other-branch").map(({ run }) => run);

export function compareSides(
  before: Side,
  after: Side,
  context: Pick<Situation, "target" | "waitDays" | "closed" | "openPull">,
): Comparison {
  const judgement = compareCounts(before, after);
  return {
    before,
    after,
    ...judgement,
    provisional: isProvisional(judgement.verdict, after),
    reliable: isReliable(after, context.target),
    ...verdictInWords({ ...judgement, before, after, ...context }),
  };
}

/** `wentOnToMerge` tells the runs of revisions that were merged, where that is known. */
export function compareJob(
  context: Context,
  placed: PlacedJob,
  target: number,
  wentOnToMerge?: (run: Run) => boolean,
): JobComparison {
  const { job, branch, anchor, merged } = placed;
  const [beforeRuns, afterRuns] = [runsOn("before", placed.runs), runsOn("after", placed.runs)];
  const [before, after] = [sideOfRuns(beforeRuns), sideOfRuns(afterRuns)];
  const closed = Boolean(placed.split.abandoned) || (total(after) > 0 && isClosed(context, placed));
  const waitDays = merged && !closed ? daysFor(compareCounts(before, after).greensNeeded, runsOnBranch(placed)) : null;
  const comparison = compareSides(before, after, {
    target,
    waitDays,
    closed,
    openPull: !merged && !placed.split.abandoned,
  });
  const later = laterStretches(placed, after);
  const relapse = comparison.verdict === "improved" ? later.find(({ verdict }) => verdict === "regressed") : undefined;
  const recovery = comparison.verdict === "improved" ? undefined : later.find(({ verdict }) => verdict === "improved");
  const sequel = relapse ?? recovery;
  if (sequel)
    comparison.notes.unshift(
      `It ${relapse ? "relapsed" : "got better"} later: ${formatShare(sequel)} passed from ${formatDate(sequel.from!)} to ${formatDate(sequel.to!)}.`,
    );
  return {
    job: job.name,
    type: job.type,
    synthetic: job.synthetic,
    branch,
    at: toIso(anchor),
    ...placingRule(placed),
    ...comparison,
    waitDays,
    closed,
    pulls: job.type === "presubmit" ? { before: countPulls(beforeRuns), after: countPulls(afterRuns) } : null,
    checks: runChecks(placed, comparison.verdict, wentOnToMerge),
    later,
    relapsed: relapse !== undefined,
    trail: traceEvidence(before, afterRuns),
  };
}

/** A run that started before the merge cannot have tested it, so only later ones are in doubt without ancestry. */
function placingRule({ runs, merged }: Placement): Pick<JobComparison, "placedBy" | "placedByTime"> {
  const count = (...reasons: Reason[]) => runs.filter(({ reason }) => reasons.includes(reason)).length;
  const placedBy = !merged ? "pull" : count("has-change", "lacks-change") > 0 ? "ancestry" : "start-time";
  return { placedBy, placedByTime: count("started-after") };
}

const countPulls = (runs: readonly Run[]) =>
  new Set(runs.filter(isCounted).flatMap(({ pull, batch }) => pull ?? batch)).size;

function isClosed(context: Context, { runs, split, anchor, merged }: PlacedJob): boolean {
  const end = split.to ?? (merged && anchor !== null ? anchor + SIDE_REACH : Infinity);
  return (
    (split.asOf ?? context.now) > end ||
    runs.some(({ side, reason }) => side === "after" && (reason === "shift" || reason === "other-change"))
  );
}

function daysFor(runsNeeded: number | null, runs: readonly Run[]): number | null {
  const recent = runs.filter(isCounted).slice(-PACE_RUNS);
  if (!runsNeeded || recent.length < 2) return null;
  const gap = (recent.at(-1)!.at - recent[0]!.at) / (recent.length - 1);
  return Number(((runsNeeded * gap) / DAY).toPrecision(3));
}

/** Whether the verdict depends on a choice that could have been made otherwise. */
function runChecks(
  { split, runs }: PlacedJob,
  verdict: Verdict,
  wentOnToMerge?: (run: Run) => boolean,
): JobComparison["checks"] {
  const seen = new Set<string>();
  function isFirstAttempt(run: Run) {
    const key = revisionKey(run);
    return key === null || seen.size < seen.add(key).size;
  }
  const alternatives = [
    { check: "ignoring-shifts", kept: ignoringShifts(runs) } as const,
    { check: "first-attempts", kept: runs.filter(({ run }) => isCounted(run) && isFirstAttempt(run)) } as const,
    ...(split.pull === undefined
      ? []
      : [{ check: "without-own-pull", kept: runs.filter(({ run }) => !testsPull(run, split)) } as const]),
    ...(wentOnToMerge
      ? [{ check: "merged-revisions", kept: runs.filter(({ run }) => wentOnToMerge(run)) } as const]
      : []),
  ];
  return alternatives.map(({ check, kept }) => {
    const [before, after] = [
      rateOf(countOutcomes(runsOn("before", kept))),
      rateOf(countOutcomes(runsOn("after", kept))),
    ];
    const other = decideVerdict(before, after);
    return { check, before, after, verdict: other, survives: other === verdict };
  });
}

function laterStretches({ runs }: Placement, after: Counts): JobComparison["later"] {
  const lastIncluded = runs.findLastIndex(({ side, included }) => side === "after" && included);
  const rest = runs.slice(lastIncluded + 1).filter(({ side, reason }) => side === "after" && reason !== "other-branch");
  return steadyStretches(rest.map(({ run }) => run)).map((stretch) => {
    const side = sideOfRuns(stretch);
    return { buildId: stretch[0]!.buildId, ...side, verdict: decideVerdict(after, side) };
  });
}

function traceEvidence(before: Counts, afterRuns: readonly Run[]): JobComparison["trail"] {
  const counted = total(before) > 0 ? afterRuns.filter(isCounted) : [];
  const step = Math.ceil(counted.length / TRAIL_POINTS);
  const soFar = { passed: 0, failed: 0 };
  return counted.flatMap(({ buildId, outcome }, index) => {
    soFar[outcome === "passed" ? "passed" : "failed"]++;
    const isShown = index < TRAIL_POINTS || index % step === 0 || index === counted.length - 1;
    return isShown ? { runs: index + 1, buildId, passed: outcome === "passed", ...weighEvidence(before, soFar) } : [];
  });
}

/** Newest first. */
export function listPlacedRuns(
  context: Context,
  jobs: readonly PlacedJob[],
  { side, ...paging }: PlacedRunsFilter,
): Page<PlacedRunReport> {
  const entries = jobs
    .flatMap(({ job, runs }) =>
      runs.map(({ run, side, included, reason }) => ({ job, run, side, reason, counted: included && isCounted(run) })),
    )
    .filter((entry) => !side || side === (entry.counted ? entry.side : "left-out"))
    .sort((a, b) => oldestFirst(b.run, a.run));
  return mapPage(paged(entries, paging), ({ job, run, side, counted, reason }) => ({
    ...reportRun(context, job.name, run),
    side,
    counted,
    reason,
  }));
}
