import { z } from "zod";
import { ERROR_STATES } from "@/lib/judge/life/state";
import { ANSWERS } from "@/lib/judge/verdict/answer";
import { count, time } from "./common";
import { evidenceSchema, gapFields, verdictSchema } from "./comparison";

const hits = z
  .object({
    hits: count,
    runs: count.meta({ description: "The hits and the clean runs." }),
    unreached: count.meta({ description: "Further runs that passed or failed, and could not have had the error." }),
  })
  .meta({ id: "Hits" });

export const overallSchema = z
  .object({
    subject: z
      .enum(["error", "jobs"])
      .meta({ description: "A hit is a run with the change's error, or else a failed run." }),
    answer: z.enum(ANSWERS),
    verdict: verdictSchema.meta({ description: 'It follows from answer. "improved" is by itself a right gate.' }),
    replacedBy: z
      .string()
      .nullable()
      .meta({ description: "The ID of the error that has taken the place of the change's own." }),
    before: hits,
    after: hits,
    evidence: evidenceSchema,
    runsNeeded: count.nullable().meta({ description: "The runs in waitingFor, in all. Null if no runs would do." }),
    waitingFor: z
      .array(z.object({ job: z.string(), runs: count }))
      .meta({ description: "Further runs without a hit that would make it improved." }),
    waitDays: z.number().nullable().meta({ description: "How long those take at their jobs' pace." }),
    jobs: z
      .array(z.object({ job: z.string(), branch: z.string().nullable(), before: hits, after: hits }))
      .meta({ description: "Those that count." }),
    branches: z
      .array(
        z.object({
          repo: z.string().nullable(),
          branch: z.string().nullable(),
          hasFix: z.boolean(),
          state: z
            .enum(ERROR_STATES)
            .nullable()
            .meta({ description: "The error's state there. Null if the change names none." }),
          before: hits.meta({
            description: "The runs without the change, which on a branch that lacks it go on to this day.",
          }),
          after: hits,
        }),
      )
      .meta({ description: "Those that it is judged on, and the others that have had its error." }),
    recorded: z.boolean().meta({ description: "A recorded baseline is among the runs before." }),
    ...gapFields,
    returnedAt: time.nullable().meta({ description: 'When it came back, if the answer is "came-back".' }),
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
