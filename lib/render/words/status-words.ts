import { groupBy } from "@/lib/base/collections";
import { formatCount, formatDate, formatPart, plural } from "@/lib/base/format";
import { countJobs, countJobsByStatus, type StatusKind } from "@/lib/judge/status/status";
import { NO_RUNS } from "./sync-words";

interface Failing {
  kind: "failing" | "no-result";
  job: string;
  errorIds: readonly string[];
  blocking: boolean;
}

/** What blocks, in a sentence. `rows` hold at least the red ones among its `jobs`. */
function blockingInWords(rows: readonly { kind: StatusKind; job: string }[], jobs: number, where = ""): string {
  const { failing: red, "no-result": silent } = countJobsByStatus(rows);
  const all = plural(jobs, "blocking job") + where;
  const share = (some: number) => (jobs === 1 ? `The one blocking job${where}` : `${formatCount(some)} of ${all}`);
  const end = silent > 0 ? `, and ${plural(silent, "has", "have")} no result.` : ".";
  if (red > 0) return `${share(red)} ${red === 1 ? "is" : "are"} failing${end}`;
  if (silent > 0) return `${share(silent)} ${silent === 1 ? "has" : "have"} no result.`;
  return jobs === 1 ? `${share(1)} is not failing.` : `None of ${all} is failing.`;
}

/** The board in a sentence or two. It leads with what blocks, if anything is known to. */
export function boardInWords(
  rows: readonly Failing[],
  jobs: { running: number; stored: number; blocking: number },
  news: Parameters<typeof failingInWords>[2],
): string {
  if (jobs.blocking === 0) return failingInWords(rows, jobs, news);
  const lead = blockingInWords(
    rows.filter(({ blocking }) => blocking),
    jobs.blocking,
  );
  const others = rows.filter(({ blocking }) => !blocking);
  return others.length > 0 ? `${lead} ${failingInWords(others, jobs, news, "other job")}` : lead;
}

/** It names the new or returned error that fails the most jobs, if any does. */
function failingInWords(
  rows: readonly Failing[],
  jobs: { running: number; stored: number },
  news: { newErrors: readonly { id: string }[]; returned: readonly { id: string }[] },
  noun = "job",
): string {
  if (jobs.stored === 0) return NO_RUNS;
  if (jobs.running === 0)
    return jobs.stored === 1
      ? "The one job no longer runs here."
      : `None of ${plural(jobs.stored, "job")} still runs here.`;
  const failing = rows.filter(({ kind }) => kind === "failing");
  const { failing: red, "no-result": silent } = countJobsByStatus(rows);
  if (red === 0 && silent > 0) return `${plural(silent, `${noun} has`, `${noun}s have`)} no result.`;
  if (red === 0)
    return jobs.running === 1
      ? `The one job${jobs.stored > 1 ? " that still runs" : ""} is not failing.`
      : `None of ${plural(jobs.running, "job")} is failing.`;
  const end = silent > 0 ? `, and ${plural(silent, "has", "have")} no result.` : ".";
  const rowsOf = groupBy(
    failing.flatMap((row) => row.errorIds.map((id) => ({ id, row }))),
    ({ id }) => id,
  );
  const [worst] = [
    ...news.newErrors.map(({ id }) => ({ id, kind: "new error" })),
    ...news.returned.map(({ id }) => ({ id, kind: "error that came back" })),
  ]
    .map(({ id, kind }) => ({ kind, jobs: countJobs(rowsOf.get(id)?.map(({ row }) => row) ?? []) }))
    .sort((a, b) => b.jobs - a.jobs);
  const lead = `${plural(red, `${noun} is`, `${noun}s are`)} failing`;
  if (!worst?.jobs) return lead + end;
  const cause = worst.jobs > 1 ? `one ${worst.kind}` : `${worst.kind === "new error" ? "a" : "an"} ${worst.kind}`;
  const share = worst.jobs < red ? `${formatCount(worst.jobs)} of them ` : (["", "both "][red - 1] ?? "all ");
  return `${lead}, ${share}from ${cause}${end}`;
}

interface BranchFacts {
  branch: string;
  /** How many of its own jobs stand in each way. */
  counts: Record<StatusKind, number>;
  /** Those of them that block, and still run. */
  blocking: readonly { kind: StatusKind; job: string }[];
  /** When the first of those without results had its last. */
  withoutResultSince: number;
  /** Of those that have stopped lately, how many were failing. */
  stoppedFailing: number;
  /** How many jobs have a leg that stands in each of these ways, while the job stands in another. */
  withLeg: Record<"unknown" | "stopped" | "stoppedFailing", number>;
  failingPresubmits: number;
  presubmitsWithoutResult: number;
  openErrors: number;
  stoppedTests: number;
}

/** Whether a branch is green, and what should temper that. */
export function branchInWords({ branch, counts, withLeg, ...facts }: BranchFacts): string {
  const { failing, passing, "no-result": silent } = counts;
  const jobs = failing + passing + silent;
  const share = (count: number) => `${formatPart(count, jobs, "job")} on ${branch}`;
  const since = silent > 0 ? `no result since ${formatDate(facts.withoutResultSince)}` : "";
  const known = counts.unknown + withLeg.unknown > 0 ? " with a result" : "";
  const others = facts.stoppedFailing > 0 ? ` that still ${jobs === 1 ? "runs" : "run"}` : "";
  const headline =
    jobs === 0
      ? `No job has a ${counts.stopped + counts.moved > 0 ? "current " : ""}result for ${branch} itself.`
      : failing > 0
        ? `${share(failing)} ${failing === 1 ? "is" : "are"} failing.`
        : silent > 0
          ? `${share(silent)} ${silent === 1 ? "has" : "have"} had ${since}.`
          : `${jobs === 1 ? "The one job" : `All ${plural(jobs, "job")}`}${known}${others} on ${branch} passed ${jobs === 1 ? "its" : "their"} latest run.`;
  const other = facts.stoppedFailing > 0 ? "other " : "";
  const doubts: [number, string, string, string][] = [
    [failing > 0 ? silent : 0, "job has", "jobs have", `had ${since}`],
    [facts.failingPresubmits, "presubmit is", "presubmits are", "failing across PRs"],
    [facts.presubmitsWithoutResult, "presubmit has", "presubmits have", "no result"],
    [counts.unknown, "job has", "jobs have", "no result yet"],
    [facts.stoppedFailing, "job has", "jobs have", "stopped running while failing"],
    [counts.stopped - facts.stoppedFailing, `${other}job has`, `${other}jobs have`, "stopped running"],
    [withLeg.unknown, "job has", "jobs have", "a leg with no result yet"],
    [withLeg.stoppedFailing, "job has", "jobs have", "a leg that stopped running while failing"],
    [withLeg.stopped - withLeg.stoppedFailing, "job has", "jobs have", "a leg that stopped running"],
    [counts.moved, "job has", "jobs have", "moved to another branch"],
    [facts.stoppedTests, "test has", "tests have", "stopped running"],
    [facts.openErrors, "error is", "errors are", "open"],
  ];
  const sentences = doubts
    .filter(([count]) => count > 0)
    .map(([count, one, many, rest]) => `${plural(count, one, many)} ${rest}.`);
  const blocking = countJobs(facts.blocking);
  const lead = blocking > 0 && blocking < jobs && blockingInWords(facts.blocking, blocking, ` on ${branch}`);
  return [lead, headline, ...sentences].filter(Boolean).join(" ");
}
