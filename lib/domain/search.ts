import { distinct } from "@/lib/base/collections";
import { likelyMeant } from "@/lib/base/suggest";
import { oneLine } from "@/lib/base/text";
import { jobPath, pullPath, runPath } from "@/lib/contracts/links";
import { holdsTerms, termsOf } from "./failure/matching";
import { buildIdOfJobLink } from "./run/job-link";
import { parseProwPath, parsePull } from "./run/prow-path";
import { parsePullName } from "./run/pull";
import { isSameRepo } from "./run/run";

export const MAX_FOUND = 30;
const PULL = /^(?:(?:https:\/\/github\.com\/)?([\w.-]+\/[\w.-]+)(?:#|\/pull\/)|[\w.-]*#|PR #?)?(\d+)(?:[/#?]\S*)?$/i;

/** The page here for a path in Prow's bucket, or for a Deck or gcsweb page that ends in one. */
function pageOfProwPath(path: string): string | null {
  const { job, buildId } = parseProwPath(path);
  return job && buildId ? runPath(job, buildId) : job ? jobPath(job) : null;
}

/** The page here for what follows /view/ or /job-history/ in one of Deck's addresses. */
export function pageOfDeckPath(path: string[]): string {
  const [kind, job, buildId] = path;
  return kind === "prowjob" && job && buildId ? runPath(job, buildId) : (pageOfProwPath(path.join("/")) ?? "/jobs");
}

/** The page here for the query of Deck's /pr-history, which Prow's own comment links to. */
export function pageOfPullHistory(query: URLSearchParams): string {
  const name = parsePullName(`${query.get("org")}/${query.get("repo")}#${query.get("pr")}`);
  return name ? pullPath(name.repo, name.pull) : "/search";
}

/** The page here for the query of Deck's /log, which names a job and one of its builds. */
export function pageOfDeckLog(query: URLSearchParams): string | null {
  const [job, buildId] = [query.get("job"), query.get("id")];
  return job && buildId ? runPath(job, buildId) : job ? jobPath(job) : null;
}

/** What someone typed into the search box, as the server and a static site's browser both read it. */
export type Sought = ReturnType<typeof readSought>;

export function readSought(typed: string) {
  const words = oneLine(typed);
  const url = /^(https?|gs):\/\/\S+$/.test(words) ? URL.parse(words) : null;
  const [, repo, number] = PULL.exec(words) ?? [];
  const terms = termsOf(words);
  return {
    words,
    /** The one page that a Prow link stands for. */
    page: url && (url.pathname === "/log" ? pageOfDeckLog(url.searchParams) : pageOfProwPath(url.pathname)),
    buildId: url ? buildIdOfJobLink(url.pathname) : /^[\w.-]+$/.exec(words)?.[0],
    repo,
    pull:
      parsePull(number ?? url?.searchParams.get("pr") ?? undefined) ??
      (url ? parseProwPath(url.pathname).pull : undefined),
    isIn: (text: string) => holdsTerms(text, terms),
  };
}

export interface SoughtChange {
  id: string;
  title: string;
  repo?: string | null;
  pull?: number | null;
}

export const matchChanges = ({ pull, repo, isIn }: Sought, changes: readonly SoughtChange[]) =>
  changes
    .filter((change) =>
      pull ? change.pull === pull && isSameRepo(change.repo, repo) : isIn(`${change.id} ${change.title}`),
    )
    .slice(0, MAX_FOUND)
    .map(({ id, title }) => ({ id, title }));

/** A job's former name finds it, and a name with a slip in it finds the job that was likely meant. */
export function matchJobs({ words, isIn }: Sought, jobs: readonly string[], aliases: Record<string, string>): string[] {
  const jobOf = new Map(jobs.map((job) => [job, job]));
  for (const [former, job] of Object.entries(aliases))
    if (jobOf.get(job) === job && !jobOf.has(former)) jobOf.set(former, job);
  const names = [...jobOf.keys()];
  const matching = names.filter(isIn);
  const found =
    matching.length === 0 && /^(?=.*-)\S{3,600}$/.test(words) ? [likelyMeant(words, names) ?? []].flat() : matching;
  return distinct(found.map((name) => jobOf.get(name)!)).slice(0, MAX_FOUND);
}
