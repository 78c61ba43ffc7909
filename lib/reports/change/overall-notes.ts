import { distinct } from "@/lib/base/collections";
import { formatCount, formatDate, formatShare, plural } from "@/lib/base/format";
import type { ChangeComparison } from "@/lib/contracts/changes";
import { isCounted } from "@/lib/domain/run/run";
import { lookupObstacle } from "@/lib/domain/verdict/obstacle";
import type { Pool, Share } from "@/lib/domain/verdict/pool";
import { total } from "@/lib/stats/counts";
import type { PlacedChange, PlacedJob } from "./place-change";

/** One job's share of an overall verdict. */
export type Part = Share & { placement: PlacedJob; comparison: ChangeComparison };

/** What the pooled figures would hide, each as a clause about one job or backport. */
export function findLooseEnds({ change, jobs }: PlacedChange, { verdict }: Pool, counted: readonly Part[]): string[] {
  const nameOf = ({ job, branch }: PlacedJob) =>
    jobs.filter((other) => other.job === job).length > 1 ? `${job.name} on ${branch}` : job.name;
  const ofJob = ({ placement, comparison, before, after }: Part) => {
    const name = nameOf(placement);
    if (change.error === undefined) {
      if (comparison.verdict === "regressed" && verdict !== "regressed")
        return `${name} got worse: ${formatShare(comparison.after)} passed after, ${formatShare(comparison.before)} before`;
      return comparison.relapsed ? `${name} has relapsed` : [];
    }
    if (verdict !== "improved") return [];
    if (total(after) === 0) return `${name} had the error too, and has no run with the change yet`;
    const hits = `${name} has the error in ${formatCount(after.failed)} of ${plural(total(after), "run")} after`;
    if (total(before) === 0) return `${hits}, with none before to compare`;
    return after.failed > 0 && after.failed / total(after) >= before.failed / total(before)
      ? `${hits}, as often as ever`
      : [];
  };
  const ofBackports = (change.backports ?? []).flatMap(({ branch }) => {
    const own = jobs.filter(({ split }) => split.branch === branch);
    if (own.some(({ obstacle }) => !obstacle) || jobs.length === 0) return [];
    return `the backport to ${branch} is not judged, as ${own[0]?.obstacle?.reason ?? "none of its stored jobs runs on that branch"}`;
  });
  return [...(counted.length > 1 ? counted.flatMap(ofJob) : []), ...ofBackports];
}

/** How the runs were chosen, where a reader would not expect it. */
export function notesOf(
  { change }: PlacedChange,
  { shiftedAt }: Pool,
  counted: readonly Part[],
  withoutTests: number,
): string[] {
  const placements = counted.map(({ placement }) => placement);
  const sources = distinct(
    counted.flatMap(({ placement, isRecorded }) => (isRecorded ? placement.recorded!.source : [])),
  );
  const inOutages = placements.flatMap(({ runs }) =>
    runs.filter(({ run, reason }) => reason === "outage" && isCounted(run)),
  );
  const displaced = counted.find(
    ({ placement: { split, recorded }, comparison }) =>
      split.baseline && !recorded && total(comparison.before) > 0 && total(comparison.before) < total(split.baseline),
  );
  return [
    shiftedAt !== null &&
      `The error's rate last shifted on ${formatDate(shiftedAt)}, so the runs before are counted from then.`,
    sources.length > 0 && `The runs before are not stored. Their counts are recorded from ${sources.join(" and ")}.`,
    displaced &&
      `The recorded baseline of ${plural(total(displaced.placement.split.baseline!), "run")} is not used, since some runs from before are stored. Import the rest.`,
    withoutTests > 0 &&
      `The error's counts leave out ${plural(withoutTests, "run")} imported without tests, which cannot show it.`,
    inOutages.length > 0 && `A declared outage leaves out ${plural(inOutages.length, "run")}.`,
    change.lookup &&
      !placements.some(({ job }) => job.synthetic) &&
      `${lookupObstacle(change.lookup, change).reason}. Only its own runs count as after.`,
  ].filter((note) => typeof note === "string");
}
