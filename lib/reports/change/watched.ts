import type { Context } from "@/lib/config/context";
import { type Change, type Config } from "@/lib/config";
import { idOfPull } from "@/lib/config/schema";
import { findDeclaredChanges } from "@/lib/db/declared-changes";
import { findJobs } from "@/lib/db/jobs";
import { findJobsOfPulls, findMergedFlakeFixes, findPulls } from "@/lib/db/pulls";
import { keyOfPull, nameOfPull, type PullFacts, type PullName } from "@/lib/domain/run/pull";

export const pullOfChange = ({ repo, pull }: Pick<Change, "repo" | "pull">): PullName | null =>
  repo && pull ? { repo, pull } : null;

/** The config, with every change that is watched: its own, then those declared through the API or by a label. */
export async function watchedConfig(context: Context): Promise<Config> {
  const { config } = context;
  const declared = withoutRepeats([...config.changes, ...(await findDeclaredChanges())]);
  const known = await findPulls(declared.flatMap((change) => pullOfChange(change) ?? []));
  const completed = declared.map((change) => {
    const name = pullOfChange(change);
    return withFacts(change, name && known.get(keyOfPull(name))?.facts);
  });
  const taken = new Set(completed.flatMap((change) => pullOfChange(change) ?? []).map(keyOfPull));
  const labelled = (await labelledChanges(config)).filter((change) => !taken.has(keyOfPull(pullOfChange(change)!)));
  return { ...config, changes: withoutRepeats([...completed, ...labelled]) };
}

const withoutRepeats = (changes: readonly Change[]) =>
  changes.filter(({ id }, index) => changes.findIndex((other) => other.id === id) === index);

/** Fills in what was left out of a change. What its author wrote always stands. */
export function withFacts(change: Change, facts: PullFacts | null | undefined): Change {
  const name = pullOfChange(change);
  if (!facts || !name) return change;
  return {
    ...change,
    title: change.title === nameOfPull(name) ? facts.title : change.title,
    branch: change.branch ?? facts.branch ?? undefined,
    mergedAt: change.mergedAt ?? facts.mergedAt ?? undefined,
    abandoned: !facts.open && (change.mergedAt ?? facts.mergedAt) === null,
    commit: change.commit ?? facts.mergeCommit ?? undefined,
  };
}

/** A PR that nobody gave a list of jobs is judged on those that ran on it. */
export function changeOfPull(name: PullName, jobs: string[], origin: "label" | "none"): Change {
  const title = nameOfPull(name);
  return { id: origin === "label" ? idOfPull(title) : title, title, ...name, jobs, claims: [], origin };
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
