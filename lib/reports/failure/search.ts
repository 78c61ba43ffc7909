import type { Context } from "@/lib/config/context";
import type { Search } from "@/lib/contracts/explore";
import { findError } from "@/lib/db/failures";
import { findJobs } from "@/lib/db/jobs";
import { findNewestRuns } from "@/lib/db/runs";
import { searchErrors, searchTests } from "@/lib/db/search";
import { describeError } from "@/lib/domain/failure/describe-error";
import { jobPath, runPath } from "@/lib/contracts/links";
import { parseProwPath, parsePull } from "@/lib/domain/run/prow-path";
import { isSameRepo } from "@/lib/domain/run/run";
import { likelyMeant } from "@/lib/base/suggest";
import { oneLine } from "@/lib/base/text";
import { reportRun } from "../job/runs";
import { watchedConfig } from "../change/watched";

const MAX_FOUND = 30;
const MAX_RUNS = 200;
const PULL = /^(?:(?:https:\/\/github\.com\/)?([\w.-]+\/[\w.-]+)(?:#|\/pull\/)|[\w.-]*#|PR #?)?(\d+)(?:[/#?].*)?$/i;

/** The page here for a path in Prow's bucket, or for a Deck or gcsweb page that ends in one. */
export function pageOfProwPath(path: string): string | null {
  const { job, buildId } = parseProwPath(path);
  return job && buildId ? runPath(job, buildId) : job ? jobPath(job) : null;
}

/** A message that is pasted whole finds its error, although its names and times are new. */
async function findErrorsLike(pasted: string, words: string): Promise<Search["errors"]> {
  const label = describeError(pasted);
  const own = label && (await findError(label.id));
  const others = (await searchErrors(words, MAX_FOUND)).filter(({ id }) => id !== own?.id);
  return own ? [own, ...others] : others;
}

/** Nothing is fetched: a link is only read. */
export async function search(context: Context, { q }: { q: string }): Promise<Search> {
  const words = oneLine(q);
  const url = /^(https?|gs):\/\/\S+$/.test(words) ? URL.parse(words) : null;
  const page = url && pageOfProwPath(url.pathname);
  if (page || !words) return { page, changes: [], jobs: [], errors: [], tests: [], runs: [] };

  const jobs = await findJobs();
  const nameOf = new Map(jobs.map(({ id, name }) => [id, name]));
  const [, repo, number] = PULL.exec(words) ?? [];
  const pull =
    parsePull(number ?? url?.searchParams.get("pr") ?? undefined) ??
    (url ? parseProwPath(url.pathname).pull : undefined);
  const ofPull = pull
    ? (await findNewestRuns(context, { pull }, MAX_RUNS)).filter((run) => isSameRepo(run.repo, repo))
    : [];
  const ofBuild = /^[\w.-]+$/.test(words) ? await findNewestRuns(context, { buildId: words }, MAX_FOUND) : [];
  const runs = [...ofBuild, ...ofPull];
  const pieces = words.toLowerCase().split(" ");
  const hasWords = (text: string) => pieces.every((piece) => text.toLowerCase().includes(piece));
  const changes = (await watchedConfig(context)).changes.filter((change) =>
    pull ? change.pull === pull && isSameRepo(change.repo, repo) : hasWords(`${change.id} ${change.title}`),
  );
  const names = jobs.map(({ name }) => name);
  const matching = names.filter(hasWords).slice(0, MAX_FOUND);
  return {
    page: null,
    changes: changes.slice(0, MAX_FOUND).map(({ id, title }) => ({ id, title })),
    jobs: matching.length === 0 && /^\S+-\S+$/.test(words) ? [likelyMeant(words, names) ?? []].flat() : matching,
    errors: runs.length > 0 ? [] : await findErrorsLike(q, words),
    tests: runs.length > 0 ? [] : await searchTests(words, MAX_FOUND),
    runs: runs.map((run) => reportRun(context, nameOf.get(run.jobId)!, run)),
  };
}
