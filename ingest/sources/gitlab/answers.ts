import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { apiTime } from "../pipelines/api";

// Only the fields that are used, so that a change to any other breaks nothing.

export const projectSchema = z.object({
  id: z.int(),
  default_branch: z.string().nullish(),
  visibility: z.string().optional(),
  public_jobs: z.boolean().optional(),
  builds_access_level: z.string().optional(),
});

export const pipelineSchema = z.object({
  id: z.int(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  source: z.string().nullish(),
  created_at: apiTime,
  updated_at: apiTime,
});
export const pipelinesSchema = z.array(pipelineSchema);

export const jobsSchema = z.array(
  z.object({
    id: z.int(),
    name: z.string(),
    status: z.string(),
    allow_failure: z.boolean().default(false),
    failure_reason: z.string().nullish(),
    started_at: apiTime.nullish(),
    finished_at: apiTime.nullish(),
    artifacts: z.array(z.object({ file_type: z.string(), size: z.number().nullish() })).default([]),
    commit: z.object({ parent_ids: z.array(z.string()).nullish() }).nullish(),
  }),
);

export const bridgesSchema = z.array(
  z.object({
    id: z.int(),
    name: z.string(),
    allow_failure: z.boolean().default(false),
    downstream_pipeline: z.object({ id: z.int(), project_id: z.int().optional() }).nullish(),
  }),
);

export const testReportSchema = z.object({
  test_suites: z.array(
    z.object({
      name: z.string().nullable(),
      suite_error: z.string().nullish(),
      test_cases: z.array(
        z.object({
          status: z.string(),
          name: z.string().nullish(),
          classname: z.string().nullish(),
          execution_time: z.number().nullish(),
          system_output: z.unknown().optional(),
          stack_trace: z.unknown().optional(),
        }),
      ),
    }),
  ),
});

export const mergeRequestSchema = z.object({
  iid: z.int().min(1).max(MAX_INT),
  target_branch: z.string(),
  source_project_id: z.int().nullish(),
  sha: z.string().nullish(),
  created_at: apiTime.nullish(),
  merged_at: apiTime.nullish(),
  closed_at: apiTime.nullish(),
});

export const branchSchema = z.object({ protected: z.boolean() });

export type ListedPipeline = z.output<typeof pipelineSchema>;
export type ListedJob = z.output<typeof jobsSchema>[number];
export type Suite = z.output<typeof testReportSchema>["test_suites"][number];
