import { outagesOf } from "@/lib/answers/surroundings";
import { watchedConfig } from "@/lib/answers/watched";
import { groupBy } from "@/lib/base/collections";
import { formatPercent } from "@/lib/base/format";
import { aliasedMatcher, changesOfJob } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangePoint } from "@/lib/contracts/jobs";
import type { Moment, RunMark, Timeline } from "@/lib/contracts/timeline";
import type { Job } from "@/lib/db/jobs";
import { countOutcomes, isCounted, type Run } from "@/lib/domain/run/run";
import { isInOutage, type DeclaredOutage } from "@/lib/judge/status/rate";
import type { Split } from "@/lib/judge/verdict/split";
import { legInWords } from "@/lib/render/words/leg-words";
import { sideOfCounts } from "../side";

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

/** A level for the runs between each two shifts, or `null` if no shift is among them. */
export function stretchesOf(
  runs: readonly Run[],
  shifts: readonly ChangePoint[],
  outages: readonly DeclaredOutage[],
): Timeline["levels"] | null {
  const times = shifts.map(({ at }) => Date.parse(at));
  const counted = runs.filter((run) => isCounted(run) && !isInOutage(run, outages));
  const stretches = [...groupBy(counted, ({ at }) => times.findLastIndex((time) => time <= at)).values()];
  if (stretches.length < 2) return null;
  return stretches.map((own) => ({
    name: "Overall",
    side: sideOfCounts(countOutcomes(own), own[0]!.at, own.at(-1)!.at),
  }));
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
    ...changePoints.map(({ at, before, after, labels }): Moment => ({
      at: Date.parse(at),
      kind: "shift",
      label: `${legInWords({ labels })} ${formatPercent(before.rate!)} → ${formatPercent(after.rate!)}`.trim(),
    })),
  ];
  const moments = others.filter(({ at }) => at >= first && at <= last);
  const outages = outagesAmong(runs, outagesOf(name, config));
  const measured = levels.filter(({ side }) => side.rate !== null);
  return { job: name, synthetic, runs, levels: measured, moments, outages, claims: [] };
}
