import { z } from "zod";
import { COUNTED_REASONS, LEFT_OUT_REASONS } from "@/lib/judge/verdict/placement";
import { COUNTS_AS } from "@/lib/judge/verdict/counts-as";
import { JOB_TYPES } from "@/lib/domain/run/run";
import { VERDICTS } from "@/lib/stats/thresholds";
import { asOfQuery, count, name, pageQuery, rangeQuery, rateSchema, sideSchema, time, timeInput } from "./common";
import { runSchema } from "./runs";
import { stoppedTestSchema } from "./tests";

const MAX_RUNS = 1_000_000;

export const verdictSchema = z.enum(VERDICTS);
export const evidenceSchema = z
  .object({ improved: z.number(), regressed: z.number() })
  .meta({ description: "Bayes factors; 20 decides." });

export const comparisonSchema = z
  .object({
    before: sideSchema,
    after: sideSchema,
    evidence: evidenceSchema,
    verdict: verdictSchema,
    greensNeeded: count.nullable().meta({ description: "Further passes in a row that would make it improved." }),
    provisional: z.boolean().meta({ description: "Decided on fewer than 10 runs after." }),
    reliable: z.boolean().meta({ description: "The interval after lies at or above the target." }),
    headline: z.string().meta({ description: "The verdict in a word or a few." }),
    summary: z.string().meta({ description: "The verdict in words, with what it would take to decide." }),
    notes: z.array(z.string()),
  })
  .meta({ id: "Comparison" });

export const beforeSchema = z.object({
  ...sideSchema.shape,
  recorded: z.boolean().meta({ description: "These are a baseline's counts, and no stored runs." }),
  source: z.string().nullable().meta({ description: "Where a recorded baseline comes from." }),
});

const happeningSchema = z.object({
  id: z.string().nullable().meta({ description: "Null for a note." }),
  title: z.string(),
  at: time,
});

export const gapFields = {
  gap: z
    .object({ from: time, to: time })
    .nullable()
    .meta({ description: "Over 30 days without stored runs between the change and a side." }),
  inGap: z.array(happeningSchema).meta({ description: "The changes and notes that fall in the gap." }),
  judgedWith: z.array(z.string()).meta({ description: "The IDs of changes with under 3 counted runs in between." }),
};

export const CHECKS = ["ignoring-shifts", "first-attempts", "without-own-pull", "merged-revisions"] as const;

export const jobComparisonSchema = z
  .object({
    job: z.string(),
    type: z.enum(JOB_TYPES),
    synthetic: z.boolean(),
    branch: z.string().nullable(),
    at: time.nullable().meta({ description: "The merge, the given time, or an open PR's first run." }),
    placedBy: z
      .enum(["ancestry", "start-time", "pull"])
      .meta({ description: "The rule that placed runs outside the change's PR." }),
    placedByTime: count.meta({ description: "Runs that are after only by their start, as no ancestry is known." }),
    ...comparisonSchema.shape,
    before: beforeSchema,
    ...gapFields,
    endedBy: happeningSchema
      .nullable()
      .meta({ description: "The later change, or the revert, that ends the side after." }),
    waitDays: z.number().nullable().meta({ description: "How long greensNeeded runs take at the job's pace." }),
    closed: z.boolean().meta({ description: "New runs no longer count towards it." }),
    pulls: z
      .object({ before: count, after: count })
      .nullable()
      .meta({ description: "The PRs behind a presubmit's runs." }),
    checks: z.array(
      z.object({
        check: z.enum(CHECKS),
        before: rateSchema,
        after: rateSchema,
        verdict: verdictSchema,
        survives: z.boolean(),
      }),
    ),
    later: z
      .array(z.object({ buildId: z.string(), ...sideSchema.shape, verdict: verdictSchema }))
      .meta({ description: "The steady stretches that came next, each judged against the side after." }),
    relapsed: z.boolean(),
    stoppedTests: z
      .array(stoppedTestSchema)
      .meta({ description: "Tests that failed before and no longer run, if the side after looks better." }),
    trail: z
      .array(z.object({ runs: count, buildId: z.string(), passed: z.boolean(), ...evidenceSchema.shape }))
      .meta({ description: "The evidence after each counted run; thinned beyond the first 100." }),
  })
  .meta({ id: "JobComparison" });

export const placedRunSchema = z
  .object({
    ...runSchema.shape,
    side: z.enum(["before", "after"]),
    counted: z.boolean(),
    countsAs: z
      .enum(COUNTS_AS)
      .nullable()
      .meta({ description: "In a change's overall verdict. Null if the run has no part in that." }),
    reason: z.enum([...COUNTED_REASONS, ...LEFT_OUT_REASONS]),
  })
  .meta({ id: "PlacedRun" });

const share = z
  .string("is missing: write passed/counted, such as 10/50")
  .transform((text, context) => {
    const [, passed, counted] = (/^\s*(\d{1,15})\s*(?:\/|of)\s*(\d{1,15})\s*$/.exec(text) ?? []).map(Number);
    if (passed === undefined || counted === undefined) context.addIssue("must be passed/counted, such as 10/50");
    else if (passed > counted) context.addIssue("has more passes than runs");
    else if (counted > MAX_RUNS) context.addIssue(`is over the limit of ${MAX_RUNS} runs`);
    else return { passed, failed: counted - passed };
    return z.NEVER;
  })
  .meta({ description: "passed/counted", example: "10/50" });

export const windowQuery = { ...rangeQuery, ...asOfQuery };
export const frozenQuery = {
  frozen: z
    .string()
    .max(6000, "is too long")
    .regex(
      /^[0-9a-z]{1,9}-(?:[0-9a-f]{5})*(?:-[0-9a-z]{1,9})?$/,
      "is not one that a copied link holds: copy the whole link",
    )
    .optional()
    .meta({
      description: "A change's own frozen: it shows only what was stored and declared then. Give asOf with it.",
    }),
};
export const placedRunsFilter = {
  side: z
    .enum(["before", "after", "left-out"])
    .optional()
    .meta({ description: "The counted runs of a side, or the rest." }),
  ...pageQuery,
};
export const evidenceQuery = z.object({ before: share, after: share });
export const compareQuery = z.object({ job: name, at: timeInput("start"), branch: name.optional(), ...windowQuery });
export const compareRunsQuery = z.object({ ...compareQuery.shape, ...placedRunsFilter });

export type Comparison = z.infer<typeof comparisonSchema>;
export type JobComparison = z.infer<typeof jobComparisonSchema>;
export type PlacedRunReport = z.infer<typeof placedRunSchema>;
export type Window = z.output<z.ZodObject<typeof windowQuery & typeof frozenQuery>>;
export type PlacedRunsFilter = z.output<z.ZodObject<typeof placedRunsFilter>>;
export type CompareQuery = z.output<typeof compareQuery>;
