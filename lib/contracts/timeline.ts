import { z } from "zod";
import { OUTCOMES } from "@/lib/domain/run/run";
import { sideSchema } from "./common";

/** A tuple, since a chart may carry thousands. */
const runMarkSchema = z
  .tuple([z.number(), z.string(), z.enum(OUTCOMES), z.boolean()])
  .meta({ description: "The time in milliseconds, the build ID, the outcome, and whether it is left out." });

const momentSchema = z.object({ at: z.number(), kind: z.enum(["change", "shift", "note"]), label: z.string() });

/** All that the before/after chart draws. */
export const timelineSchema = z.object({
  job: z.string(),
  synthetic: z.boolean(),
  runs: z.array(runMarkSchema).meta({ description: "Oldest first." }),
  levels: z.array(
    z.object({
      name: z.enum(["Before", "After", "Now", "Overall"]),
      side: sideSchema,
      recorded: z.boolean().optional(),
    }),
  ),
  moments: z.array(momentSchema).meta({ description: "The most important first: labels that do not fit are dropped." }),
  gap: z.object({ from: z.number(), to: z.number() }).nullish().meta({ description: "No run is stored of this time." }),
  outages: z.array(z.object({ from: z.number(), to: z.number(), label: z.string() })).optional(),
  withError: z
    .array(z.string())
    .optional()
    .meta({ description: "The builds that had the change's error, if it names one." }),
  withChange: z
    .array(z.string())
    .optional()
    .meta({ description: "The builds of the side after, if the sides overlap in time." }),
  claims: z.array(z.object({ rate: z.number(), note: z.string().nullable() })),
});

export type RunMark = z.infer<typeof runMarkSchema>;
export type Moment = z.infer<typeof momentSchema>;
export type Timeline = z.infer<typeof timelineSchema>;
