import { z } from "zod";
import { JOB_TYPES, OUTCOMES } from "@/lib/domain/run/run";
import { STATUSES } from "@/lib/judge/status/status";
import { count, groupQuery, name, pageQuery, rangeQuery, sideSchema, time } from "./common";

export const jobSchema = z
  .object({
    name: z.string(),
    type: z.enum(JOB_TYPES),
    repo: z.string().nullable(),
    synthetic: z.boolean(),
    runs: count.meta({ description: "All that are stored." }),
    oldestAt: time.nullable(),
    newestAt: time.nullable(),
    window: sideSchema.meta({ description: "The 30 days up to the job's newest run, unless from or to is given." }),
    outages: z
      .array(z.object({ from: time, to: time, text: z.string(), passed: count, failed: count }))
      .meta({ description: "The declared outages in the window, and the runs that each takes out of it." }),
    steady: sideSchema.nullable().meta({
      description:
        "The runs since the rate last shifted, where the window meets the target on too few runs to show it.",
    }),
    status: z
      .object({
        kind: z.enum(STATUSES),
        branch: z.string().nullable().meta({ description: "Given only if the job runs on several." }),
        labels: z.record(z.string(), z.string()),
        runs: count.meta({ description: "Its failures in a row, or its runs without a result." }),
        since: time
          .nullable()
          .meta({ description: "The start of the first of those, or of a stopped job's last run." }),
        pulls: count.nullable(),
      })
      .nullable()
      .meta({ description: "That of its worst series, as the board has it, at the end of the window." }),
    reliable: z
      .boolean()
      .meta({ description: "By the window or by steady. Never true of a job that is stale or without results." }),
    pulls: z
      .object({
        count: count.meta({ description: "The PRs that it ran on." }),
        firstAttempts: z
          .object({ passed: count, failed: count })
          .meta({ description: "Its first run on each revision." }),
        retests: count.meta({ description: "Runs that followed a failure of the same revision." }),
      })
      .nullable()
      .meta({ description: "A presubmit's runs on PRs in the window." }),
    stale: z.boolean().meta({ description: "It has been silent for longer than its own pace explains." }),
    recent: z
      .array(z.object({ buildId: z.string(), at: time, outcome: z.enum(OUTCOMES) }))
      .meta({ description: "Oldest first." }),
    testgrid: z.string().nullable(),
    lastSyncAt: time.nullable(),
    lastError: z.string().nullable(),
    changes: z.array(z.object({ id: z.string(), title: z.string(), mergedAt: time.nullable() })),
  })
  .meta({ id: "Job" });

export const changePointSchema = z
  .object({
    buildId: z.string().meta({ description: "The first run after the shift." }),
    at: time,
    before: sideSchema,
    after: sideSchema,
    branch: z.string().nullable(),
    labels: z.record(z.string(), z.string()).meta({ description: "Those of its leg, if the job is a matrix." }),
    commits: z
      .object({ from: z.string(), to: z.string(), url: z.string().nullable() })
      .nullable()
      .meta({ description: "What the last run before and the first run after tested. For a PR's run, its base." }),
    pull: z
      .object({ repo: z.string().nullable(), number: z.int() })
      .nullable()
      .meta({ description: "The PR that the first run after tested, if the run before had other code." }),
    errors: z
      .array(z.object({ id: z.string(), title: z.string(), runsBefore: count, runsAfter: count }))
      .optional()
      .meta({ description: "Those that came or went with it, and the runs that each failed on either side." }),
  })
  .meta({ id: "ChangePoint" });

export const jobsQuery = z.object({
  q: name.optional().meta({ description: "Part of the name, or a glob." }),
  ...groupQuery,
  ...pageQuery,
});
export const jobQuery = z.object({ job: name, ...rangeQuery });
export const changePointsQuery = z.object({ job: name, ...pageQuery });

export type JobReport = z.infer<typeof jobSchema>;
export type ChangePoint = z.infer<typeof changePointSchema>;
export type JobQuery = z.output<typeof jobQuery>;
