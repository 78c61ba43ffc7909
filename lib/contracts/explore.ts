import { z } from "zod";
import { LIMITS } from "@/lib/base/limits";
import { complete, count, name, pageQuery, rateSchema, time } from "./common";
import { scopeQuery } from "./errors";
import { runSchema } from "./runs";

const MAX_PATTERN_RUNS = 50;

const found = z.object({ id: z.string(), title: z.string() });
const shared = z.object({
  ...found.shape,
  inRuns: z.array(z.boolean()).meta({ description: "One for each of runs." }),
});
const unit = z.enum(["runs", "test results"]);

export const patternSchema = z
  .object({ summary: z.string(), runs: z.array(runSchema), errors: z.array(shared), tests: z.array(shared) })
  .meta({ id: "Pattern" });

export const variantsSchema = z
  .object({
    labels: z.array(
      z.object({
        label: z.string(),
        unit,
        values: z.array(
          z.object({
            value: z.string(),
            ...rateSchema.shape,
            standsApart: z.enum(["worse", "better"]).nullable(),
            compared: z
              .object({
                own: z.object({ passed: count, failed: count }),
                others: z.object({ passed: count, failed: count }),
              })
              .meta({
                description:
                  "What standsApart rests on: the days from when both it and another value ran, until either stopped.",
              }),
          }),
        ),
      }),
    ),
    matrix: z
      .object({
        rows: z.string(),
        columns: z.string(),
        unit,
        cells: z.array(z.object({ row: z.string(), column: z.string(), ...rateSchema.shape })),
      })
      .nullable(),
    synthetic: z.boolean(),
    complete,
  })
  .meta({ id: "Variants" });

const foundError = found.extend({
  match: z.enum(["error", "words", "similar", "suspect"]).meta({
    description:
      "The text would be filed under it; or a failure of it has the words; or the text has its title's words; or the PR or commit is suspected of starting it.",
  }),
  jobs: z.array(z.string()).meta({ description: "This and the next three cover all of the error's stored runs." }),
  runs: count,
  firstSeen: time.nullable(),
  lastSeen: time.nullable(),
  failure: z
    .object({ job: z.string(), buildId: z.string(), at: time, excerpt: z.string().nullable() })
    .nullable()
    .meta({ description: "The last one stored that has the words." }),
});

export const searchSchema = z
  .object({
    page: z.string().nullable().meta({ description: "The one page that a Prow link stands for." }),
    changes: z.array(found),
    jobs: z.array(z.string()),
    errors: z.array(foundError),
    searchedSince: time
      .nullable()
      .meta({ description: "Set if q has no word, so older failures' texts were not read." }),
    tests: z.array(found),
    runs: z.array(runSchema).meta({ description: "Of the PR, or with the build ID." }),
    complete,
  })
  .meta({ id: "Search" });

export const runDurationSchema = z.object({
  buildId: z.string(),
  at: time,
  outcome: runSchema.shape.outcome,
  seconds: count,
  timeoutSeconds: z.number().nullable(),
  outlier: z.boolean(),
  judged: z.boolean().meta({ description: "false if too few passes came before it to say what is slow." }),
  summary: z.string().nullable(),
});

export const patternQuery = z.object({
  run: z
    .array(name.regex(/.\/./, "must be JOB/BUILD_ID"), "is missing")
    .refine((runs) => new Set(runs).size >= 2, "must be given for two runs or more")
    .max(MAX_PATTERN_RUNS, `is over the limit of ${MAX_PATTERN_RUNS} runs`)
    .meta({ description: "JOB/BUILD_ID, once for each run." }),
});
export const variantsQuery = z.object({
  ...scopeQuery,
  rows: name.optional().meta({ description: "The matrix's first label." }),
  columns: name.optional(),
});
export const variantRunsQuery = z.object({
  ...scopeQuery,
  label: z
    .array(name.regex(/.=./, "must be KEY=VALUE"), "is missing")
    .max(10)
    .meta({ description: "KEY=VALUE; a run must have them all." }),
  only: z.enum(["failed"]).optional().meta({ description: "Only the runs in which this variant failed." }),
  ...pageQuery,
});
export const searchQuery = z.object({
  q: z
    .string("is missing")
    .trim()
    .min(1, "is empty")
    .max(LIMITS.searchLength, `is over the limit of ${LIMITS.searchLength} characters`)
    .meta({ description: "A few words in any order, a failure's whole text, a PR, a build ID or a Prow link." }),
});

export type Pattern = z.infer<typeof patternSchema>;
export type Variants = z.infer<typeof variantsSchema>;
export type Search = z.infer<typeof searchSchema>;
export type TimedRun = z.infer<typeof runDurationSchema>;
export type VariantsQuery = z.output<typeof variantsQuery>;
export type VariantRunsQuery = z.output<typeof variantRunsQuery>;
