import { distinct } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { DAY, DEFAULT_WINDOW, toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { BoardQuery } from "@/lib/contracts/board";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { branchOrder, hasStopped, keyOfTrack, moveFinder, newestOf, type Track } from "@/lib/domain/board/track";
import { countOutcomes } from "@/lib/domain/run/run";
import { loadHistory } from "@/lib/history";
import { reportGitHubKnowledge } from "../life/github-knowledge";
import { isInOutage, outagesOf } from "../rates/outages";

const USUAL_LAG = 3 * DAY;

export type Scope = Awaited<ReturnType<typeof loadScope>>;

export const reposOf = (tracks: readonly Track[]): string[] =>
  distinct(tracks.flatMap(({ repo }) => repo ?? [])).sort();
const branchesOf = (tracks: readonly Track[]) =>
  distinct(tracks.flatMap(({ branch }) => branch ?? [])).sort(branchOrder);

const inRepo = (tracks: readonly Track[], repo: string | undefined) =>
  tracks.filter((track) => repo === undefined || track.repo?.toLowerCase() === repo.toLowerCase());
const onBranch = (tracks: readonly Track[], branch: string | undefined) =>
  tracks.filter((track) => branch === undefined || track.branch === branch);

function refuseUnknown(tracks: readonly Track[], { repo, branch, asOf }: BoardQuery): void {
  const by = asOf === undefined ? "" : ` that had finished by ${toIso(asOf)}`;
  const ofRepo = inRepo(tracks, repo);
  if (repo !== undefined && ofRepo.length === 0)
    throw new Problem("not-found", `No stored run${by} is of the repo "${repo}".${didYouMean(repo, reposOf(tracks))}`);
  if (branch !== undefined && onBranch(ofRepo, branch).length === 0) {
    const hint = didYouMean(branch, branchesOf(ofRepo));
    throw new Problem(
      "not-found",
      `No stored run${by} is on the branch "${branch}"${repo ? ` of ${repo}` : ""}.${hint}`,
    );
  }
}

/** The jobs of a repo and a branch, or all, in the 30 days up to their newest run. */
export async function loadScope(context: Context, query: BoardQuery) {
  const { repo, branch, asOf } = query;
  const jobs = await findSummarisedJobs();
  const history = await loadHistory(context, jobs, { from: 0, to: asOf, asOf });
  const select = (tracks: readonly Track[]) => onBranch(inRepo(tracks, repo), branch);
  const startOf = (newestAt: number) => Math.max(0, newestAt - DEFAULT_WINDOW);

  // A narrower scope's window ends a little earlier as a rule, and its runs need not be read twice for that.
  const readFrom = startOf(history.newestStart()) - USUAL_LAG;
  const latest = history.findTracks(readFrom, context.now);
  refuseUnknown(latest, query);
  const newestAt = newestOf(select(latest));
  const from = startOf(newestAt);
  const everyTrack = from < readFrom ? history.findTracks(from, context.now) : latest;

  const tracks = select(everyTrack);
  const live = tracks.filter((track) => !hasStopped(track, newestAt));
  const ofRepo = inRepo(everyTrack, repo);
  const newestOfRepo = newestOf(ofRepo);
  const running = ofRepo.filter((track) => track.branch === branch || !hasStopped(track, newestOfRepo));
  return {
    ...{ ...query, history, tracks, live, from, newestAt, branches: branchesOf(running) },
    findMove: moveFinder(everyTrack),
    /** Those of every repo and branch, with their runs since `everyFrom`. */
    everyTrack,
    everyFrom: Math.min(from, readFrom),
    /** It changes whenever any job's runs or failures do. */
    version: shortHash([jobs[0]?.generation, jobs.map(({ version }) => version)]),
  };
}

/** The history of some of a scope's jobs in its window. */
export function historyOf({ history, from }: Scope, tracks: readonly Track[]) {
  const keys = new Set(tracks.map(keyOfTrack));
  return history.narrowedTo(from, (job, branch) => keys.has(keyOfTrack({ job, branch })));
}

/** What a reader must know of the data, to trust what is said about a scope. */
export async function reportData(context: Context, { history, tracks, from, newestAt }: Scope) {
  return {
    from: tracks.length > 0 ? toIso(from) : null,
    newestAt: tracks.length > 0 ? toIso(newestAt) : null,
    synthetic: tracks.some(({ synthetic }) => synthetic),
    github: await reportGitHubKnowledge(context, reposOf(tracks)),
    complete: history.complete,
  };
}

/** A job's passes and failures in a scope's window, without those of declared outages. */
export function countWindow({ config }: Context, { from }: Scope, { job, runs }: Track) {
  const outages = outagesOf(job, config);
  const { passed, failed } = countOutcomes(runs.filter((run) => run.at >= from && !isInOutage(run, outages)));
  return { passed, failed };
}
