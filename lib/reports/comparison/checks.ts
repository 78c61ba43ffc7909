import type { JobComparison } from "@/lib/contracts/comparison";
import { findPulls, type KnownPull } from "@/lib/db/github/pulls";
import { keyOfPull, type PullName } from "@/lib/domain/run/pull";
import { isCounted, revisionKey } from "@/lib/domain/run/run";
import type { HistoryRun } from "@/lib/domain/run/history";
import { countSides, type PlacedRun, type Placement } from "@/lib/judge/verdict/placement";
import { testsPull } from "@/lib/judge/verdict/split";
import { rateOf, total, type Counts } from "@/lib/stats/counts";
import type { Verdict } from "@/lib/stats/thresholds";
import { decideVerdict, weighEvidence } from "@/lib/stats/verdict";

const EVIDENCE_STEPS = 100;

/** Whether the verdict depends on a choice that could have been made otherwise. */
export function runChecks(
  placement: Placement,
  verdict: Verdict,
  wentOnToMerge?: (run: HistoryRun) => boolean,
): JobComparison["checks"] {
  const { split } = placement;
  const seen = new Set<string>();
  function isFirstAttempt(run: HistoryRun) {
    const key = revisionKey(run);
    return key === null || seen.size < seen.add(key).size;
  }
  const alternatives = {
    "ignoring-shifts": ({ included, reason }: PlacedRun) => included || reason === "shift",
    "first-attempts": ({ included, run }: PlacedRun) => isFirstAttempt(run) && included,
    "without-own-pull":
      split.pull !== undefined && (({ included, run }: PlacedRun) => included && !testsPull(run, split)),
    "merged-revisions": wentOnToMerge && (({ included, run }: PlacedRun) => included && wentOnToMerge(run)),
  };
  return (Object.keys(alternatives) as (keyof typeof alternatives)[]).flatMap((check) => {
    if (!alternatives[check]) return [];
    const sides = countSides(placement, alternatives[check]);
    const [before, after] = [rateOf(sides.before), rateOf(sides.after)];
    const other = decideVerdict(before, after);
    return { check, before, after, verdict: other, survives: other === verdict };
  });
}

const nameOf = ({ repo, pull }: HistoryRun) => (repo && pull ? { repo, pull } : null);

function otherPullsOf({ runs, split }: Placement): PullName[] {
  const names: PullName[] = [];
  const repoOf = new Map<number | null, string | null>();
  for (const { run, included } of runs) {
    if (!included || repoOf.get(run.pull) === run.repo || testsPull(run, split)) continue;
    const name = nameOf(run);
    if (name) names.push(name);
    repoOf.set(run.pull, run.repo);
  }
  return names;
}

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
