import type { Context } from "@/lib/config/context";
import type { GitHubKnowledge } from "@/lib/contracts/life";
import { distinct } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import { findReadings, UPDATES } from "@/lib/db/github/readings";
import { findTracker } from "@/lib/db/github/issues";
import { GITHUB_NOT_ASKED } from "@/lib/render/words/sync-words";
import { findIssueRepos, isAllInvented } from "./issue-repos";

/** How much GitHub has told about these repos, or about all, so that "no issue" is said only where it is known. */
export async function reportGitHubKnowledge(context: Context, repos?: readonly string[]): Promise<GitHubKnowledge> {
  // An invented project's issues are invented with it, so none of them can be missing.
  if (isAllInvented(context) && (await findTracker()).issues.size > 0)
    return { status: "read", readAt: null, problem: null };
  const { read, tested } = await findIssueRepos(context);
  // A repo that no job tests may hold the issues of any.
  const wanted = read.filter(
    (repo) => !tested.includes(repo) || (repos?.some((one) => one.toLowerCase() === repo) ?? true),
  );
  if (wanted.length === 0) return { status: "off", readAt: null, problem: null };
  const readingOf = await findReadings(UPDATES);
  const readings = wanted.map((repo) => readingOf(repo, UPDATES));
  const problem = distinct(readings.flatMap((reading) => reading.problem ?? [])).join(" ") || null;
  const times = readings.flatMap(({ readAt }) => readAt ?? []);
  if (times.length === wanted.length)
    return { status: problem ? "incomplete" : "read", readAt: toIso(Math.min(...times)), problem };
  return {
    status: times.length === 0 ? "unread" : "incomplete",
    readAt: null,
    problem: problem ?? GITHUB_NOT_ASKED,
  };
}
