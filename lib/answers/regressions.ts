import { findJobs } from "@/lib/db/jobs";
import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import type { Job } from "@/lib/db/jobs";
import { loadHistory, type History } from "@/lib/history";
import { judgeRegressions, REGRESSION_SIDES, type RegressionJudgement } from "@/lib/judge/regression/judge-regressions";
import { isInOutage } from "@/lib/judge/standing/rate";
import { keyOfBranch, seriesOf, type SeriesName } from "@/lib/judge/standing/series";
import { offThread } from "./off-thread";
import { findJudgement, orLately, type Asked } from "./stored";
import { outagesOf } from "./surroundings";

export { REGRESSION_SIDES };

/** A series, by its job and its branch. */
type Place = Omit<SeriesName, "labels">;

const REACH = REGRESSION_SIDES.recent + REGRESSION_SIDES.before;

/** Of the `places`, or else of every series. The week ends with their newest run. Declared outages are left out. */
export function askRegressions(
  { config, now }: Context,
  whole: History,
  jobs: readonly Job[],
  places?: readonly Place[],
): Asked<RegressionJudgement[]> {
  const keys = places && new Set(places.map(keyOfBranch));
  return {
    subject: keys ? shortHash([...keys]) : "all",
    inputs: orLately(whole, now, () => shortHash([whole.stampOf(jobs), config.outages, config.aliases])),
    judge() {
      const history = whole.narrowedTo(0, (job, branch) => keys?.has(keyOfBranch({ job, branch })) ?? true);
      const end = history.newestStart();
      const series = jobs.flatMap((job) => {
        const outages = outagesOf(job.name, config);
        const own = history.ofJob(job, { moment: end - REACH, length: 0, runs: 0 });
        return seriesOf({ ...own, runs: own.runs.filter((run) => !isInOutage(run, outages)) });
      });
      return judgeRegressions(series, end);
    },
  };
}

async function ask(context: Context, places: readonly Place[] | undefined, asOf?: number) {
  const jobs = await findJobs();
  return askRegressions(context, await loadHistory(context, jobs, { from: 0, to: asOf, asOf }), jobs, places);
}

const judgeRegressionsAt = offThread(
  "regressions",
  async (context, places: readonly Place[] | undefined, asOf: number) => (await ask(context, places, asOf)).judge(),
);

/** The tests that got worse, now or at a time. */
export async function findRegressions(
  context: Context,
  places?: readonly Place[],
  asOf?: number,
): Promise<RegressionJudgement[]> {
  return asOf === undefined
    ? findJudgement("regression", await ask(context, places))
    : judgeRegressionsAt(context, places, asOf);
}
