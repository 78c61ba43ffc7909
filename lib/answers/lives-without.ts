import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { findTracker } from "@/lib/db/github/issues";
import { findJobs } from "@/lib/db/jobs";
import { loadHistory, type History } from "@/lib/history";
import { ownJobsOf } from "./change-case";
import { fixFinder } from "./fixes";
import { judgeLives, lifeOf, type Life } from "./lives";
import { findJudgements } from "./stored";
import { askVerdicts } from "./verdicts";
import { watchedConfig } from "./watched";

/** The names of some jobs, and of some repos in lower case. */
export type Hidden = Record<"jobs" | "repos", ReadonlySet<string>>;

/** Errors' lives as they would be if these jobs, and these repos' issues and PRs, had never been stored. An error that
 * no other job has had is left out. */
export async function findLivesWithout(
  context: Context,
  wanted: readonly string[],
  hidden: Hidden,
): Promise<{ lives: Life[]; history: History }> {
  const isShown = ({ repo = "" }: { repo?: string }) => !hidden.repos.has(repo.toLowerCase());
  const jobs = (await findJobs()).filter(({ name }) => !hidden.jobs.has(name));
  const history = await loadHistory(context, jobs, { from: 0 });
  const jobsOf = history.findJobsOfErrors(wanted);
  const ids = wanted.filter((_, index) => jobsOf[index]!.length > 0);

  const [watched, whole] = [await watchedConfig(context), await findTracker()];
  const changes = watched.changes.filter((change) => isShown(change) && ownJobsOf(change, jobs, watched).length > 0);
  const config = { ...watched, changes };
  const tracker = { ...whole, issues: new Map([...whole.issues].filter(([, issue]) => isShown(issue))) };

  async function verdictsOf(fixes: readonly Change[]) {
    const asked = await askVerdicts({ context, config, jobs, history }, fixes);
    // Under subjects of their own, they do not take the place of the whole answers in memory.
    return findJudgements(
      "verdict",
      asked.map((one) => ({ ...one, subject: `${one.subject} in part` })),
    );
  }
  const fixesOf = await fixFinder(context, changes, tracker, ids, undefined, verdictsOf);
  const facts = { context, config, tracker, history, asOf: undefined };
  const judged = await judgeLives(facts, ids, fixesOf);
  return { lives: ids.map((id, index) => lifeOf(facts, id, judged[index]!, fixesOf(id))), history };
}
