import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import { isCounted, isSameRepo, wasKnownBy } from "@/lib/domain/run/run";
import { total, type Counts } from "@/lib/stats/counts";
import { chooseSeries } from "./choose-series";
import { byOutcome, counterOf, type Counter, type CountsAs, type Subject } from "./counts-as";
import { findNeighbours, startsOfBaseline } from "./neighbours";
import { SIDE_REACH, testsPull, type Baseline, type OtherChange, type Revert, type Split } from "./split";

/** A longer silence between a change and a side makes the comparison one of then and now. */
const LEAST_GAP = 30 * DAY;

/** Why a run counts, and on which side. */
const SIDE_OF = {
  "own-pull": "after",
  "before-fix": "before",
  "has-change": "after",
  "lacks-change": "before",
  "started-before": "before",
  "started-after": "after",
  "not-merged": "before",
} as const;
type CountedReason = keyof typeof SIDE_OF;

export const COUNTED_REASONS = Object.keys(SIDE_OF) as CountedReason[];
export const LEFT_OUT_REASONS = [
  "other-branch",
  "out-of-range",
  "too-far",
  "other-change",
  "shift",
  "no-result",
  "outage",
  "baseline",
  "earlier-revision",
  "older-pull",
] as const;

export type Reason = CountedReason | (typeof LEFT_OUT_REASONS)[number];
export type SideName = "before" | "after";

export interface PlacedRun {
  run: HistoryRun;
  side: SideName;
  /** Within its side's limits. */
  included: boolean;
  reason: Reason;
  /** What it counts as if it is included. */
  countsAs: CountsAs | null;
}

export interface Placement {
  split: Split;
  /** Oldest first. */
  runs: PlacedRun[];
  /** The merge, or else the PR's first run. */
  anchor: number | null;
  /** The anchor or, for a PR that has not run, the job's newest run. */
  centre: number;
  merged: boolean;
  branch: string | null;
  /** The split's baseline, if it stands in for the before side. */
  recorded: Baseline | null;
  judgedWith: OtherChange[];
  /** The later change, or the revert, from which on no run counts. */
  endedBy: OtherChange | Revert | null;
}

export const hadHappened = ({ asOf }: Split, time: number): boolean => asOf === undefined || time <= asOf;

/** When the split took effect, if it had by the time that is asked about. */
export const mergeOf = (split: Split): number | null =>
  split.at !== null && (hadHappened(split, split.at) || split.pull === undefined) ? split.at : null;

/** Its revert, if that had merged by the time that is asked about. */
export const revertOf = (split: Split): Revert | null =>
  split.revert && hadHappened(split, split.revert.at) ? split.revert : null;

/** Gives each of a job's runs, oldest first, a side of the split and the reason why it does or doesn't count. Where the
 * sides end at a shift depends on the other jobs too, and is left to `findLimits`. */
export function placeRuns(allRuns: readonly HistoryRun[], split: Split, subject: Subject | null = null): Placement {
  const runs = allRuns.filter((run) => wasKnownBy(run, split.asOf));
  const holdsFix = fixTester(runs, split);
  const isOwn = (run: HistoryRun) => testsPull(run, split) && holdsFix(run);
  const mergedAt = mergeOf(split);
  const anchor = mergedAt ?? runs.find(isOwn)?.at ?? null;
  const centre = anchor ?? runs.at(-1)?.at ?? 0;
  const countsAs = subject ? counterOf(subject, runs) : byOutcome;
  const series = chooseSeries(runs, split, mergedAt === null, (run) => subject !== null && countsAs(run) === "hit");

  const placed = runs.map((run) => placeRun(run, isOwn(run), split, countsAs, series.includes(run)));
  const recorded = chooseBaseline(placed, split, subject !== null);
  if (recorded) {
    leaveOut(placed, "baseline", ({ side, run }) => side === "before" && isCounted(run));
    const againstBaseline = subject && counterOf(subject, runs, { isRecorded: true });
    if (againstBaseline) for (const entry of placed) entry.countsAs = againstBaseline(entry.run);
  }
  if (subject && mergedAt !== null) leaveOutDrafts(placed);
  leaveOutOlderPulls(placed);

  const others = (split.otherChanges ?? []).filter(
    ({ at, branch }) =>
      anchor !== null && hadHappened(split, at) && (branch ?? series.branch) === (series.branch ?? branch),
  );
  const { judgedWith, next } = findNeighbours(centre, others, () => [
    ...(recorded ? startsOfBaseline(recorded) : []),
    ...placed.filter(({ run, reason }) => isCounted(run) && reason !== "other-branch").map(({ run }) => run.at),
  ]);
  const ends = [next, split.revert].flatMap((end) =>
    end && hadHappened(split, end.at) && split.to === undefined ? end : [],
  );
  const endedBy = ends.sort((a, b) => a.at - b.at)[0] ?? null;
  if (endedBy) leaveOut(placed, "other-change", ({ run }) => run.at >= endedBy.at);
  if (split.from === undefined) leaveOutDistantPast(placed, centre);

  const merged = mergedAt !== null;
  return { split, runs: placed, anchor, centre, merged, branch: series.branch, recorded, judgedWith, endedBy };
}

