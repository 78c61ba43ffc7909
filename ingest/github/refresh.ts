import { currentContext } from "@/lib/config/context";
import { loadConfig, wantsComments, type Change, type Config } from "@/lib/config";
import { findAncestry, saveAncestry } from "@/lib/db/ancestry";
import { findActivePulls, findPulls, savePull, type ActivePull, type KnownPull } from "@/lib/db/pulls";
import { findRuns } from "@/lib/db/runs";
import { distinct } from "@/lib/base/collections";
import { SIDE_REACH, testsPull } from "@/lib/domain/verdict/placement";
import { couldBeOnGitHub, keyOfPull, nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { DAY, HOUR } from "@/lib/base/time";
import { githubProblem, isBadSignIn, isRateLimit, wasUnanswered, type GitHub } from "@/lib/github/client";
import { isSignedIn } from "@/lib/github/credentials";
import { lookUpAncestry, lookUpPull } from "@/lib/github/lookups";
import { jobsOfChange } from "@/lib/reports/change/find-change";
import { pullOfChange, watchedConfig } from "@/lib/reports/change/watched";

/** Requests in one round. GitHub allows 60 an hour without a token and 5,000 with one; the rest wait their turn. */
const BUDGET = { anonymous: 40, withToken: 400 };
/** How long an answer about a PR that may still change is believed, where no new run suggests otherwise. */
const RECHECK_AFTER = 6 * HOUR;
const ACTIVE = 14 * DAY;
/** A run can start before a merge and clone after it. */
const CLONE_DELAY = DAY;

/** In a row, for one repo. The rest of its lookups then wait for the next round. */
const MOST_FAILURES = 3;
/** A label can be added after the merge. */
const LABELLED_WITHIN = 3 * DAY;

/** Stores what reports need from GitHub, the most important first. It throws once going on is futile. */
export class Refresh {
  readonly warnings: string[] = [];
  private left = isSignedIn() ? BUDGET.withToken : BUDGET.anonymous;
  private readonly asked = new Set<string>();
  private readonly failuresIn = new Map<string, number>();

  constructor(private readonly github: GitHub) {}

  async everything(named: readonly PullName[]): Promise<void> {
    await this.pulls(named);
    await this.declaredPulls(await realChanges(await watchedConfig(currentContext())));
    const config = await watchedConfig(currentContext());
    const active = await findActivePulls(Date.now() - ACTIVE);
    await this.duePulls(active.filter(({ repo }) => wantsComments(repo, config)));
    // The lookups so far may have merged a change, or labelled one.
    const changes = await realChanges(await watchedConfig(currentContext()));
    for (const change of changes) await this.ancestry(change);
    if (!isSignedIn()) return;
    for (const change of changes) await this.duePulls(await pullsAround(change));
    await this.duePulls(active);
    if (config.comments.length === 0) return;
    const quiet = await findActivePulls(Date.now() - SIDE_REACH);
    await this.duePulls(quiet.filter(({ repo }) => wantsComments(repo, config)));
  }

  async pulls(names: readonly PullName[]): Promise<void> {
    for (const name of names.filter(couldBeOnGitHub)) {
      if (this.asked.has(keyOfPull(name))) continue;
      this.asked.add(keyOfPull(name));
      await this.ask(name.repo, nameOfPull(name), async () => savePull(name, await lookUpPull(this.github, name)));
    }
  }

  /** One lookup that fails must not hold up the rest, unless they would all fail alike. */
  private async ask(repo: string, what: string, lookUp: () => Promise<void>): Promise<void> {
    const failures = this.failuresIn.get(repo) ?? 0;
    if (failures >= MOST_FAILURES || this.left-- <= 0) return;
    try {
      await lookUp();
      this.failuresIn.delete(repo);
    } catch (error) {
      if (isRateLimit(error) || isBadSignIn(error) || wasUnanswered(error)) throw error;
      this.failuresIn.set(repo, failures + 1);
      this.warnings.push(`Could not look up ${what}. ${githubProblem(error).message}`);
    }
  }

  /** Asks whether each commit that the change's jobs tested since its merge contains it, the nearest first. */
  async ancestry(change: Change): Promise<void> {
    const { repo, commit: ancestor, mergedAt, branch } = change;
    if (!repo || !ancestor || mergedAt === undefined || !couldBeOnGitHub({ repo })) return;
    const range = { from: Math.max(0, mergedAt - CLONE_DELAY), to: mergedAt + SIDE_REACH };
    const runs = (
      await Promise.all(
        (await jobsOfChange(currentContext(), change)).map(({ id }) => findRuns(currentContext(), id, range)),
      )
    ).flat();
    const known = await findAncestry(repo, ancestor);
    const commits = runs
      .filter((run) => isSameRepo(run.repo, repo) && (run.branch ?? branch) === (branch ?? run.branch))
      .filter((run) => !testsPull(run, change))
      .sort((a, b) => Math.abs(a.at - mergedAt) - Math.abs(b.at - mergedAt))
      .flatMap(({ commit }) => (commit && /^[0-9a-f]{7,64}$/i.test(commit) && !known.has(commit) ? commit : []));
    let isVisible = true;
    for (const commit of distinct(commits)) {
      if (!isVisible) return;
      await this.ask(repo, `commit ${commit.slice(0, 8)} of ${repo}`, async () => {
        const contains = await lookUpAncestry(this.github, repo, ancestor, commit);
        // A 404 may also mean that the repo is private, which a token set later would put right.
        isVisible = contains !== null || (await this.canSee(change));
        if (isVisible) await saveAncestry(repo, ancestor, commit, contains);
      });
    }
  }

  private async canSee({ repo, commit }: Change): Promise<boolean> {
    if (await lookUpAncestry(this.github, repo!, commit!, commit!)) return true;
    this.warnings.push(`GitHub knows no commit ${commit} in ${repo}, so runs are placed by their start.`);
    return false;
  }

  private async declaredPulls(changes: readonly Change[]): Promise<void> {
    const unfinished = changes.filter(
      (change) => change.mergedAt === undefined || !change.commit || change.title === nameOfPull(change as PullName),
    );
    const names = unfinished.flatMap((change) => pullOfChange(change) ?? []);
    const before = await findPulls(names);
    const isWorthAsking = (known?: KnownPull) =>
      !known?.facts || known.facts.open || (!known.facts.mergedAt && Date.now() - known.checkedAt > RECHECK_AFTER);
    await this.pulls(names.filter((name) => isWorthAsking(before.get(keyOfPull(name)))));
    const after = await findPulls(names);
    for (const name of names.filter((one) => after.get(keyOfPull(one))?.facts === null))
      this.warnings.push(
        `GitHub knows no PR ${nameOfPull(name)}. Check the number; a private repo needs GITHUB_TOKEN.`,
      );
  }

  private async duePulls(pulls: readonly ActivePull[]): Promise<void> {
    const known = await findPulls(pulls);
    const config = loadConfig();
    await this.pulls(pulls.filter((pull) => isDue(pull, known.get(keyOfPull(pull)), wantsComments(pull.repo, config))));
  }
}

function isDue({ activeAt }: ActivePull, known: KnownPull | undefined, labelMatters: boolean): boolean {
  if (!known) return true;
  const { facts, checkedAt } = known;
  const hasWaited = (since: number) => Date.now() - checkedAt >= (checkedAt - since) / 4;
  if (facts?.mergedAt)
    return (
      labelMatters && !facts.fixesFlake && checkedAt < facts.mergedAt + LABELLED_WITHIN && hasWaited(facts.mergedAt)
    );
  if (activeAt > checkedAt) return true;
  // A PR usually merges soon after its last run, so the gaps between looks grow with its silence.
  return facts?.open === true && hasWaited(activeAt);
}

/** An invented project's repo may be someone's real one. */
async function realChanges({ changes, sources }: Config): Promise<Change[]> {
  if (sources.length > 0 && sources.every(({ synthetic }) => synthetic)) return [];
  const real = [];
  for (const change of changes)
    if (!(await jobsOfChange(currentContext(), change)).some(({ synthetic }) => synthetic)) real.push(change);
  return real;
}

/** The PRs whose runs a change's verdict may count. */
async function pullsAround(change: Change): Promise<ActivePull[]> {
  const centre = change.mergedAt ?? Date.now();
  const jobIds = (await jobsOfChange(currentContext(), change))
    .filter(({ type }) => type === "presubmit")
    .map(({ id }) => id);
  const pulls = jobIds.length > 0 ? await findActivePulls(centre - SIDE_REACH, jobIds) : [];
  return pulls.sort((a, b) => Math.abs(a.activeAt - centre) - Math.abs(b.activeAt - centre));
}
