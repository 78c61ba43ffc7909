import { z } from "zod";
import { complete, count, time } from "./common";
import { onsetNoteSchema } from "./onset";

const side = z.object({ failed: count, runs: count });

export const regressionSchema = z
  .object({
    tests: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .meta({ description: "They fail in the same runs. The figures are the first's. At most 20 are listed." }),
    moreTests: count,
    owner: z.string().nullable(),
    before: side.meta({ description: "The 14 days before the last 7, in the jobs in which it failed at either time." }),
    recent: side.meta({ description: "The last 7 days, in the same jobs." }),
    evidence: z.number().meta({ description: "The pooled Bayes factor that it regressed: 100 or more." }),
    since: time.meta({ description: "The start of its first failure in the last 7 days." }),
    onset: onsetNoteSchema.nullable().meta({ description: "That of its first error, where it is known." }),
    jobs: z.array(z.string()).meta({ description: "Those in which they failed in the last 7 days." }),
    errorIds: z.array(z.string()).meta({ description: "The commonest first. At most 10." }),
    errors: z.array(z.object({ id: z.string(), title: z.string() })).meta({ description: "The first three of those." }),
  })
  .meta({ id: "Regression" });

export const regressionsSchema = z
  .object({
    items: z.array(regressionSchema).meta({ description: "The surest first." }),
    summary: z.string(),
    newestAt: time.nullable().meta({ description: "The start of the newest run, at which the 7 days end." }),
    synthetic: z.boolean(),
    complete,
  })
  .meta({ id: "Regressions" });

export type Regression = z.infer<typeof regressionSchema>;
export type Regressions = z.infer<typeof regressionsSchema>;
