import { loadConfig, testgridOf } from "../config";
import type { Page, Paging } from "../contracts/common";
import type { RunReport } from "../contracts/runs";
import type { Sightings } from "../contracts/sightings";
import { findMessages } from "../db/failures";
import type { TestCase } from "../db/test-results";
import { distinct, groupBy } from "../domain/collections";
import { pullUrl } from "../domain/links";
import { KETTLE_BUCKET } from "../domain/outside-links";
import { oldestFirst } from "../domain/run";
import { DAY, toIso } from "../domain/time";
import { labelsFromName } from "../domain/variants";
import { mapPage, paged } from "./paging";
import { reportRun } from "./runs";
import type { JobRun, JobScope } from "./scope";
import { mostHitFirst } from "./whereabouts";

const SAMPLES = 3;
const MAX_PULLS = 100;
const MAX_BARS = 60;
const RUNS_PER_BAR = 4;

type Failures = JobScope["failures"];

export { mostHitFirst };
export const runsOf = (events: readonly { run: JobRun }[]): JobRun[] => distinct(events.map(({ run }) => run));

/** `chances` are the runs in which the failures, oldest first, could have happened. */
export async function describeSightings(
  failures: Failures,
  chances: readonly JobRun[],
  cases: ReadonlyMap<number, TestCase>,
  triageUrl: (sample: string) => string | null,
): Promise<Sightings> {
  const config = loadConfig();
  const hits = new Set(runsOf(failures));
  const runs = distinct([...chances, ...hits]).sort(oldestFirst);
  const shareOf = (some: readonly JobRun[]) => ({ hit: some.filter((run) => hits.has(run)).length, runs: some.length });
  const testOf = ({ caseId }: Failures[number]) => (caseId === null ? null : (cases.get(caseId)?.name ?? null));
  const labelled = failures.flatMap((failure) => {
    const { run } = failure;
    const labels = {
      ...labelsFromName(config.variants, "job", run.job.name),
      ...labelsFromName(config.variants, "test", testOf(failure) ?? ""),
      ...run.labels,
    };
    return Object.entries(labels).map(([label, value]) => ({ label, value, run }));
  });
  const sampled = [...groupBy(failures, ({ runId }) => runId).values()]
    .slice(-SAMPLES)
    .reverse()
    .map(([first]) => first!);
  const messages = await findMessages(sampled.map(({ id }) => id));
  const samples = sampled.map((failure) => ({
    job: failure.run.job.name,
    buildId: failure.run.buildId,
    test: testOf(failure),
    message: messages.get(failure.id) ?? "",
  }));
  const onPulls = groupBy(
    [...hits].filter(({ pull }) => pull !== null),
    ({ repo, pull }) => `${repo}#${pull}`,
  );
  return {
    timeline: divideByTime(runs).map(({ from, to, within }) => ({
      from: toIso(from),
      to: toIso(to),
      ...shareOf(within),
    })),
    byJob: mostHitFirst(
      [...groupBy(runs, ({ job }) => job.name)].map(([job, some]) => ({
        job,
        ...shareOf(some),
        testgrid: testgridOf(job, config),
      })),
    ),
    pulls: mostHitFirst(
      [...onPulls.values()].map(([run, ...more]) => ({
        repo: run!.repo,
        pull: run!.pull!,
        url: pullUrl(run!, run!.pull!),
        hit: more.length + 1,
      })),
    ).slice(0, MAX_PULLS),
    variants: mostHitFirst(
      [...groupBy(labelled, ({ label, value }) => `${label}=${value}`).values()].map((same) => ({
        label: same[0]!.label,
        value: same[0]!.value,
        hit: distinct(same.map(({ run }) => run)).length,
      })),
    ).sort((a, b) => a.label.localeCompare(b.label)),
    samples,
    triage: runs.some(({ url }) => KETTLE_BUCKET.test(url ?? "")) ? triageUrl(samples[0]?.message ?? "") : null,
    synthetic: runs.some(({ synthetic }) => synthetic),
  };
}

/** Periods of whole days, long enough for a rate to mean something. */
function divideByTime(runs: readonly JobRun[]) {
  if (runs.length === 0) return [];
  const start = Math.floor(runs[0]!.at / DAY) * DAY;
  const days = Math.floor((runs.at(-1)!.at - start) / DAY) + 1;
  const step = DAY * Math.ceil(days / Math.min(MAX_BARS, Math.ceil(runs.length / RUNS_PER_BAR)));
  const periods = groupBy(runs, ({ at }) => Math.floor((at - start) / step));
  return Array.from({ length: Math.ceil((days * DAY) / step) }, (_, index) => ({
    from: start + index * step,
    to: start + (index + 1) * step - 1,
    within: periods.get(index) ?? [],
  }));
}

export function pageOfRuns(runs: readonly JobRun[], paging: Paging): Page<RunReport> {
  return mapPage(paged(runs.toSorted(oldestFirst).reverse(), paging), (run) => reportRun(run.job.name, run));
}
