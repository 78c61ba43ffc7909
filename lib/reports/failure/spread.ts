import { toIso } from "@/lib/base/time";
import { testgridOf } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { SubjectQuery } from "@/lib/contracts/errors";
import { pullUrl } from "@/lib/contracts/links";
import type { Spread as SpreadReport } from "@/lib/contracts/spread";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findRunsById } from "@/lib/db/runs";
import { findCases } from "@/lib/db/test-results";
import { KETTLE_BUCKET } from "@/lib/domain/failure/outside-links";
import type { Run } from "@/lib/domain/run/run";
import { loadHistory, type History, type Spread } from "@/lib/history";
import { liveJobs } from "../job/jobs";
import { jobsInScope } from "./figures";

/** The page of an error or a test covers all stored runs, unless a job or a range is given. */
export async function loadSubjectHistory(
  context: Context,
  query: Omit<SubjectQuery, "id">,
  exactJobId?: number,
): Promise<History> {
  const { recent, from = recent ? undefined : 0, to, asOf } = query;
  const jobs = await jobsInScope(context, query);
  const shown = recent === "live" ? await liveJobs(context, jobs, asOf) : jobs;
  return loadHistory(context, shown, { from, to, asOf }, exactJobId ? [exactJobId] : []);
}

/** Where and when an error, or a test, failed. */
export async function reportSpread(
  context: Context,
  { timeline, byJob, pulls, variants, synthetic, ...spread }: Spread,
  triageUrl: (sample: string) => string | null,
): Promise<Omit<SpreadReport, "complete">> {
  const lately = [...spread.samples.map(({ runId }) => runId), ...spread.recentRunIds];
  const found = await findRunsById(context, [...lately, ...pulls.map(({ runId }) => runId)]);
  const runs = new Map(found.map((run) => [run.id, run]));
  const samples = await readSamples(spread.samples, runs);
  const isInKettle = lately.some((id) => KETTLE_BUCKET.test(runs.get(id)?.url ?? ""));
  return {
    timeline: timeline.map(({ from, to, ...share }) => ({ from: toIso(from), to: toIso(to), ...share })),
    byJob: byJob.map((row) => ({ ...row, testgrid: testgridOf(row.job, context.config) })),
    pulls: pulls.flatMap(({ pull, hit, runId }) => {
      const run = runs.get(runId);
      return run ? { repo: run.repo, pull, url: pullUrl(run, pull), hit } : [];
    }),
    variants,
    samples,
    triage: isInKettle ? triageUrl(samples[0]?.message ?? "") : null,
    synthetic,
  };
}

async function readSamples(samples: Spread["samples"], runs: ReadonlyMap<number, Run>) {
  const stored = await findFailures({ runIds: samples.map(({ runId }) => runId) });
  const cases = await findCases(stored.flatMap(({ caseId }) => caseId ?? []));
  const alike = samples.map(({ runId, errorId, testId }) =>
    stored.filter(
      (one) => one.runId === runId && one.errorId === errorId && cases.get(one.caseId ?? 0)?.testId === testId,
    ),
  );
  const messages = await findMessages(alike.flat().map(({ id }) => id));
  return samples.flatMap(({ job, runId }, index) => {
    // A test may have several results in one run.
    const [quoted] = alike[index]!.map(({ id, caseId }) => ({
      test: cases.get(caseId ?? 0)?.name ?? null,
      message: messages.get(id) ?? "",
    })).sort((a, b) => (a.test + a.message < b.test + b.message ? -1 : 1));
    const run = runs.get(runId);
    return quoted && run ? { job, buildId: run.buildId, ...quoted } : [];
  });
}
