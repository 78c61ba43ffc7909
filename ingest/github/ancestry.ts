import type { Change } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import { distinct } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { findAncestry, saveAncestry } from "@/lib/db/github/ancestry";
import { findFailuresSaying } from "@/lib/db/failures";
import { findRuns } from "@/lib/db/runs";
import { couldBeOnGitHub } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { SIDE_REACH, testsPull } from "@/lib/judge/verdict/split";
import { lookUpAncestry } from "@/lib/github/lookups";
import { jobsOfChange } from "@/lib/reports/change/find-change";
import type { Round, Urgency } from "./round";

/** A run can start before a merge and clone after it. */
const CLONE_DELAY = DAY;
/** A repo can have hundreds of fixes, and a run that starts later than this after one nearly always has it. */
const FIX_REACH = 3 * DAY;
/** On each branch, so many answers are needed. The rest only refine a verdict. */
const NEEDED_ANSWERS = 3;

/** Asks whether the commits that a change's jobs tested contain it, or on another branch its cherry-pick. */
export class Ancestry {
  /** By repo and merge commit: the commits that are still to be asked about, the most telling first. */
  private readonly waiting = new Map<string, { repo: string; ancestor: string; commits: string[] }>();

  constructor(
    private readonly round: Round,
    private readonly context: Context,
  ) {}

  async askFirst(change: Change): Promise<void> {
    const { repo } = change;
    if (!repo || !couldBeOnGitHub({ repo })) return;
    for (const landing of [change, ...(change.backports ?? [])]) {
      const { commit: ancestor } = landing;
      if (!ancestor) continue;
      const known = await findAncestry(repo, ancestor);
      const all = await commitsAround(this.context, change, landing);
      const isFirst = new Set(all.slice(0, NEEDED_ANSWERS));
      const key = `${repo.toLowerCase()} ${ancestor}`;
      const commits = distinct([...(this.waiting.get(key)?.commits ?? []), ...all]).filter((one) => !known.has(one));
      const first = commits.filter((one) => isFirst.has(one));
      if (await this.ask(repo, ancestor, first, "needed"))
        this.waiting.set(key, { repo, ancestor, commits: commits.filter((one) => !isFirst.has(one)) });
    }
  }

  async askTheRest(): Promise<void> {
    for (const { repo, ancestor, commits } of this.waiting.values()) await this.ask(repo, ancestor, commits, "spare");
  }

  /** Returns false if GitHub does not know the ancestor. */
  private async ask(repo: string, ancestor: string, commits: readonly string[], urgency: Urgency): Promise<boolean> {
    const compare = (commit: string) =>
      this.round.ask(
        repo,
        `commit ${commit.slice(0, 8)} of ${repo}`,
        (github) => lookUpAncestry(github, repo, ancestor, commit),
        urgency,
      );
    for (const commit of commits) {
      const contains = await compare(commit);
      // A 404 may also mean that the repo is private, which a token set later would put right.
      const isVisible = contains !== null || (await compare(ancestor));
      if (isVisible === null) {
        this.round.warnings.push(`GitHub knows no commit ${ancestor} in ${repo}, so runs are placed by their start.`);
        return false;
      }
      if (isVisible && contains !== undefined) await saveAncestry(repo, ancestor, commit, contains);
    }
    return true;
  }
}

/** Runs that had the change's error after the merge come first, since they decide whether it came back. */
async function commitsAround(context: Context, change: Change, { mergedAt, branch, pull }: Landing): Promise<string[]> {
  if (mergedAt === undefined) return [];
  const { repo, error, origin } = change;
  const range = { from: Math.max(0, mergedAt - CLONE_DELAY), to: mergedAt + SIDE_REACH };
  const found = [];
  for (const job of await jobsOfChange(context, change)) {
    const hits = new Set(error === undefined ? [] : (await findFailuresSaying(job, error)).map(({ runId }) => runId));
    if (change.jobs.length === 0 && hits.size === 0) continue;
    for (const run of await findRuns(context, job.id, range)) {
      const isOnBranch = isSameRepo(run.repo, repo) && (run.branch ?? branch) === (branch ?? run.branch);
      if (!isOnBranch || testsPull(run, { repo, pull }) || !/^[0-9a-f]{7,64}$/i.test(run.commit ?? "")) continue;
      const [isRelapse, distance] = [hits.has(run.id) && run.at >= mergedAt, Math.abs(run.at - mergedAt)];
      if (origin !== "github" || isRelapse || distance <= FIX_REACH) found.push({ run, isRelapse, distance });
    }
  }
  found.sort((a, b) => Number(b.isRelapse) - Number(a.isRelapse) || a.distance - b.distance);
  return distinct(found.map(({ run }) => run.commit!));
}
