import { z } from "zod";
import { labelsOf } from "@/lib/domain/run/labels";
import { MAX_INT } from "@/lib/base/limits";
import { JOB_TYPES, type Result } from "@/lib/domain/run/run";
import { webUrl } from "@/lib/base/text";
import { timeInput } from "./common";
import { runSchema } from "./runs";

/** Our own words, and those of Prow, GitLab CI and GitHub Actions. */
const RESULT_WORDS: Record<string, Result | "timedout"> = {
  passed: "passed",
  success: "passed",
  failed: "failed",
  failure: "failed",
  timedout: "timedout",
  aborted: "aborted",
  canceled: "aborted",
  cancelled: "aborted",
  error: "error",
};

const line = (length: number) =>
  z
    .string({ error: ({ input }) => (input === undefined ? "is missing" : "must be text") })
    .trim()
    .min(1, "is empty")
    .max(length, `is over the limit of ${length} characters`)
    .regex(/^\P{Cc}*$/u, "holds a control character");
const pathPart = (length: number) => line(length).refine((name) => !/^\.\.?$/.test(name), "cannot be part of a link");
const sha = line(64).regex(/^[0-9a-f]{7,}$/i, "is not a commit SHA");
const label = line(300).regex(
  /^[A-Za-z][\w./-]*=.*[^\s,].*$/,
  "must be KEY=VALUE, with a key that starts with a letter",
);

export const uploadSchema = z
  .object({
    job: pathPart(250),
    workflow: line(100).optional().meta({
      description:
        "Tells namesakes apart. The first workflow to use a job's name keeps it; another's job is JOB (WORKFLOW).",
    }),
    build: pathPart(100),
    shard: line(250)
      .optional()
      .meta({ description: "The part of the build that this is, by a name that a retry keeps." }),
    attempt: line(15)
      .regex(/^\d+$/, "is not a number: write the digits alone")
      .transform(Number)
      .optional()
      .meta({ description: "Of a shard's attempts, only the result of the highest counts." }),
    result: line(20)
      .toLowerCase()
      .refine((word) => Object.hasOwn(RESULT_WORDS, word), "must be passed, failed, aborted or error")
      .transform((word) => RESULT_WORDS[word]!)
      .meta({
        description:
          "passed, failed, aborted or error; success, failure and cancelled are understood too. timedout is failed, by timeout.",
      }),
    label: z
      .array(label)
      .max(50)
      .default([])
      .transform((pairs) =>
        labelsOf(pairs.map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)])),
      )
      .meta({ description: "KEY=VALUE, once for each label. A value is a comma-separated set." }),
    type: z.enum(JOB_TYPES).optional(),
    repo: line(250).optional(),
    branch: line(250).optional(),
    commit: sha.optional().meta({ description: "For a pull request, its base." }),
    head: sha.optional(),
    pull: line(20)
      .regex(/^[1-9]\d*$/, "is not a number: write the digits alone")
      .transform(Number)
      .refine((pull) => !(pull > MAX_INT), `is over the limit of ${MAX_INT}`)
      .optional(),
    url: line(2000).refine(webUrl, "is not a web address").optional(),
    startedAt: timeInput("start").optional(),
    finishedAt: timeInput("start").optional(),
  })
  .refine(({ startedAt = 0, finishedAt = Infinity }) => startedAt <= finishedAt, {
    path: ["finishedAt"],
    error: "is before startedAt",
  });

export const uploadReceiptSchema = z
  .object({ status: z.enum(["added", "updated", "unchanged"]), run: runSchema, warnings: z.array(z.string()) })
  .meta({ id: "UploadReceipt" });

export type Upload = z.output<typeof uploadSchema>;
export type UploadFields = { [Key in keyof z.input<typeof uploadSchema>]?: Key extends "label" ? string[] : string };
export type UploadReceipt = z.infer<typeof uploadReceiptSchema>;
