import { aliasedMatcher } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { findJobs } from "@/lib/db/jobs";
import { distinct } from "@/lib/base/collections";
import { EVERY_JOB, jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { kettleCommands, type KettleExport } from "@/lib/domain/run/kettle-query";
import { KETTLE_BUCKET } from "@/lib/domain/failure/outside-links";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { Problem } from "@/lib/base/problem";
import { DAY } from "@/lib/base/time";
import { watchedConfig } from "@/lib/answers/watched";

export const BUCKET_RETENTION = 90 * DAY;

/** The configured jobs, from 90 days before the oldest change up to where stored runs begin. A narrower query costs
 * the same, so every page and command gives this one, and nobody pays twice. `own` is a change that it must cover. */
export async function planExport(
  context: Context,
  given: Partial<KettleExport>,
  own?: { jobs: readonly string[]; mergedAt?: number },
): Promise<KettleExport | null> {
  const { sources, changes } = await watchedConfig(context);
  const inKettle = sources.filter(({ url }) => KETTLE_BUCKET.test(url));
  const followed = (inKettle.length > 0 ? inKettle : sources).map(({ jobs = [EVERY_JOB] }) => jobs);
  const named = followed.filter((globs) => !globs.includes(EVERY_JOB));
  // A change's globs are meant within the configured jobs, and alone could match other projects'.
  const isBounded = named.length > 0 && named.length === followed.length;
  const ofChanges = isBounded ? [] : [...context.config.changes, ...(own ? [own] : [])].flatMap(({ jobs }) => jobs);
  const globs = given.jobs ?? distinct([...named.flat(), ...ofChanges]).filter((glob) => glob !== EVERY_JOB);
  if (globs.length === 0 || globs.includes(EVERY_JOB)) return null;

  // Kettle has each run under the name that its job had then.
  const [matches, isNamed] = [aliasedMatcher(globs, context.config), jobMatcher(globs)];
  const renamed = distinct(Object.entries(context.config.aliases).flat()).filter(
    (job) => matches(job) && !isNamed(job),
  );
  const jobs = [...globs, ...renamed.map(literalGlob)];
  const edge = context.now - BUCKET_RETENTION;
  const starts = (await findJobs()).flatMap(({ name, oldestAt }) =>
    oldestAt !== null && oldestAt > edge && matches(name) ? oldestAt : [],
  );
  const merges = [...changes, own].flatMap((change) => change?.mergedAt ?? []);
  // What has left the bucket since the last sync is missing too, so the range always reaches the bucket's edge.
  const to = given.to ?? (starts.length > 0 ? Math.min(...starts) : edge);
  return { ...given, jobs, to, from: given.from ?? Math.max(0, Math.min(to, ...merges) - SIDE_REACH) };
}

export async function getHistoryQuery(context: Context, given: Partial<KettleExport>): Promise<string> {
  const plan = await planExport(context, given);
  if (!plan) throw new Problem("bad-input", "Name the jobs to export, with --jobs or in the config.");
  return kettleCommands(plan);
}
