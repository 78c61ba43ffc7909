import type { Commit } from "@/lib/domain/run/commit";
import { branchOrder } from "../status/series";
import type { Candidate } from "./candidates";
import type { Exposure } from "./exposure";
import type { Merge, Suspect, Tally } from "./onset";
import { byBranch, isSilence, tally, type Trial } from "./trials";
import { without } from "./weigh";

export interface Weighed {
  candidate: Candidate;
  /** Of the runs that were weighed, and of all of the stretch's. */
  exposure: Exposure;
  whole: Exposure;
  exposed: Tally;
  chance: number;
}

/** The path of the failing file, if a change touches it. A runner may print more of that path than git does, or less. */
export function touchedFile({ own }: Candidate, failingFile: string | null): string | null {
  const printed = `/${failingFile?.replaceAll("\\", "/")}`;
  const isIt = (path: string) => printed.endsWith(`/${path}`) || `/${path}`.endsWith(printed);
  return (failingFile && own.flatMap(({ files }) => files ?? []).find(isIt)) || null;
}

function mergeOf(commit: Commit, { trials, holds }: Exposure): Merge {
  const branches = new Set(trials.flatMap((trial) => (holds(trial, commit) ? [trial.run.branch] : [])));
  return { branch: [...branches].sort(branchOrder)[0] ?? null, pull: commit.pull, commit: commit.sha, at: commit.at };
}

/** A revert confirms a suspect if the error lasted until it, and the runs that hold it have been clean for too long for chance. */
function judgeRevert({ candidate: { own, picks, reverts }, whole }: Weighed): Suspect["revert"] {
  if (reverts.length === 0) return null;
  const holdsAny = (commits: Commit[]) => (trial: Trial) => commits.some((commit) => whole.holds(trial, commit));
  const after = whole.trials.filter(holdsAny(reverts));
  const branches = new Set(after.map(({ run }) => run.branch));
  const during = whole.trials.filter(
    (trial) => branches.has(trial.run.branch) && holdsAny([own, ...picks].flat())(trial) && !holdsAny(reverts)(trial),
  );
  const cut = during.findLastIndex(({ isHit }) => isHit) + 1;
  const confirms = isSilence(during, after) && !isSilence(during.slice(0, cut), during.slice(cut));
  return { ...mergeOf(reverts[0]!, whole), confirms, clean: tally(after).clean };
}

export function describeSuspect(weighed: Weighed, all: Tally, failingFile: string | null): Suspect {
  const { candidate, exposure, whole, exposed, chance } = weighed;
  const last = candidate.own.at(-1)!;
  const own = exposure.ownTrials({ ...candidate, picks: [] });
  function wasBroughtBy([first]: Commit[]): boolean {
    const here = byBranch(exposure.trials).find((trials) => trials.some((trial) => exposure.holds(trial, first!)));
    const earlier = here?.filter((trial) => trial.run.pull !== first!.pull && !exposure.holds(trial, first!)) ?? [];
    const hasHit = here?.some((trial) => trial.isHit && exposure.holds(trial, first!)) ?? false;
    return hasHit && earlier.length > 0 && tally(earlier).hits === 0;
  }
  return {
    ...mergeOf(last, whole),
    ...{ repo: last.repo, title: last.title, chance, exposed, others: without(all, exposed), own: tally(own) },
    picks: candidate.picks.map((pick) => ({ ...mergeOf(pick.at(-1)!, whole), brought: wasBroughtBy(pick) })),
    touches: touchedFile(candidate, failingFile),
    commits: [candidate.own, ...candidate.picks].flat().map(({ sha }) => sha),
    revert: judgeRevert(weighed),
  };
}
