import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import { findSummarisedJobs } from "@/lib/db/jobs";
import { EVERY_JOB, jobMatcher } from "@/lib/base/job-pattern";
import { kettleCommand } from "@/lib/domain/run/kettle-query";
import { KETTLE_BUCKET } from "@/lib/domain/failure/outside-links";
import { SIDE_REACH } from "@/lib/domain/verdict/placement";
import { Problem } from "@/lib/base/problem";
import { BUCKET_RETENTION } from "./missing-history";

/** The `bq` command for the configured jobs, from 90 days before the oldest change up to where stored runs begin. */
export async function getHistoryQuery(
  context: Context,
  { jobs, ...range }: Range & { jobs?: readonly string[] },
): Promise<string> {
  const { config } = context;
  const inKettle = config.sources.filter(({ url }) => KETTLE_BUCKET.test(url));
  const named = (inKettle.length > 0 ? inKettle : config.sources).flatMap((source) => source.jobs ?? []);
  const patterns = jobs ?? (named.length > 0 ? named : config.changes.flatMap((change) => change.jobs));
  if (patterns.length === 0 || patterns.includes(EVERY_JOB))
    throw new Problem("bad-input", "Name the jobs to export, with --jobs or in the config.");

  const matches = jobMatcher(patterns);
  const starts = (await findSummarisedJobs()).flatMap(({ name, summary }) =>
    summary && matches(name) ? summary.oldestAt : [],
  );
  const merges = config.changes.flatMap(({ mergedAt }) => mergedAt ?? []);
  // What has left the bucket since the last sync is missing too, so the range always reaches the bucket's edge.
  const to =
    range.to ??
    Math.max(
      context.now - BUCKET_RETENTION,
      ...starts
        .filter((start) => start > context.now - BUCKET_RETENTION)
        .sort((a, b) => a - b)
        .slice(0, 1),
    );
  return kettleCommand([patterns], range.from ?? Math.max(0, Math.min(to, ...merges) - SIDE_REACH), to);
}
