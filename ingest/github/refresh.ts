import { currentContext } from "@/lib/config/context";
import { loadConfig, wantsComments, type Change, type Config } from "@/lib/config";
import { DAY } from "@/lib/base/time";
import { findReadings, saveReading, UPDATES } from "@/lib/db/github/readings";
import { findMovedIssues } from "@/lib/db/github/moved-issues";
import { findDeclaredChanges } from "@/lib/db/declared-changes";
import { findTracker } from "@/lib/db/github/issues";
import { findJobs } from "@/lib/db/jobs";
import { findActivePulls, type ActivePull } from "@/lib/db/github/pulls";
import { keyOf } from "@/lib/domain/issue/issue";
import { keyOfPull, type PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { githubProblem } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import { jobsOfChange } from "@/lib/reports/change/find-change";
import { pullOfChange, watchedConfig } from "@/lib/answers/watched";
import { findIssueRepos, isAllInvented } from "@/lib/reports/life/issue-repos";
import { tidyDatabase } from "../derive/tidy";
import { Ancestry } from "./ancestry";
import { readCommits } from "./commits";
import { IssueLists } from "./issue-lists";
import { PullLookups } from "./pull-lookups";
import type { Round } from "./round";
import { namedIssuesOf } from "./store-threads";
import { Timelines } from "./timelines";
import { dropUnfollowedRepos, refreshVisibility } from "./visibility";

const ACTIVE = 14 * DAY;
/** An issue that was closed this long before the oldest stored run may still be the one that came back. */
const BEFORE_OLDEST_RUN = 30 * DAY;

/** Looks up one PR and, if it is a merged change, which commits contain it. */
export async function refreshPull(round: Round, name: PullName, withAncestry: boolean): Promise<void> {
  await new PullLookups(round).lookUp([name]);
  if (!withAncestry) return;
  const ancestry = new Ancestry(round, currentContext());
  const isIt = (change: Change) => change.pull === name.pull && keyOfPull(pullOfChange(change)!) === keyOfPull(name);
  for (const change of (await watchedConfig(currentContext())).changes.filter(isIt)) await ancestry.askFirst(change);
  await ancestry.askTheRest();
}

/** Stores what reports need from GitHub and, for each repo, why any of it is missing. It throws once going on is futile. */
export async function refreshEverything(round: Round, named: readonly PullName[]): Promise<void> {
  const repos = await findIssueRepos(currentContext());
  const readingOf = await findReadings(UPDATES);
  // Where requests are too few for every repo, the repos take turns.
  repos.read.sort((a, b) => (readingOf(a, UPDATES).readAt ?? 0) - (readingOf(b, UPDATES).readAt ?? 0));
  const relink = await relinker();
  let stoppedBy: string | null = null;
  try {
    await askInOrder(round, named, repos, relink);
  } catch (error) {
    stoppedBy = githubProblem(error).message;
    throw error;
  } finally {
    await relink();
    for (const repo of repos.read) {
      const problem = stoppedBy ?? round.shortfalls.get(repo) ?? null;
      if (problem !== readingOf(repo, UPDATES).problem) await saveReading(repo, UPDATES, { problem });
    }
  }
}

/** The most useful comes first, since the requests may run out at any step. */
async function askInOrder(
  round: Round,
  named: readonly PullName[],
  repos: { read: string[]; tested: string[] },
  relink: () => Promise<void>,
): Promise<void> {
  const config = loadConfig();
  const [pulls, ancestry] = [new PullLookups(round), new Ancestry(round, currentContext())];
  const timelines = new Timelines(round, config, repos);
  const jobs = await findJobs();
  const lists = repos.read.map((repo) => {
    const own = jobs.filter((job) => !repos.tested.includes(repo) || isSameRepo(job.repo, repo));
    const oldest = own.reduce((time, { oldestAt }) => Math.min(time, oldestAt ?? Infinity), Date.now());
    return new IssueLists(round, config, repo, Math.max(0, oldest - BEFORE_OLDEST_RUN));
  });
  const wantsComment = ({ repo }: ActivePull) => wantsComments(repo, config);

  async function followFixes(issues: "open" | "closed") {
    await relink();
    await timelines.ofLinkedIssues(issues);
    await relink();
    await pulls.ofFound(await realChanges());
  }

  await pulls.lookUp(named);
  await pulls.ofDeclared(await realChanges());
  for (const list of lists) await list.updates();
  for (const list of lists) await list.openIssues();
  if (!isAllInvented(currentContext())) await timelines.singleIssues();
  await followFixes("open");
  await refreshVisibility(round);
  const active = await findActivePulls(Date.now() - ACTIVE);
  await pulls.ofActive(active.filter(wantsComment), config);
  for (const list of lists) await list.closedIssues();
  await followFixes("closed");
  // Each cherry-pick that is found may have been picked in its turn.
  while (await timelines.ofChanges(await realChanges())) {
    await relink();
    await pulls.ofFound(await realChanges());
  }
  const changes = await realChanges();
  for (const change of changes) await ancestry.askFirst(change);
  await readCommits(round, currentContext(), repos.tested);
  await ancestry.askTheRest();

  if (isSignedIn()) {
    for (const change of changes) await pulls.ofActive(await pullsAround(change), config, "spare");
    await pulls.ofActive(active, config, "spare");
    const quiet = config.comments.length > 0 ? await findActivePulls(Date.now() - SIDE_REACH) : [];
    await pulls.ofActive(quiet.filter(wantsComment), config, "spare");
  }
  for (const list of lists) await list.earlierPulls();
  await refreshVisibility(round);
  // A process with no config file does not know what the others follow.
  if (!config.isBuiltIn) await dropUnfollowedRepos([...repos.read, ...(await namedRepos(config, repos.read, jobs))]);
}

/** In lower case: the repos that a job, a change or an error names, and those that followed issues were moved to. */
async function namedRepos(config: Config, read: readonly string[], jobs: readonly { repo: string | null }[]) {
  const issues = namedIssuesOf(config);
  const isFollowed = (key: string) => read.includes(key.split("#")[0]!) || issues.some((name) => keyOf(name) === key);
  const moved = [...(await findMovedIssues())].flatMap(([from, to]) => (isFollowed(from) ? to : []));
  const naming = [...jobs, ...config.changes, ...(await findDeclaredChanges()), ...issues, ...moved];
  return naming.flatMap(({ repo }) => repo?.toLowerCase() ?? []);
}

/** Gives a function that links issues and fixes to errors anew, if GitHub has told something since its last call. */
async function relinker(): Promise<() => Promise<void>> {
  let linked = (await findTracker()).factsVersion;
  return async () => {
    const { factsVersion } = await findTracker();
    if (factsVersion !== linked) await tidyDatabase(loadConfig());
    linked = factsVersion;
  };
}

/** The watched changes as the lookups so far have left them. An invented project's repo may be someone's real one. */
async function realChanges(): Promise<Change[]> {
  const context = currentContext();
  if (isAllInvented(context)) return [];
  const real = [];
  for (const change of (await watchedConfig(context)).changes)
    if (!(await jobsOfChange(context, change)).some(({ synthetic }) => synthetic)) real.push(change);
  return real;
}

/** The PRs whose runs a declared change's verdict may count. */
async function pullsAround(change: Change): Promise<ActivePull[]> {
  if (change.origin === "github") return [];
  const centre = change.mergedAt ?? Date.now();
  const jobIds = (await jobsOfChange(currentContext(), change))
    .filter(({ type }) => type === "presubmit")
    .map(({ id }) => id);
  const pulls = jobIds.length > 0 ? await findActivePulls(centre - SIDE_REACH, jobIds) : [];
  return pulls.sort((a, b) => Math.abs(a.activeAt - centre) - Math.abs(b.activeAt - centre));
}
