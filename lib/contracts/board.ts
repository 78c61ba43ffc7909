import { z } from "zod";
import { ERROR_STATES } from "@/lib/judge/life/state";
import { STANDINGS } from "@/lib/judge/standing/standing";
import { asOfQuery, complete, count, name, time } from "./common";
import { errorSchema } from "./errors";
import { githubKnowledgeSchema } from "./life";
import { runSchema } from "./runs";
import { stoppedTestSchema } from "./tests";

const labels = z.record(z.string(), z.string()).meta({ description: "Those that tell a matrix's legs apart." });
const jobOnBranch = { job: z.string(), repo: z.string().nullable(), branch: z.string().nullable(), labels };

const failingSchema = z
  .object({
    ...jobOnBranch,
    kind: z
      .enum(["failing", "no-result"])
      .meta({ description: "no-result: its last two runs or more neither passed nor failed." }),
    streak: count.meta({ description: "The failed runs since its last pass, or else those without a result." }),
    since: time.meta({ description: "The start of the first of them." }),
    errorIds: z.array(z.string()).meta({ description: "The latest run's first." }),
    pulls: count.nullable().meta({ description: "For a presubmit, how many PRs had the first of those errors." }),
    state: z.enum(ERROR_STATES).nullable().meta({ description: "Of the first of those errors, on this branch." }),
  })
  .meta({ id: "FailingJob" });

const recoveredSchema = z.object({
  ...jobOnBranch,
  since: time.meta({ description: "The start of its first pass." }),
  streak: count.meta({ description: "The failed runs before that." }),
});

const outageSchema = z
  .object({
    from: time,
    to: time,
    jobs: z.array(z.string()).meta({ description: "Those that failed in it, in the order in which they did." }),
    errorIds: z.array(z.string()).meta({ description: "Those in the most jobs first." }),
    failedRuns: count,
    text: z.string().meta({ description: "As declared, or else what its failures have in common." }),
    declared: z.boolean().meta({ description: "Only an outage in the config is left out of rates and verdicts." }),
    entry: z.string().nullable().meta({ description: "The YAML that would declare it." }),
  })
  .meta({ id: "Outage" });

const stoppedTests = z.array(stoppedTestSchema).meta({ description: "Those that were failing first." });

const standing = {
  summary: z.string(),
  from: time.nullable().meta({ description: "30 days before newestAt." }),
  newestAt: time.nullable().meta({ description: "The start of the newest run. Null if there is none." }),
  synthetic: z.boolean(),
  github: githubKnowledgeSchema,
  complete,
};

export const boardSchema = z
  .object({
    failing: z.array(failingSchema).meta({ description: "Longest streak first. No job that has stopped running." }),
    newErrors: z.array(errorSchema),
    returned: z.array(errorSchema),
    recovered: z.array(recoveredSchema).meta({ description: "In the last 7 days, from two failures or more." }),
    stopped: z
      .array(
        z.object({ ...jobOnBranch, since: time.meta({ description: "The start of its last run." }), streak: count }),
      )
      .meta({ description: "Those that stopped running while they were failing." }),
    outages: z.array(outageSchema).meta({ description: "Oldest first." }),
    stoppedTests,
    errors: z.array(errorSchema).meta({ description: "The costliest." }),
    repos: z.array(z.string()),
    branches: z.array(z.string()).meta({ description: "Those on which a job still runs." }),
    ...standing,
  })
  .meta({ id: "Board" });

export const branchSchema = z
  .object({
    branch: z.string(),
    ready: z
      .boolean()
      .meta({ description: "A job passed, and none is failing, without results, or lately stopped while failing." }),
    jobs: z
      .array(
        z.object({
          job: z.string(),
          labels,
          kind: z.enum(STANDINGS).meta({ description: "unknown: no run of it has passed or failed yet." }),
          withoutResult: z
            .object({ runs: count, since: time })
            .nullable()
            .meta({ description: "Its last runs, if its kind is no-result." }),
          latest: runSchema.meta({ description: "The last run that passed or failed, if any has." }),
          streak: count.meta({ description: "The failed runs since its last pass." }),
          errorIds: z.array(z.string()),
          passed: count,
          failed: count,
          stale: z.boolean().meta({ description: "It has stopped running." }),
          movedTo: z.string().nullable().meta({ description: "The branch that a periodic has left this one for." }),
        }),
      )
      .meta({ description: "Failing ones first. Presubmits are left out, since they test PRs." }),
    failingPresubmits: z.array(failingSchema),
    errors: z.array(errorSchema).meta({
      description: "The open ones, each with its state on this branch. Those that fail a job now come first.",
    }),
    stoppedTests,
    repos: z.array(z.string()).meta({ description: "Those that have this branch." }),
    ...standing,
  })
  .meta({ id: "Branch" });

const repo = name.optional().meta({ description: "As org/repo." });
export const boardQuery = z.object({ repo, branch: name.optional(), ...asOfQuery });
export const branchQuery = z.object({ branch: name, repo, ...asOfQuery });

export type Board = z.infer<typeof boardSchema>;
export type BoardQuery = z.output<typeof boardQuery>;
export type FailingJob = z.infer<typeof failingSchema>;
export type OutageReport = z.infer<typeof outageSchema>;
export type BranchReport = z.infer<typeof branchSchema>;
export type BranchQuery = z.output<typeof branchQuery>;
