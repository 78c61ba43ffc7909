import { z } from "zod";
import { CHANGE_ORIGINS } from "@/lib/config/schema";
import { count, name, pageQuery, sideSchema, time } from "./common";
import {
  beforeSchema,
  comparisonSchema,
  frozenQuery,
  jobComparisonSchema,
  placedRunsFilter,
  windowQuery,
} from "./comparison";
import { overallSchema } from "./overall";

const claimSchema = z.object({ job: z.string(), rate: z.number(), note: z.string().nullable() });

const changeComparisonSchema = z
  .object({
    ...jobComparisonSchema.shape,
    counts: z
      .boolean()
      .meta({ description: "It adds to the overall verdict, which a job that never had the error does not." }),
    claims: z.array(claimSchema).meta({ description: "Rates quoted from elsewhere. They are never counted." }),
    obstacle: z
      .object({ reason: z.string(), remedy: z.string() })
      .nullable()
      .meta({ description: "Why the job cannot be judged as the change is declared. It is then no part of overall." }),
    now: z
      .object({
        ...sideSchema.shape,
        reliable: z.boolean(),
        stale: z.boolean(),
        errorLastSeen: z.object({ buildId: z.string(), at: time, runsSince: count }).nullable(),
        summary: z.string(),
      })
      .meta({ description: "The 30 days up to the job's newest run." }),
    error: comparisonSchema
      .extend({ before: beforeSchema })
      .nullable()
      .meta({ description: "For the declared error alone: a hit has failed, and a clean run passed." }),
  })
  .meta({ id: "ChangeComparison" });

export const changeSchema = z
  .object({
    id: z.string(),
    title: z.string(),
    repo: z.string().nullable(),
    pull: z.int().nullable(),
    branch: z.string().nullable(),
    mergedAt: time.nullable(),
    commit: z.string().nullable(),
    firstRevision: z.string().nullable().meta({ description: "The first head of its PR that held the fix." }),
    lookup: z
      .enum(["unanswered", "not-found"])
      .nullable()
      .meta({ description: "Why it is not known whether its PR merged, if GitHub has not said." }),
    backports: z.array(
      z.object({
        branch: z.string(),
        pull: z.int().nullable(),
        mergedAt: time.nullable(),
        commit: z.string().nullable(),
      }),
    ),
    jobs: z.array(z.string()).meta({ description: "Empty if it is judged on its repo's jobs." }),
    error: z.string().nullable().meta({ description: "As it was declared: an error's ID, or some of its words." }),
    errorId: z.string().nullable().meta({ description: "The error that it stands for, if that is just one." }),
    errorTitle: z
      .string()
      .nullable()
      .meta({ description: "The title of the error with that ID, or else those words." }),
    claims: z.array(claimSchema),
    baselines: z.array(
      z.object({
        job: z.string(),
        passed: count,
        failed: count,
        withError: count.nullable(),
        from: time,
        to: time,
        source: z.string(),
      }),
    ),
    origin: z.enum(CHANGE_ORIGINS).meta({ description: 'Who declared it: "none" for a PR that nobody did.' }),
    synthetic: z.boolean(),
    target: z.number(),
    asOf: time.nullable(),
    frozen: z.string().meta({ description: "With asOf, the parameter that makes a link keep these figures." }),
    overall: overallSchema,
    comparisons: z.array(changeComparisonSchema),
    missingHistory: z
      .object({
        from: time,
        to: time,
        blocksVerdict: z.boolean(),
        commands: z.string().nullable().meta({
          description:
            "A dry run and, after an empty line, the export, which BigQuery bills. Null if Kettle does not cover these jobs.",
        }),
      })
      .nullable(),
  })
  .meta({ id: "Change" });

const typed = name.optional();
const pullNumber = z.union([z.int(), z.string()]).optional();

/** Only the types: the values are then checked as those of a config entry. */
export const declarationSchema = z
  .strictObject({
    id: typed,
    title: typed,
    repo: typed,
    pull: pullNumber,
    branch: typed,
    mergedAt: typed,
    commit: typed,
    firstRevision: typed,
    jobs: z.array(name).max(100).optional(),
    error: typed,
    claims: z
      .array(z.strictObject({ job: name, rate: z.number(), note: typed }))
      .max(20)
      .optional(),
    baselines: z
      .array(
        z.strictObject({
          job: name,
          passed: count,
          failed: count,
          withError: count.optional(),
          from: name,
          to: name,
          source: name,
        }),
      )
      .max(20)
      .optional(),
    backports: z
      .array(z.strictObject({ branch: name, pull: pullNumber, mergedAt: typed, commit: typed }))
      .max(20)
      .optional(),
  })
  .meta({ id: "Declaration", example: { repo: "org/repo", pull: 123, jobs: ["*-e2e"] } });

export const changesQuery = z.object(pageQuery);
export const changeQuery = z.object({ id: name, ...windowQuery, ...frozenQuery });
export const changeTextQuery = changeQuery.extend({
  job: name.optional().meta({ description: "The job whose chart the Markdown shows." }),
  branch: name.optional().meta({ description: "Its branch, if it is judged on several." }),
});
export const changeRunsQuery = z.object({
  ...changeQuery.shape,
  job: name.optional(),
  branch: name.optional(),
  ...placedRunsFilter,
});

export type ChangeComparison = z.infer<typeof changeComparisonSchema>;
export type ChangeReport = z.infer<typeof changeSchema>;
export type ChangeQuery = z.output<typeof changeQuery>;
