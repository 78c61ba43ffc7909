import { LIMITS } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { clipFailureText, oneLine, plainText, shorten } from "@/lib/base/text";
import { casesIn, type Report } from "../../parse/junit";
import { cleanName, type JUnitCase } from "../../parse/junit-case";
import { emptyReport } from "../../parse/junit/report";
import { unlessGone, type Api } from "../pipelines/api";
import { readArtifact } from "../pipelines/artifact-files";
import { once } from "../pipelines/once";
import { testReportSchema, type ListedJob, type Suite } from "./answers";
import { splitName } from "./jobs";

const PATH = "GitLab's test report";
const STATUSES: Record<string, "passed" | "failed"> = { success: "passed", failed: "failed", error: "failed" };

/** Reads the tests of one pipeline's jobs. Where its report lacks those of a failed job, they may be in its archive. */
export function testsReader(api: Api, base: string, pipelineId: number, jobs: readonly ListedJob[]) {
  const readSuites = once(() =>
    api.get(`${base}/pipelines/${pipelineId}/test_report`, testReportSchema).then(
      ({ test_suites: suites }) => ({ suites, warnings: [] as string[] }),
      (error: unknown) => ({
        suites: [],
        warnings: isProblem(error, "over-limit")
          ? [`${error.message} None of its tests were read.`]
          : (unlessGone(403)(error) ?? []),
      }),
    ),
  );
  return async (job: ListedJob) => {
    const { suites, warnings } = isLatest(job, jobs) ? await readSuites() : { suites: [], warnings: [] };
    const reports = reportsOf(job, jobs, suites);
    const [archive, junit] = ["archive", "junit"].map((type) =>
      job.artifacts.find(({ file_type }) => file_type === type),
    );
    if (reports.length > 0 || job.status !== "failed" || !archive || !junit) return { reports, warnings };
    try {
      const own = { path: `${base}/jobs/${job.id}/artifacts`, name: "artifacts", size: archive.size ?? 0 };
      return { reports: (await readArtifact(api, own).catch(unlessGone(401, 403))) ?? [], warnings };
    } catch (error) {
      if (!isProblem(error, "broken-file", "over-limit")) throw error;
      return { reports, warnings: [`Its archive ${error.message}. None of its tests were read.`] };
    }
  };
}

/** The report holds only each job's latest try. GitLab marks none as retried, but a retry has a higher ID. */
const isLatest = (job: ListedJob, jobs: readonly ListedJob[]): boolean =>
  !jobs.some(({ name, id }) => name === job.name && id > job.id);

/** One job's part of its pipeline's report. Shards share a suite, so one gets only the failures, and only if no other
 * can have had them. */
function reportsOf(job: ListedJob, jobs: readonly ListedJob[], suites: readonly Suite[]): Report[] {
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
