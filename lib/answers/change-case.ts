import { LRUCache } from "lru-cache";
import { distinct, getOrMake, joined } from "@/lib/base/collections";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import { aliasedMatcher, type Change, type Config } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import { findError, findFailuresSaying } from "@/lib/db/failures";
import { findKnownAncestry } from "@/lib/db/github/ancestry";
import { findJobs, type Job } from "@/lib/db/jobs";
import { findFirstStartOnPulls } from "@/lib/db/pull-runs";
import { findNewestRuns } from "@/lib/db/runs";
import type { JobHistory } from "@/lib/domain/run/history";
import { isSameRepo, type Run } from "@/lib/domain/run/run";
import { loadHistory, type History, type Past } from "@/lib/history";
import { findErrorsSaying, keyOfFailure } from "@/lib/judge/verdict/counts-as";
import type { ChangeCase } from "@/lib/judge/verdict/judge-change";
import { findLandingsOf, type JobCase } from "@/lib/judge/verdict/seats";
import { SIDE_REACH, type Split } from "@/lib/judge/verdict/split";
import { Freeze } from "./frozen";
import { concernsJob, surroundingsOf } from "./surroundings";
import { watchedConfig } from "./watched";

const MAX_RUNS_OF_PULL = 5000;

/** A side's reach and a little more, and however old they are 1,000 runs, which cost little and make a better chart. */
const WHOLE_PAST = { length: SIDE_REACH + 10 * DAY, runs: 1000 };
/** Any PR can be asked about, so nothing is stored for it. Its few runs gain nothing from more than this to be held against. */
const RECENT_PAST = { length: DEFAULT_WINDOW, runs: 200 };

export const pastOf = (moments: readonly (number | null | undefined)[]): Past => ({
  moment: Math.min(...moments.flatMap((moment) => moment ?? [])),
  ...WHOLE_PAST,
});

const isOpenAndUnwatched = ({ origin, mergedAt }: Change) => mergedAt === undefined && origin === "none";

/** What some changes are judged from. */
export interface Evidence {
  context: Context;
  /** With every watched change. */
  config: Config;
  jobs: readonly Job[];
  history: History;
}

/** Those that it names or, if it names none, its repo's. */
export function ownJobsOf({ jobs, repo }: Change, all: readonly Job[], config: Config): Job[] {
  const matches = aliasedMatcher(jobs, config);
  return all.filter((job) => (jobs.length > 0 ? matches(job.name) : job.repo !== null && isSameRepo(job.repo, repo)));
}

/** Most answers ask this of every watched change, and the list of jobs is the same one until a job changes. */
const bearing = new WeakMap<readonly Job[], LRUCache<string, readonly Job[]>>();
const MOST_REMEMBERED = 1000;

/** Its own jobs, and the others of their repos if those can bear on it: by having its error, or by a run of its PR. */
export function jobsBearingOn(change: Change, all: readonly Job[], config: Config): readonly Job[] {
  const isWider = change.error !== undefined || Boolean(change.firstRevision);
  const known = getOrMake(bearing, all, () => new LRUCache({ max: MOST_REMEMBERED }));
  return getOrMake<string, readonly Job[]>(
    known,
    JSON.stringify([change.jobs, change.repo, isWider, config.aliases]),
    () => {
      const own = new Set(ownJobsOf(change, all, config));
      const repos = new Set([...own].flatMap(({ repo }) => (isWider && repo?.toLowerCase()) || []));
      return all.filter((job) => own.has(job) || repos.has(job.repo?.toLowerCase() ?? ""));
    },
  );
}

export async function loadEvidence(context: Context, changes: readonly Change[]): Promise<Evidence> {
  const all = await findJobs();
  const jobs = distinct(joined(changes.map((change) => jobsBearingOn(change, all, context.config))));
  const history = await loadHistory(context, jobs, { from: 0 });
  return { context, config: await watchedConfig(context), jobs: all, history };
}

/** A change as a window shows it, with the histories of its jobs. */
export class OpenChange {
  private readonly histories = new Map<Job, JobHistory>();

