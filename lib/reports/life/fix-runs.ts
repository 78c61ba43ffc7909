import { LRUCache } from "lru-cache";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { Overall } from "@/lib/contracts/overall";
import { distinct } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { literalGlob } from "@/lib/base/job-pattern";
import { DAY } from "@/lib/base/time";
import { findAncestryStamp } from "@/lib/db/github/ancestry";
import { memoryOf } from "@/lib/db/client";
import { findJobs, findJobsStamp } from "@/lib/db/jobs";
import { bisect } from "@/lib/domain/run/presence";
import { testsPull } from "@/lib/domain/verdict/placement";
import { decidePooled, poolJobs } from "@/lib/domain/verdict/pool";
import type { JobCourse } from "@/lib/history";
import { reportChange } from "../change/changes";
import { jobsOfChange } from "../change/find-change";
import { placeChange, type PlacedChange } from "../change/place-change";
import { findRunsWithoutTests } from "../change/without-tests";

const MOST_REMEMBERED = 5000;

/** What the runs say of a merged fix for one error. */
export interface FixRuns {
  overall: Pick<Overall, "verdict" | "before" | "after">;
  /** The first run that has both the fix and the error. */
  relapse: { at: number; job: string; branch: string | null } | null;
  relapsedOn: (string | null)[];
  /** When the verdict became "improved", if that came before any relapse. */
  goneAt: number | null;
}

/** Gives a function that judges a fix. A process reads a fix's runs again only once something that bears on it has
 * changed. `watched` are all the watched changes. */
export async function fixRunsReader(context: Context, watched: readonly Change[], asOf: number | undefined) {
  const memory = await memoryOf("fixes", () => new LRUCache<string, FixRuns>({ max: MOST_REMEMBERED }));
  const { outages, aliases } = context.config;
  const declared = watched.filter(({ origin }) => origin !== "github");
  const surroundings = shortHash([declared, outages, aliases, await findAncestryStamp()]);
  const jobsStamp = await findJobsStamp();
  const versionOf = new Map((await findJobs()).map(({ id, generation, version }) => [id, `${generation} ${version}`]));

  return async (change: Change, courses: readonly JobCourse[]): Promise<FixRuns> => {
    const runs = [
      change.origin !== "github" && jobsStamp,
      courses.map(({ jobId, hits, firstAt, lastAt }) => [versionOf.get(jobId), hits, firstAt, lastAt]),
    ];
    // The stamps were read first, so what is remembered is never older than its key claims.
    const key = shortHash([change, runs, surroundings, asOf ?? Math.floor(context.now / DAY)]);
    const found = memory.get(key) ?? (await readFixRuns(context, change, courses, asOf));
    memory.set(key, found);
    return found;
  };
}

async function readFixRuns(
  context: Context,
  change: Change,
  courses: readonly JobCourse[],
  asOf: number | undefined,
): Promise<FixRuns> {
  // Only the jobs that have had an error count towards its verdict, and a repo may have a thousand others.
  const own = new Set((await jobsOfChange(context, change)).map(({ name }) => name));
  const jobs = distinct(courses.flatMap(({ job }) => (own.has(job) ? literalGlob(job) : [])));
  const isNarrowed = change.origin === "github" && jobs.length > 0;
  const placed = await placeChange(context, isNarrowed ? { ...change, jobs } : change, { asOf });
  const withError = new Set(courses.flatMap(({ hitsSince }) => hitsSince(0).map(({ runId }) => runId)));
  const relapses = findRelapses(placed, withError);
  const { verdict, before, after } = (await reportChange(context, placed)).overall;
  const [relapse = null] = relapses;
  return {
    overall: { verdict, before, after },
    relapse,
    relapsedOn: distinct(relapses.map(({ branch }) => branch)),
    goneAt: await findGoneAt(placed, withError, relapse?.at ?? Infinity),
  };
}

/** A run of the fix's own PR is none, since an early revision may not have worked. */
function findRelapses({ jobs }: PlacedChange, withError: ReadonlySet<number>) {
  return jobs
    .filter(({ obstacle }) => !obstacle)
    .flatMap(({ job, runs, split, merged }) =>
      runs
        .filter(({ run, side }) => merged && side === "after" && withError.has(run.id))
        .filter(({ reason }) => reason !== "other-branch" && reason !== "outage")
        .filter(({ run }) => !testsPull(run, split) && run.at < (split.revert?.at ?? Infinity))
        .map(({ run }) => ({ at: run.at, job: job.name, branch: run.branch })),
    )
    .sort((a, b) => a.at - b.at);
}

/** The end of the clean run with which the fix's verdict became "improved", if that run started before `until`. */
async function findGoneAt({ jobs, change }: PlacedChange, withError: Set<number>, until: number) {
  const members = await Promise.all(
    jobs
      .filter(({ obstacle }) => !obstacle)
      .map(async (placement) => ({ placement, withError, withoutTests: await findRunsWithoutTests(placement) })),
  );
  if (members.length === 0) return null;
  const shares = poolJobs(members).shares.filter(({ counts }) => counts);
  const runs = shares.flatMap((share) => share.runs.after).filter(({ at }) => at < until);
  runs.sort((a, b) => a.at - b.at);
  const isImprovedBy = (index: number) =>
    decidePooled(
      shares.map(({ before, runs: { after } }) => {
        const own = after.filter(({ at }) => at <= runs[index]!.at);
        const failed = own.filter(({ id }) => withError.has(id)).length;
        return { before, after: { passed: own.length - failed, failed } };
      }),
    ) === "improved";
  const run = runs[bisect(runs.length, isImprovedBy)];
  return run ? Math.max(run.finishedAt ?? run.at, change.mergedAt ?? 0) : null;
}
