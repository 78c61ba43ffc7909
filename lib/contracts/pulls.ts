import { z } from "zod";
import { CAUSES } from "@/lib/domain/pull/blame";
import { ADVICE } from "@/lib/domain/pull/advice";
import { MAX_INT } from "@/lib/base/limits";
import { changeSchema } from "./changes";
import { asOfQuery, count, name, time, wholeNumber } from "./common";
import { frozenQuery } from "./comparison";
import { onsetNoteSchema } from "./onset";
import { runSchema } from "./runs";

const adviceSchema = z.enum(ADVICE).meta({ description: "look means at the PR's own change." });

const diagnosisSchema = z
  .object({
    cause: z.enum(CAUSES).meta({ description: "The worst of its errors' causes." }),
    evidence: z.string(),
    errors: z.array(
      z.object({
        id: z.string(),
        title: z.string(),
        issue: z.string().nullable(),
        cause: z.enum(CAUSES),
        evidence: z.string(),
        onset: onsetNoteSchema.nullable().meta({ description: "What started it, if that clears this PR." }),
        elsewhere: count.meta({ description: "Runs outside this PR that it hit, within 30 days of this one." }),
      }),
    ),
    moreErrors: count.meta({ description: "Those beyond the first 10." }),
  })
  .meta({ id: "Diagnosis" });

const attemptSchema = z.object({ ...runSchema.shape, diagnosis: diagnosisSchema.nullable() });

const pullResultSchema = z
  .object({
    current: z.boolean().meta({ description: "The run tested the PR's newest revision." }),
    advice: adviceSchema,
    adviceText: z.string(),
    required: z.boolean().nullable(),
    rerunCommand: z.string().nullable().meta({ description: "Each leg of a matrix may have its own." }),
    run: attemptSchema.meta({ description: "The newest run, or the failure before a rerun that had no result." }),
  })
  .meta({ id: "PullResult" });

const pullJobSchema = z.object({
  job: z.string(),
  required: z.boolean().nullable().meta({ description: "Of a matrix, that of its first result." }),
  rerunCommand: z.string().nullable(),
  results: z.array(pullResultSchema).meta({
    description: "Where the job stands, or each leg of its matrix, the most pressing first.",
  }),
  attempts: z.array(attemptSchema).meta({ description: "Every run on every revision, newest first." }),
});

export const pullSchema = z
  .object({
    repo: z.string(),
    number: z.int(),
    title: z.string().nullable(),
    state: z.enum(["open", "merged", "closed"]).nullable().meta({ description: "Null if GitHub has not said." }),
    url: z.string().nullable(),
    head: z
      .string()
      .nullable()
      .meta({ description: "Its newest revision: GitHub's head, else the last to have a first run." }),
    synthetic: z.boolean(),
    complete: z.boolean().meta({
      description: "False while the runs of other jobs, which are evidence too, lag behind a large sync.",
    }),
    asOf: time.nullable(),
    headline: z.string(),
    summary: z.string().meta({ description: "Whose fault the failures are and what to do. It opens with headline." }),
    advice: adviceSchema,
    jobs: z.array(pullJobSchema).meta({ description: "Those that need something first." }),
    leadsWithVerdict: z.boolean().meta({
      description: "It is declared, labelled kind/flake, or has a decided overall verdict and no failure to see to.",
    }),
    change: changeSchema,
  })
  .meta({ id: "Pull" });

export const pullQuery = z.object({
  org: name,
  repo: name,
  number: wholeNumber(1, MAX_INT),
  ...asOfQuery,
  ...frozenQuery,
});

export type PullReport = z.infer<typeof pullSchema>;
export type PullJob = z.infer<typeof pullJobSchema>;
export type PullResult = z.infer<typeof pullResultSchema>;
export type PullAttempt = z.infer<typeof attemptSchema>;
export type PullQuery = z.output<typeof pullQuery>;