  private constructor(
    private readonly evidence: Evidence,
    private readonly freeze: Freeze,
    private readonly pastOfJob: (job: Job) => Past,
    /** As it was known, if the link is frozen. */
    readonly change: Change,
    readonly landings: Split[],
    /** Presubmits come first, since they block PRs. */
    private readonly own: Job[],
  ) {}

  static async open(evidence: Evidence, declared: Change, window: Window): Promise<OpenChange> {
    const { context, jobs, history } = evidence;
    const freeze = new Freeze(window.frozen, window.asOf);
    const change = freeze.change(declared);
    const own = ownJobsOf(change, jobsBearingOn(change, jobs, context.config), context.config).sort(
      (a, b) => Number(b.type === "presubmit") - Number(a.type === "presubmit"),
    );
    freeze.keepsStored(history.lastStoredAt(jobsBearingOn(change, jobs, context.config)));
    const all = [change, ...(change.backports ?? [])];
    const landings = await Promise.all(all.map((landing) => splitAt(context, change, landing, window, freeze)));
    landings[0]!.fixRanAt = await findFixRanAt(context, change, freeze);
    const firstRanAt = await findFirstStartOnPulls(
      own.map(({ id }) => id),
      all.flatMap(({ pull }) => pull ?? []),
    );
    const recentFrom = freeze.looksBackFrom(isOpenAndUnwatched(change) ? firstRanAt : undefined);
    const moments = [window.from, window.to, window.asOf, ...all.map(({ mergedAt }) => mergedAt)];
    const pastOfJob = ({ newestAt }: Job) =>
      recentFrom === undefined
        ? pastOf([firstRanAt, ...moments, newestAt, context.now])
        : { ...pastOf([recentFrom, ...moments]), ...RECENT_PAST, storedBy: freeze.storedBy };
    return new OpenChange(evidence, freeze, pastOfJob, change, landings, own);
  }

  private historyOf(job: Job): JobHistory {
    if (!this.histories.has(job)) {
      const history = this.evidence.history.ofJob(job, this.pastOfJob(job));
      this.histories.set(job, { ...history, runs: history.runs.filter((run) => this.freeze.keepsRun(run)) });
    }
    return this.histories.get(job)!;
  }

  /** Of these of its jobs, those that it is judged on. */
  private judgedAmong(jobs: readonly Job[]): Job[] {
    const known = jobs.filter((job) => !this.freeze.isFrozen || this.historyOf(job).runs.length > 0);
    const onItsBranches = known.filter((job) => findLandingsOf(this.historyOf(job), this.landings).length > 0);
    // If none of the repo's jobs is on its branches, they are kept, so that each can say which branch it is on.
    return this.change.jobs.length === 0 && onItsBranches.length > 0 ? onItsBranches : known;
  }

  get jobs(): Job[] {
    return this.judgedAmong(this.own);
  }

  /** Gives each job with all else that is declared of it. `errorIds` are those of the change's error. */
  surround(errorIds: readonly string[]) {
    const { change, own, freeze } = this;
    const { config: watched, jobs } = this.evidence;
    const isOtherFix = ({ id, error, repo, pull }: Change) =>
      error !== undefined &&
      (error === change.error || errorIds.includes(error)) &&
      isSameRepo(repo, change.repo) &&
      (pull === undefined ? id !== change.id : pull !== change.pull);
    const concerned = jobsBearingOn(change, jobs, watched);
    const config = freeze.config(watched, isOtherFix, (other) =>
      concerned.some(({ name }) => concernsJob(other, name, watched)),
    );
    const baselines = assignBaselines(change, own, config);
    return {
      caseOf: (job: Job): JobCase => ({
        history: this.historyOf(job),
        ...surroundingsOf(job.name, config, { except: change, isOtherFix }),
        baseline: baselines.get(job),
      }),
      baselines,
      hasOtherFixes: watched.changes.some(isOtherFix),
      frozen: freeze.token,
    };
  }

