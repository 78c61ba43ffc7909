import type { JobComparison } from "@/lib/contracts/comparison";
import { findPulls } from "@/lib/db/pulls";
import { keyOfPull } from "@/lib/domain/run/pull";
import { countOutcomes, isCounted, revisionKey, type Run } from "@/lib/domain/run/run";
import { countsBefore, ignoringShifts, runsOn, testsPull, type Placement } from "@/lib/domain/verdict/placement";
import { rateOf, total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { decideVerdict, weighEvidence } from "@/lib/stats/verdict";

const TRAIL_POINTS = 100;

/** Whether the verdict depends on a choice that could have been made otherwise. */
export function runChecks(
  { split, runs, recorded }: Placement,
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
      rateOf(countsBefore({ recorded, runs: kept })),
      rateOf(countOutcomes(runsOn("after", kept))),
    ];
    const other = decideVerdict(before, after);
    return { check, before, after, verdict: other, survives: other === verdict };
  });
}

/** Tells the runs whose revision went on to merge, if GitHub has said what became of any of the job's PRs. */
export async function mergedRevisionsOf({ runs, split }: Placement): Promise<((run: Run) => boolean) | undefined> {
  const nameOf = ({ repo, pull }: Run) => (repo && pull ? { repo, pull } : null);
  const others = runs.filter(({ run, included }) => included && !testsPull(run, split));
  const known = await findPulls(others.flatMap(({ run }) => nameOf(run) ?? []));
  if (![...known.values()].some(({ facts }) => facts)) return undefined;
  return (run) => {
    const name = nameOf(run);
    if (!name || testsPull(run, split)) return true;
    const facts = known.get(keyOfPull(name))?.facts;
    return facts?.mergedAt != null && facts.mergedAt <= (split.asOf ?? Infinity) && facts.head === run.head;
  };
}

/** The evidence after each counted run. */
export function traceEvidence(before: Counts, afterRuns: readonly Run[]): JobComparison["trail"] {
  const counted = total(before) > 0 ? afterRuns.filter(isCounted) : [];
  const step = Math.ceil(counted.length / TRAIL_POINTS);
  const soFar = { passed: 0, failed: 0 };
  return counted.flatMap(({ buildId, outcome }, index) => {
    soFar[outcome === "passed" ? "passed" : "failed"]++;
    const isShown = index < TRAIL_POINTS || index % step === 0 || index === counted.length - 1;
    return isShown ? { runs: index + 1, buildId, passed: outcome === "passed", ...weighEvidence(before, soFar) } : [];
  });
}
