import type { Change } from "@/lib/config";
import type { Landing } from "@/lib/config/change";
import type { Context } from "@/lib/config/context";
import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { memoryOf } from "@/lib/db/client";
import { findFailuresSaying } from "@/lib/db/failures";
import type { Tracker } from "@/lib/db/github/issues";
import { findJobsStamp } from "@/lib/db/jobs";
import { isStillRelapsed, type ErrorState, type FixStanding } from "@/lib/domain/failure/state";
import { keyOf } from "@/lib/domain/issue/issue";
import { isSameRepo } from "@/lib/domain/run/run";
import type { JobCourse } from "@/lib/history";
import { jobsOfChange } from "../change/find-change";
import { watchedConfig } from "../change/watched";
import { fixRunsReader, type FixRuns } from "./fix-runs";

/** A change that says that it fixes an error, as it stood at a time. */
export interface Fix {
  change: Change;
  /** `null` if it is reverted or abandoned, or if nothing is known of its PR. */
  standing: FixStanding | null;
  /** Absent until it has merged. */
  runs?: FixRuns;
}

/** Gives the watched changes of each error. A declared one may name its error by some of its words. */
export const changeFinder = async (context: Context) => finderAmong(context, (await watchedConfig(context)).changes);

async function finderAmong(context: Context, watched: readonly Change[]): Promise<(errorId: string) => Change[]> {
  const saidBy = await findErrorsOfDeclared(context, watched);
  const byError = groupBy(
    watched.flatMap((change) =>
      (saidBy.get(change.id) ?? [change.error ?? []].flat()).map((errorId) => ({ errorId, change })),
    ),
    ({ errorId }) => errorId,
  );
  return (errorId) => {
    const all = (byError.get(errorId) ?? []).map(({ change }) => change);
    // A PR that is both declared and found on GitHub is one fix, and the declared change is listed first.
    const firstOfPull = ({ repo, pull }: Change) => all.find((one) => one.pull === pull && isSameRepo(one.repo, repo));
    return all.filter((change) => change.origin !== "github" || firstOfPull(change) === change);
  };
}

/** By the ID of each declared change that names an error: the errors whose failures say that. */
async function findErrorsOfDeclared(context: Context, watched: readonly Change[]): Promise<Map<string, string[]>> {
  const declared = watched.filter(({ origin, error }) => origin !== "github" && error !== undefined);
  const stamp = shortHash([declared, context.config.aliases, await findJobsStamp()]);
  const memory = await memoryOf("errors of changes", () => ({ stamp: "", found: new Map<string, string[]>() }));
  if (memory.stamp === stamp) return memory.found;
  const found = new Map<string, string[]>();
  for (const change of declared) {
    const errorIds = new Set([change.error!]);
    for (const job of await jobsOfChange(context, change))
      for (const { errorId } of await findFailuresSaying(job, change.error!)) errorIds.add(errorId);
    found.set(change.id, [...errorIds]);
  }
  Object.assign(memory, { stamp, found });
  return found;
}

export const listedPullOf = ({ repo }: Change, { pull }: Pick<Landing, "pull">, { pulls }: Tracker) =>
  repo && pull ? pulls.get(keyOf({ repo, number: pull })) : undefined;

/** The branches that hold a change at a time. */
const landingsAt = (change: Change, until: number): Landing[] =>
  [change, ...(change.backports ?? [])].filter(
    ({ mergedAt = Infinity, revert }) => mergedAt <= until && (revert?.mergedAt ?? Infinity) > until,
  );

/** Whether an error has a merged fix, and none that has reached this branch. */
export function lacksFix(branch: string, fixes: readonly Fix[]): boolean {
  const reached = fixes.flatMap(({ standing }) => standing?.branches ?? []);
  return reached.length > 0 && reached.every((one) => one !== null && one !== branch);
}

/** The fix that gives an error its state: an open one, one that worked or did not hold, or else the last to merge. */
export function leadingFixOf({ state, fixes }: { state: ErrorState; fixes: readonly Fix[] }): Fix | undefined {
  const standings = fixes.flatMap(({ standing }) => standing ?? []);
  return fixes
    .filter(({ standing }) => standing && (standing.mergedAt === null) === (state === "fixing"))
    .sort((a, b) => (a.standing!.mergedAt ?? 0) - (b.standing!.mergedAt ?? 0))
    .findLast(({ standing }) =>
      state === "returned" ? isStillRelapsed(standing!, standings) : state !== "gone" || standing!.isImproved,
    );
}

/** Gives the fixes of each error, as they stood at a time. */
export async function fixFinder(context: Context, tracker: Tracker, asOf: number | undefined) {
  const { changes } = await watchedConfig(context);
  const changesOf = await finderAmong(context, changes);
  const until = asOf ?? context.now;
  let readRuns: Awaited<ReturnType<typeof fixRunsReader>> | undefined;

  /** `null` if the change did not exist yet. */
  async function judge(change: Change, courses: readonly JobCourse[]): Promise<Fix | null> {
    const listed = listedPullOf(change, change, tracker);
    const branches = landingsAt(change, until).map(({ branch }) => branch ?? null);
    const unjudged = { isImproved: false, branches, relapsedOn: [] };
    // A list of updates tells of a merge before the PR's own lookup gives its branch.
    const mergedAt = change.mergedAt ?? listed?.mergedAt ?? Infinity;
    if (mergedAt > until) {
      if ((listed?.openedAt ?? (mergedAt < Infinity ? mergedAt : 0)) > until) return null;
      const isOpen = !change.abandoned && (listed !== undefined || !change.lookup);
      return { change, standing: isOpen ? { mergedAt: null, ...unjudged } : null };
    }
    if (change.mergedAt === undefined) return { change, standing: { mergedAt, ...unjudged, branches: [null] } };

    readRuns ??= await fixRunsReader(context, changes, asOf);
    const runs = await readRuns(change, courses);
    // A revert on the change's own branch withdraws it, whatever its cherry-picks do.
    if ((change.revert?.mergedAt ?? Infinity) <= until) return { change, standing: null, runs };
    const { relapsedOn, overall } = runs;
    const isImproved = relapsedOn.length === 0 && overall.verdict === "improved";
    return { change, standing: { mergedAt, isImproved, branches, relapsedOn }, runs };
  }

  return async (errorId: string, courses: readonly JobCourse[]): Promise<Fix[]> => {
    const fixes = [];
    for (const change of changesOf(errorId)) fixes.push(await judge(change, courses));
    return fixes.filter((fix) => fix !== null);
  };
}