  /** All that the judge needs. A repo may have a thousand jobs, and those that never had the error change nothing. */
  async toCase({ to }: Window): Promise<ChangeCase> {
    const { change, own, landings } = this;
    const { context, jobs: all, history } = this.evidence;
    const { error, errorIds } = await this.findError();
    const { caseOf, baselines, hasOtherFixes } = this.surround(errorIds);
    const withError = history.findJobsWithErrors(jobsBearingOn(change, all, context.config), errorIds);
    const isOnBranch = (job: Job, { branch }: Split) =>
      branch !== undefined && history.branchesOf(job).includes(branch);
    const telling = own.filter((job) => withError.includes(job) || baselines.has(job));
    // One job of each branch is kept all the same, to show that the change can be judged there.
    const others = landings.flatMap((landing) =>
      telling.some((job) => isOnBranch(job, landing)) ? [] : (own.find((job) => isOnBranch(job, landing)) ?? []),
    );
    const jobs = this.judgedAmong(
      change.jobs.length === 0 && telling.length > 0 ? distinct([...telling, ...others]) : own,
    );
    return {
      ...{ landings, error, hasOtherFixes, jobs: jobs.map(caseOf), isOver: to !== undefined && context.now > to },
      otherJobs: withError.filter((job) => !jobs.includes(job)).map(caseOf),
    };
  }

  /** A change names its error by its ID, or by some of its words. */
  private async findError(): Promise<Pick<ChangeCase, "error"> & { errorIds: string[] }> {
    const { error: words, mergedAt = Infinity } = this.change;
    if (words === undefined) return { error: null, errorIds: [] };
    const named = await findError(words);
    if (named) return { error: { errorIds: [named.id], failures: [] }, errorIds: [named.id] };
    const saying = [];
    for (const job of this.own) saying.push(await findFailuresSaying(job, words));
    const errorIds = distinct(saying.flat().map(({ errorId }) => errorId));
    const runs = this.evidence.history
      .findJobsWithErrors(this.own, errorIds)
      .flatMap((job) => this.historyOf(job).runs);
    const keys = new Set(saying.flat().map(({ runId, errorId }) => keyOfFailure(runId, errorId)));
    return { error: findErrorsSaying(runs, keys, mergedAt), errorIds };
  }
}

async function splitAt(
  { now }: Context,
  { repo }: Change,
  landing: Landing,
  { from, to, asOf }: Window,
  freeze: Freeze,
): Promise<Split> {
  const { mergedAt = null, pull, branch, commit, abandoned, revert, lookup } = landing;
  const answers = repo && commit ? await findKnownAncestry(repo, commit) : [];
  const ancestry = new Map(
    answers.filter(({ storedAt }) => freeze.keepsStored(storedAt)).map((one) => [one.commit, one.contains]),
  );
  if (commit) ancestry.set(commit, true);
  return {
    ...{ at: mergedAt, repo, pull, branch, ancestry, lookup, from, to, asOf },
    isAhead: (mergedAt ?? 0) > now,
    abandoned: abandoned && asOf === undefined,
    revert: revert && { id: `${repo}#${revert.pull}`, pull: revert.pull, at: revert.mergedAt },
  };
}

/** In any job, since one may have skipped that very revision. */
async function findFixRanAt(context: Context, { repo, pull, firstRevision }: Change, freeze: Freeze) {
  if (!repo || !pull || !firstRevision) return undefined;
  const runs = await findNewestRuns(context, { pull }, MAX_RUNS_OF_PULL);
  const isFix = (run: Run) => isSameRepo(run.repo, repo) && run.head?.startsWith(firstRevision) && freeze.keepsRun(run);
  return runs.findLast(isFix)?.at ?? Infinity;
}

/** A baseline counts the runs of one job, so a glob that matches several gives it to just one, of the change's repo. */
function assignBaselines({ baselines = [], repo }: Change, jobs: readonly Job[], config: Config) {
  const byFit = jobs.toSorted(
    (a, b) => Number(isSameRepo(b.repo, repo)) - Number(isSameRepo(a.repo, repo)) || a.id - b.id,
  );
  return new Map(
    baselines.flatMap((baseline) => {
      const matches = aliasedMatcher([baseline.job], config);
      const job = byFit.find(({ name }) => matches(name));
      return job ? [[job, baseline] as const] : [];
    }),
  );
}
