import { formatCount, plural } from "@/lib/base/format";

interface Failing {
  job: string;
  errorIds: readonly string[];
}

/** The board in a sentence. It names the new or returned error that fails the most jobs, if any does. */
export function boardInWords(
  failing: readonly Failing[],
  jobs: number,
  news: { newErrors: readonly { id: string }[]; returned: readonly { id: string }[] },
): string {
  if (jobs === 0) return "No runs are stored.";
  const countJobs = (some: readonly Failing[]) => new Set(some.map(({ job }) => job)).size;
  const red = countJobs(failing);
  if (red === 0) return jobs === 1 ? "The one job is not failing." : `None of ${plural(jobs, "job")} is failing.`;
  const [worst] = [
    ...news.newErrors.map(({ id }) => ({ id, kind: "new error" })),
    ...news.returned.map(({ id }) => ({ id, kind: "error that came back" })),
  ]
    .map(({ id, kind }) => ({ kind, jobs: countJobs(failing.filter(({ errorIds }) => errorIds.includes(id))) }))
    .sort((a, b) => b.jobs - a.jobs);
  const lead = `${plural(red, "job is", "jobs are")} failing`;
  if (!worst?.jobs) return `${lead}.`;
  const cause = worst.jobs > 1 ? `one ${worst.kind}` : `${worst.kind === "new error" ? "a" : "an"} ${worst.kind}`;
  const share = worst.jobs < red ? `${formatCount(worst.jobs)} of them ` : (["", "both "][red - 1] ?? "all ");
  return `${lead}, ${share}from ${cause}.`;
}

interface BranchFacts {
  branch: string;
  passed: number;
  failed: number;
  /** The jobs that still run, but of which no run has passed or failed. */
  undecided: number;
  stopped: number;
  moved: number;
  failingPresubmits: number;
  openErrors: number;
  stoppedTests: number;
}

/** Whether a branch is green, and what should temper that. */
export function branchInWords({ branch, passed, failed, ...facts }: BranchFacts): string {
  const jobs = passed + failed;
  const headline =
    jobs === 0
      ? `No job has a result for ${branch} itself.`
      : failed > 0
        ? `${formatCount(failed)} of ${plural(jobs, "job")} on ${branch} ${failed === 1 ? "is" : "are"} failing.`
        : `${jobs === 1 ? "The one job" : `All ${plural(jobs, "job")}`} on ${branch} passed ${jobs === 1 ? "its" : "their"} latest run.`;
  const doubts: [number, string, string, string][] = [
    [facts.failingPresubmits, "presubmit is", "presubmits are", "failing across PRs"],
    [facts.undecided, "job has", "jobs have", "no result"],
    [facts.stopped, "job has", "jobs have", "stopped running"],
    [facts.moved, "job has", "jobs have", "moved to another branch"],
    [facts.stoppedTests, "test has", "tests have", "stopped running"],
    [facts.openErrors, "error is", "errors are", "open"],
  ];
  const sentences = doubts
    .filter(([count]) => count > 0)
    .map(([count, one, many, rest]) => `${plural(count, one, many)} ${rest}.`);
  return [headline, ...sentences].join(" ");
}
