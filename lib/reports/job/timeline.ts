import type { Context } from "@/lib/config/context";
import { aliasedMatcher, changesOfJob } from "@/lib/config";
import type { ChangePoint } from "@/lib/contracts/jobs";
import type { Moment, RunMark, Timeline } from "@/lib/contracts/timeline";
import type { Job } from "@/lib/db/jobs";
import { formatPercent } from "@/lib/base/format";
import type { Run } from "@/lib/domain/run/run";
import type { Split } from "@/lib/judge/verdict/split";
import { outagesOf } from "@/lib/answers/surroundings";
import { watchedConfig } from "@/lib/answers/watched";

export const markOf = (
  { at, buildId, outcome }: Pick<Run, "at" | "buildId" | "outcome">,
  isLeftOut = false,
): RunMark => [at, buildId, outcome, isLeftOut];

/** Those of the declared outages that overlap the runs. */
export function outagesAmong(runs: readonly RunMark[], outages: Split["outages"] = []): Timeline["outages"] {
  const [first = Infinity, last = 0] = [runs[0]?.[0], runs.at(-1)?.[0]];
  return outages
    .filter(({ from, to }) => to >= first && from <= last)
    .map(({ from, to }) => ({ from, to, label: "Outage" }));
}

interface Parts extends Pick<Timeline, "runs" | "levels"> {
  changePoints: readonly ChangePoint[];
}

/** Adds what else happened to the job while these runs ran. */
export async function timelineOf(
  context: Context,
  { name, synthetic }: Job,
  { runs, levels, changePoints }: Parts,
): Promise<Timeline> {
  const config = await watchedConfig(context);
  const [first = Infinity, last = 0] = [runs[0]?.[0], runs.at(-1)?.[0]];
  const others: Moment[] = [
    ...changesOfJob(name, config).flatMap(({ mergedAt: at, title }): Moment[] =>
      at === undefined ? [] : [{ at, kind: "change", label: title }],
    ),
    ...config.notes
      .filter(({ jobs }) => !jobs || aliasedMatcher(jobs, config)(name))
      .map(({ at, text }): Moment => ({ at, kind: "note", label: text })),
    ...changePoints.map(({ at, before, after }): Moment => ({
      at: Date.parse(at),
      kind: "shift",
      label: `${formatPercent(before.rate!)} → ${formatPercent(after.rate!)}`,
    })),
  ];
  const moments = others.filter(({ at }) => at >= first && at <= last);
  const outages = outagesAmong(runs, outagesOf(name, config));
  const measured = levels.filter(({ side }) => side.rate !== null);
  return { job: name, synthetic, runs, levels: measured, moments, outages, claims: [] };
}
