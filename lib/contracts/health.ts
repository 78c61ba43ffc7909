import { z } from "zod";
import { count, time } from "./common";

export const healthSchema = z
  .object({
    status: z
      .enum(["ok", "degraded"])
      .meta({ description: "degraded while the database can be read but not written." }),
    databaseError: z.string().nullable().meta({ description: "Why the database cannot be written." }),
    synthetic: z.boolean().meta({ description: "A configured source is marked as holding invented runs." }),
    configError: z
      .string()
      .nullable()
      .meta({ description: "What is wrong with the config file. Its last good version stays in force." }),
    sources: z.array(
      z.object({
        url: z.string(),
        configured: z.boolean().meta({ description: "False for one that was only named on the command line." }),
        syncing: z.boolean(),
        silentSince: time.nullable().meta({ description: "Set while a sync's requests go unanswered." }),
        runsDone: count,
        runsFound: count,
        lastAttemptAt: time.nullable(),
        lastSyncAt: time.nullable().meta({ description: "The last sync that was complete." }),
        lastError: z.string().nullable(),
      }),
    ),
  })
  .meta({ id: "Health" });

export type Health = z.infer<typeof healthSchema>;
