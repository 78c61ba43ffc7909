import { z } from "zod";
import { ORIGINS } from "@/lib/domain/run/run";
import { count } from "./common";
import { lastPassSchema } from "./onset";
import { runErrorSchema, runSchema, runTestSchema } from "./runs";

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
    otherFailures: z
      .array(z.object({ errorId: z.string(), message: z.string(), flaky: z.boolean() }))
      .meta({ description: "The same for further shards. One is flaky if its shard passed on a retry." }),
    errors: z.array(runErrorSchema).meta({ description: "Likeliest root first." }),
    reports: z.array(
      z.object({ path: z.string(), passed: count, failed: count, skipped: count, problem: z.string().nullable() }),
    ),
    tests: z.array(runTestSchema).meta({ description: "Failed first. Skipped tests are only counted, in reports." }),
    lastPass: lastPassSchema.nullable().meta({ description: "Given for a failed run on a branch." }),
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

export type RunDetail = z.infer<typeof runDetailSchema>;
export type RunDuration = z.infer<typeof durationSchema>;
