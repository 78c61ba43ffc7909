import { branchOrder } from "../status/series";
import type { Exposure } from "./exposure";
import type { Lane, Suspect } from "./onset";
import { byBranch, type Trial } from "./trials";

const MOST = { lanes: 6, runs: 120, merges: 150 };
/** On the first hit's branch, so many runs are shown on each side of it at the least. */
const AROUND = 8;

/** The items nearest to a time, in their own order. */
function nearest<Item extends { at: number }>(items: readonly Item[], at: number, count: number): Item[] {
  const kept = new Set(items.toSorted((a, b) => Math.abs(a.at - at) - Math.abs(b.at - at)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

/** The runs and merges around an onset, on the branches that the error reached first. */
export function findLanes(
  trials: readonly Trial[],
  exposures: ReadonlyMap<string | null, Exposure>,
  suspects: readonly Suspect[],
): Lane[] {
  const branches = byBranch(trials)
    .map((own) => ({ own, hit: own.find(({ isHit }) => isHit) }))
    .sort((a, b) => (a.hit?.at ?? Number.MAX_VALUE) - (b.hit?.at ?? Number.MAX_VALUE))
    .filter(({ own, hit }) => hit || own.some(({ run }) => run.pull === null))
    .slice(0, MOST.lanes);
  const [{ own: leading, hit: first }] = branches as [(typeof branches)[number]];
  const place = leading.indexOf(first!);
  const times = [
    ...leading.slice(Math.max(0, place - AROUND), place + AROUND).map(({ at }) => at),
    ...branches.flatMap(({ hit }) => hit?.at ?? []),
    ...suspects.flatMap(({ at, revert }) => [at, ...(revert?.confirms ? [revert.at] : [])]),
  ];
  const [earliest, latest] = [Math.min(...times), Math.max(...times)];
  const margin = (latest - earliest) / 8;
  const isShown = ({ at }: { at: number }) => at >= earliest - margin && at <= latest + margin;

  return branches
    .map(({ own, hit = first! }): Lane => {
      const exposure = exposures.get(own[0]!.repo);
      const tips = own.slice(-AROUND);
      const merges = (exposure?.commits ?? [])
        .filter((commit) => isShown(commit) && tips.some((tip) => exposure!.holds(tip, commit)))
        .map(({ sha, pull, at }) => {
          const suspect = suspects.findIndex(({ commits }) => commits.includes(sha));
          return { commit: sha, pull, at, suspect: suspect < 0 ? null : suspect };
        });
      const near = new Set(nearest(merges, hit.at, MOST.merges));
      return {
        repo: own[0]!.repo,
        branch: own[0]!.run.branch,
        runs: nearest(own.filter(isShown), hit.at, MOST.runs).map(({ job, run, at, isHit }) => ({
          ...{ job, buildId: run.buildId, at, isHit },
        })),
        merges: merges.filter((merge) => merge.suspect !== null || near.has(merge)),
      };
    })
    .sort((a, b) => branchOrder(a.branch, b.branch));
}
