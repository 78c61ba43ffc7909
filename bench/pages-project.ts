import { seeded } from "@/ingest/demo/random";
import { groupBy } from "@/lib/base/collections";
import { errorOf, type ErrorLabel } from "@/lib/domain/failure/describe-error";
import { shortHash } from "@/lib/base/hash";
import { testIdOf } from "@/lib/domain/run/test-identity";
import { DAY, MINUTE, toIso } from "@/lib/base/time";

/** A fortnight of Kubernetes's Prow. */
export const SIZE = {
  repos: 60,
  jobs: 1500,
  runs: 150_000,
  runsPerPull: 400,
  failures: 90_000,
  commonErrors: 2000,
  span: 14 * DAY,
};

const SUITE_SIZE = 400;
const BRANCHES = ["main", "release-1-33", "release-1-34"];
const WORDS = "pod node volume lease quota webhook secret route image gateway socket ledger mirror queue".split(" ");

/** Names hold no digits, which error titles mask. */
const wordsFor = (number: number) =>
  [...number.toString(WORDS.length)].map((digit) => WORDS[parseInt(digit, 36)]).join(" ");

export const errorTitle = (number: number) => `the ${wordsFor(number)} did not become ready`;
export const failureText = (title: string) =>
  `[FAILED] Unexpected error:\n    <*errors.withStack | 0xc000d36bb8>: \n    ${title}\n    {\n${"        frame: 0x1a2b3c,\n".repeat(10)}    }\noccurred`;

export type Project = ReturnType<typeof inventProject>;

/** An invented project whose runs end at `now`. As in a real one, a few jobs, errors and tests account for much. */
export function inventProject(now: number, size = SIZE) {
  const random = seeded(6);
  /** From 0 up to `count`, with a chance that falls as 1 / (rank + head). */
  const skewed = (count: number, head = 1) => Math.floor(head * ((count + head) / head) ** random.between(0, 1) - head);

  const cases = Array.from({ length: size.repos * SUITE_SIZE }, (_, index) => {
    const [classname, from] = [`suite-${Math.floor(index / SUITE_SIZE)}`, ["old", "latest"][index % SUITE_SIZE]];
    const name = `[It] the ${wordsFor(index)} should ${from ? `upgrade from the ${from} version` : "keep working"}`;
    return { id: index + 1, classname, name, testId: testIdOf(classname, name) };
  });
  const jobs = Array.from({ length: size.jobs }, (_, index) => {
    const [repo, type] = [skewed(size.repos, 3), random.chance(0.4) ? "presubmit" : "periodic"];
    const branch = random.pick(BRANCHES);
    const tests = index % 25 === 0 ? SUITE_SIZE : random.whole(10, 50);
    return {
      id: index + 1,
      name: `${type === "presubmit" ? "pull" : "ci"}-synthetic-${repo}-e2e-${index}-${branch}`,
      type,
      repo: `synthetic/project-${repo}`,
      branch,
      cases: cases.slice(repo * SUITE_SIZE, repo * SUITE_SIZE + tests),
      failureRate: 0.55 * random.between(0, 1) ** 2,
      brokenFrom: random.chance(0.03) ? now - random.between(0, 3) * DAY : Infinity,
      ownErrors: Array.from({ length: 5 }, () => skewed(size.commonErrors)),
    };
  });

  const runs = Array.from({ length: size.runs }, (_, index) => {
    const job = jobs[skewed(size.jobs, 20)]!;
    const at = Math.round(now - size.span * (1 - index / size.runs));
    const hasFailed = at > job.brokenFrom || random.chance(job.failureRate);
    const pull = job.type === "presubmit" ? 1000 + Math.floor(index / size.runsPerPull) + random.whole(0, 30) : null;
    return {
      id: index + 1,
      job,
      buildId: String(5_000_000 + index),
      at,
      finishedAt: at + random.whole(20, 40) * MINUTE,
      result: hasFailed ? "failed" : random.chance(0.03) ? "aborted" : "passed",
      pull,
      commit: shortHash([job.repo, Math.floor((now - at) / (DAY / 3))]),
      head: pull && shortHash([pull, random.whole(0, 1)]),
      labels: job.id % 5 === 0 ? { os: random.pick(["linux", "windows"]) } : {},
      // Some failed runs are cut short, and an aborted one has no JUnit.
      tests: Math.ceil(job.cases.length * (hasFailed && random.chance(0.3) ? random.whole(5, 9) / 10 : 1)),
      statuses: new Map<number, "failed" | "flaky">(),
    };
  });

  const failed = runs.filter(({ result }) => result === "failed");
  type Failure = { run: (typeof runs)[number]; test: (typeof cases)[number]; error: ErrorLabel };
  const failures: (Failure & { flaky: boolean; isOneOff: boolean })[] = [];
  while (failures.length < size.failures) {
    const isFirst = failures.length < failed.length;
    const run = isFirst ? failed[failures.length]! : random.pick(failed);
    const place = isFirst && run.at > run.job.brokenFrom ? 2 : skewed(run.tests);
    if (run.statuses.has(place)) continue;
    const isOneOff = random.chance(0.05);
    const common = random.chance(0.6) ? random.pick(run.job.ownErrors) : skewed(size.commonErrors);
    const error = errorOf(errorTitle(isOneOff ? size.commonErrors + failures.length : common));
    const flaky = !isFirst && random.chance(0.05);
    run.statuses.set(place, flaky ? "flaky" : "failed");
    failures.push({ run, test: run.job.cases[place]!, flaky, error, isOneOff });
  }

  const changes = [3, 30, 100, 300, 1000]
    .filter((rank) => rank < size.jobs)
    .map((rank) => ({
      id: `change-${rank}`,
      mergedAt: toIso(now - 7 * DAY),
      jobs: [jobs[rank]!.name],
      error: errorTitle(jobs[rank]!.ownErrors[0]!),
    }));
  const variants = [{ job: "-(?<branch>main|release-\\d+-\\d+)$" }, { test: "from the (?<from>old|latest) version" }];
  const runsOfJob = groupBy(runs, ({ job }) => job);
  return { now, cases, jobs, runs, runsOfJob, failures, config: { changes, variants } };
}
