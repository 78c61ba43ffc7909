import type { Breakdown } from "../contracts/breakdown";
import type { ChangeQuery } from "../contracts/changes";
import type { CompareQuery } from "../contracts/comparison";
import { findJobs } from "../db/jobs";
import { findRuns } from "../db/runs";
import { measureDrift } from "../domain/drift";
import { placeRuns, runsOn, SIDE_REACH, type SideName } from "../domain/placement";
import { countOutcomes, isCounted, isSameRepo, secondsOf, type Run } from "../domain/run";
import { rateOf } from "../stats/counts";
import { median } from "../stats/durations";
import { decideVerdict, weighEvidence } from "../stats/verdict";
import { compareErrorsAndTests } from "./breakdown-rows";
import { placeChange } from "./changes";
import { placeAtTime } from "./compare";
import type { PlacedJob } from "./comparison";
import { jobsOfChange, requireChange } from "./find-change";

const MAX_ROWS = 200;
const MAX_OTHER_JOBS = 60;

/** What lies behind a job's verdict, and what else might explain it. `ownJobs` are those that the change was meant for. */
export async function breakDown(
  placed: PlacedJob,
  ownJobs: readonly string[],
  declaredError?: string,
): Promise<Breakdown> {
  const counted = (side: SideName) => runsOn(side, placed.runs).filter(isCounted);
  const sides = { before: counted("before"), after: counted("after") };
  const { errors, tests } = await compareErrorsAndTests(placed.job.id, sides, declaredError);
  const { improved, regressed } = weighEvidence(countOutcomes(sides.before), countOutcomes(sides.after));
  const wholeSide = (name: SideName) =>
    placed.runs.filter(({ side, reason }) => side === name && reason !== "other-branch").map(({ run }) => run);
  return {
    job: placed.job.name,
    errors: errors.slice(0, MAX_ROWS),
    tests: tests.slice(0, MAX_ROWS),
    moreErrors: Math.max(0, errors.length - MAX_ROWS),
    moreTests: Math.max(0, tests.length - MAX_ROWS),
    drift: measureDrift([wholeSide("before"), wholeSide("after")], Math.max(improved, regressed)),
    otherJobs: await compareOtherJobs(placed, ownJobs),
    durations: { before: durationsOf(sides.before), after: durationsOf(sides.after) },
  };
}

function durationsOf(runs: readonly Run[]) {
  const seconds = runs.filter(({ outcome }) => outcome === "passed").flatMap((run) => secondsOf(run, Date.now()) ?? []);
  return { runs: seconds.length, medianSeconds: median(seconds) };
}

/** If jobs that the change did not touch moved with it, the cause may be something that they all share. */
async function compareOtherJobs(
  { job, split, anchor: at }: PlacedJob,
  ownJobs: readonly string[],
): Promise<Breakdown["otherJobs"]> {
  if (at === null || job.repo === null) return [];
  const others = (await findJobs()).filter(
    ({ name, repo }) => repo !== null && isSameRepo(repo, job.repo) && !ownJobs.includes(name),
  );
  const compared = [];
  for (const other of others.slice(0, MAX_OTHER_JOBS)) {
    const { runs } = placeRuns(await findRuns(other.id, { from: Math.max(0, at - SIDE_REACH), to: at + SIDE_REACH }), {
      at,
      asOf: split.asOf,
    });
    const [before, after] = [
      rateOf(countOutcomes(runsOn("before", runs))),
      rateOf(countOutcomes(runsOn("after", runs))),
    ];
    compared.push({ job: other.name, before, after, verdict: decideVerdict(before, after) });
  }
  return compared.filter(({ verdict }) => verdict !== "no-data");
}

export async function getChangeBreakdown({ id, job, ...window }: ChangeQuery & { job: string }): Promise<Breakdown> {
  const change = await requireChange(id);
  const [placed] = await placeChange(change, window, job);
  return breakDown(
    placed!,
    (await jobsOfChange(change)).map(({ name }) => name),
    change.error,
  );
}

export async function getComparisonBreakdown(query: CompareQuery): Promise<Breakdown> {
  const placed = await placeAtTime(query);
  return breakDown(placed, [placed.job.name]);
}
