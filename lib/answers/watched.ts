import { literalGlob } from "@/lib/base/job-pattern";
import { type Change, type Config } from "@/lib/config";
import { idOfPull, type Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import { findDeclaredChanges } from "@/lib/db/declared-changes";
import { findTracker } from "@/lib/db/github/issues";
import { findJobsOfPulls, findMergedFlakeFixes, findPulls } from "@/lib/db/github/pulls";
import { findJobs } from "@/lib/db/jobs";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { keyOfPull, nameOfPull, type PullFacts, type PullName } from "@/lib/domain/run/pull";
import { findFixChanges, findRelandChanges, followUpPullsOf, withEarlierPicks, withFollowUps } from "./fix-changes";

export const pullOfChange = ({ repo, pull }: Pick<Change, "repo" | "pull">): PullName | null =>
  repo && pull ? { repo, pull } : null;

/** Its own PR, and those of its cherry-picks. */
const pullsOfChange = (change: Change): PullName[] =>
  [change, ...(change.backports ?? [])].flatMap(({ pull }) => pullOfChange({ repo: change.repo, pull }) ?? []);

/** The config, with every change that is watched: its own, those declared through the API, the fixes of errors that
 * GitHub shows, and PRs with a label. Each has the cherry-picks and reverts that GitHub shows. */
export const watchedConfig = oncePerAnswer(async (context: Context): Promise<Config> => {
  const { config } = context;
  const tracker = await findTracker();
  const written = withoutRepeats([...config.changes, ...(await findDeclaredChanges())]);
  const declared = withoutRepeats([...written, ...findRelandChanges(tracker, written)]);
  const named = [...declared, ...findFixChanges(tracker, declared)];
  const known = await findPulls(
    named.flatMap((change) => [...pullsOfChange(change), ...followUpPullsOf(change, tracker)]),
  );
  const completed = named.map((change) => {
    const factsOf = ({ pull }: Landing) => {
      const name = pullOfChange({ repo: change.repo, pull });
      return name ? known.get(keyOfPull(name))?.facts : undefined;
    };
    const backports = change.backports?.map((backport) => withMerge(backport, factsOf(backport)));
    return withFollowUps({ ...withFacts(change, factsOf(change)), backports }, tracker, known);
  });
  const taken = new Set(completed.flatMap(pullsOfChange).map(keyOfPull));
  const labelled = (await labelledChanges(config)).filter((change) => !taken.has(keyOfPull(pullOfChange(change)!)));
  return { ...config, changes: withoutRepeats([...withEarlierPicks(completed, tracker), ...labelled]) };
});

const withoutRepeats = (changes: readonly Change[]) =>
  changes.filter(({ id }, index) => changes.findIndex((other) => other.id === id) === index);

/** Fills in what was left out of a change. What its author wrote always stands. `facts` are `null` if GitHub knows no such
 * PR, and `undefined` if it has not answered. */
export function withFacts(change: Change, facts: PullFacts | null | undefined): Change {
  const name = pullOfChange(change);
  const title = facts && name && change.title === nameOfPull(name) ? facts.title : change.title;
  return { ...withMerge(change, facts), title };
}

function withMerge<Own extends Landing>(landing: Own, facts: PullFacts | null | undefined): Own {
  if (!facts) {
    const isUnknown = landing.pull !== undefined && landing.mergedAt === undefined;
    return isUnknown ? { ...landing, lookup: facts === null ? "not-found" : "unanswered" } : landing;
  }
  return {
    ...landing,
    branch: landing.branch ?? facts.branch ?? undefined,
    mergedAt: landing.mergedAt ?? facts.mergedAt ?? undefined,
    abandoned: !facts.open && (landing.mergedAt ?? facts.mergedAt) === null,
    commit: landing.commit ?? facts.mergeCommit ?? undefined,
  };
}

/** A PR that nobody gave a list of jobs is judged on those that ran on it. */
export function changeOfPull(name: PullName, jobs: string[], origin: "label" | "none"): Change {
  const title = nameOfPull(name);
  return {
    id: origin === "label" ? idOfPull(title) : title,
    title,
    ...name,
    jobs: jobs.map(literalGlob),
    claims: [],
    origin,
  };
}

async function labelledChanges({ comments }: Config): Promise<Change[]> {
  const fixes = await findMergedFlakeFixes(comments);
  if (fixes.length === 0) return [];
  const jobsOf = await findJobsOfPulls(fixes);
  const nameOf = new Map((await findJobs()).map(({ id, name }) => [id, name]));
  return fixes.flatMap(({ repo, pull, facts }) => {
    const jobs = jobsOf({ repo, pull }).flatMap((id) => nameOf.get(id) ?? []);
    return jobs.length > 0 ? withFacts(changeOfPull({ repo, pull }, jobs.sort(), "label"), facts) : [];
  });
}
