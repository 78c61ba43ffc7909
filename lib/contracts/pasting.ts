import { z } from "zod";
import { NEWS_KINDS } from "@/lib/domain/news/news";
import { ANSWERS } from "@/lib/judge/verdict/answer";
import { changeQuery } from "./changes";
import { complete, count, groupQuery, name, time, timeInput, wholeNumber } from "./common";
import { verdictSchema } from "./comparison";
import { errorSchema } from "./errors";
import { changePointSchema } from "./jobs";
import { stoppedTestSchema } from "./tests";
import { timelineSchema } from "./timeline";

export const chartSchema = z
  .object({
    summary: z.string().meta({ description: "The change's overall verdict." }),
    branch: z.string().nullable().meta({ description: "The job's, if the change has reached several." }),
    ...timelineSchema.shape,
  })
  .meta({ id: "Chart" });

export const badgeSchema = z
  .object({ schemaVersion: z.literal(1), label: z.string(), message: z.string(), color: z.string() })
  .meta({ id: "Badge", description: "What shields.io takes from an endpoint." });

export const digestSchema = z
  .object({
    from: time,
    to: time,
    synthetic: z.boolean(),
    jobs: count.meta({ description: "Those that ran." }),
    passed: count,
    failed: count,
    worstErrors: z.array(errorSchema).meta({ description: "firstSeen is in all stored runs." }),
    newErrors: z.array(errorSchema),
    totals: z.object({ newErrors: count }).meta({ description: "How many there are. At most 10 are listed." }),
    news: z
      .array(
        z.object({
          kind: z.enum(NEWS_KINDS),
          title: z.string(),
          detail: z.string(),
          path: z.string().meta({ description: "Of the page that tells more." }),
          synthetic: z.boolean(),
        }),
      )
      .meta({
        description:
          "Outages, the jobs that are failing or recovered at its end, tests that got worse, and errors that are gone or back.",
      }),
    stoppedTests: z.array(stoppedTestSchema),
    shifts: z.array(z.object({ job: z.string(), ...changePointSchema.shape })),
    decided: z.array(
      z.object({
        id: z.string(),
        title: z.string(),
        job: z.string().meta({ description: "Of the jobs that count, the one with the most hits." }),
        answer: z.enum(ANSWERS),
        verdict: verdictSchema,
        reliable: z.boolean(),
        summary: z.string(),
      }),
    ),
    complete,
  })
  .meta({ id: "Digest" });

export const chartQuery = changeQuery.extend({
  job: name.optional().meta({ description: "Default: the one with the most to tell." }),
  branch: name.optional(),
  theme: z.enum(["light", "dark"]).optional().meta({ description: "Default: the reader's." }),
});
export const digestQuery = z.object({
  days: wholeNumber(1, 31).default(7),
  to: timeInput("end").optional().meta({ description: "Default: the start of the newest stored run." }),
  ...groupQuery,
  asOf: timeInput("end").optional().meta({ description: "Where that default is sought from." }),
});

export type Chart = z.infer<typeof chartSchema>;
export type Badge = z.infer<typeof badgeSchema>;
export type Digest = z.infer<typeof digestSchema>;
export type ChartQuery = z.output<typeof chartQuery>;
export type DigestQuery = z.output<typeof digestQuery>;