export function placeRun(
  run: HistoryRun,
  isOwn: boolean,
  split: Split,
  counter: Counter,
  isInSeries = true,
): PlacedRun {
  const reason = reasonOf(run, isOwn, split);
  const limit = isInSeries ? limitOf(run, isOwn, split) : "other-branch";
  const countsAs = counter(run);
  const side = SIDE_OF[reason];
  return { run, side, included: limit === null, reason: limit ?? (countsAs ? reason : "no-result"), countsAs };
}

/** Tells the PR's runs that had the fix from earlier ones. Revisions are in the order in which they first ran. */
function fixTester(runs: readonly HistoryRun[], split: Split): (run: HistoryRun) => boolean {
  const { fixRanAt = 0 } = split;
  const earlierHeads = new Set(
    runs.filter((run) => run.at < fixRanAt && run.head && testsPull(run, split)).map(({ head }) => head),
  );
  return ({ at, head }) => at >= fixRanAt && !earlierHeads.has(head);
}

function reasonOf(run: HistoryRun, isOwn: boolean, split: Split): CountedReason {
  if (isOwn) return "own-pull";
  if (testsPull(run, split)) return "before-fix";
  const mergedAt = mergeOf(split);
  if (mergedAt === null) return "not-merged";
  const commit = split.ancestry?.size && isSameRepo(run.repo, split.repo) && run.commit;
  const hasChange = commit ? split.ancestry?.get(commit) : undefined;
  if (hasChange !== undefined) return hasChange ? "has-change" : "lacks-change";
  return run.at >= mergedAt ? "started-after" : "started-before";
}

function limitOf({ at }: HistoryRun, isOwn: boolean, { from = 0, to = Infinity, outages }: Split): Reason | null {
  if (at > to || (at < from && !isOwn)) return "out-of-range";
  return outages?.length && outages.some((outage) => at >= outage.from && at <= outage.to) ? "outage" : null;
}

/** A baseline stands until stored runs can judge in its place. For an error, that takes a hit, or as many runs. */
function chooseBaseline(placed: readonly PlacedRun[], split: Split, isOfError: boolean): Baseline | null {
  const { baseline, from = 0, asOf = Infinity } = split;
  if (!baseline || baseline.from < from || baseline.to > asOf) return null;
  const stored = entriesOn("before", placed).filter(({ countsAs }) => countsAs !== null);
  if (!isOfError || baseline.withError === undefined) return stored.length > 0 ? null : baseline;
  const telling = stored.filter(({ countsAs }) => countsAs !== "unreached");
  return telling.length >= total(baseline) || telling.some(({ countsAs }) => countsAs === "hit") ? null : baseline;
}

/** A revision that still had the error, and was then pushed over, is not what merged. Nor are those before it. */
function leaveOutDrafts(placed: readonly PlacedRun[]): void {
  const own = placed.filter(({ reason, run }) => reason === "own-pull" && run.head !== null);
  const heads = [...new Set(own.map(({ run }) => run.head))].slice(0, -1);
  const last = heads.findLastIndex((head) => own.some(({ run, countsAs }) => run.head === head && countsAs === "hit"));
  leaveOut(own, "earlier-revision", ({ run }) => heads.slice(0, last + 1).includes(run.head));
}

