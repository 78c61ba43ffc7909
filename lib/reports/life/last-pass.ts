import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { compareUrl } from "@/lib/contracts/links";
import type { LastPass } from "@/lib/contracts/onset";
import { findCommits } from "@/lib/db/github/commits";
import { findRunSettings } from "@/lib/db/run-settings";
import { findNewestRuns, type StoredRun } from "@/lib/db/runs";
import { splitLegs } from "@/lib/domain/run/legs";
import { isSameRepo } from "@/lib/domain/run/run";
import { findSettingChanges } from "@/lib/domain/run/settings";
import { lastPassInWords } from "@/lib/render/words/onset-words";
import { reportRun, requireRun } from "../job/runs";
import { mergeUrl } from "./onset";

/** So many runs, and so many passes before them, are searched for those of the run's own leg. */
const SEARCHED = 100;
/** So many of those show which settings change on most runs. */
const COMPARED = 10;

/** The last pass on a run's branch before it, and what lies between the two. `null` if there is none, or for a PR's run,
 * which differs from any other by the PR itself. */
export async function reportLastPass(
  context: Context,
  jobName: string,
  buildId: string,
  asOf?: number,
): Promise<LastPass | null> {
  const { job, run } = await requireRun(context, jobName, buildId);
  const isOfBranch = ({ pull, batch, branch, repo }: StoredRun) =>
    pull === null && batch.length === 0 && branch === run.branch && isSameRepo(repo, run.repo);
  if (!isOfBranch(run)) return null;
  const filter = { jobId: job.id, branch: run.branch ?? undefined, olderThan: run, asOf };
  const latest = await findNewestRuns(context, filter, SEARCHED);
  const olderThan = latest.at(-1) ?? run;
  const earlier = await findNewestRuns(context, { ...filter, olderThan, outcome: "passed" }, SEARCHED);
  const leg = splitLegs([run, ...latest, ...earlier].filter(isOfBranch).reverse()).find(({ runs }) =>
    runs.includes(run),
  );
  const own = (leg?.runs ?? [])
    .filter((one) => one !== run && one.outcome === "passed")
    .reverse()
    .slice(0, COMPARED);
  const [pass] = own;
  if (!pass) return null;

  const [from, to] = [pass.commit, run.commit];
  const isSame = from !== null && from === to;
  const graph = (await findCommits()).graphs.get(run.repo?.toLowerCase() ?? "");
  const commits = isSame ? [] : from && to ? graph?.between(from, to) : null;
  const merges = commits
    ? [...groupBy(commits, ({ pull, sha }) => pull ?? sha).values()].map((ofChange) => {
        const { pull, sha: commit, at, title } = ofChange.at(-1)!;
        return { pull, commit, at: toIso(at), title, url: mergeUrl(run, { pull, commit }) };
      })
    : null;
  const ids = [run, ...own].map(({ id }) => id).reverse();
  const settings = await findRunSettings(ids);
  return {
    run: reportRun(context, job.name, pass),
    summary: lastPassInWords(pass.at, isSame, merges?.length ?? null),
    merges,
    compareUrl: from && to && !isSame ? compareUrl(run, from, to) : null,
    changed: findSettingChanges([ids.map((id) => settings.get(id))]),
  };
}
