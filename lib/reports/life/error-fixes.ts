import type { Change } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import { distinct } from "@/lib/base/collections";
import { literalGlob } from "@/lib/base/job-pattern";
import { findFailuresSaying } from "@/lib/db/failures";
import type { Tracker } from "@/lib/db/issues";
import type { FixStanding } from "@/lib/domain/failure/state";
import { keyOf } from "@/lib/domain/issue/issue";
import { testsPull } from "@/lib/domain/verdict/placement";
import type { JobCourse } from "@/lib/history";
import { reportChange } from "../change/changes";
import { jobsOfChange } from "../change/find-change";
import { placeChange, type PlacedChange } from "../change/place-change";
import { watchedConfig } from "../change/watched";

/** A change that says that it fixes an error, as it stood at a time. */
export interface Fix {
  change: Change;
  /** `null` if it is reverted or abandoned, or if nothing is known of its PR. */
  standing: FixStanding | null;
  /** Absent until it has merged. */
  placed?: PlacedChange;
  /** The runs that have both the fix and the error, oldest first. */
  relapses: { at: number; job: string; branch: string | null }[];
}

/** Gives the watched changes of each error. A declared one may name its error by some of its words. */
export async function changeFinder(context: Context): Promise<(errorId: string) => Change[]> {
  const changes: { change: Change; errorIds: Set<string> }[] = [];
  for (const change of (await watchedConfig(context)).changes) {
    if (change.error === undefined) continue;
    const errorIds = new Set([change.error]);
    for (const job of change.origin === "github" ? [] : await jobsOfChange(context, change))
      for (const { errorId } of await findFailuresSaying(job, change.error)) errorIds.add(errorId);
    changes.push({ change, errorIds });
  }
  return (errorId) => changes.flatMap(({ change, errorIds }) => (errorIds.has(errorId) ? change : []));
}

export const listedPullOf = ({ repo }: Change, { pull }: Pick<Landing, "pull">, { pulls }: Tracker) =>
  repo && pull ? pulls.get(keyOf({ repo, number: pull })) : undefined;

/** The branches that hold a change at a time. */
export const landingsAt = (change: Change, until: number): Landing[] =>
  [change, ...(change.backports ?? [])].filter(
    ({ mergedAt = Infinity, revert }) => mergedAt <= until && (revert?.mergedAt ?? Infinity) > until,
  );

/** `null` if the change did not exist yet. */
export async function judgeFix(
  context: Context,
  change: Change,
  courses: readonly JobCourse[],
  tracker: Tracker,
  asOf: number | undefined,
): Promise<Fix | null> {
  const until = asOf ?? context.now;
  const listed = listedPullOf(change, change, tracker);
  const unjudged = { isImproved: false, lastRelapseAt: null };
  // A list of updates tells of a merge before the PR's own lookup gives its branch.
  const mergedAt = change.mergedAt ?? listed?.mergedAt ?? Infinity;
  if (mergedAt > until) {
    if ((listed?.openedAt ?? (mergedAt < Infinity ? mergedAt : 0)) > until) return null;
    const isOpen = !change.abandoned && (listed !== undefined || !change.lookup);
    return { change, standing: isOpen ? { mergedAt: null, ...unjudged } : null, relapses: [] };
  }
  if (change.mergedAt === undefined) return { change, standing: { mergedAt, ...unjudged }, relapses: [] };

  // Only the jobs that have had an error count towards its verdict, and a repo may have a thousand others.
  const isNarrowed = change.origin === "github";
  const own = new Set((await jobsOfChange(context, change)).map(({ name }) => name));
  const jobs = distinct(courses.flatMap(({ job }) => (own.has(job) ? literalGlob(job) : [])));
  const placed = await placeChange(context, isNarrowed && jobs.length > 0 ? { ...change, jobs } : change, { asOf });
  const relapses = findRelapses(placed, courses);
  // A revert on the change's own branch withdraws it, whatever its cherry-picks do.
  if ((change.revert?.mergedAt ?? Infinity) <= until) return { change, standing: null, placed, relapses };
  const lastRelapseAt = relapses.at(-1)?.at ?? null;
  const isImproved = lastRelapseAt === null && (await reportChange(context, placed)).overall.verdict === "improved";
  return { change, standing: { mergedAt, isImproved, lastRelapseAt }, placed, relapses };
}

/** A run of the fix's own PR is none, since an early revision may not have worked. */
function findRelapses({ jobs }: PlacedChange, courses: readonly JobCourse[]): Fix["relapses"] {
  const hits = new Set(courses.flatMap(({ hitRuns }) => hitRuns.map(({ runId }) => runId)));
  return jobs
    .filter(({ obstacle }) => !obstacle)
    .flatMap(({ job, runs, split, merged }) =>
      runs
        .filter(({ run, side }) => merged && side === "after" && hits.has(run.id))
        .filter(({ reason }) => reason !== "other-branch" && reason !== "outage")
        .filter(({ run }) => !testsPull(run, split) && run.at < (split.revert?.at ?? Infinity))
        .map(({ run }) => ({ at: run.at, job: job.name, branch: run.branch })),
    )
    .sort((a, b) => a.at - b.at);
}
