import { distinct, joined } from "@/lib/base/collections";
import type { JobHistory } from "@/lib/domain/run/history";
import { isCounted } from "@/lib/domain/run/run";
import { total } from "@/lib/stats/counts";
import { decideVerdict } from "@/lib/stats/verdict";
import { silentAfter } from "../silence";
import { aftermathFrom, findLastRelapse } from "./aftermath";
import { VERDICT_OF, type Answer } from "./answer";
import type { Circumstances, LooseEnd, Share } from "./judgement";
import { findGap, hasChange, revertOf, runsInSeries, type SideName } from "./placement";
import { countsOf, resultsOf } from "./pool";
import type { Seat } from "./seats";
import { testsPull, type Split } from "./split";
import type { Witness } from "./witnesses";

/** A job that counts, within its limits. */
type Part = Seat & { share: Share };

interface Facts {
  answer: Answer;
  isOfError: boolean;
  ended: boolean;
  beforeFrom: number | null;
  landings: readonly Split[];
  /** With those that cannot be judged. */
  seats: readonly Seat[];
  witnesses: readonly Witness[];
}

const distinctBy = <Item extends { title: string }>(items: readonly Item[]) => [
  ...new Map(items.map((item) => [item.title, item])).values(),
];

/** Outside Prow, one job runs on both pushes and PRs. */
const runsOnPulls = ({ type, runs }: Pick<JobHistory, "type" | "runs">) =>
  type === "presubmit" || runs.some(({ pull }) => pull !== null);

export function findCircumstances(parts: readonly Part[], facts: Facts): Circumstances {
  const { isOfError, ended, beforeFrom, landings, witnesses } = facts;
  const placements = parts.map(({ placement }) => placement);
  const entries = joined(placements.map(({ runs }) => runs));
  const after = entries.filter(({ side, included, countsAs }) => side === "after" && included && countsAs);
  const hasStored = (wanted: SideName) =>
    entries.some(({ side, reason }) => side === wanted && reason !== "other-branch");
  const series = parts.map(({ job, placement }) => ({ type: job.type, runs: runsInSeries(placement) }));
  const isOpen = landings[0]!.pull !== undefined && placements.every(({ merged }) => !merged);
  const displaced = parts.find(
    ({ placement: { split, recorded }, share: { before } }) =>
      split.baseline && !recorded && before.runs > 0 && before.runs + before.unreached < total(split.baseline),
  );
  const wasSeenBefore = (time: number) =>
    joined([entries, ...witnesses.map(({ runs }) => runs)]).some(
      ({ run, countsAs }) => countsAs === "hit" && run.at < time,
    );
  return {
    shift: isOfError && beforeFrom !== null ? { at: beforeFrom, began: !wasSeenBefore(beforeFrom) } : null,
    ...findOverallGap(parts.filter(({ share }) => share.before.runs > 0 && share.after.runs > 0)),
    judgedWith: distinctBy(placements.flatMap(({ judgedWith }) => judgedWith)),
    endedBy: (ended && placements[0]?.endedBy) || null,
    reverts: landings.flatMap((landing, index) => {
      const revert = revertOf(landing);
      return revert ? { ...revert, branch: landing.branch, isOwn: index === 0 } : [];
    }),
    open: !isOpen ? null : series.some(runsOnPulls) ? "runs-on-pull" : "no-runs-on-pull",
    silence: series.some(({ runs }) => runs.length > 0)
      ? {
          since: Math.max(...series.map(({ runs }) => runs.at(-1)?.at ?? 0)),
          after: Math.max(...series.map(({ type, runs }) => silentAfter(type, runs))),
        }
      : null,
    hasStored: { before: hasStored("before"), after: hasStored("after") },
    baselineSources: distinct(
      parts.flatMap(({ placement, share }) => (share.isRecorded ? placement.recorded!.source : [])),
    ),
    baselineLacksError: parts.some(({ placement, share }) => placement.recorded && !share.isRecorded),
    displacedBaseline: displaced ? total(displaced.placement.split.baseline!) : null,
    untoldRuns: entries.filter(({ run, included, countsAs }) => included && countsAs === "unreached" && run.isUntold)
      .length,
    outageRuns: entries.filter(({ run, reason }) => reason === "outage" && isCounted(run)).length,
    otherFailures: after.filter(({ run, countsAs }) => run.outcome === "failed" && countsAs !== "hit").length,
    restsOnOwnPull: after.every(({ run }) => landings.some((landing) => testsPull(run, landing))),
    looseEnds: findLooseEnds(parts, facts),
  };
}

/** One slow job among many makes no gap: the jobs that have one must hold at least half of the hits. */
function findOverallGap(compared: readonly Part[]): Pick<Circumstances, "gap" | "inGap"> {
  const weightOf = (parts: readonly Part[]) =>
    parts.reduce((sum, { share }) => sum + share.before.hits + share.after.hits, 0);
  const apart = compared.filter(({ placement }) => findGap(placement));
  if (apart.length === 0 || 2 * weightOf(apart) < weightOf(compared)) return { gap: null, inGap: [] };
  const gap = apart
    .map(({ placement }) => findGap(placement)!)
    .reduce((a, b) => (b.to - b.from < a.to - a.from ? b : a));
  return {
    gap,
    inGap: distinctBy(apart.flatMap(({ happenings }) => happenings.filter(({ at }) => at >= gap.from && at <= gap.to))),
  };
}

function findLooseEnds(parts: readonly Part[], { answer, isOfError, landings, seats, witnesses }: Facts): LooseEnd[] {
  const isImproved = VERDICT_OF[answer] === "improved";
  function ofJob({ placement, share }: Part): LooseEnd | [] {
    const { before, after } = share;
    if (!isOfError) {
      const verdict = decideVerdict(countsOf(before), countsOf(after));
      if (verdict === "regressed" && answer !== "worse") return { kind: "worse", share };
      if (verdict !== "improved" || answer === "came-back") return [];
      const results = resultsOf([placement.runs.filter((entry) => hasChange(entry, placement.split))]);
      return findLastRelapse(aftermathFrom([countsOf(before)], results, [[0]])) ? { kind: "relapsed", share } : [];
    }
    if (!isImproved) return [];
    if (after.runs === 0) return { kind: "not-run-since", share };
    if (before.runs === 0) return { kind: "only-after", share };
    return after.hits > 0 && after.hits / after.runs >= before.hits / before.runs ? { kind: "as-ever", share } : [];
  }
  const ofOtherJobs = witnesses.flatMap(({ job, landing, runs }): LooseEnd | [] => {
    const hits = landing ? runs.filter((entry) => entry.countsAs === "hit" && hasChange(entry, landing)).length : 0;
    return isImproved && hits > 0 ? { kind: "other-job", job: job.name, hits } : [];
  });
  const ofBackports = landings.flatMap(({ branch }, index): LooseEnd | [] => {
    const own = seats.filter(({ landing }) => landing === index);
    if (index === 0 || seats.length === 0 || own.some(({ obstacle }) => !obstacle)) return [];
    return { kind: "backport", branch: branch!, obstacle: own[0]?.obstacle ?? null };
  });
  return [...(parts.length > 1 ? parts.flatMap(ofJob) : []), ...ofOtherJobs, ...ofBackports];
}
