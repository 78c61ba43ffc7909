import { z } from "zod";
import { CAUSES } from "@/lib/domain/pull/blame";
import { ADVICE } from "@/lib/domain/pull/blame-words";
import { MAX_INT } from "@/lib/base/limits";
import { changeSchema } from "./changes";
import { asOfQuery, count, name, time, wholeNumber } from "./common";
import { runSchema } from "./runs";

const adviceSchema = z.enum(ADVICE).meta({ description: "look means at the PR's own change." });

const diagnosisSchema = z
  .object({
    cause: z.enum(CAUSES),
    evidence: z.string(),
    errors: z.array(
      z.object({
        id: z.string(),
        title: z.string(),
        issue: z.string().nullable(),
        elsewhere: count.meta({ description: "Runs outside this PR that it hit, within 30 days of this one." }),
      }),
    ),
    moreErrors: count.meta({ description: "Those beyond the first 10." }),
  })
  .meta({ id: "Diagnosis" });

const attemptSchema = z.object({ ...runSchema.shape, diagnosis: diagnosisSchema.nullable() });

const pullJobSchema = z.object({
  job: z.string(),
  required: z.boolean().nullable(),
  current: z.boolean().meta({ description: "It has run on the PR's newest revision." }),
  advice: adviceSchema,
  adviceText: z.string(),
  rerunCommand: z.string().nullable(),
  attempts: z.array(attemptSchema).meta({ description: "Every run on every revision, newest first." }),
});

export const pullSchema = z
  .object({
    repo: z.string(),
    number: z.int(),
    title: z.string().nullable(),
    state: z.enum(["open", "merged", "closed"]).nullable().meta({ description: "Null if GitHub has not said." }),
    url: z.string().nullable(),
    head: z.string().nullable().meta({ description: "The revision that ran last." }),
    synthetic: z.boolean(),
    asOf: time.nullable(),
    headline: z.string(),
    summary: z.string().meta({ description: "Whose fault the failures are and what to do. It opens with headline." }),
    advice: adviceSchema,
    jobs: z.array(pullJobSchema).meta({ description: "Those that need something first." }),
    leadsWithVerdict: z
      .boolean()
      .meta({ description: "It is declared, labelled kind/flake, or has a decided verdict." }),
    change: changeSchema,
  })
  .meta({ id: "Pull" });

export const pullQuery = z.object({ org: name, repo: name, number: wholeNumber(1, MAX_INT), ...asOfQuery });

export type PullReport = z.infer<typeof pullSchema>;
export type PullJob = z.infer<typeof pullJobSchema>;
export type PullAttempt = z.infer<typeof attemptSchema>;
export type PullQuery = z.output<typeof pullQuery>;
