import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Upload } from "@/lib/contracts/upload";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { linesOf } from "@/lib/domain/failure/lines";
import { errorInLog } from "@/lib/domain/failure/readers/build-log";
import type { RunRecord, TestResult } from "@/lib/domain/run/run-record";
import { howItFailed, isFailed, withLogBehindWrapper } from "../parse/how-it-failed";
import { emptyReport } from "../parse/junit/report";
import { namesTest } from "../parse/junit/steps";
import { summariseReports } from "../parse/merge-tests";
import { sortParts, type Ending, type Part } from "./stored-report";

type Parts = ReadonlyMap<string, Part>;
type Result = Upload["result"];

/** A build passed only if all its shards did. */
const WORST_FIRST: Result[] = ["timedout", "failed", "error", "aborted", "passed"];
const NO_TIMES = { startedAt: null, finishedAt: null, timeoutSeconds: null };

export const worstOf = (results: readonly (Result | null)[]) => WORST_FIRST.find((one) => results.includes(one))!;

/** The part that says how an upload of these files ended, with its key. */
export function endingOf(
  { result, shard, attempt }: Pick<Upload, "result" | "shard" | "attempt">,
  files: Parts,
): [string, Part] {
  const { reports, log: tail = "" } = sortParts(files);
  const [timedOut, run] = [result === "timedout", summariseReports(reports)];
  // Shards may all be given their build's result, so a log with no error tells of no failure.
  const failureText =
    timedOut || errorInLog(linesOf(tail))
      ? howItFailed({ ...run, ...NO_TIMES, result: "failed" }, {}, { tail, timedOut }).failureText
      : null;
  const sent = { result, shard, attempt, files: [...files.keys()].sort() };
  const ending = { ...sent, failureText, hasFailedTest: run.tests.some(isFailed) };
  return [`ending ${shortHash(sent)}`, { ...emptyReport("ending"), ending }];
}

/** Those of each shard's last attempt. A retry that neither passed nor failed takes nothing back. */
function findStanding(endings: readonly Ending[]): Ending[] {
  return [...groupBy(endings, ({ shard }) => shard).values()].flatMap((own) => {
    const counted = own.filter(({ result }) => result !== "aborted" && result !== "error");
    const last = (counted.length > 0 ? counted : own).reduce((most, { attempt = 0 }) => Math.max(most, attempt), 0);
    return own.filter(({ attempt = last }) => attempt === last);
  });
}

const filesOf = (endings: readonly Ending[], parts: Parts) =>
  sortParts(new Map(endings.flatMap(({ files }) => files.map((key) => [key, parts.get(key)!]))));

const keyOf = ({ classname, identity }: TestResult) => `${classname}\n${identity}`;

/** The log of the shard that timed out, or else any. */
function leadingLog(standing: readonly Ending[], parts: Parts): string {
  const lead = standing.find(({ result }) => result === "timedout");
  const own = lead ? [lead, ...standing.filter(({ shard }) => shard === lead.shard)] : standing;
  return own.map((ending) => filesOf([ending], parts).log).find(Boolean) ?? "";
}

/** These tests, with its own log behind each failure that hides its cause: that of its upload, or else of its attempt. */
function withOwnLogs(tests: TestResult[], endings: readonly Ending[], parts: Parts): TestResult[] {
  const attempts = [...groupBy(endings, ({ shard, attempt }) => `${shard} ${attempt}`).values()];
  const texts = new Map<string, string | null>();
  const placeOf = (test: TestResult) => `${keyOf(test)}\n${test.message}`;
  for (const some of [...attempts.filter(({ length }) => length > 1), ...endings.map((one) => [one])]) {
    const { reports, log: tail } = filesOf(some, parts);
    if (!tail || !some.some(({ hasFailedTest }) => hasFailedTest)) continue;
    const own = summariseReports(reports).tests;
    for (const [index, told] of withLogBehindWrapper(own, { tail, timedOut: false }).entries())
      if (told !== own[index]) texts.set(placeOf(own[index]!), told.message);
  }
  if (texts.size === 0) return tests;
  return tests.map((test) => ({ ...test, message: texts.get(placeOf(test)) ?? test.message }));
}

/** The last attempts' tests, with the failures of the attempts that they replaced. */
function withRetried(tests: readonly TestResult[], replaced: readonly TestResult[], hasPassed: boolean): TestResult[] {
  const earlier = new Map(replaced.flatMap((test) => (test.status === "passed" ? [] : [[keyOf(test), test]])));
  const rerun = tests.map((test): TestResult => {
    const before = earlier.get(keyOf(test));
    earlier.delete(keyOf(test));
    return before && test.status === "passed" ? { ...test, status: "flaky", message: before.message } : test;
  });
  return [
    ...rerun,
    ...[...earlier.values()].map((test): TestResult => (hasPassed ? { ...test, status: "flaky" } : test)),
  ];
}

/** The failures of a build's shards that its tests and its own text leave out, one for each error. */
function findOthers(
  endings: readonly Ending[],
  standing: readonly Ending[],
  { tests, failureText }: Pick<RunRecord, "tests" | "failureText">,
): RunRecord["otherFailures"] {
  const told = endings.flatMap(({ shard, failureText: message }) => (message === null ? [] : { shard, message }));
  if (told.every(({ message }) => message === failureText)) return undefined;
  const failed = tests.filter(({ status }) => status !== "passed");
  const known = new Set(failed.map(({ message, name }) => labelFailure(message ?? "", name).id));
  if (failureText !== null) known.add(labelFailure(failureText, null).id);
  const failing = new Set(standing.flatMap(({ shard, result }) => (result === "passed" ? [] : [shard])));
  const withTests = new Set(endings.flatMap(({ shard, hasFailedTest }) => (hasFailedTest ? [shard] : [])));
  const others = told
    // A log that names a failed test of its shard may be that test's, uploaded apart.
    .filter(({ shard, message }) => !withTests.has(shard) || !namesTest(message, failed))
    .map(({ shard, message }) => ({ message, flaky: !failing.has(shard) }))
    .sort((a, b) => Number(a.flaky) - Number(b.flaky))
    .filter(({ message }) => known.size < known.add(labelFailure(message, null).id).size);
  return others.length > 0 ? others : undefined;
}

/** What all that was uploaded to a build says of it, whatever the order in which it came. */
export function addUpShards(parts: Parts) {
  const { reports, endings } = sortParts(parts);
  const standing = findStanding(endings);
  const worst = worstOf(standing.map(({ result }) => result));
  const [timedOut, result] = [worst === "timedout", worst === "timedout" ? "failed" : worst] as const;
  const last = filesOf(standing, parts).reports;
  const [isLast, log] = [new Set(last), { tail: leadingLog(standing, parts), timedOut }];
  const replaced = reports.filter((report) => !isLast.has(report));

  const [now, before] = [summariseReports(last, result), summariseReports(replaced)];
  const tests = withOwnLogs(now.tests, standing, parts);
  const retried = withOwnLogs(
    before.tests,
    endings.filter((one) => !standing.includes(one)),
    parts,
  );
  const failure = howItFailed({ ...now, ...NO_TIMES, result, tests }, {}, log);
  const run = { ...failure, result, tests: withRetried(tests, retried, result === "passed") };
  return {
    ...run,
    reports: [...now.reports, ...before.reports],
    warnings: [...now.warnings, ...before.warnings],
    otherFailures: findOthers(endings, standing, run),
  };
}
