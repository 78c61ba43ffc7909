import type { Context } from "@/lib/config/context";
import { testgridOf } from "@/lib/config";
import type { Sightings } from "@/lib/contracts/sightings";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findRunsById } from "@/lib/db/runs";
import { findCases } from "@/lib/db/test-results";
import type { Sighting } from "@/lib/history/ledger";
import { pullUrl } from "@/lib/contracts/links";
import { KETTLE_BUCKET } from "@/lib/domain/failure/outside-links";
import { countBetween, forEachPresent, isPresent, type Presence } from "@/lib/domain/run/presence";
import type { Labels } from "@/lib/domain/run/run";
import { DAY, toIso } from "@/lib/base/time";
import { labelsFromName } from "@/lib/domain/run/variants";
import type { Hit, JobSpan } from "@/lib/history/hits";
import { placesOf, type Places } from "@/lib/history/places";

const SAMPLES = 3;
const MAX_PULLS = 100;
const MAX_BARS = 60;
const RUNS_PER_BAR = 4;

/** The runs of a span in which a failure could have happened. */
export interface Chances {
  span: JobSpan;
  presence: Presence;
}

export const mostHitFirst = <Row extends { hit: number }>(rows: Row[]): Row[] => rows.sort((a, b) => b.hit - a.hit);

/** Counts the runs in which each thing was seen. A run's failures must come one after another. */
export class RunCounter<Key> {
  private readonly counts = new Map<Key, { key: Key; hit: number; runId: number }>();

  add(key: Key, runId: number): void {
    const count = this.counts.get(key);
    if (!count) return void this.counts.set(key, { key, hit: 1, runId });
    if (count.runId !== runId) count.hit++;
    count.runId = runId;
  }

  /** Each with the last run that was added for it. */
  top(limit = Infinity) {
    return [...this.counts.values()].sort((a, b) => b.hit - a.hit || (a.key < b.key ? -1 : 1)).slice(0, limit);
  }
}

/** Where and when an error, or a test's failure, was seen. */
export async function describeWhereabouts(
  context: Context,
  hits: readonly Hit[],
  chances: readonly Chances[],
  triageUrl: (sample: string) => string | null,
): Promise<Sightings> {
  const hitRuns = hits.map(placesOf);
  const presenceOf = new Map(chances.map(({ span, presence }) => [span, presence]));
  // An aborted run is no chance to see an error, unless it was seen there.
  const alsoRan = hitRuns.map(({ span, places }) => ({
    span,
    places: places.filter((place) => span.ledger.outcomes[place] === "-" && !isPresent(presenceOf.get(span)!, place)),
  }));
  const byJob = shareByJob(context, hitRuns, chances, alsoRan);
  const runs = byJob.reduce((sum, job) => sum + job.runs, 0);
  const samples = await findSamples(context, hits);
  const newest = await findRunsById(
    context,
    chances.slice(0, SAMPLES).map(({ span }) => span.ledger.runIds.at(-1)!),
  );
  const isInKettle = [...samples.map(({ run }) => run), ...newest].some(({ url }) => KETTLE_BUCKET.test(url ?? ""));
  return {
    timeline: runs > 0 ? shareByTime(hitRuns, chances, alsoRan, runs) : [],
    byJob,
    pulls: await countPulls(context, hits),
    variants: countVariants(context, hits),
    samples: samples.map(({ run, ...sample }) => ({ ...sample, buildId: run.buildId })),
    triage: isInKettle ? triageUrl(samples[0]?.message ?? "") : null,
    synthetic: chances.some(({ span }) => span.job.synthetic),
  };
}

function shareByJob(
  context: Context,
  hitRuns: readonly Places[],
  chances: readonly Chances[],
  alsoRan: readonly Places[],
) {
  const { config } = context;
  const rows = new Map<string, Sightings["byJob"][number]>();
  for (const { span, presence } of chances) {
    const job = span.job.name;
    if (!rows.has(job)) rows.set(job, { job, hit: 0, runs: 0, testgrid: testgridOf(job, config) });
    rows.get(job)!.runs += countBetween(presence, span.start, span.end);
  }
  for (const { span, places } of alsoRan) rows.get(span.job.name)!.runs += places.length;
  for (const { span, places } of hitRuns) rows.get(span.job.name)!.hit += places.length;
  return mostHitFirst([...rows.values()].filter(({ runs }) => runs > 0));
}

