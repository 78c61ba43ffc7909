import { LRUCache } from "lru-cache";
import { stringify } from "yaml";
import { distinct, groupBy } from "@/lib/base/collections";
import { literalGlob } from "@/lib/base/job-pattern";
import { DAY, MINUTE, toIso } from "@/lib/base/time";
import { aliasedMatcher } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { OutageReport } from "@/lib/contracts/board";
import { memoryOf } from "@/lib/db/client";
import { findErrorTitles } from "@/lib/db/failures";
import { findOutages, type Outage } from "@/lib/domain/board/outages";
import { keyOfTrack } from "@/lib/domain/board/track";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import type { Scope } from "./scope";

const WHILE_SYNCING = MINUTE;
const NO_SHARED_ERROR = "Several jobs failed at once";

/** The outages in a scope's window, found or declared, that failed any of its jobs. They are searched for in all jobs,
 * so that narrowing the board changes none. */
export async function reportOutages({ config, now }: Context, scope: Scope): Promise<OutageReport[]> {
  const { everyTrack, from, newestAt } = scope;
  const declared = config.outages
    .filter((outage) => outage.to >= from && outage.from <= newestAt)
    .map((outage) => {
      const matches = aliasedMatcher(outage.jobs ?? ["*"], config);
      const tracks = everyTrack.filter(({ job }) => matches(job));
      const failures = tracks.flatMap((track) =>
        track.runs
          .filter(({ at, outcome }) => outcome === "failed" && at >= outage.from && at <= outage.to)
          .map((run) => ({ track, run })),
      );
      return { ...outage, failures: failures.sort((a, b) => a.run.at - b.run.at) };
    });
  const explained = new Set(declared.flatMap(({ failures }) => failures.map(({ run }) => run.runId)));
  // A found outage is the declared one if that covers most of its failures.
  const found = (await findEveryOutage(scope, now)).filter(
    ({ to, failures }) =>
      to >= from && 2 * failures.filter(({ run }) => explained.has(run.runId)).length <= failures.length,
  );

  const inScope = new Set(scope.tracks.map(keyOfTrack));
  const outages = [...declared, ...found]
    .filter(({ failures }) => failures.some(({ track }) => inScope.has(keyOfTrack(track))))
    .sort((a, b) => a.from - b.from)
    .map((outage: Outage & { text?: string }) => ({ ...outage, ...causesOf(outage) }));
  const titles = await findErrorTitles(outages.flatMap(({ sharedErrorId }) => sharedErrorId ?? []));
  return outages.map(({ from, to, failures, text: given, jobs, errorIds, sharedErrorId = "" }) => {
    const text = given ?? titles.get(sharedErrorId) ?? NO_SHARED_ERROR;
    const entry = given === undefined ? entryOf(from, to, text, jobs) : null;
    return {
      from: toIso(from),
      to: toIso(to),
      jobs,
      errorIds,
      failedRuns: failures.length,
      text,
      declared: !entry,
      entry,
    };
  });
}

/** The search is half of a large board's work, and every repo and branch shares its result. */
async function findEveryOutage(
  { everyTrack, everyFrom, version, asOf, history }: Scope,
  now: number,
): Promise<Outage[]> {
  const memory = await memoryOf("outages", () => new LRUCache<string, Outage[]>({ max: 4 }));
  // During a large sync the runs differ for every request, and the answer says that it is not complete.
  const runs = history.complete ? [version, everyFrom] : [Math.floor(now / WHILE_SYNCING), Math.floor(everyFrom / DAY)];
  const key = [...runs, asOf].join();
  if (!memory.has(key)) memory.set(key, findOutages(everyTrack, everyFrom));
  return memory.get(key)!;
}

function causesOf({ failures }: Outage) {
  const jobs = distinct(failures.map(({ track }) => track.job));
  const sightings = failures.flatMap(({ track, run }) => run.errorIds.map((id) => ({ id, job: track.job })));
  const errors = [...groupBy(sightings, ({ id }) => id)]
    .map(([id, own]) => ({ id, jobs: distinct(own.map(({ job }) => job)).length }))
    .sort((a, b) => b.jobs - a.jobs);
  const shared = errors.find((error) => 2 * error.jobs >= jobs.length && !isUnexplained(error.id));
  return { jobs, errorIds: errors.map(({ id }) => id), sharedErrorId: shared?.id };
}

/** It names only the jobs that failed, so that the others keep their passes. */
function entryOf(from: number, to: number, text: string, jobs: readonly string[]): string {
  const atMinute = (minutes: number) => toIso(minutes * MINUTE).replace(".000", "");
  const times = { from: atMinute(Math.floor(from / MINUTE)), to: atMinute(Math.ceil(to / MINUTE)) };
  return stringify({ outages: [{ ...times, text, jobs: jobs.map(literalGlob) }] }, { lineWidth: 0 });
}
