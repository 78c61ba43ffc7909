import type { Counts } from "@/lib/stats/counts";
import { hasBothSides, sumCounts, weighPooledEvidence, type JobCounts } from "@/lib/stats/pooled";
import { findStretches } from "@/lib/stats/shifts";
import type { Verdict } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import { isCounted, type Run } from "../run/run";
import { countsBefore, isPastSide, runsOn, type Placement, type SideName } from "./placement";
import { firstDecided, lengthOfAfter, reachAfter, stretchBefore, type Result } from "./side-limits";

/** One of a change's jobs. `withError` holds the IDs of its runs that had the change's error, if it names one. */
export interface PoolMember {
  placement: Placement;
  withError: ReadonlySet<number> | null;
  /** The runs of which that is not known. They do not count. */
  withoutTests?: ReadonlySet<number>;
}

/** A member's part in the overall verdict. A run has failed here if it is a hit. */
export interface Share extends JobCounts {
  /** Oldest first. A recorded before side has none. */
  runs: Record<SideName, Run[]>;
  isRecorded: boolean;
  /** It adds to the totals. */
  counts: boolean;
}

export interface Pool extends JobCounts {
  /** One for each member. */
  shares: Share[];
  evidence: { improved: number; regressed: number };
  verdict: Verdict;
  /** The runs that have the change, and came after its side had ended. */
  later: Result[];
  /** Where the error's rate last shifted before the change, if it did. */
  shiftedAt: number | null;
  /** Where the rate of hits first shifted among the runs after, if it did. */
  laterShiftAt: number | null;
}

interface Entry extends Result {
  member: number;
  run: Run;
}

const isHit = ({ withError }: PoolMember, run: Run) => withError?.has(run.id) ?? run.outcome === "failed";

/** The counted runs of a side, of all the members, merged by time. */
function merge(members: readonly PoolMember[], runsOf: (placement: Placement) => Run[]): Entry[] {
  return members
    .flatMap((one, member) =>
      runsOf(one.placement)
        .filter((run) => isCounted(run) && !one.withoutTests?.has(run.id))
        .map((run) => ({ member, run, at: run.at, passed: !isHit(one, run) })),
    )
    .sort((a, b) => a.at - b.at);
}

function recordedCounts({ placement, withError }: PoolMember): Counts | null {
  if (!placement.recorded) return null;
  const { passed, failed, withError: hits } = placement.recorded;
  if (!withError) return countsBefore(placement);
  return hits === undefined ? null : { passed: passed + failed - hits, failed: hits };
}

function countByMember(members: readonly PoolMember[], entries: readonly Entry[]): Counts[] {
  const counts = members.map(() => ({ passed: 0, failed: 0 }));
  for (const { member, passed } of entries) counts[member]![passed ? "passed" : "failed"]++;
  return counts;
}

export function decidePooled(jobs: readonly JobCounts[], evidence = weighPooledEvidence(jobs)): Verdict {
  const compared = jobs.filter(hasBothSides);
  const sum = (side: SideName) => sumCounts(compared.map((job) => job[side]));
  return decideVerdict(sum("before"), sum("after"), evidence);
}

/** Compares each job with itself, and pools the evidence: on the change's error if it names one, else on failed runs. */
export function poolJobs(members: readonly PoolMember[]): Pool {
  const isOfError = members.some(({ withError }) => withError);
  const hasHits = findMembersWithHits(members);
  const { before, shiftedAt } = isOfError
    ? beforeOfError(members, hasHits)
    : { before: merge(members, ({ runs }) => runsOn("before", runs)), shiftedAt: null };
  const countsBefore = countByMember(members, before).map((stored, index) => recordedCounts(members[index]!) ?? stored);
  const jobsWith = (after: readonly Entry[]) =>
    countByMember(members, after).map((counts, index) => ({ before: countsBefore[index]!, after: counts }));
  // With no hit before, clean runs would never decide, and the side would have no end.
  const verdictOn = countsBefore.some(({ failed }) => failed > 0)
    ? (after: readonly Entry[]) => decidePooled(jobsWith(after))
    : null;
  const { after, later: past } = isOfError
    ? afterOfError(members, hasHits, verdictOn)
    : afterOfJobs(members, verdictOn);

  const jobs = jobsWith(after);
  const counts = chooseCounted(jobs, isOfError);
  const runsOf = (entries: readonly Entry[], index: number) =>
    entries.filter(({ member }) => member === index).map(({ run }) => run);
  const shares = jobs.map((job, index) => ({
    ...job,
    runs: { before: runsOf(before, index), after: runsOf(after, index) },
    isRecorded: recordedCounts(members[index]!) !== null,
    counts: counts(job),
  }));
  const evidence = weighPooledEvidence(jobs);
  const counted = jobs.filter(counts);
  const sum = (side: SideName) => sumCounts(counted.map((job) => job[side]));
  const telling = after.filter(({ member }) => shares[member]!.counts);
  const laterShiftAt = telling[findStretches(telling.map(({ passed }) => passed))[1]?.start ?? -1]?.at ?? null;
  const beyond = merge(members, ({ runs }) =>
    runs.filter(({ side, reason }) => side === "after" && reason === "other-change").map(({ run }) => run),
  );
  const later = [...past, ...beyond].sort((a, b) => a.at - b.at);
  const verdict = decidePooled(counted, evidence);
  return { shares, before: sum("before"), after: sum("after"), evidence, verdict, later, shiftedAt, laterShiftAt };
}

