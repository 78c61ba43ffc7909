import { Problem } from "@/lib/base/problem";
import { shorten } from "@/lib/base/text";
import { TIME_HINT } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { timeInput } from "@/lib/contracts/common";
import { findRun } from "@/lib/db/runs";
import { isProwPeriodic } from "@/lib/judge/verdict/choose-series";
import { requireJob } from "./jobs";

/** A query whose `at`, a build ID or a time, has become a time. */
export async function atBuildOrTime<Query extends { job: string; at: string; branch?: string }>(
  context: Context,
  query: Query,
): Promise<Omit<Query, "at"> & { at: number }> {
  const { id } = await requireJob(context, query.job);
  const run = (await findRun(context, id, query.at.trim()))?.run;
  const at = run?.at ?? timeInput("start").safeParse(query.at).data;
  if (at === undefined)
    throw new Problem(
      "bad-input",
      `at "${shorten(query.at, 40)}" is not a time, nor one of this job's builds: ${TIME_HINT}.`,
    );
  // A run is compared on its own branch. A Prow periodic is one series, wherever it has run.
  return {
    ...query,
    at,
    branch: query.branch ?? (run && !isProwPeriodic(run) ? (run.branch ?? undefined) : undefined),
  };
}
