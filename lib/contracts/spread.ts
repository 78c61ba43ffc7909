import { z } from "zod";
import { complete, count, time } from "./common";

const share = {
  hit: count.meta({ description: "Runs in which it was seen." }),
  runs: count.meta({ description: "Runs in which it could have been." }),
};

/** Where and when an error, or a test's failure, was seen. */
export const spreadSchema = z.object({
  timeline: z.array(z.object({ from: time, to: time, ...share })),
  byJob: z.array(z.object({ job: z.string(), ...share, testgrid: z.string().nullable() })),
  pulls: z.array(z.object({ repo: z.string().nullable(), pull: z.int(), url: z.string().nullable(), hit: count })),
  variants: z.array(z.object({ label: z.string(), value: z.string(), ...share })),
  samples: z.array(
    z.object({ job: z.string(), buildId: z.string(), test: z.string().nullable(), message: z.string() }),
  ),
  triage: z.string().nullable(),
  synthetic: z.boolean(),
  complete,
});

export const costSchema = z.object({
  failedRuns: count.meta({ description: "Runs that failed with it. A run with two errors counts for both." }),
  reruns: count.meta({ description: "Those of them that a PR then ran again on the same head." }),
  hours: z.number().meta({ description: "The CI time of the failed runs, where it is known." }),
});

export type Spread = z.infer<typeof spreadSchema>;
export type Cost = z.infer<typeof costSchema>;
