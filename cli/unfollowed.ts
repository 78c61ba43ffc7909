import { existsSync } from "node:fs";
import { isFollowed } from "@/ingest/store/forget-runs";
import { groupBy } from "@/lib/base/collections";
import { plural } from "@/lib/base/format";
import { jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { findStoredJobs } from "@/lib/db/forget";
import { databaseLocation } from "@/lib/db/location";
import { openDatabase } from "./setup";

/** How to drop the synced jobs that the config no longer follows, or `null` if the database has none. */
export async function adviceOnUnfollowed(): Promise<string | null> {
  const location = databaseLocation();
  if (location.dialect === "sqlite" && !existsSync(location.file)) return null;
  const config = await openDatabase();
  const jobs = await findStoredJobs();
  const left = jobs.filter((job) => job.source !== null && !isFollowed(job, config)).map(({ name }) => name);
  if (left.length === 0) return null;
  const kept = jobs.flatMap(({ name, formerNames }) => (left.includes(name) ? [] : [name, ...formerNames]));
  const globs = [...groupBy(left, (name) => name.split("-")[0]!).values()].flatMap((names) => {
    const glob = `${literalGlob(names.reduce(commonStart))}*`;
    return names.length === 1 || kept.some(jobMatcher([glob])) ? names : glob;
  });
  return [
    `The database holds ${plural(left.length, "job")} that this config does not follow. To take them off the dashboard:`,
    ...globs.map(
      (glob) => `  flakeproof forget ${glob.startsWith("-") ? "-- " : ""}'${glob.replaceAll("'", "'\\''")}'`,
    ),
  ].join("\n");
}

function commonStart(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return a.slice(0, length);
}
