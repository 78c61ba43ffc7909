import { z } from "zod";
import { count, time } from "./common";
import { evidenceSchema, gapFields, verdictSchema } from "./comparison";

const hits = z.object({ hits: count, runs: count });

export const overallSchema = z
  .object({
    subject: z
      .enum(["error", "jobs"])
      .meta({ description: "A hit is a run with the change's error, or else a failed run." }),
    verdict: verdictSchema,
    before: hits,
    after: hits,
    evidence: evidenceSchema,
    runsNeeded: count.nullable().meta({ description: "The runs in waitingFor, in all. Null if no runs would do." }),
    waitingFor: z
      .array(z.object({ job: z.string(), runs: count }))
      .meta({ description: "Further runs without a hit that would make it improved." }),
    waitDays: z.number().nullable().meta({ description: "How long those take at their jobs' pace." }),
    jobs: z.array(z.object({ job: z.string(), before: hits, after: hits })).meta({ description: "Those that count." }),
    recorded: z.boolean().meta({ description: "A recorded baseline is among the runs before." }),
    ...gapFields,
    returnedAt: time.nullable().meta({ description: "When the hits came back, after it had improved." }),
    headline: z.string(),
    summary: z.string().meta({ description: "The verdict in words. It opens with headline." }),
    nextStep: z.string().nullable(),
    notes: z.array(z.string()),
  })
  .meta({
    id: "Overall",
    description: "One verdict for a change. Each job is compared with itself, and the evidence is pooled.",
  });

export type Overall = z.infer<typeof overallSchema>;
