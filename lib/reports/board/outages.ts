import { stringify } from "yaml";
import { findOutages } from "@/lib/answers/outages";
import { concernsJob } from "@/lib/answers/surroundings";
import { distinct, groupBy } from "@/lib/base/collections";
import { literalGlob } from "@/lib/base/job-pattern";
import { MINUTE, toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { OutageReport } from "@/lib/contracts/board";
import { findErrorTitles } from "@/lib/db/failures";
import { isUnexplained } from "@/lib/domain/failure/failure-label";
import { outageFailureOf, type OutageJudgement } from "@/lib/judge/outage/outage";
import { keyOfBranch } from "@/lib/judge/status/series";
import { outageInWords } from "@/lib/render/words/board-words";
import { runsOf, type Scope } from "./scope";

/** An error is an outage's title if so many of its jobs had it. */
const LEAST_SHARE = 1 / 3;

/** The outages in a scope's window, found or declared, that failed any of its jobs. */
export async function reportOutages(context: Context, scope: Scope): Promise<OutageReport[]> {
  const { config } = context;
  const { everySeries, from, newestAt } = scope;
  if (scope.series.length === 0) return [];
  const declared = config.outages
    .filter((outage) => outage.to >= from && outage.from <= newestAt)
    .map((outage) => {
      const failures = everySeries
        .filter(({ job, lastAt }) => lastAt >= outage.from && concernsJob(outage, job, config))
        .flatMap((row) =>
          runsOf(scope, row, outage.from).flatMap((run) =>
            run.outcome === "failed" && run.at <= outage.to ? outageFailureOf(row, run) : [],
          ),
        );
      return { ...outage, failures: failures.sort((a, b) => a.at - b.at) };
    });
  const explained = new Set(declared.flatMap(({ failures }) => failures.map(({ runId }) => runId)));
  // A found outage is the declared one if that covers most of its failures.
  const found = (await findOutages(context, from, scope.asOf)).filter(
    ({ failures }) => 2 * failures.filter(({ runId }) => explained.has(runId)).length <= failures.length,
  );

  const inScope = new Set(scope.series.map(keyOfBranch));
  const outages = [...declared, ...found]
    .filter(({ failures }) => failures.some((failure) => inScope.has(keyOfBranch(failure))))
    .sort((a, b) => a.from - b.from)
    .map((outage: OutageJudgement & { text?: string }) => ({ ...outage, ...causesOf(outage) }));
  const titles = await findErrorTitles(outages.flatMap(({ shared }) => shared.map(({ id }) => id)));
  const everyJob = distinct(everySeries.map(({ job }) => job));
  return outages.map(({ from, to, failures, text: given, jobs, errorIds, shared }) => {
    const errors = shared.flatMap(({ id, jobs }) => (titles.has(id) ? { title: titles.get(id)!, jobs } : []));
    const text = given ?? outageInWords(jobs, errors, everyJob);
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

function causesOf({ failures, unusualErrorIds }: OutageJudgement) {
  const jobs = distinct(failures.map(({ job }) => job));
  const sightings = failures.flatMap(({ job, at, errorIds }) => errorIds.map((id) => ({ id, job, at })));
  const errors = [...groupBy(sightings, ({ id }) => id)]
    .map(([id, own]) => ({ id, at: own[0]!.at, jobs: distinct(own.map(({ job }) => job)).length }))
    .sort((a, b) => b.jobs - a.jobs || a.at - b.at || (a.id < b.id ? -1 : 1));
  const unusual = new Set(unusualErrorIds);
  const shared = errors.filter(
    (error) =>
      unusual.has(error.id) && error.jobs >= Math.max(2, LEAST_SHARE * jobs.length) && !isUnexplained(error.id),
  );
  return { jobs, errorIds: errors.map(({ id }) => id), shared: shared.slice(0, 10) };
}

/** It names only the jobs that failed, so that the others keep their passes. */
function entryOf(from: number, to: number, text: string, jobs: readonly string[]): string {
  const atMinute = (minutes: number) => toIso(minutes * MINUTE).replace(".000", "");
  const times = { from: atMinute(Math.floor(from / MINUTE)), to: atMinute(Math.ceil(to / MINUTE)) };
  return stringify({ outages: [{ ...times, text, jobs: jobs.map(literalGlob) }] }, { lineWidth: 0 });
}