/** An error counts every job that has it on either side: choosing them by their hits before would flatter any change. */
function chooseCounted(jobs: readonly JobCounts[], isOfError: boolean): (job: JobCounts) => boolean {
  const hasHit = ({ before, after }: JobCounts) => before.failed + after.failed > 0;
  if (isOfError && jobs.some(hasHit)) return hasHit;
  return jobs.some(hasBothSides) ? hasBothSides : () => true;
}

/** An error has shifts of its own, so those in a job's pass rate limit nothing. */
const runsBefore = ({ runs }: Placement) =>
  runs
    .filter(({ side, included, reason }) => side === "before" && (included || reason === "shift"))
    .map(({ run }) => run);
const runsAfter = ({ runs }: Placement) =>
  runs.filter((entry) => entry.side === "after" && (entry.included || isPastSide(entry))).map(({ run }) => run);

function findMembersWithHits(members: readonly PoolMember[]): (entry: Entry) => boolean {
  const hit = members.map(
    (member) =>
      Boolean(recordedCounts(member)?.failed) ||
      [...runsBefore(member.placement), ...runsAfter(member.placement)].some((run) => isHit(member, run)),
  );
  return ({ member }) => hit[member]! || !hit.includes(true);
}

/** A breakage is judged against the days that it was broken, which start at the error's last shift in all the jobs. */
function beforeOfError(members: readonly PoolMember[], hasHits: (entry: Entry) => boolean) {
  const all = merge(members, runsBefore);
  const { split, merged, centre } = members[0]!.placement;
  if (split.from !== undefined) return { before: all, shiftedAt: null };
  const telling = all.filter(hasHits);
  const { start, end } = stretchBefore(telling, merged ? Infinity : centre);
  const shiftedAt = start > 0 ? telling[start]!.at : null;
  return { before: all.filter(({ at }) => at >= (shiftedAt ?? 0) && at < (telling[end]?.at ?? Infinity)), shiftedAt };
}

type VerdictOn = ((after: readonly Entry[]) => Verdict) | null;

function afterOfError(members: readonly PoolMember[], hasHits: (entry: Entry) => boolean, verdictOn: VerdictOn) {
  const all = merge(members, runsAfter);
  const { split, centre } = members[0]!.placement;
  if (split.to !== undefined) return { after: all, later: [] };
  const telling = all.filter(hasHits);
  const verdictAt = verdictOn && ((runs: number) => verdictOn(telling.slice(0, runs)));
  const firstLater = telling[lengthOfAfter(telling, reachAfter(telling, centre), verdictAt)];
  const end = firstLater ? all.indexOf(firstLater) : all.length;
  return { after: all.slice(0, end), later: all.slice(end).filter(hasHits) };
}

/** Each job's own side, and then later runs for as long as the pooled verdict is undecided. */
function afterOfJobs(members: readonly PoolMember[], verdictOn: VerdictOn) {
  const own = merge(members, ({ runs }) => runsOn("after", runs));
  const past = merge(members, ({ runs }) =>
    runs.filter((entry) => entry.side === "after" && isPastSide(entry)).map(({ run }) => run),
  );
  const all = [...own, ...past];
  const end = verdictOn ? firstDecided(own.length, all.length, (runs) => verdictOn(all.slice(0, runs))) : own.length;
  return { after: all.slice(0, end).sort((a, b) => a.at - b.at), later: all.slice(end) };
}
