import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { Digest } from "@/lib/contracts/pasting";
import { mostPressingFirst } from "@/lib/domain/news/news";
import { hasRecovered } from "@/lib/judge/status/status";
import {
  newsOfError,
  newsOfFailing,
  newsOfOutage,
  newsOfRecovery,
  newsOfRegression,
} from "@/lib/render/words/news-words";
import { findLives } from "@/lib/answers/lives";
import { keyOfJob, loadSituation } from "./situation";

/** What is failing at `asOf`, and what has recovered, gone or come back since `from`. New errors are left to the caller. */
export async function reportPeriod(
  context: Context,
  from: number,
  asOf?: number,
  group?: string,
): Promise<Pick<Digest, "news" | "stoppedTests">> {
  const { board, situation, series } = await loadSituation(context, asOf, group);
  const isInGroup = groupMatcher(group, context.config);
  const decided = situation.followed.flatMap(({ state, ...error }) =>
    (state === "gone" || state === "returned") && (!group || error.jobs.some(isInGroup)) ? { ...error, state } : [],
  );
  const ids = decided.map(({ id }) => id);
  const earlier = await findLives(context, ids, from);
  const jobs = new Map(situation.jobs.map((job) => [job.key, job]));
  const isInPeriod = ({ since }: { since: string }) => Date.parse(since) >= from;
  // The board's recoveries are those of one week, and a period may be longer.
  const recovered = series
    .filter((row) => hasRecovered(row) && row.recovery!.since >= from)
    .sort((a, b) => b.recovery!.after.runs - a.recovery!.after.runs);
  const news = [
    ...situation.outages.filter(({ to }) => to >= from).map(newsOfOutage),
    ...decided.flatMap((error, index) =>
      error.state === earlier[index]!.state ? [] : newsOfError(error.state, error),
    ),
    ...board.failing.map((failing) => jobs.get(keyOfJob(failing))!).map((job) => newsOfFailing(job, job.failing!)),
    ...situation.regressions.map(newsOfRegression),
    ...recovered.map((row) => {
      const job = jobs.get(keyOfJob(row))!;
      return newsOfRecovery(job, row.recovery!.since, job.stoppedTests);
    }),
  ];
  return { news: news.sort(mostPressingFirst), stoppedTests: board.stoppedTests.filter(isInPeriod) };
}
