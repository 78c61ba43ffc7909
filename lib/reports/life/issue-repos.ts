import type { Context } from "@/lib/config/context";
import { newIssueUrl } from "@/lib/contracts/links";
import type { RunReport } from "@/lib/contracts/runs";
import { distinct, groupBy } from "@/lib/base/collections";
import { hasRunsOnGitHub } from "@/lib/db/github/readings";
import { findJobs } from "@/lib/db/jobs";
import { couldBeOnGitHub } from "@/lib/domain/run/pull";

/** An invented project's repo may be someone's real one. */
export const isAllInvented = ({ config: { sources } }: Context): boolean =>
  sources.length > 0 && sources.every(({ synthetic }) => synthetic);

/** In lower case: the repos that real jobs test, and those whose issues are read. */
export async function findIssueRepos(context: Context): Promise<{ tested: string[]; read: string[] }> {
  if (isAllInvented(context)) return { tested: [], read: [] };
  const jobsByRepo = groupBy(await findJobs(), ({ repo }) => repo?.toLowerCase() ?? "");
  const tested = [];
  for (const [repo, jobs] of jobsByRepo) {
    const realIds = jobs.flatMap(({ id, synthetic }) => (synthetic ? [] : id));
    if (couldBeOnGitHub({ repo }) && realIds.length > 0 && (await hasRunsOnGitHub(realIds))) tested.push(repo);
  }
  const isInvented = (repo: string) => jobsByRepo.get(repo)?.every(({ synthetic }) => synthetic);
  const named = context.config.issues?.map((repo) => repo.toLowerCase());
  const read = distinct(named ?? tested).filter((repo) => couldBeOnGitHub({ repo }) && !isInvented(repo));
  return { tested, read };
}

/** Where to file an issue about a run, so that it is read: in the run's repo, unless the config names only others. */
export function issueFormFor({ config: { issues = [] } }: Context, run: RunReport | undefined) {
  const isRead = issues.length === 0 || issues.some((repo) => repo.toLowerCase() === run?.repo?.toLowerCase());
  const hosted = run && (isRead ? run : { repo: issues[0]!, synthetic: run.synthetic });
  return { repo: hosted?.repo ?? null, form: hosted ? newIssueUrl(hosted) : null };
}
