import { DAY, SECOND } from "@/lib/base/time";
import { CHANGES, HISTORY_DAYS } from "./changes";
import { commitAt, MAIN, MAIN_COMMITS, OTHER_PULLS } from "./history";
import type { DemoJob, DemoRun, Trigger } from "./model";
import { playRun } from "./play-run";
import { seeded, type Random } from "./random";

const MAX_ATTEMPTS = 3;
const inDays = (seconds: number) => (seconds * SECOND) / DAY;

/** Every run of a job. Each job has its own dice, so that editing one leaves the others as they were. */
export function simulate(job: DemoJob): DemoRun[] {
  const random = seeded(job.seed);
  const branch = job.branch ?? MAIN;
  const runs: DemoRun[] = [];

  function start(trigger: Trigger, attempt: number): void {
    const ending = playRun(job, trigger, random);
    const endedDaysAgo = trigger.daysAgo - inDays(ending.seconds);
    const run = { ...trigger, ...ending, job, branch, commit: commitAt(branch, trigger.daysAgo) };
    runs.push(endedDaysAgo < 0 ? { ...run, outcome: "running", tests: [], log: undefined } : run);

    // A retest takes the newest base, so most repeat a revision and some don't.
    const daysAgo = endedDaysAgo - random.between(0.005, 0.06);
    if (trigger.pull && !trigger.incident && ending.outcome === "failed" && attempt < MAX_ATTEMPTS && daysAgo > 0) {
      start({ daysAgo, pull: trigger.pull, isRetest: true }, attempt + 1);
    }
  }

  for (const trigger of [...scheduled(job, random), ...scripted(job)]) start(trigger, 1);
  return runs;
}

function scheduled(job: DemoJob, random: Random): Trigger[] {
  if (job.type === "postsubmit") return MAIN_COMMITS.map((daysAgo) => ({ daysAgo }));
  if (job.type === "presubmit") {
    const unscripted = CHANGES.filter(({ pull }) => !job.incidents?.some((incident) => incident.pull === pull));
    return [...OTHER_PULLS, ...unscripted.map(({ pull, openedDaysAgo }) => ({ pull, daysAgo: openedDaysAgo }))];
  }
  const gap = (job.everyHours ?? 24) / 24;
  const triggers = [];
  const last = (job.stoppedDaysAgo ?? 0) + random.between(0.2, 0.45);
  for (let daysAgo = last; daysAgo < HISTORY_DAYS; daysAgo += gap) triggers.push({ daysAgo });
  return triggers.reverse();
}

function scripted({ type, incidents = [] }: DemoJob): Trigger[] {
  const newestPull = (daysAgo: number) => OTHER_PULLS.findLast((other) => other.daysAgo >= daysAgo)?.pull;
  return incidents.map(({ daysAgo, kind, pull }) => ({
    daysAgo,
    incident: kind,
    pull: type === "presubmit" ? (pull ?? newestPull(daysAgo)) : undefined,
  }));
}
