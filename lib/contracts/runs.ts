import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { ROOT_SIGNS } from "@/lib/domain/run/likeliest-root";
import { FAILURE_KINDS, ORIGINS, OUTCOMES, TEST_STATUSES } from "@/lib/domain/run/run";
import { count, name, pageQuery, rangeQuery, time, wholeNumber } from "./common";

export const runSchema = z
  .object({
    job: z.string(),
    buildId: z.string().meta({ description: "A string, since Prow's IDs exceed 2^53." }),
    outcome: z.enum(OUTCOMES),
    failureKind: z.enum(FAILURE_KINDS).nullable(),
    at: time.meta({ description: "What orders runs: the start, else the time in the build ID, else the finish." }),
    startedAt: time.nullable(),
    finishedAt: time.nullable(),
    seconds: z.number().nullable(),
    repo: z.string().nullable(),
    branch: z.string().nullable(),
    pull: z.int().nullable(),
    batch: z.array(z.int()).meta({ description: "The PRs of a batch, which has no single pull." }),
    commit: z.string().nullable().meta({ description: "For a presubmit, its base." }),
    head: z.string().nullable(),
    url: z.string().nullable(),
    labels: z.record(z.string(), z.string()),
    synthetic: z.boolean(),
  })
  .meta({ id: "Run" });

const runTestSchema = z.object({
  id: z.string(),
  name: z.string(),
  classname: z.string(),
  status: z.enum(TEST_STATUSES),
  seconds: z.number().nullable(),
  errorId: z.string().nullable(),
  message: z.string().nullable(),
  suite: z
    .string()
    .nullable()
    .meta({ description: "Its suite and host, where the test has several results in the run." }),
  source: z
    .string()
    .nullable()
    .meta({ description: "The file and line where it failed.", example: "test/e2e/aks.go:175" }),
  sourceUrl: z.string().nullable().meta({ description: "That line at the tested commit, if it is in the run's repo." }),
});

const runErrorSchema = z.object({
  id: z.string(),
  title: z.string(),
  issue: z.string().nullable(),
  otherRuns: count,
  failed: count.meta({ description: "The tests that failed with it in this run." }),
  flaky: count,
  rootSign: z
    .enum(ROOT_SIGNS)
    .nullable()
    .meta({ description: "Why the first of several errors may have set off the rest." }),
});

const durationSchema = z.object({
  seconds: z.number().nullable().meta({ description: "So far, if it is still running." }),
  medianSeconds: z.number().nullable().meta({ description: "Of the job's recent passed runs." }),
  outlier: z.boolean(),
  summary: z.string().nullable(),
  slowTests: z
    .array(z.object({ id: z.string(), name: z.string(), seconds: z.number(), medianSeconds: z.number() }))
    .meta({ description: "For an outlier, the tests that took the extra time." }),
});

export const runDetailSchema = z
  .object({
    ...runSchema.shape,
    origin: z.enum(ORIGINS),
    required: z.boolean().nullable(),
    context: z.string().nullable(),
    rerunCommand: z.string().nullable(),
    description: z.string().nullable(),
    timeoutSeconds: z.number().nullable(),
    failure: z
      .object({ errorId: z.string(), message: z.string() })
      .nullable()
      .meta({ description: "Why the run failed, where no test says so." }),
    errors: z.array(runErrorSchema).meta({ description: "Likeliest root first." }),
    reports: z.array(
      z.object({ path: z.string(), passed: count, failed: count, skipped: count, problem: z.string().nullable() }),
    ),
    tests: z.array(runTestSchema).meta({ description: "Failed first. Skipped tests are only counted, in reports." }),
    warnings: z.array(z.string()),
    duration: durationSchema,
    previous: z.string().nullable().meta({ description: "The build before this one." }),
    next: z.string().nullable(),
    nextCursor: z
      .string()
      .nullable()
      .optional()
      .meta({ description: "Set where a huge run has more tests than one answer holds." }),
  })
  .meta({ id: "RunDetail" });

export const runsQuery = z.object({
  job: name,
  outcome: z.enum(OUTCOMES).optional(),
  pull: wholeNumber(1, MAX_INT).optional(),
  ...rangeQuery,
  ...pageQuery,
});
export const runQuery = z.object({ job: name, buildId: name, cursor: pageQuery.cursor });

export type RunReport = z.infer<typeof runSchema>;
export type RunTest = z.infer<typeof runTestSchema>;
export type RunDuration = z.infer<typeof durationSchema>;
export type RunDetail = z.infer<typeof runDetailSchema>;
export type RunsQuery = z.output<typeof runsQuery>;
