import { outagesOf } from "@/lib/answers/surroundings";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Range } from "@/lib/contracts/common";
import type { LastPass } from "@/lib/contracts/onset";
import type { RunsQuery } from "@/lib/contracts/runs";
import type { GridQuery } from "@/lib/contracts/tests";
import { findRuns } from "@/lib/db/runs";
import type { Run } from "@/lib/domain/run/run";
import { withoutOutages } from "../failure/figures";
import { reportLastPass } from "../life/last-pass";
import { foldedGridOf } from "./grid";
import { withErrorsBehind } from "./shift-errors";
import { listShifts } from "./shifts";
import { timeRuns } from "./durations";
import { rankErrorsIn } from "../failure/errors";
import { loadHistory } from "@/lib/history";
import { getJob, requireJob } from "./jobs";
import { windowOf } from "@/lib/domain/run/window";
import { listRuns } from "./runs";
import { rankTestsIn } from "../failure/tests";
import { getJobSignals } from "../rates/signals";
import { markOf, stretchesOf, timelineOf } from "./timeline";
import { getVariants } from "./variants";

const TOP = { limit: 5 };
/** The grid says what kind of trouble the worst tests are in. */
const DIAGNOSED = { limit: 50 };

/** A job's page: its rate in a range, and what lies behind it. */
export async function getJobView(
  context: Context,
  { rows, leg, ...query }: RunsQuery & Range & Pick<GridQuery, "rows" | "leg">,
) {
  const stored = await requireJob(context, query.job);
  const { from, to, asOf } = query;
  const job = await getJob(context, { job: stored.name, from, to, asOf });
  const range = windowOf(stored, query);
  const runs = await findRuns(context, stored.id, range);
  const history = withoutOutages(context, await loadHistory(context, [stored], query));
  const changePoints = await listShifts(context, [stored], { from: 0, to: asOf, asOf });
  const { kind, since, labels = {} } = job.status ?? {};
  const isOfLeg = (run: Run) => Object.entries(labels).every(([key, value]) => run.labels[key] === value);
  const firstRed =
    kind === "failing" && runs.find((run) => run.outcome === "failed" && toIso(run.at) === since && isOfLeg(run));
  const lastPasses = new Map<string, LastPass | null>();
  for (const { buildId } of changePoints.filter(({ before, after }) => after.rate! < before.rate!).slice(-TOP.limit))
    lastPasses.set(buildId, await reportLastPass(context, stored.name, buildId, asOf));
  return {
    job,
    /** The last pass before its streak of failures, and by build ID, that before each of its latest falls. */
    lastPass: firstRed ? await reportLastPass(context, stored.name, firstRed.buildId, asOf) : null,
    lastPasses,
    target: context.config.target,
    timeline: await timelineOf(context, stored, {
      runs: runs.map((run) => markOf(run)),
      levels: stretchesOf(runs, changePoints, outagesOf(stored.name, context.config)) ?? [
        { name: "Overall", side: { ...job.window, from: toIso(runs[0]?.at) ?? job.window.from } },
      ],
      changePoints,
    }),
    changePoints: await withErrorsBehind(context, stored, changePoints),
    errors: await rankErrorsIn(context, history, { from, to, asOf, ...TOP }),
    grid: await foldedGridOf(stored, runs, { rows, leg }, (await rankTestsIn(context, history, DIAGNOSED)).items),
    durations: await timeRuns(context, stored, runs, { ...range, asOf }),
    variants: await getVariants(context, { job: stored.name, from, to, asOf }),
    signals: await getJobSignals(context, stored, job, { from, to, asOf }),
    runs: await listRuns(context, { ...query, ...range }),
  };
}