/** Periods of whole days, long enough for a rate to mean something. */
function shareByTime(
  hitRuns: readonly Places[],
  chances: readonly Chances[],
  alsoRan: readonly Places[],
  runs: number,
) {
  const spans = chances.map(({ span }) => span).filter(({ start, end }) => start < end);
  const first = spans.reduce((day, { ledger, start }) => Math.min(day, Math.floor(ledger.at[start]! / DAY)), Infinity);
  const last = spans.reduce((day, { ledger, end }) => Math.max(day, Math.floor(ledger.at[end - 1]! / DAY)), 0);
  const [hitOn, ranOn] = [new Int32Array(last - first + 1), new Int32Array(last - first + 1)];
  const count =
    (days: Int32Array, { ledger }: JobSpan) =>
    (place: number) =>
      void days[Math.floor(ledger.at[place]! / DAY) - first]!++;
  for (const { span, presence } of chances) forEachPresent(presence, span.start, span.end, count(ranOn, span));
  for (const { span, places } of alsoRan) places.forEach(count(ranOn, span));
  for (const { span, places } of hitRuns) places.forEach(count(hitOn, span));

  const start = ranOn.findIndex(Boolean);
  const days = ranOn.findLastIndex(Boolean) + 1 - start;
  const step = Math.ceil(days / Math.min(MAX_BARS, Math.ceil(runs / RUNS_PER_BAR)));
  return Array.from({ length: Math.ceil(days / step) }, (_, index) => {
    const day = start + index * step;
    const sumOf = (counts: Int32Array) => counts.subarray(day, day + step).reduce((sum, one) => sum + one, 0);
    const from = (first + day) * DAY;
    return { from: toIso(from), to: toIso(from + step * DAY - 1), hit: sumOf(hitOn), runs: sumOf(ranOn) };
  });
}

async function countPulls(context: Context, hits: readonly Hit[]): Promise<Sightings["pulls"]> {
  const repos = new Map<string | null, RunCounter<number>>();
  for (const { span, failures } of hits) {
    const { contexts, contextOf, runIds } = span.ledger;
    for (const { place, pull } of failures) {
      if (pull === null) continue;
      const { repo } = contexts[contextOf[place]!]!;
      if (!repos.has(repo)) repos.set(repo, new RunCounter());
      repos.get(repo)!.add(pull, runIds[place]!);
    }
  }
  const top = mostHitFirst([...repos.values()].flatMap((pulls) => pulls.top(MAX_PULLS))).slice(0, MAX_PULLS);
  const runs = new Map(
    (
      await findRunsById(
        context,
        top.map(({ runId }) => runId),
      )
    ).map((run) => [run.id, run]),
  );
  return top.flatMap(({ key: pull, hit, runId }) => {
    const run = runs.get(runId);
    return run ? { repo: run.repo, pull, url: pullUrl(run, pull), hit } : [];
  });
}

function countVariants(context: Context, hits: readonly Hit[]): Sightings["variants"] {
  const { variants } = context.config;
  const counter = new RunCounter<string>();
  for (const { span, failures } of hits) {
    const { contexts, contextOf, runIds } = span.ledger;
    const ofJob = labelsFromName(variants, "job", span.job.name);
    const known = new Map<Labels | undefined, string[][]>();
    for (const { place, test } of failures) {
      const [context, ofTest] = [contextOf[place]!, test?.labelled?.labels];
      if (!known.has(ofTest)) known.set(ofTest, []);
      const pairs = (known.get(ofTest)![context] ??= Object.entries({
        ...ofJob,
        ...ofTest,
        ...contexts[context]!.labels,
      }).map((pair) => JSON.stringify(pair)));
      for (const pair of pairs) counter.add(pair, runIds[place]!);
    }
  }
  return counter
    .top()
    .map(({ key, hit }) => {
      const [label, value] = JSON.parse(key) as [string, string];
      return { label, value, hit };
    })
    .sort((a, b) => a.label.localeCompare(b.label));
}

/** One failure from each of the newest runs. */
async function findSamples(context: Context, hits: readonly Hit[]) {
  const newest: { job: string; runId: number; at: number; sighting: Sighting }[] = [];
  for (const { span, failures } of hits) {
    for (let index = failures.length - 1; index >= 0; index--) {
      const sighting = failures[index]!;
      const at = span.ledger.at[sighting.place]!;
      if (at <= (newest[SAMPLES - 1]?.at ?? -1)) break;
      if (sighting.place === failures[index - 1]?.place) continue;
      newest.push({ job: span.job.name, runId: span.ledger.runIds[sighting.place]!, at, sighting });
      newest.sort((a, b) => b.at - a.at).splice(SAMPLES);
    }
  }
  const runIds = newest.map(({ runId }) => runId);
  const [runs, stored] = [await findRunsById(context, runIds), await findFailures({ runIds })];
  const cases = await findCases(stored.flatMap(({ caseId }) => caseId ?? []));
  const chosen = newest.flatMap(({ job, runId, sighting: { errorId, test } }) => {
    const failure = stored.find(
      (one) =>
        one.runId === runId && one.errorId === errorId && (!test || cases.get(one.caseId ?? 0)?.testId === test.id),
    );
    const run = runs.find(({ id }) => id === runId);
    return failure && run ? { job, run, failure } : [];
  });
  const messages = await findMessages(chosen.map(({ failure }) => failure.id));
  return chosen.map(({ failure: { id, caseId }, ...sample }) => ({
    ...sample,
    test: cases.get(caseId ?? 0)?.name ?? null,
    message: messages.get(id) ?? "",
  }));
}
