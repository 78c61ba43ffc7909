import pMap from "p-map";
import { formatCount } from "@/lib/base/format";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { isProblem, Problem } from "@/lib/base/problem";
import { parseProwPath } from "@/lib/domain/run/prow-path";
import type { BucketIntake, SyncMemory } from "../lister";
import { lastPart } from "./find-runs";
import { listPullFolders, listPullRuns } from "./pull-runs";
import type { RemoteBucket } from "./remote-bucket";

const FOLDERS_AT_ONCE = 32;
const FOLDERS_IN_A_BATCH = 64;
/** A bucket with no more repos than this is searched whole for a job that has no aliases. */
const FEW_REPOS = 25;

export interface Search {
  repos: readonly string[];
  matches(job: string): boolean;
  /** Whether a PR's folder needs no look. */
  skips?(folder: string): boolean;
  /** Told of the folders whose runs are now all stored. */
  onDone?(folders: string[]): Promise<void>;
}

/** Looks into every PR of some repos, at a request for each PR and each matching job on it. A folder that fails costs
 * no other: the `problem` says so afterwards. */
export async function searchPulls(
  bucket: RemoteBucket,
  { repos, matches, skips, onDone }: Search,
  intake: BucketIntake,
) {
  const failures: Problem[] = [];
  const noteFailure = (error: unknown) => {
    if (!isProblem(error, "source-unavailable", "source-refused")) throw error;
    return void failures.push(error);
  };
  const listRepo = (repo: string) => listPullFolders(bucket, repo).catch(noteFailure);
  const listPull = (folder: string) =>
    listPullRuns(bucket, folder, matches).then((runs) => ({ folder, runs: runs ?? [] }), noteFailure);

  const listings = await pMap(repos, listRepo, { concurrency: FOLDERS_AT_ONCE });
  const waiting = listings.flatMap((listing) => listing?.pulls ?? []).filter((folder) => !skips?.(folder));
  const jobs = new Set<string>();
  let isWhole = true;
  // Once a whole batch's worth has failed, the bucket is down, and the rest can wait for the next sync.
  while (waiting.length > 0 && failures.length < FOLDERS_IN_A_BATCH) {
    const batch = await pMap(waiting.splice(-FOLDERS_IN_A_BATCH), listPull, { concurrency: FOLDERS_AT_ONCE });
    const listed = batch.filter((pull) => pull !== undefined);
    const runs = listed.flatMap((pull) => pull.runs);
    for (const { job } of runs) jobs.add(job);
    await intake.take(runs);
    const done = listed.filter((pull) => !pull.runs.some((run) => intake.wasNotStored(run)));
    isWhole &&= done.length === listed.length;
    await onDone?.(done.map(({ folder }) => folder));
  }
  const [first] = failures;
  const count = formatCount(failures.length + waiting.length);
  const problem = first && new Problem(first.code, `${first.message} PR folders left for the next sync: ${count}.`);
  return { jobs: [...jobs], isWhole: isWhole && !problem, problem };
}

/** A presubmit whose pod never started has no alias, but lies beside those that have. */
export async function reposOfJob(memory: SyncMemory, job: string): Promise<string[]> {
  const places = (await memory.findRunPaths(job)).map(parseProwPath).filter(({ area }) => area === "pull");
  return [...new Set(places.map(({ root, segment }) => `${root}pr-logs/pull/${segment ? `${segment}/` : ""}`))];
}

/** Where jobs with no alias at all might be. Jobs are named after their repo, and the longest name that fits is meant:
 * `pull-widget-provider-e2e` belongs to `widget-provider`, not to `widget`. */
export async function reposOfPatterns(
  bucket: RemoteBucket,
  root: string,
  patterns: readonly string[],
): Promise<string[]> {
  if (patterns.length === 0) return [];
  const top = `${root}pr-logs/pull/`;
  const { repos, pulls } = await listPullFolders(bucket, top);
  const all = pulls.length > 0 ? [top, ...repos] : repos;
  const nameOf = (folder: string) => lastPart(folder).replace(/^[^_]*_/, "");
  return patterns.flatMap((pattern) => {
    const named = repos.filter((folder) => `-${pattern.replaceAll("*", "-")}-`.includes(`-${nameOf(folder)}-`));
    const longest = Math.max(...named.map((folder) => nameOf(folder).length));
    if (named.length > 0) return named.filter((folder) => nameOf(folder).length === longest);
    return pattern === EVERY_JOB || repos.length + pulls.length <= FEW_REPOS ? all : [];
  });
}
