import { ECHO, LOGS, MESSAGES } from "./messages";
import type { DemoJob, DemoPull, Ending, TestResult, Trigger, When } from "./model";
import { seeded, type Random } from "./random";

const SET_UP = "[SynchronizedBeforeSuite]";
const TEAR_DOWN = "[SynchronizedAfterSuite]";
/** Cloning, building and uploading. */
const OVERHEAD_SECONDS = 240;
const SLOW_EXTRA_SECONDS = 55 * 60;
const OUTAGE: When = { fromDaysAgo: 20.55, untilDaysAgo: 20.1 };

export const timeoutOf = (job: DemoJob): string => `${job.timeoutHours}h0m0s`;

function applies({ fromDaysAgo = Infinity, untilDaysAgo = 0, before, after }: When, { daysAgo, pull }: Trigger) {
  const contains = (change: DemoPull) => pull === change.pull || daysAgo <= (change.mergedDaysAgo ?? -1);
  return (
    daysAgo <= fromDaysAgo && daysAgo > untilDaysAgo && !(before && contains(before)) && (!after || contains(after))
  );
}

/** How one run goes. */
export function playRun(job: DemoJob, trigger: Trigger, random: Random): Ending {
  const current = <T extends When>(items: T[]) => items.filter((item) => applies(item, trigger));
  const roughly = (minutes: number) => Math.round(minutes * 60 * random.between(0.88, 1.12));
  const setUp = { name: SET_UP, seconds: current(job.setUp).reduce((sum, { minutes }) => sum + roughly(minutes), 0) };
  const specs = current(job.specs).map(({ name, labels, minutes }): TestResult => ({
    name: labels ? `[It] ${name} [${labels}]` : `[It] ${name}`,
    seconds: roughly(minutes),
  }));

  switch (trigger.incident) {
    case "stuck":
      return { outcome: "running", seconds: 0, tests: [] };
    case "lost":
      return { outcome: "lost", seconds: 0, tests: [] };
    case "aborted":
      return { outcome: "aborted", seconds: roughly(20), tests: [] };
    case "no-pod":
      return { outcome: "error", seconds: 300, tests: [] };
    case "timeout":
      return { outcome: "failed", seconds: job.timeoutHours * 3600 + 15, tests: [], log: LOGS.timeout(timeoutOf(job)) };
    case "conflict":
    case "script":
      return { outcome: "failed", seconds: roughly(1), tests: [], log: LOGS[trigger.incident] };
    case "set-up": {
      const echo = { name: SET_UP, seconds: 0, failure: ECHO };
      return endingOf([echo, { ...setUp, failure: MESSAGES.bootstrapCluster(random) }, echo]);
    }
    case "own-bug":
      specs[0]!.failure = MESSAGES.invalidTemplate(random);
      break;
    case "flake":
      specs.at(-2)!.failure = MESSAGES.imagePull(random);
      break;
    case "slow":
      random.pick(specs).seconds += SLOW_EXTRA_SECONDS;
      break;
    case undefined:
      for (const fault of current(job.faults)) {
        const targets = specs.filter(({ name, failure }) => !failure && fault.specs.test(name));
        if (!random.chance(fault.chance) || targets.length === 0) continue;
        const spec = random.pick(targets);
        const recovers = random.chance(fault.recovers ?? 0);
        spec[recovers ? "retried" : "failure"] = fault.message(random);
        if (recovers) spec.seconds += roughly(1);
      }
  }
  const tearDown = { name: TEAR_DOWN, seconds: roughly(2) };
  // The outage has dice of its own, so that moving it leaves every other run as it was.
  if (job.needsRegion && applies(OUTAGE, trigger))
    return endingOf([{ ...setUp, failure: MESSAGES.regionDown(seeded(job.seed)) }, tearDown]);
  return endingOf([setUp, ...specs, tearDown]);
}

function endingOf(tests: TestResult[]): Ending {
  const seconds = tests.reduce((sum, test) => sum + test.seconds, OVERHEAD_SECONDS);
  const failures = tests.flatMap(({ name, failure }) => (failure ? `[FAIL] ${name}` : []));
  if (failures.length === 0) return { outcome: "passed", seconds, tests };
  return { outcome: "failed", seconds, tests, log: [...failures, LOGS.tests].join("\n") };
}
