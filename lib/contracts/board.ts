import { z } from "zod";
import { ERROR_STATES } from "@/lib/judge/life/state";
import { STATUSES } from "@/lib/judge/status/status";
import { asOfQuery, complete, count, groupQuery, jobFilter, name, time } from "./common";
import { errorSchema, unexplainedRuns } from "./errors";
import { githubKnowledgeSchema } from "./life";
import { onsetNoteSchema } from "./onset";
import { regressionSchema } from "./regressions";
import { runSchema } from "./runs";
import { stoppedTestSchema } from "./tests";

const labels = z.record(z.string(), z.string()).meta({ description: "Those that tell a matrix's legs apart." });
const jobOnBranch = { job: z.string(), repo: z.string().nullable(), branch: z.string().nullable(), labels };

const weight = {
  blocking: z.boolean().meta({ description: "It is in a blocking group, or it is a required presubmit." }),
  longRed: z.boolean().meta({ description: "It has gone 10 runs and 7 days without a pass." }),
};

const failingSchema = z
  .object({
    ...jobOnBranch,
    ...weight,
    kind: z
      .enum(["failing", "no-result"])
      .meta({ description: "no-result: its last two runs or more neither passed nor failed." }),
    streak: count.meta({ description: "The failed runs since its last pass, or else those without a result." }),
    since: time.meta({ description: "The start of the first of them." }),
    errorIds: z
      .array(z.string())
      .meta({ description: "Those that explain the streak best first. The board lists 10." }),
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
    errorIds: z.array(z.string()).meta({ description: "The 10 that were in the most jobs." }),
    failedRuns: count,
    text: z.string().meta({ description: "As declared, or else what its failures have in common." }),
    declared: z.boolean().meta({ description: "Only an outage in the config is left out of rates and verdicts." }),
    entry: z.string().nullable().meta({ description: "The YAML that would declare it." }),
  })
  .meta({ id: "Outage" });

const withOnset = errorSchema.extend({ onset: onsetNoteSchema.nullable() });
const stoppedTests = z.array(stoppedTestSchema).meta({ description: "Those that were failing first." });

const heading = {
  summary: z.string(),
  from: time.nullable().meta({ description: "30 days before newestAt." }),
  newestAt: time.nullable().meta({ description: "The start of the newest run. Null if there is none." }),
  synthetic: z.boolean(),
  github: githubKnowledgeSchema,
  complete,
};

export const boardSchema = z
  .object({
    failing: z
      .array(failingSchema)
      .meta({ description: "Blocking, then newly red, then long red. No job that has stopped running." }),
    newErrors: z.array(withOnset),
    returned: z.array(withOnset),
    recovered: z.array(recoveredSchema).meta({ description: "In the last 7 days, from two failures or more." }),
    stopped: z
      .array(
        z.object({ ...jobOnBranch, since: time.meta({ description: "The start of its last run." }), streak: count }),
      )
      .meta({ description: "Those that stopped running while they were failing." }),
    outages: z.array(outageSchema).meta({ description: "Oldest first." }),
    stoppedTests,
    regressions: z.array(regressionSchema),
    totals: z
      .object({ newErrors: count, returned: count, stoppedTests: count, regressions: count })
      .meta({ description: "How many there are of each. At most 20 are listed." }),
    errors: z.array(errorSchema).meta({ description: "The costliest." }),
    unexplainedRuns,
    groups: z.array(z.object({ name: z.string(), blocking: z.boolean() })),
    repos: z.array(z.string()),
    branches: z.array(z.string()).meta({ description: "Those on which a job still runs." }),
    ...heading,
  })
  .meta({ id: "Board" });

export const branchSchema = z
  .object({
    branch: z.string(),
    ready: z.boolean().meta({
      description:
        "A job passed, each blocking one has a result, and none is failing, without results, or lately stopped while failing.",
    }),
    jobs: z
      .array(
        z.object({
          job: z.string(),
          labels,
          ...weight,
          kind: z.enum(STATUSES).meta({ description: "unknown: no run of it has passed or failed yet." }),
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
      .meta({
        description: "Blocking ones first, and then failing ones. Presubmits are left out, since they test PRs.",
      }),
    failingPresubmits: z.array(failingSchema),
    errors: z.array(errorSchema).meta({
      description: "The open ones, each with its state on this branch. Those that fail a job now come first.",
    }),
    totals: z.object({ errors: count }).meta({ description: "How many are open, since a long list is cut." }),
    stoppedTests,
    repos: z.array(z.string()).meta({ description: "Those that have this branch." }),
    ...heading,
  })
  .meta({ id: "Branch" });

const repo = name.optional().meta({ description: "As org/repo." });
export const boardQuery = z.object({ repo, branch: name.optional(), ...groupQuery, job: jobFilter, ...asOfQuery });
export const branchQuery = z.object({ branch: name, repo, ...groupQuery, ...asOfQuery });

export type Board = z.infer<typeof boardSchema>;
export type BoardQuery = z.output<typeof boardQuery>;
export type FailingJob = z.infer<typeof failingSchema>;
export type OutageReport = z.infer<typeof outageSchema>;
export type BranchReport = z.infer<typeof branchSchema>;
export type BranchQuery = z.output<typeof branchQuery>;
