import type { JobComparison } from "@/lib/contracts/comparison";
import { findPulls, type KnownPull } from "@/lib/db/github/pulls";
import { keyOfPull, type PullName } from "@/lib/domain/run/pull";
import { countOutcomes, isCounted, revisionKey } from "@/lib/domain/run/run";
import type { HistoryRun } from "@/lib/domain/run/history";
import { countsBefore, ignoringShifts, runsOn, type Placement } from "@/lib/judge/verdict/placement";
import { testsPull } from "@/lib/judge/verdict/split";
import { rateOf, total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { decideVerdict, weighEvidence } from "@/lib/stats/verdict";

const EVIDENCE_STEPS = 100;

/** Whether the verdict depends on a choice that could have been made otherwise. */
export function runChecks(
  { split, runs, recorded }: Placement,
  verdict: Verdict,
  wentOnToMerge?: (run: HistoryRun) => boolean,
): JobComparison["checks"] {
  const seen = new Set<string>();
  function isFirstAttempt(run: HistoryRun) {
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
      rateOf(countsBefore({ recorded, runs: kept })),
      rateOf(countOutcomes(runsOn("after", kept))),
    ];
    const other = decideVerdict(before, after);
    return { check, before, after, verdict: other, survives: other === verdict };
  });
}

const nameOf = ({ repo, pull }: HistoryRun) => (repo && pull ? { repo, pull } : null);

const otherPullsOf = ({ runs, split }: Placement): PullName[] =>
  runs
    .filter(({ run, included }) => included && !testsPull(run, split))
    .map(({ run }) => nameOf(run))
    .filter((name) => name !== null);

/** What GitHub has said of the other PRs on which these jobs ran. The jobs of a repo mostly share them. */
export const findOtherPulls = (placements: readonly Placement[]): Promise<Map<string, KnownPull>> =>
  findPulls(placements.flatMap(otherPullsOf));

/** Tells the runs whose revision went on to merge, if GitHub has said what became of any of the job's PRs. */
export function mergedRevisionsOf(
  placement: Placement,
  known: ReadonlyMap<string, KnownPull>,
): ((run: HistoryRun) => boolean) | undefined {
  const { split } = placement;
  if (known.size === 0 || !otherPullsOf(placement).some((name) => known.get(keyOfPull(name))?.facts)) return undefined;
  return (run) => {
    const name = nameOf(run);
    if (!name || testsPull(run, split)) return true;
    const facts = known.get(keyOfPull(name))?.facts;
    return facts?.mergedAt != null && facts.mergedAt <= (split.asOf ?? Infinity) && facts.head === run.head;
  };
}

/** The evidence after each counted run. */
export function traceEvidence(before: Counts, afterRuns: readonly HistoryRun[]): JobComparison["trail"] {
  const counted = total(before) > 0 ? afterRuns.filter(isCounted) : [];
  const step = Math.ceil(counted.length / EVIDENCE_STEPS);
  const soFar = { passed: 0, failed: 0 };
  return counted.flatMap(({ buildId, outcome }, index) => {
    soFar[outcome === "passed" ? "passed" : "failed"]++;
    const isShown = index < EVIDENCE_STEPS || index % step === 0 || index === counted.length - 1;
    return isShown ? { runs: index + 1, buildId, passed: outcome === "passed", ...weighEvidence(before, soFar) } : [];
  });
}
