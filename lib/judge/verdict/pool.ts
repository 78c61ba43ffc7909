import { groupBy } from "@/lib/base/collections";
import type { HistoryRun } from "@/lib/domain/run/history";
import { total, type Counts } from "@/lib/stats/counts";
import { hasBothSides, sumCounts, weighPooledEvidence, type JobCounts } from "@/lib/stats/pooled";
import type { Verdict } from "@/lib/stats/thresholds";
import { decideVerdict } from "@/lib/stats/verdict";
import type { Counter, CountsAs } from "./counts-as";
import { isOn, type PlacedRun, type Placement, type SideName } from "./placement";

/** Of the `runs` that could have had the error, `hits` did. */
export interface Tally {
  hits: number;
  runs: number;
  unreached: number;
}

export type Sides = Record<SideName, Tally>;

/** A hit or a clean run of one of several jobs. It has passed if it was clean. */
export interface Result {
  job: number;
  at: number;
  passed: boolean;
  entry: PlacedRun;
}

function tallyBy<Item>(
  items: readonly Item[],
  countsAs: (item: Item) => CountsAs | null,
  weightOf: (item: Item) => number = () => 1,
): Tally {
  const tally = { hits: 0, runs: 0, unreached: 0 };
  for (const item of items) {
    const [kind, weight] = [countsAs(item), weightOf(item)];
    if (kind === "hit") tally.hits += weight;
    if (kind === "unreached") tally.unreached += weight;
    else if (kind) tally.runs += weight;
  }
  return tally;
}

/** Tallies some runs for one error or test after another. Apart from its hits, runs that are alike count alike, so
 * only one of them is looked at. */
export function tallierOf(runs: readonly HistoryRun[]) {
  const kinds = [...groupBy(runs, ({ likeness }) => likeness).values()];
  const kindOf = new Map<HistoryRun, readonly HistoryRun[]>();
  for (const alike of kinds) for (const run of alike) kindOf.set(run, alike);
  return (hits: ReadonlySet<HistoryRun>, countsAs: Counter): Tally => {
    const own = [...hits].filter((run) => kindOf.has(run));
    const ownOfKind = groupBy(own, (run) => kindOf.get(run));
    const othersIn = (alike: readonly HistoryRun[]) => alike.length - (ownOfKind.get(alike)?.length ?? 0);
    const others = kinds.filter((alike) => othersIn(alike) > 0);
    return sumTallies([
      tallyBy(own, countsAs),
      tallyBy(others, (alike) => countsAs(alike.find((run) => !hits.has(run))!), othersIn),
    ]);
  };
}

export const tallyOf = (entries: readonly Pick<PlacedRun, "countsAs">[]): Tally =>
  tallyBy(entries, (one) => one.countsAs);

const sumTallies = (tallies: readonly Tally[]): Tally =>
  tallies.reduce(
    (a, b) => ({ hits: a.hits + b.hits, runs: a.runs + b.runs, unreached: a.unreached + b.unreached }),
    tallyOf([]),
  );

export const sumSides = (all: readonly Sides[]): Sides => ({
  before: sumTallies(all.map(({ before }) => before)),
  after: sumTallies(all.map(({ after }) => after)),
});

export const countsOf = ({ hits, runs }: Pick<Tally, "hits" | "runs">): Counts => ({
  passed: runs - hits,
  failed: hits,
});

/** What a job's recorded baseline counts as. `null` if it has none, or one that is silent on the change's error. */
export function recordedTally({ recorded }: Placement, isOfError: boolean): Tally | null {
  const hits = isOfError ? recorded?.withError : recorded?.failed;
  if (!recorded || hits === undefined) return null;
  const unreached = Math.max(0, recorded.failed - hits);
  return { hits, runs: total(recorded) - unreached, unreached };
}

const tallyOn = (side: SideName, { runs }: Placement) =>
  tallyBy(runs, (entry) => (isOn(side, entry) ? entry.countsAs : null));

export const sidesOf = (placement: Placement, isOfError: boolean): Sides => ({
  before: recordedTally(placement, isOfError) ?? tallyOn("before", placement),
  after: tallyOn("after", placement),
});

/** The hits and clean runs of several jobs, in the order of time. A result's job is an index into `lists`. */
export function resultsOf(lists: readonly (readonly PlacedRun[])[]): Result[] {
  const results: Result[] = [];
  lists.forEach((entries, job) => {
    for (const entry of entries)
      if (entry.countsAs === "hit" || entry.countsAs === "clean")
        results.push({ job, at: entry.run.at, passed: entry.countsAs === "clean", entry });
  });
  return results.sort((a, b) => a.at - b.at);
}

export function countResults(results: readonly Pick<Result, "passed">[]): Counts {
  const passed = results.filter((result) => result.passed).length;
  return { passed, failed: results.length - passed };
}

/** Sets some results against each job's own counts before. */
export function against(before: readonly Counts[], after: readonly Result[]): JobCounts[] {
  const jobs = before.map((counts) => ({ before: counts, after: { passed: 0, failed: 0 } }));
  for (const { job, passed } of after) jobs[job]!.after[passed ? "passed" : "failed"]++;
  return jobs;
}

export const jobCountsOf = ({ before, after }: Sides): JobCounts => ({
  before: countsOf(before),
  after: countsOf(after),
});

/** Compares each job with itself, and pools the evidence. */
export function decidePooled(jobs: readonly JobCounts[], evidence = weighPooledEvidence(jobs)): Verdict {
  const compared = jobs.filter(hasBothSides);
  const sum = (side: SideName) => sumCounts(compared.map((job) => job[side]));
  return decideVerdict(sum("before"), sum("after"), evidence);
}

/** Which jobs add to the totals. For an error it is every job that has it on either side: choosing them by their hits
 * before would flatter any change. */
export function chooseCounted(jobs: readonly Sides[], isOfError: boolean): boolean[] {
  const haveHits = jobs.map(({ before, after }) => before.hits + after.hits > 0);
  if (isOfError && haveHits.includes(true)) return haveHits;
  const haveBoth = jobs.map(({ before, after }) => before.runs > 0 && after.runs > 0);
  return haveBoth.includes(true) ? haveBoth : jobs.map(() => true);
}
