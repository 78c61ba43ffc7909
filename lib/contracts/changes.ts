import { z } from "zod";
import { CHANGE_ORIGINS } from "@/lib/config/schema";
import { count, name, pageQuery, sideSchema, time } from "./common";
import { comparisonSchema, jobComparisonSchema, placedRunsFilter, windowQuery } from "./comparison";

const claimSchema = z.object({ job: z.string(), rate: z.number(), note: z.string().nullable() });

export const changeComparisonSchema = z
  .object({
    ...jobComparisonSchema.shape,
    claims: z.array(claimSchema).meta({ description: "Rates quoted from elsewhere. They are never counted." }),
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
      .nullable()
      .meta({ description: "For the declared error alone: a run with it has failed, any other passed." }),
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
    jobs: z.array(z.string()),
    error: z.string().nullable(),
    claims: z.array(claimSchema),
    declared: z.boolean().meta({ description: "False for a PR that nobody declared as a change." }),
    origin: z.enum(CHANGE_ORIGINS).meta({ description: "Who declared it." }),
    synthetic: z.boolean(),
    target: z.number(),
    asOf: time.nullable(),
    comparisons: z.array(changeComparisonSchema),
    missingHistory: z
      .object({
        from: time,
        to: time,
        blocksVerdict: z.boolean(),
        commands: z.string().nullable().meta({ description: "Null if Kettle does not cover these jobs." }),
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
export const changeQuery = z.object({ id: name, ...windowQuery });
export const changeRunsQuery = z.object({ ...changeQuery.shape, job: name.optional(), ...placedRunsFilter });

export type ChangeComparison = z.infer<typeof changeComparisonSchema>;
export type ChangeReport = z.infer<typeof changeSchema>;
export type ChangeQuery = z.output<typeof changeQuery>;
