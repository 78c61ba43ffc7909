import { getOrMake, groupBy } from "@/lib/base/collections";
import type { CountsAs } from "@/lib/judge/verdict/counts-as";
import type { RunFailure } from "../run/history";
import { bisect } from "../run/presence";
import { oldestFirst, type Run } from "../run/run";

/** A passed or failed run. */
export interface CountedRun extends Readonly<Pick<Run, "at" | "buildId" | "outcome" | "commit" | "branch">> {
  /** The errors that failed it. */
  readonly errors: readonly string[];
  readonly failures: readonly RunFailure[];
  /** The errors that it met and got past, as when a test passes on a retry. */
  readonly survived: readonly string[];
  /** `OWN`, `BRANCH`, or a name that the runs of one other PR share. */
  readonly owner: string;
  /** A PR's head or a branch's commit, if it is known. */
  readonly revision: string | null;
  readonly labels?: Run["labels"];
  /** It failed in an outage that the board shows. */
  readonly isInOutage?: boolean;
  /** It failed while its series counted as failing, since several PRs had these errors. */
  readonly sharedErrors?: readonly string[];
  /** The board shows its series as still failing with these errors, whatever this run did. Its PR may hold a fix. */
  readonly stillFailing?: readonly string[];
  /** Whether it could have had one of the PR's errors that its series has had. */
  countsAs(errorId: string): CountsAs | null;
}

/** The owner of the runs of the PR in question. */
export const OWN = "own";
/** The owner of a periodic's or a postsubmit's runs, which test no PR. */
export const BRANCH = "branch";

/** The runs of one job, on one branch and with the same labels, oldest first. */
export type CountedRuns = readonly CountedRun[];

export const isOwn = ({ owner }: CountedRun): boolean => owner === OWN;
export const hasFailed = ({ outcome }: CountedRun): boolean => outcome === "failed";
export const isSameCode = (a: CountedRun, b: CountedRun): boolean =>
  a.revision !== null && a.revision === b.revision && a.owner === b.owner;

/** How many of these runs started before a time. */
export const countStartedBefore = (runs: CountedRuns, at: number): number =>
  bisect(runs.length, (index) => runs[index]!.at >= at);

/** Start times are often whole seconds, so runs are compared in the order of their histories, and never by time alone. */
export const isBefore = (a: CountedRun, b: CountedRun): boolean => oldestFirst(a, b) < 0;

export const countBefore = (runs: CountedRuns, run: CountedRun): number =>
  bisect(runs.length, (index) => !isBefore(runs[index]!, run));

/** The last of these passes before a run, and the next. */
export function passesAround(passes: CountedRuns, run: CountedRun): { last?: CountedRun; next?: CountedRun } {
  const next = countBefore(passes, run);
  return { last: passes[next - 1], next: passes[next] };
}

export const isBetween = (run: CountedRun, { last, next }: ReturnType<typeof passesAround>): boolean =>
  (!last || isBefore(last, run)) && !(next && isBefore(next, run));

/** A series sorted out once, so that each error then takes time for its own runs and not for all. */
class SeriesIndex<One extends CountedRun> {
  readonly own: One[] = [];
  readonly passes: CountedRun[] = [];
  readonly othersPasses: CountedRun[] = [];
  /** By an error's ID, the runs that it failed, and those that got past it. */
  readonly hits = new Map<string, CountedRun[]>();
  readonly survivors = new Map<string, CountedRun[]>();
  private byOwner: Map<string, CountedRun[]> | undefined;
  private readonly lastPasses = new Map<string, Map<string | null, CountedRun>>();

  constructor(series: readonly One[]) {
    const add = (lists: Map<string, CountedRun[]>, id: string, run: CountedRun) =>
      getOrMake(lists, id, () => []).push(run);
    for (const run of series) {
      if (isOwn(run)) this.own.push(run);
      if (hasFailed(run)) for (const id of run.errors) add(this.hits, id, run);
      else {
        this.passes.push(run);
        if (!isOwn(run)) this.othersPasses.push(run);
      }
      for (const id of run.survived) add(this.survivors, id, run);
    }
  }

  passesOf = (owner: string): CountedRuns =>
    (this.byOwner ??= groupBy(this.passes, (run) => run.owner)).get(owner) ?? [];

  /** The last pass here of a run's very code. */
  lastPassOf({ owner, revision }: CountedRun): CountedRun | undefined {
    const byRevision = () => new Map(this.passesOf(owner).map((pass) => [pass.revision, pass]));
    return revision === null ? undefined : getOrMake(this.lastPasses, owner, byRevision).get(revision);
  }

  hasPassedSince = (run: CountedRun): boolean => isBefore(run, this.lastPassOf(run) ?? run);
}

const indexes = new WeakMap<CountedRuns, SeriesIndex<CountedRun>>();

export const seriesIndexOf = <One extends CountedRun>(series: readonly One[]) =>
  getOrMake(indexes, series, () => new SeriesIndex(series)) as SeriesIndex<One>;
