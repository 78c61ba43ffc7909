import { LIMITS } from "@/lib/base/limits";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/base/text";
import { casesIn, type Report } from "../../parse/junit";
import { cleanName, type JUnitCase } from "../../parse/junit-case";
import { emptyReport } from "../../parse/junit/report";
import type { ListedJob, Suite } from "./answers";
import { splitName } from "./jobs";

const PATH = "GitLab's test report";
const STATUSES: Record<string, "passed" | "failed"> = { success: "passed", failed: "failed", error: "failed" };

/** The report holds only each job's latest try. GitLab marks none as retried, but a retry has a higher ID. */
export const isLatest = (job: ListedJob, jobs: readonly ListedJob[]): boolean =>
  !jobs.some(({ name, id }) => name === job.name && id > job.id);

/** One job's part of its pipeline's report. Shards share a suite, so one gets only the failures, and only if no other
 * can have had them. */
export function reportsOf(job: ListedJob, jobs: readonly ListedJob[], suites: readonly Suite[]): Report[] {
  const { job: group, shard } = splitName(job.name);
  const own = suites.find(({ name }) => name === job.name);
  if (own) return [reportOf(group, own)];
  const shared = shard && suites.find(({ name }) => name === group);
  const unpassed = jobs.filter(
    (one) => one.status !== "success" && splitName(one.name).job === group && isLatest(one, jobs),
  );
  if (!shared || unpassed.length !== 1 || unpassed[0]!.id !== job.id) return [];
  const failures = shared.test_cases.filter(({ status }) => STATUSES[status] === "failed");
  return failures.length > 0 ? [reportOf(group, { ...shared, test_cases: failures })] : [];
}

function reportOf(suite: string, { test_cases: listed, suite_error: error }: Suite): Report {
  const report = emptyReport(PATH);
  if (error) report.problem = `lacks a file: ${shorten(oneLine(error), 200)}`;
  for (const { status: given, name, classname, execution_time: seconds, system_output, stack_trace } of listed) {
    if (casesIn(report) >= LIMITS.casesPerRun) break;
    const status = Object.hasOwn(STATUSES, given) ? STATUSES[given]! : "skipped";
    report[status]++;
    if (status === "skipped") continue;
    const text = [system_output, stack_trace].filter((part) => typeof part === "string").join("\n");
    const testCase: JUnitCase = {
      ...{ suite: cleanName(suite), classname: cleanName(classname ?? ""), name: cleanName(name ?? ""), status },
      seconds: seconds != null && seconds >= 0 ? seconds : null,
      message: status === "failed" ? clipFailureText(plainText(text).trim()) : null,
    };
    report.cases.push(testCase);
  }
  return report;
}
