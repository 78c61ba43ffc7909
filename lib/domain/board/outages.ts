import { distinct, groupBy } from "@/lib/base/collections";
import { DAY, HOUR } from "@/lib/base/time";
import type { Track, TrackRun } from "./track";

/** An outage takes this many jobs with an unfamiliar error, or the larger number with any. */
const LEAST_JOBS = { unfamiliar: 3, any: 5 };
/** Failures further apart than this are separate events. */
const LONGEST_LULL = 12 * HOUR;
/** What most of its jobs go on failing with for longer than this is a breakage, which someone has to fix. */
const LONGEST_OUTAGE = 3 * DAY;
/** The share of runs that an outage fails: nearly all, or only those that need the broken thing. A bad day or two looks
 * much like the second, which therefore takes more evidence. */
const SEVERITIES = [
  { share: 0.9, doubt: 1 },
  { share: 0.4, doubt: 50 },
];
/** An outage mostly fails a job with an unfamiliar error: one that the job has had only within a day of that time. */
const UNFAMILIAR_SHARE = 0.8;
const NEARBY = DAY;
/** A job's rates are drawn towards those of all jobs, with the weight of this many runs. */
const PRIOR_RUNS = 10;

/** The likelihood ratio that a burst must reach. Each run gives chance another try, so it is 200 for each. A few jobs
 * that seldom run can never give that much, so it comes down for them, to 200 in all at 150 runs. */
const barFor = (runs: number) => 200 * Math.max(1, Math.min(runs, (runs / 150) ** 3));

export interface Outage {
  from: number;
  to: number;
  /** Oldest first. */
  failures: { track: Track; run: TrackRun }[];
}

const [PASSED, FAMILIAR, UNFAMILIAR] = [0, 1, 2];
const NO_RUNS: TrackRun[] = [];

/** A pass, or the first failure of a streak. The rest of a streak is no further evidence. */
interface Event {
  track: Track;
  at: number;
  kind: number;
  /** Empty for a pass. */
  streak: TrackRun[];
  /** How often the job usually gives this result. */
  usual: number;
}

/** When each of a job's errors was first and last seen. */
function errorSpansOf({ runs }: Track) {
  const spans = new Map<string, { first: number; last: number }>();
  for (const { at, errorIds } of runs)
    for (const id of errorIds) spans.set(id, { first: spans.get(id)?.first ?? at, last: at });
  return spans;
}

function eventsOf(track: Track, from: number): Event[] {
  const events: Event[] = [];
  for (const run of track.runs) {
    const last = events.at(-1);
    if (run.outcome === "passed") events.push({ track, at: run.at, kind: PASSED, streak: NO_RUNS, usual: 0 });
    else if (run.outcome !== "failed") continue;
    else if (last && last.kind !== PASSED) last.streak.push(run);
    else events.push({ track, at: run.at, kind: FAMILIAR, streak: [run], usual: 0 });
  }
  const spans = errorSpansOf(track);
  for (const event of events) {
    const isOnlyHere = (id: string) =>
      spans.get(id)!.first >= event.at - NEARBY && spans.get(id)!.last <= event.streak.at(-1)!.at + NEARBY;
    if (event.streak[0]?.errorIds.some(isOnlyHere)) event.kind = UNFAMILIAR;
  }
  return events.filter(({ at }) => at >= from);
}

function countKinds(events: readonly Event[]): number[] {
  const counts = [0, 0, 0];
  for (const event of events) counts[event.kind]!++;
  return counts;
}

/** Every job's events in the order of time. An event's usual rate is taken from the job's other events. */
function weighEvents(tracks: readonly Track[], from: number): Event[] {
  const ofTracks = tracks.map((track) => eventsOf(track, from));
  const all = ofTracks.flat();
  const overall = countKinds(all).map((count) => (count + 1) / (all.length + 3));
  for (const events of ofTracks) {
    const counts = countKinds(events);
    for (const event of events) {
      const { kind } = event;
      event.usual = (counts[kind]! - 1 + PRIOR_RUNS * overall[kind]!) / (events.length - 1 + PRIOR_RUNS);
    }
  }
  return all.sort((a, b) => a.at - b.at);
}

/** One PR can fail many jobs at once, so all its failures count as one. So do a job's. */
const ownerOf = ({ track, streak }: Event) =>
  track.isOfPulls ? `${track.repo} ${streak[0]!.pull}` : `${track.job} ${track.branch}`;

