import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { apiTime } from "../pipelines/api";

// Only the fields that are used, so that a change to any other breaks nothing.

const pullNumber = z.int().min(1).max(MAX_INT);

export const repoSchema = z.object({
  full_name: z.string().regex(/^[\w-]+\/[\w.-]+$/),
  private: z.boolean(),
  default_branch: z.string().optional(),
});

export const runSchema = z.object({
  id: z.int(),
  path: z.string(),
  event: z.string(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  run_attempt: z.int().default(1),
  head_branch: z.string().nullable(),
  head_sha: z.string(),
  created_at: apiTime,
  updated_at: apiTime,
  repository: z.object({ id: z.int() }),
  head_repository: z.object({ full_name: z.string() }).nullish(),
  pull_requests: z
    .array(z.object({ number: pullNumber, base: z.object({ ref: z.string(), repo: z.object({ id: z.int() }) }) }))
    .nullish(),
});
export const runsSchema = z.object({ workflow_runs: z.array(runSchema) }).transform((page) => page.workflow_runs);

const stepSchema = z.object({
  name: z.string(),
  conclusion: z.string().nullable(),
  started_at: apiTime.nullish(),
  completed_at: apiTime.nullish(),
});
const jobSchema = z.object({
  id: z.int(),
  name: z.string(),
  run_attempt: z.int().default(1),
  status: z.string(),
  conclusion: z.string().nullable(),
  created_at: apiTime,
  started_at: apiTime.nullable(),
  completed_at: apiTime.nullable(),
  check_run_url: z.string(),
  runner_name: z.string().nullish(),
  steps: z.array(stepSchema).default([]),
});
export const jobsSchema = z.object({ jobs: z.array(jobSchema) }).transform(({ jobs }) => jobs);

const artifactSchema = z.object({
  id: z.int(),
  name: z.string(),
  size_in_bytes: z.number(),
  expired: z.boolean(),
  created_at: apiTime.nullable(),
  workflow_run: z.object({ id: z.int().optional() }).nullish(),
});
export const artifactsSchema = z.object({ artifacts: z.array(artifactSchema) }).transform(({ artifacts }) => artifacts);

export const annotationsSchema = z.array(
  z.object({ annotation_level: z.string().nullable(), message: z.string().nullable() }),
);

export const pullsSchema = z.array(
  z.object({
    number: pullNumber,
    created_at: apiTime,
    closed_at: apiTime.nullable(),
    base: z.object({ ref: z.string() }),
    head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullable() }),
  }),
);

export const branchSchema = z.object({ protected: z.boolean() });

export type ListedRun = z.output<typeof runSchema>;
export type ListedJob = z.output<typeof jobSchema>;
export type Step = z.output<typeof stepSchema>;
export type Artifact = z.output<typeof artifactSchema>;
export type ListedPull = z.output<typeof pullsSchema>[number];
