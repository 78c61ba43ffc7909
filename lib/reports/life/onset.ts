import { findSuspicions, findOnsets } from "@/lib/answers/onsets";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { commitUrl, pullUrl } from "@/lib/contracts/links";
import type { OnsetNote, OnsetReport } from "@/lib/contracts/onset";
import { findCommits } from "@/lib/db/github/commits";
import { findRunSettings } from "@/lib/db/run-settings";
import { findRunsById } from "@/lib/db/runs";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { isSameRepo } from "@/lib/domain/run/run";
import { findSettingChanges } from "@/lib/domain/run/settings";
import type { Merge, OnsetJudgement, OnsetRun, Suspect } from "@/lib/judge/onset/onset";
import { onsetHeadline, onsetInWords, reasonsInWords } from "@/lib/render/words/onset-words";
import { reportRun } from "../job/runs";

export const mergeUrl = (hosted: Parameters<typeof pullUrl>[0], { pull, commit }: Pick<Merge, "pull" | "commit">) =>
  pull === null ? commitUrl(hosted, commit) : pullUrl(hosted, pull);

/** Failures of which no log says why share no cause, so they have no onset. */
export async function findOnset(context: Context, id: string, asOf?: number): Promise<OnsetJudgement | null> {
  return isUnexplained(id) ? null : ((await findOnsets(context, [id], asOf))[0] ?? null);
}

/** `null` if its first hit has been removed since it was judged. */
export async function reportOnset(context: Context, onset: OnsetJudgement): Promise<OnsetReport | null> {
  const { kind, isReturn, chances, approaches } = onset;
  const runs = await findRunsById(context, [onset.firstHit.runId, onset.lastClean?.runId ?? 0]);
  function report(named: OnsetRun | null) {
    const run = runs.find(({ id }) => id === named?.runId);
    return named && run ? reportRun(context, named.job, run) : null;
  }
  const firstHit = report(onset.firstHit);
  if (!firstHit) return null;
  const settings = await findRunSettings(approaches.flat());
  const dated = <Item extends { at: number }>(item: Item) => ({ ...item, at: toIso(item.at) });
  return {
    ...{ kind, ...onsetInWords(onset), isReturn, lastClean: report(onset.lastClean), firstHit, chances },
    suspects: onset.suspects.map((suspect) => {
      const { repo, branch, pull, commit, at, title, chance, revert } = suspect;
      return {
        ...dated({ repo, branch, pull, commit, at, title, chance }),
        url: mergeUrl({ ...firstHit, repo, url: isSameRepo(repo, firstHit.repo) ? firstHit.url : null }, suspect),
        reasons: reasonsInWords(suspect),
        isConfirmed: kind === "pull" && revert?.confirms === true,
      };
    }),
    changed: findSettingChanges(approaches.map((ids) => ids.map((id) => settings.get(id)))),
    lanes: onset.lanes.map((lane) => ({ ...lane, runs: lane.runs.map(dated), merges: lane.merges.map(dated) })),
  };
}

/** For each error, what started it in one sentence, or `null` where that is not known. No note holds a PR's title. */
export async function findOnsetNotes(context: Context, ids: readonly string[], asOf?: number) {
  // Without commits every onset is unknown.
  if ((await findCommits()).graphs.size === 0) return ids.map(() => null);
  return (await findOnsets(context, ids, asOf)).map((onset, index): OnsetNote | null => {
    if (!onset || onset.kind === "unknown" || isUnexplained(ids[index]!)) return null;
    const culprit = onset.kind === "pull" ? onset.suspects[0] : undefined;
    const { repo, branch } = culprit ?? onset.firstHit;
    return { kind: onset.kind, text: onsetHeadline(onset), repo, branch, pull: culprit?.pull ?? null };
  });
}

/** The IDs of the followed errors that a PR, or a commit whose name starts so, is suspected of. Likeliest first. */
export async function findSuspectedErrors(context: Context, sought: { repo?: string; pull?: number; commit?: string }) {
  const { repo, pull, commit } = sought;
  if (pull === undefined && commit === undefined) return [];
  const isIt = (suspect: Suspect) =>
    isSameRepo(suspect.repo, repo) &&
    ([suspect, ...suspect.picks].some((merge) => merge.pull === pull) ||
      (commit !== undefined && suspect.commits.some((sha) => sha.startsWith(commit))));
  return (await findSuspicions(context))
    .flatMap(({ id, suspects }) =>
      suspects
        .filter(isIt)
        .map(({ chance }) => ({ id, chance }))
        .slice(0, 1),
    )
    .filter(({ id }) => !isUnexplained(id))
    .sort((a, b) => b.chance - a.chance)
    .map(({ id }) => id);
}
