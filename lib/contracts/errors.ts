import { z } from "zod";
import { ERROR_STATES } from "@/lib/judge/life/state";
import { asOfQuery, count, crossJobPageOf, groupQuery, jobFilter, name, pageQuery, rangeQuery, time } from "./common";
import { lifeFields, storyFields } from "./life";
import { costSchema, spreadSchema } from "./spread";

export const errorSchema = z
  .object({
    id: z.string(),
    title: z.string(),
    issue: z
      .string()
      .nullable()
      .meta({ description: "The link of its linked issue: the config's, or else an open one." }),
    ...lifeFields,
    failures: count,
    runs: count,
    firstSeen: time.meta({ description: "In all stored runs, unless from or to is given." }),
    lastSeen: time,
    jobs: z.array(z.string()),
    ...costSchema.shape,
    sharedBreakage: z
      .object({ at: time, branches: z.array(z.string()) })
      .nullable()
      .meta({ description: "It began on these branches at once." }),
  })
  .meta({ id: "Error" });

export const outageRuns = z.object({ runs: count, counted: z.boolean() }).meta({
  description: "The runs in declared outages that it hit. These figures count them only if it hit no others.",
});

export const errorDetailSchema = z
  .object({
    ...errorSchema.shape,
    ...spreadSchema.shape,
    ...storyFields,
    tests: z.array(z.object({ id: z.string(), name: z.string(), hit: count })),
    outageRuns,
  })
  .meta({ id: "ErrorDetail" });

export const unexplainedRuns = count.meta({
  description: "The runs that failed with no test or log that says why. They have no error in common.",
});

export const errorsSchema = crossJobPageOf(errorSchema).extend({ unexplainedRuns, synthetic: z.boolean() });

export const scopeQuery = { job: jobFilter, ...groupQuery, ...rangeQuery, ...asOfQuery };
export const errorsQuery = z.object({
  ...scopeQuery,
  state: z.enum(ERROR_STATES).optional(),
  q: name.optional().meta({ description: "Words of the title, in any order." }),
  ...pageQuery,
});
export const subjectQuery = z.object({
  id: name,
  ...scopeQuery,
  recent: z
    .enum(["all", "live"])
    .optional()
    .meta({ description: "Only each job's last 30 days, as in a list. live leaves out stale jobs." }),
});
export const subjectRunsQuery = z.object({
  ...subjectQuery.shape,
  only: z.enum(["failed"]).optional().meta({ description: "Only the runs that it failed, which failedRuns counts." }),
  ...pageQuery,
});

export type ErrorReport = z.infer<typeof errorSchema>;
export type Errors = z.infer<typeof errorsSchema>;
export type ErrorsQuery = z.output<typeof errorsQuery>;
export type ErrorDetail = z.infer<typeof errorDetailSchema>;
export type ScopeQuery = z.output<z.ZodObject<typeof scopeQuery>>;
export type SubjectRunsQuery = z.output<typeof subjectRunsQuery>;
export type SubjectQuery = z.output<typeof subjectQuery>;
