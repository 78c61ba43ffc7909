import type { Context } from "@/lib/config/context";
import { literalGlob } from "@/lib/base/job-pattern";
import type { ChangeReport } from "@/lib/contracts/changes";
import { findRunsById } from "@/lib/db/runs";
import { KETTLE_FILE, kettleCommands } from "@/lib/domain/run/kettle-query";
import { KETTLE_BUCKET } from "@/lib/domain/failure/outside-links";
import { runsOn, type Placement, type SideName } from "@/lib/judge/verdict/placement";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { isCounted } from "@/lib/domain/run/run";
import { DAY, toIso } from "@/lib/base/time";
import { BUCKET_RETENTION, planExport } from "./history-query";
import type { PlacedChange } from "./place-change";

/** A job's first stored run comes a little after the day from which it was fetched. */
const SLACK = 7 * DAY;

/** The dates around a change for which runs are missing, and the commands that fetch them. */
export async function missingHistoryOf(
  context: Context,
  { change, jobs }: PlacedChange,
): Promise<ChangeReport["missingHistory"]> {
  const { config } = context;
  const { mergedAt = Infinity } = change;
  const placed = jobs.filter(({ obstacle }) => !obstacle);
  // No runs would help a change that is declared wrongly.
  const isMisdeclared = mergedAt > context.now || (jobs.length > 0 && placed.length === 0);
  if (isMisdeclared || placed.some(({ job }) => job.synthetic)) return null;
  const has = (side: SideName, { runs, recorded }: Placement) =>
    (side === "before" && recorded !== null) || runsOn(side, runs).some(isCounted);
  const lacks = (side: SideName) => placed.length === 0 || placed.some((job) => !has(side, job));
  const inBucketSince = context.now - BUCKET_RETENTION;
  const from = Math.max(0, mergedAt - SIDE_REACH);
  const latestStart = Math.max(from, ...placed.map(({ runs }) => runs[0]?.run.at ?? context.now));
  const lacksAfter = lacks("after") && mergedAt < inBucketSince;
  const lacksBefore = placed.length === 0 ? from < inBucketSince : latestStart > from + SLACK;
  if (!lacksBefore && !lacksAfter) return null;

  const to = Math.min(lacksAfter || placed.length === 0 ? context.now : latestStart, mergedAt + SIDE_REACH);
  const sources = config.sources.filter(({ url }) => KETTLE_BUCKET.test(url));
  const newest = await findRunsById(
    context,
    placed.flatMap(({ runs }) => runs.at(-1)?.run.id ?? []),
  );
  const links = newest.flatMap(({ url }) => url ?? []);
  const isCovered = links.length > 0 ? links.some((url) => KETTLE_BUCKET.test(url)) : sources.length > 0;
  const own = change.jobs.length > 0 ? change.jobs : placed.map(({ job }) => literalGlob(job.name));
  const plan = isCovered && own.length > 0 && (await planExport(context, {}, { jobs: own, mergedAt }));
  return {
    from: toIso(from),
    to: toIso(to),
    blocksVerdict: !placed.some((job) => has("before", job) && (has("after", job) || !lacksAfter)),
    commands: plan ? `${kettleCommands(plan)}\nflakeproof import ${KETTLE_FILE}` : null,
  };
}
