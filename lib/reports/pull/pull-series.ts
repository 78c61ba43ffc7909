import { distinct, getOrMake, groupBy } from "@/lib/base/collections";
import { BRANCH, OWN, type CountedRun } from "@/lib/domain/pull/counted-runs";
import { legOf } from "@/lib/domain/pull/revisions";
import type { HistoryRun, JobHistory } from "@/lib/domain/run/history";
import type { PullName } from "@/lib/domain/run/pull";
import { isCounted, isSameRepo, revisionKey, wasKnownBy } from "@/lib/domain/run/run";
import { isInSeries } from "@/lib/judge/status/series";
import type { SeriesStatus } from "@/lib/judge/status/status";
import { counterOf, withTests, type Counter } from "@/lib/judge/verdict/counts-as";
import { testsPull } from "@/lib/judge/verdict/split";

export interface Subject extends PullName {
  asOf?: number;
  /** From then on every run holds the PR's code, so none is evidence of how things go without it. */
  mergedAt?: number;
}

export type StoredCountedRun = CountedRun & { id: number };

/** Batches overlap, so one PR's bug can fail many. They share an owner, and so count once. */
const BATCHES = "batches";

/** Runs by their IDs. */
type MarkedRuns = Record<"inOutages" | "withErrors", ReadonlySet<number>>;

/** A job's passed and failed runs in a range, as evidence about one PR: a series for each branch and leg. */
export function findSeries(
  { runs }: JobHistory,
  subject: Subject,
  range: { from: number; to: number },
  marked: MarkedRuns,
  statuses: readonly SeriesStatus[],
): StoredCountedRun[][] {
  const failing = statuses.filter((status) => status.failing);
  const stillFailing = (run: HistoryRun) =>
    failing.find((status) => run.at >= status.failing!.since && isInSeries(status)(run))?.failing!.errorIds;
  const shared = statuses
    .filter(({ isOfPulls }) => isOfPulls)
    .map((status) => ({
      isIn: isInSeries(status),
      streaks: [status.ended ?? [], status.failing ?? []].flat(),
    }));
  const sharedErrors = (run: HistoryRun) =>
    shared.find(({ isIn }) => isIn(run))?.streaks.find(({ since, lastAt }) => run.at >= since && run.at <= lastAt)
      ?.errorIds;
  const facts = { ...marked, stillFailing, sharedErrors, counterFor: counterFinder(runs, marked, subject) };
  const counted: OwnedRun[] = [];
  const ownerOf = ownerFinder(subject);
  for (const run of runs) {
    if (run.at < range.from || !isCounted(run) || !wasKnownBy(run, subject.asOf)) continue;
    const owner = ownerOf(run);
    if (owner !== null && (run.at <= range.to || owner === OWN)) counted.push(new OwnedRun(run, owner, facts));
  }
  return [...groupBy(counted, ({ branch }) => branch).values()].flatMap((onBranch) => [
    ...groupBy(onBranch, legOf).values(),
  ]);
}

/** Makes an error's counter for one job's branch when it is first asked for, from the runs with the PR's errors alone. */
function counterFinder(runs: readonly HistoryRun[], { withErrors }: MarkedRuns, { asOf }: Subject) {
  const counters = new Map<string, Counter>();
  let known: HistoryRun[] | undefined;
  return (errorId: string, branch: HistoryRun["branch"]) =>
    getOrMake(counters, `${errorId} ${branch}`, () => {
      known ??= runs.filter((run) => withErrors.has(run.id) && wasKnownBy(run, asOf));
      const onBranch = known.filter((run) => run.branch === branch);
      // Only a leg that has had the error is asked about it.
      return counterOf(withTests({ errorIds: [errorId], failures: [] }, onBranch), onBranch, { legOf: () => "" });
    });
}

/** Gives `null` if the run may hold the PR's code beside other code, and so tells nothing about either. */
function ownerFinder(subject: Subject): (run: HistoryRun) => string | null {
  // A PR's runs share one text, which is then hashed once however often they are grouped.
  const names = new Map<string | null, Map<number, string>>();
  return (run) => {
    const { repo, pull } = run;
    if (pull === subject.pull && isSameRepo(repo, subject.repo)) return OWN;
    if (testsPull(run, subject) || run.at >= (subject.mergedAt ?? Infinity)) return null;
    if (pull === null) return run.batch.length > 0 ? BATCHES : run.type === "presubmit" ? null : BRANCH;
    const ofRepo = getOrMake(names, repo, () => new Map());
    return getOrMake(ofRepo, pull, () => `${repo?.toLowerCase()}#${pull}`);
  };
}

/** What else is known of a job's runs. */
type RunFacts = MarkedRuns &
  Record<"stillFailing" | "sharedErrors", (run: HistoryRun) => readonly string[] | undefined> & {
    counterFor: ReturnType<typeof counterFinder>;
  };

const NOTHING: never[] = [];

/** Of tens of thousands of runs, most are only counted, so the rest is worked out when it is asked for. */
class OwnedRun implements StoredCountedRun {
  readonly at: number;
  readonly outcome: HistoryRun["outcome"];

  constructor(
    private readonly run: HistoryRun,
    readonly owner: string,
    private readonly facts: RunFacts,
  ) {
    this.at = run.at;
    this.outcome = run.outcome;
  }

  get id() {
    return this.run.id;
  }
  get buildId() {
    return this.run.buildId;
  }
  get commit() {
    return this.run.commit;
  }
  get branch() {
    return this.run.branch;
  }
  get labels() {
    return this.run.labels;
  }
  /** Only the PR's own errors are followed, so a run that has none of them is not looked into. */
  private get isOfInterest() {
    return this.facts.withErrors.has(this.id);
  }
  get errors() {
    return this.isOfInterest ? this.run.errorIds : NOTHING;
  }
  get failures() {
    return this.run.failures;
  }
  /** A run that the error also failed has not got past it. */
  get survived() {
    if (!this.isOfInterest) return NOTHING;
    const { failures, errorIds } = this.run;
    return distinct(failures.map(({ errorId }) => errorId)).filter((id) => !errorIds.includes(id));
  }
  /** Batches share an owner, so with a revision one batch's pass would look like the cure of another. */
  get revision() {
    if (this.owner === BATCHES) return null;
    return this.run.pull === null ? revisionKey(this.run) : this.run.head;
  }
  get isInOutage() {
    return this.facts.inOutages.has(this.id);
  }
  get stillFailing() {
    return this.facts.stillFailing(this.run);
  }
  get sharedErrors() {
    return this.facts.sharedErrors(this.run);
  }
  countsAs(errorId: string) {
    return this.facts.counterFor(errorId, this.branch)(this.run);
  }
}