/** Some CI systems test a PR's head as it is, without its base. One that was opened before the change may still lack it. */
export function leaveOutOlderPulls(placed: readonly PlacedRun[]): void {
  const newest = placed.reduce((most, { side, run }) => Math.max(most, (side === "before" && run.pull) || 0), 0);
  const mayLackIt = ({ run: { origin, commit, pull } }: PlacedRun) =>
    origin === "api" && commit === null && pull !== null && pull <= newest;
  leaveOut(placed, "older-pull", (entry) => entry.reason === "started-after" && mayLackIt(entry));
}

/** The side before reaches 90 days from its own run that is nearest to the change. */
function leaveOutDistantPast(placed: readonly PlacedRun[], centre: number): void {
  let nearest: number | undefined;
  for (const { run, side, included } of placed) {
    const isNearer = nearest === undefined || Math.abs(run.at - centre) < Math.abs(nearest - centre);
    if (isNearer && included && side === "before" && isCounted(run)) nearest = run.at;
  }
  const from = nearest ?? centre;
  leaveOut(placed, "too-far", ({ run, side }) => side === "before" && Math.abs(run.at - from) > SIDE_REACH);
}

function leaveOut(entries: readonly PlacedRun[], reason: Reason, isBeyond: (entry: PlacedRun) => boolean) {
  for (const entry of entries) {
    if (!entry.included || !isBeyond(entry)) continue;
    entry.included = false;
    entry.reason = reason;
  }
}

export const isOn = (side: SideName, entry: PlacedRun): boolean => entry.side === side && entry.included;

export const entriesOn = (side: SideName, placed: readonly PlacedRun[]): PlacedRun[] =>
  placed.filter((entry) => isOn(side, entry));

export const runsOn = (side: SideName, placed: readonly PlacedRun[]): HistoryRun[] =>
  entriesOn(side, placed).map(({ run }) => run);

const isIncluded = ({ included }: PlacedRun) => included;

/** The passes and failures on each side, of the runs that are included or that `isKept` picks. */
export function countSides(
  { recorded, runs }: Pick<Placement, "recorded" | "runs">,
  isKept: (entry: PlacedRun) => boolean = isIncluded,
): Record<SideName, Counts> {
  const [before, after] = [
    { passed: 0, failed: 0 },
    { passed: 0, failed: 0 },
  ];
  for (const entry of runs) {
    if (!isCounted(entry.run) || !isKept(entry)) continue;
    const counts = entry.side === "before" ? before : after;
    if (entry.run.outcome === "passed") counts.passed++;
    else counts.failed++;
  }
  return { before: recorded ?? before, after };
}

/** Left out only because its side had ended by itself, at a shift or at the end of its reach. */
export const isPastSide = ({ reason }: PlacedRun): boolean => reason === "shift" || reason === "too-far";

/** The run has the change, whether or not the side after had ended by then. */
export const hasChange = (entry: PlacedRun, { revert }: Split): boolean =>
  entry.side === "after" &&
  (entry.included ||
    ((isPastSide(entry) || entry.reason === "other-change") && entry.run.at < (revert?.at ?? Infinity)));

/** Oldest first. A busy job has tens of thousands, so a caller that needs only the latest says how many. */
export function runsInSeries({ runs }: Placement, most = Infinity, isWanted?: (run: HistoryRun) => boolean) {
  const found: HistoryRun[] = [];
  for (let index = runs.length - 1; index >= 0 && found.length < most; index--) {
    const { run, reason } = runs[index]!;
    if (reason !== "other-branch" && (isWanted?.(run) ?? true)) found.push(run);
  }
  return found.reverse();
}

/** The time without stored runs that lies between the change and a side, or both sides. */
export function findGap(placement: Placement): { from: number; to: number } | null {
  const { recorded, merged, centre } = placement;
  if (!merged) return null;
  const runs = runsInSeries(placement);
  const lastBefore = runs.findLast(({ at }) => at < centre)?.at ?? recorded?.to ?? centre;
  const firstAfter = runs.find(({ at }) => at >= centre)?.at ?? centre;
  const [from, to] = [lastBefore, firstAfter].map((at) => (Math.abs(at - centre) > LEAST_GAP ? at : centre));
  return from! < to! ? { from: from!, to: to! } : null;
}
