import { z } from "zod";
import { formatCount } from "@/lib/base/format";
import { LIMITS } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";
import { oneLine, shorten } from "@/lib/base/text";
import { parseTime } from "@/lib/base/time";
import { isProwBuildId } from "@/lib/domain/run/build-id";
import { deckRunUrl, parseProwPath, parsePull } from "@/lib/domain/run/prow-path";
import { orderingTime } from "@/lib/domain/run/run";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { CaseReader, cleanName, type JUnitCase } from "../parse/junit-case";
import { readTests } from "../parse/merge-tests";
import { PROW_FILES } from "../parse/prow-json";
import { describeProwRun } from "../parse/prow-run";
import { importedFailure, parseImported, type DeckOf } from "./imported-run";

/** Go writes a field that has no value as null, as an empty string, or not at all. */
const field = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), schema.optional());
const text = field(z.string());
const digits = field(z.union([z.string(), z.int().transform(String)]));
const time = text.transform((value, context) => {
  // Go's zero time stands for none. A run without a start time can also get the start of 1970.
  if (value === undefined || value.startsWith("0001-")) return undefined;
  const milliseconds = parseTime(value);
  if (milliseconds === null) context.addIssue(`${JSON.stringify(shorten(value, 40))} is not a time written year first`);
  return milliseconds || undefined;
});

const caseSchema = z.object({
  name: text,
  suite_name: text,
  class_name: text,
  source: text,
  status: z.enum(["passed", "failed", "skipped"]),
  duration_seconds: field(z.number()).catch(undefined),
  failure_message: text,
  failure_body: text,
  junit_file: text,
});

const runSchema = z.object({
  build_id: digits,
  started: time,
  finished: time,
  result: text,
  passed: field(z.boolean()),
  commit: text,
  revision: text,
  pull_number: digits,
  repo_refs: field(z.unknown()),
  prow_url: text,
  junit_truncated: field(z.boolean()),
  test_cases: field(z.array(caseSchema)),
});

const jobSchema = z.object({
  name: z.string().trim().min(1),
  job_type: text,
  repo: text,
  runs: z.array(z.unknown()).nullable(),
  retained_runs: z.array(z.unknown()).nullish(),
});

export type AsterJob = z.output<typeof jobSchema>;
type AsterRun = z.output<typeof runSchema>;
type AsterCase = z.output<typeof caseSchema>;

/** The job that one of Aster's `data/jobs/*.json` files holds, or `null` if the value is not Aster's.
 * Throws a Problem, worded to follow the file's name, for Aster's other files. */
export function asAsterJob(value: unknown): AsterJob | null {
  if (typeof value !== "object" || value === null) return null;
  if ("runs" in value) return parseImported(jobSchema, value, "broken-file");
  const other =
    "generated_at" in value && "jobs" in value ? "dashboard.json" : "branding" in value ? "manifest.json" : null;
  if (!other) return null;
  throw new Problem(
    "broken-file",
    `is Aster's ${other}, which holds no test results. Import the files in the jobs folder beside it`,
  );
}

/** Aster keeps the cases of its newest runs only, and lists older ones apart. */
export const runsOfAsterJob = ({ runs, retained_runs: retained }: AsterJob) =>
  Object.entries({ runs, retained_runs: retained }).flatMap(([list, values]) =>
    (values ?? []).map((value, index) => ({ where: `${list}[${index}]`, value, isRetained: list !== "runs" })),
  );

/** One of Aster's runs, or `null` if Aster had not seen it finish.
 * Throws a Problem, worded to follow the run's place, if it is not one. */
export function parseAsterRun(of: AsterJob, value: unknown, deckOf: DeckOf, isRetained = false): RunRecord | null {
  const run = parseImported(runSchema, value, "bad-input");
  const job = shorten(oneLine(of.name), 500);
  const buildId = run.build_id ?? "";
  if (!isProwBuildId(buildId)) throw new Problem("bad-input", "names no run: its build_id must be a whole number");
  if ((run.test_cases?.length ?? 0) > LIMITS.casesPerRun)
    throw new Problem("bad-input", `is over the limit of ${formatCount(LIMITS.casesPerRun)} testcases`);
  if (run.result === undefined && run.passed === undefined) throw new Problem("bad-input", "has no result");

  const link = /^(https?:\/\/[\w.:-]+)\/view\/(?:gs|gcs|s3)\/([^/\s]+)\/([^\s?#]+)/.exec(run.prow_url ?? "");
  const [, , bucket = "", path = ""] = link ?? [];
  const place = parseProwPath(path);
  const facts = describeProwRun(
    job,
    { ...place, pull: place.pull ?? parsePull(run.pull_number) },
    asProwFiles(of, run),
  );
  if (facts.result === null) return null;
  const at = orderingTime({ buildId, ...facts });
  if (at === null) throw new Problem("bad-input", "has neither a started nor a finished time");
  const { tests, failureText } = readTests(casesByFile(run.test_cases ?? []));
  const deck = deckOf(bucket);
  return {
    job,
    buildId,
    origin: "import",
    at,
    ...facts,
    tests,
    reports: [],
    warnings: run.junit_truncated && tests.length > 0 ? ["Aster did not read all of this run's JUnit files."] : [],
    ...importedFailure(facts.result, isRetained && tests.length === 0 ? null : tests, failureText),
    labels: {},
    synthetic: false,
    url: deck ? deckRunUrl(deck, bucket, place.path) : (link?.[0] ?? null),
  };
}

/** Rebuilds the files that Aster read, so that both are read by the same rules. */
function asProwFiles({ job_type: type, repo }: AsterJob, run: AsterRun) {
  const seconds = (milliseconds: number | undefined) => milliseconds && milliseconds / 1000;
  return {
    "started.json": PROW_FILES["started.json"].parse({
      timestamp: seconds(run.started),
      repos: run.repo_refs ?? (repo ? { [repo]: "" } : undefined),
      "repo-commit": run.commit,
    }),
    "finished.json": PROW_FILES["finished.json"].parse({
      timestamp: seconds(run.finished),
      result: run.result,
      passed: run.passed,
      revision: run.revision,
    }),
    "prowjob.json": PROW_FILES["prowjob.json"].parse({ spec: { type } }),
  };
}

function casesByFile(cases: readonly AsterCase[]): JUnitCase[][] {
  const files = new Map<string | undefined, JUnitCase[]>();
  for (const one of cases) {
    // Aster invents a case, "Prow job execution", for a run that failed outside its tests.
    const testCase = one.source === "build" ? null : asCase(one);
    if (!testCase) continue;
    if (!files.has(one.junit_file)) files.set(one.junit_file, []);
    files.get(one.junit_file)!.push(testCase);
  }
  return [...files.values()];
}

/** Replays the testcase element, so that its text is the same as the bucket's file gives. */
function asCase(one: AsterCase): JUnitCase | null {
  const attributes: Record<string, string | undefined> = {
    name: one.name,
    classname: one.class_name,
    time: one.duration_seconds?.toString(),
    message: one.failure_message,
  };
  const reader = new CaseReader(cleanName(one.suite_name), (name) => attributes[name]);
  if (one.status !== "passed") {
    reader.openChild(one.status === "failed" ? "failure" : "skipped", (name) => attributes[name]);
    reader.addText(one.failure_body ?? "");
    reader.closeChild();
  }
  return reader.finish(LIMITS.failureTextEnd);
}
