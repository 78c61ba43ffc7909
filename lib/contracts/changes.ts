import { z } from "zod";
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
    jobs: z.array(z.string()),
    error: z.string().nullable(),
    claims: z.array(claimSchema),
    declared: z.boolean().meta({ description: "False for a PR that the config does not name." }),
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

export const changesQuery = z.object(pageQuery);
export const changeQuery = z.object({ id: name, ...windowQuery });
export const changeRunsQuery = z.object({ ...changeQuery.shape, job: name.optional(), ...placedRunsFilter });

export type ChangeComparison = z.infer<typeof changeComparisonSchema>;
export type ChangeReport = z.infer<typeof changeSchema>;
export type ChangeQuery = z.output<typeof changeQuery>;
