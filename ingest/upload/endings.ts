import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Upload } from "@/lib/contracts/upload";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { linesOf } from "@/lib/domain/failure/lines";
import { errorInLog } from "@/lib/domain/failure/readers/build-log";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { howItFailed } from "../parse/how-it-failed";
import type { Report } from "../parse/junit";
import { namesTest } from "../parse/junit/steps";
import { summariseReports } from "../parse/merge-tests";

/** How one upload to a build ended. */
export interface Ending extends Pick<Upload, "result" | "shard" | "attempt"> {
  /** A hash of its log's end. */
  log: string;
  /** Why it failed, where none of its own tests says so. */
  failureText: string | null;
}

type Result = Upload["result"];

/** A build passed only if all its shards did. */
const WORST_FIRST: Result[] = ["timedout", "failed", "error", "aborted", "passed"];

const worstOf = (results: readonly (Result | null)[]) => WORST_FIRST.find((result) => results.includes(result));

/** `log` is the masked end of the upload's own. */
export function endingOf({ result, shard, attempt }: Upload, reports: readonly Report[], tail = ""): Ending {
  const timedOut = result === "timedout";
  const run = { result: "failed" as const, startedAt: null, finishedAt: null, timeoutSeconds: null };
  // Shards may all be given their build's result, so a log with no error tells of no failure.
  const failureText =
    timedOut || errorInLog(linesOf(tail))
      ? howItFailed({ ...run, ...summariseReports(reports) }, {}, { tail, timedOut }).failureText
      : null;
  return { result, shard, attempt, failureText, log: shortHash(tail) };
}

export const keyOfEnding = (ending: Ending): string => `ending ${shortHash(ending)}`;

/** Those of each shard's last attempt. */
function lastAttempts(endings: readonly Ending[]): Ending[] {
  return [...groupBy(endings, ({ shard }) => shard).values()].flatMap((own) => {
    const last = own.reduce((most, { attempt = 0 }) => Math.max(most, attempt), 0);
    return own.filter(({ attempt = last }) => attempt === last);
  });
}

const failingShards = (endings: readonly Ending[]) =>
  new Set(lastAttempts(endings).flatMap(({ shard, result }) => (result === "passed" ? [] : [shard])));

/** The first of a build's logs that is not of a shard which has passed since. */
export function standingLog(logs: readonly string[], endings: readonly Ending[]): string | undefined {
  const [failing, byLog] = [failingShards(endings), groupBy(endings, ({ log }) => log)];
  return logs.find((log) => byLog.get(shortHash(log))?.some(({ shard }) => failing.has(shard)) ?? true);
}

/** A build's result once `ending` is added. An earlier release kept no endings, so a result that they do not explain stands. */
export function resultOfBuild(stored: readonly Ending[], ending: Ending, earlier: Result | null): Result {
  const resultsOf = (endings: readonly Ending[]) => lastAttempts(endings).map(({ result }) => result);
  return worstOf([...resultsOf([...stored, ending]), worstOf(resultsOf(stored)) === earlier ? null : earlier])!;
}

/** The failures of a build's shards that its tests and its own text leave out, one for each error. A log that names a
 * failed test is that test's, although it was uploaded apart. */
export function otherFailuresOf(
  endings: readonly Ending[],
  { tests, failureText }: Pick<RunRecord, "tests" | "failureText">,
): RunRecord["otherFailures"] {
  const told = endings.flatMap(({ shard, failureText: message }) => (message === null ? [] : { shard, message }));
  if (told.every(({ message }) => message === failureText)) return undefined;
  const failed = tests.filter(({ status }) => status !== "passed");
  const known = new Set(failed.map(({ message, name }) => labelFailure(message ?? "", name).id));
  if (failureText !== null) known.add(labelFailure(failureText, null).id);
  const failing = failingShards(endings);
  const others = told
    .map(({ shard, message }) => ({ message, flaky: !failing.has(shard) }))
    .sort((a, b) => Number(a.flaky) - Number(b.flaky))
    .filter(
      ({ message }) => !namesTest(message, failed) && known.size < known.add(labelFailure(message, null).id).size,
    );
  return others.length > 0 ? others : undefined;
}
