import { z } from "zod";
import { TRENDS } from "@/lib/judge/verdict/trend";
import { changeQuery } from "./changes";
import { count, name, rateSchema } from "./common";
import { verdictSchema } from "./comparison";

const share = z.object({ hit: count, runs: count });
const rowSchema = z.object({
  id: z.string(),
  title: z.string(),
  declared: z.boolean(),
  before: share,
  after: share,
  verdict: verdictSchema,
  trend: z.enum(TRENDS),
});
const durations = z.object({ runs: count, medianSeconds: z.number().nullable() });

export const breakdownSchema = z
  .object({
    job: z.string(),
    errors: z
      .array(rowSchema)
      .meta({ description: "The declared error first. The rest are many comparisons: read them as leads." }),
    tests: z.array(rowSchema),
    moreErrors: count.meta({ description: "Rows beyond the limit of 200." }),
    moreTests: count,
    drift: z.object({ splits: count, asStrong: count, decisive: count }).meta({
      description:
        "Of arbitrary splits of the job's own history, those with as much evidence, and those with 20 or more.",
    }),
    otherJobs: z
      .array(z.object({ job: z.string(), before: rateSchema, after: rateSchema, verdict: verdictSchema }))
      .meta({ description: "The repo's, split at the same time." }),
    durations: z.object({ before: durations, after: durations }).meta({ description: "Of passed runs." }),
  })
  .meta({ id: "Breakdown" });

export const changeBreakdownQuery = z.object({ ...changeQuery.shape, job: name, branch: name.optional() });

export type Breakdown = z.infer<typeof breakdownSchema>;
export type BreakdownRow = z.infer<typeof rowSchema>;