/** The stretches whose log likelihood ratio, an outage against the usual rates, passes the bar. This is Page's
 * cumulative sum: a stretch starts where the sum leaves zero, and ends at its peak. */
function findBursts(events: readonly Event[], severity: number, bar: number): Event[][] {
  const inOutage = [1 - severity, severity * (1 - UNFAMILIAR_SHARE), severity * UNFAMILIAR_SHARE];
  const bursts: Event[][] = [];
  const owners = new Set<string>();
  let failures: Event[] = [];
  let [sum, peak, peakLength] = [0, 0, 0];
  const close = () => {
    if (peak >= bar) bursts.push(failures.slice(0, peakLength));
    [sum, peak, failures] = [0, 0, []];
    owners.clear();
  };
  for (const event of events) {
    const hasFailed = event.kind !== PASSED;
    if (failures.length > 0 && event.at - failures.at(-1)!.at > LONGEST_LULL) close();
    if (!hasFailed && failures.length === 0) continue;
    const weight = Math.log(inOutage[event.kind]! / event.usual);
    // A job that often fails is no witness for an outage by passing, nor against one by failing.
    if (!hasFailed) sum += Math.min(0, weight);
    else {
      failures.push(event);
      if (!owners.has(ownerOf(event))) sum += Math.max(0, weight);
      owners.add(ownerOf(event));
    }
    if (sum > peak) [peak, peakLength] = [sum, failures.length];
    // Without the second test, a large outage would take in the ordinary failures of the days after it.
    if (sum <= 0 || sum < peak - bar) close();
  }
  close();
  return bursts;
}

const countWitnesses = (events: readonly Event[]) =>
  Math.min(distinct(events.map(({ track }) => track.job)).length, distinct(events.map(ownerOf)).length);

/** An outage lasts until half of its jobs have stopped failing. */
function outageOf(burst: readonly Event[], events: readonly Event[]): Outage | null {
  const unfamiliar = burst.filter(({ kind }) => kind === UNFAMILIAR);
  if (countWitnesses(unfamiliar) < LEAST_JOBS.unfamiliar && countWitnesses(burst) < LEAST_JOBS.any) return null;
  const ends = burst.map(({ streak }) => streak.at(-1)!.at).sort((a, b) => a - b);
  const [from, to] = [burst[0]!.at, Math.max(burst.at(-1)!.at, ends[(ends.length - 1) >> 1]!)];
  if (to - from > LONGEST_OUTAGE) return null;
  // A job that was failing already belongs to the outage if it then met one of the outage's own errors.
  const errorIds = new Set(unfamiliar.flatMap(({ streak }) => streak[0]!.errorIds));
  const isHit = (run: TrackRun) => run.at >= from && run.errorIds.some((id) => errorIds.has(id));
  const earlier = events.filter(({ at, streak }) => at < from && streak.some(isHit));
  const failures = [...earlier, ...burst].flatMap(({ track, streak }) =>
    streak.flatMap((run) => (run.at >= from && run.at <= to ? { track, run } : [])),
  );
  return { from, to, failures: failures.sort((a, b) => a.run.at - b.run.at) };
}

function mergeOverlapping(outages: Outage[]): Outage[] {
  const merged: Outage[] = [];
  for (const outage of outages.sort((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (!last || outage.from > last.to) merged.push(outage);
    else {
      const byRun = new Map([...last.failures, ...outage.failures].map((failure) => [failure.run, failure]));
      last.failures = [...byRun.values()].sort((a, b) => a.run.at - b.run.at);
      last.to = Math.max(last.to, outage.to);
    }
  }
  return merged;
}

/** The times since `from` at which more jobs began to fail together than their usual rates explain, oldest first. Each
 * repo is also searched by itself, since the passes of the others would hide its outage. */
export function findOutages(tracks: readonly Track[], from: number): Outage[] {
  const events = weighEvents(tracks, from);
  const bar = barFor(events.length);
  const ofRepos = [...groupBy(events, ({ track }) => track.repo).values()];
  const outages = (ofRepos.length > 1 ? [events, ...ofRepos] : ofRepos).flatMap((scope) =>
    SEVERITIES.flatMap(({ share, doubt }) => findBursts(scope, share, Math.log(bar * doubt))).flatMap(
      (burst) => outageOf(burst, scope) ?? [],
    ),
  );
  return mergeOverlapping(outages);
}
