import { Problem } from "@/lib/base/problem";
import { aliasedMatcher, type Change, type Config } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import { findKnownAncestry } from "@/lib/db/github/ancestry";
import type { Job } from "@/lib/db/jobs";
import { findFirstStartOnPulls } from "@/lib/db/pull-runs";
import { findNewestRuns } from "@/lib/db/runs";
import { isSameRepo, type Run } from "@/lib/domain/run/run";
import { findObstacle, type Obstacle } from "@/lib/domain/verdict/obstacle";
import { placeRuns, type Placement } from "@/lib/domain/verdict/placement";
import { branchesIn, isProwPeriodic } from "@/lib/domain/verdict/series";
import type { Split } from "@/lib/domain/verdict/split";
import { jobsOfChange, withJobOfPull } from "./find-change";
import { Freeze } from "./frozen";
import { Past, type RunsOfJob } from "../comparison/past";
import { concernsJob, happeningsOf, surroundingsOf, type Happening } from "../comparison/surroundings";
import { watchedConfig } from "./watched";

const MAX_RUNS_OF_PULL = 5000;

/** A job's runs with each given its side of a split. Every report on a comparison starts from one. */
export interface PlacedJob extends Placement {
  job: Job;
  /** Older runs cannot count, and were not read. It is 0 if none is left out. */
  since: number;
  happenings: Happening[];
  obstacle: Obstacle | null;
}

export interface PlacedChange {
  /** As it was known, if the link is frozen. */
  change: Change;
  /** Presubmits come first, since they block PRs. */
  jobs: PlacedJob[];
  window: Window;
  /** The parameter that freezes a link to this answer. */
  frozen: string;
}

/** Each of the change's jobs, or the one named, with its runs placed. */
export async function placeChange(
  context: Context,
  declared: Change,
  window: Window,
  only?: string,
): Promise<PlacedChange> {
  for (const past = new Past(); ;) {
    const placed = await placeWithin(past, context, declared, window, only);
    if (!past.widenFor(placed.jobs)) return placed;
  }
}

async function placeWithin(past: Past, context: Context, declared: Change, window: Window, only: string | undefined) {
  const freeze = new Freeze(window.frozen, window.asOf);
  const change = freeze.change(declared);
  const histories = await loadHistories(past, context, await withJobOfPull(context, change, only), window, freeze);
  if (only !== undefined && !histories.some(({ job }) => job.name === only))
    throw new Problem("not-found", `"${only}" is not a stored job of the change ${change.id}.`);
  const config = freeze.config(await watchedConfig(context), (other) =>
    histories.some(({ job }) => concernsJob(other, job.name, context.config)),
  );
  const landings = [change, ...(change.backports ?? [])];
  const splits = await Promise.all(landings.map((landing) => splitAt(change, landing, window, freeze)));
  splits[0]!.fixRanAt = await findFixRanAt(context, change, freeze);
  const baselines = assignBaselines(change, histories, config);

  const jobs = histories
    .filter(({ job }) => (only ?? job.name) === job.name)
    .flatMap((history) => {
      const indexes = landingIndexesFor(history.runs, change);
      return (indexes.length > 0 ? indexes : [0]).map((index, place) => ({ ...history, index, isFirst: place === 0 }));
    })
    .map(({ job, runs, since, index, isFirst }): PlacedJob => {
      const split = {
        ...splits[index]!,
        ...surroundingsOf(job.name, config, change),
        baseline: isFirst ? baselines.get(job) : undefined,
      };
      const placement = placeRuns(runs, split);
      const { lookup } = landings[index]!;
      return {
        ...placement,
        job,
        since,
        happenings: happeningsOf(job.name, placement.branch, config, change),
        obstacle: findObstacle(runs, split, lookup, context.now),
      };
    });
  return { change, jobs, window, frozen: freeze.token };
}

async function loadHistories(past: Past, context: Context, change: Change, window: Window, freeze: Freeze) {
  const jobs = (await jobsOfChange(context, change)).toSorted(
    (a, b) => Number(b.type === "presubmit") - Number(a.type === "presubmit"),
  );
  const landings = [change, ...(change.backports ?? [])];
  const firstRanAt = await findFirstStartOnPulls(
    jobs.map(({ id }) => id),
    landings.flatMap(({ pull }) => pull ?? []),
  );
  const moments = [firstRanAt, window.from, window.to, window.asOf, ...landings.map(({ mergedAt }) => mergedAt)];
  // Whether a job is on a branch at all can take its whole past to tell.
  function showEveryBranch(runs: readonly Run[]) {
    const branches = branchesIn(runs, change.repo);
    return branches.length === 0 || landings.every(({ branch }) => branch === undefined || branches.includes(branch));
  }
  const histories: RunsOfJob[] = [];
  for (const job of jobs) {
    const history = await past.read(context, job, moments, showEveryBranch);
    histories.push({ ...history, runs: history.runs.filter((run) => freeze.keepsRun(run)) });
  }
  const known = histories.filter(({ runs, since }) => runs.length > 0 || since > 0 || !freeze.isFrozen);
  const onItsBranches = known.filter(({ runs }) => landingIndexesFor(runs, change).length > 0);
  // If none of the repo's jobs is on its branches, they are kept, so that each can say which branch it is on.
  return change.jobs.length === 0 && onItsBranches.length > 0 ? onItsBranches : known;
}

/** The landings on whose branches a job runs: 0 is the change's own, and its backports follow. The job is judged once for
 * each, except that a Prow periodic is one series. */
function landingIndexesFor(runs: readonly Run[], change: Change): number[] {
  const branches = branchesIn(runs, change.repo);
  const { branch: own, backports = [] } = change;
  const others = branches.filter((branch) => !backports.some((backport) => backport.branch === branch));
  const indexes = [
    ...(branches.length === 0 || others.some((branch) => branch === (own ?? branch)) ? [0] : []),
    ...backports.flatMap(({ branch }, index) => (branches.includes(branch) ? index + 1 : [])),
  ];
  return runs.every(isProwPeriodic) ? indexes.slice(0, 1) : indexes;
}

async function splitAt({ repo }: Change, landing: Landing, { from, to, asOf }: Window, freeze: Freeze): Promise<Split> {
  const { mergedAt = null, pull, branch, commit, abandoned, revert } = landing;
  const answers = repo && commit ? await findKnownAncestry(repo, commit) : [];
  const ancestry = new Map(
    answers.filter(({ storedAt }) => freeze.keepsStored(storedAt)).map((one) => [one.commit, one.contains]),
  );
  if (commit) ancestry.set(commit, true);
  return {
    ...{ at: mergedAt, repo, pull, branch, ancestry, from, to, asOf },
    abandoned: abandoned && asOf === undefined,
    revert: revert && { id: `${repo}#${revert.pull}`, title: `Its revert, #${revert.pull}`, at: revert.mergedAt },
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
function assignBaselines({ baselines = [], repo }: Change, histories: readonly RunsOfJob[], config: Config) {
  const byFit = histories.toSorted(
    (a, b) => Number(isSameRepo(b.job.repo, repo)) - Number(isSameRepo(a.job.repo, repo)) || a.job.id - b.job.id,
  );
  return new Map(
    baselines.flatMap((baseline) => {
      const matches = aliasedMatcher([baseline.job], config);
      const history = byFit.find(({ job }) => matches(job.name));
      return history ? [[history.job, baseline] as const] : [];
    }),
  );
}
