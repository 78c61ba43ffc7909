import { z } from "zod";
import { ONSET_KINDS } from "@/lib/judge/onset/onset";
import { time } from "./common";
import { runSchema } from "./runs";

const chance = z.number().min(0).max(1);

const changedSchema = z
  .array(z.object({ name: z.string(), before: z.string().nullable(), after: z.string().nullable() }))
  .meta({ description: "The settings that changed besides commits, less those that change on most runs." });

const mergeFields = {
  pull: z.int().nullable().meta({ description: "Null for a commit that was pushed without a PR." }),
  commit: z.string(),
  at: time,
};

const suspectSchema = z
  .object({
    repo: z.string(),
    branch: z.string().nullable(),
    ...mergeFields,
    title: z.string(),
    url: z.string().nullable(),
    chance,
    reasons: z.array(z.string()).meta({ description: "For a reader. Only the runs decide the chance." }),
    isConfirmed: z.boolean().meta({ description: "The error ended with its revert." }),
  })
  .meta({ id: "Suspect" });

const laneSchema = z.object({
  repo: z.string().nullable(),
  branch: z.string().nullable(),
  runs: z.array(z.object({ job: z.string(), buildId: z.string(), at: time, isHit: z.boolean() })),
  merges: z.array(
    z.object({ ...mergeFields, suspect: z.int().nullable().meta({ description: "Its place among the suspects." }) }),
  ),
});

export const onsetSchema = z
  .object({
    kind: z.enum(ONSET_KINDS),
    headline: z.string(),
    summary: z.string().meta({ description: "It opens with the headline." }),
    isReturn: z.boolean().meta({ description: "It is about how the error came back." }),
    lastClean: runSchema.nullable(),
    firstHit: runSchema,
    chances: z
      .object({ pulls: chance, outside: chance, longStanding: chance })
      .nullable()
      .meta({ description: "Null where the runs or the commits are too few to weigh." }),
    suspects: z.array(suspectSchema).meta({ description: "Likeliest first." }),
    changed: changedSchema,
    lanes: z.array(laneSchema).meta({ description: "Each branch's runs and merges around the first hit." }),
  })
  .meta({ id: "Onset" });

export const onsetNoteSchema = z
  .object({
    kind: z.enum(ONSET_KINDS),
    text: z.string(),
    repo: z.string().nullable(),
    branch: z.string().nullable(),
    pull: z.int().nullable().meta({ description: "The one PR that likely started it." }),
  })
  .meta({ id: "OnsetNote", description: "What started an error, in one sentence." });

export const lastPassSchema = z
  .object({
    run: runSchema,
    summary: z.string(),
    merges: z
      .array(z.object({ ...mergeFields, title: z.string(), url: z.string().nullable() }))
      .nullable()
      .meta({ description: "What merged since, oldest first. Null where those commits are not stored." }),
    compareUrl: z.string().nullable(),
    changed: changedSchema,
  })
  .meta({ id: "LastPass", description: "The last pass before a run, and what lies between." });

export type OnsetReport = z.infer<typeof onsetSchema>;
export type OnsetNote = z.infer<typeof onsetNoteSchema>;
export type LastPass = z.infer<typeof lastPassSchema>;
