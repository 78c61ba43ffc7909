import { groupBy } from "@/lib/base/collections";
import type { JobHistory } from "@/lib/domain/run/history";
import { wasKnownBy } from "@/lib/domain/run/run";
import { counterOf, type Subject } from "./counts-as";
import { leaveOutOlderPulls, placeRun, type PlacedRun } from "./placement";
import { onJobsBranch, type JobCase, type Seat } from "./seats";
import { testsPull, type Split } from "./split";

/** A job's runs on one branch that have had the error, and that the verdict does not compare: the change has not reached
 * the branch, or was not declared for the job. They show the error's shifts, and where it still is. */
export interface Witness {
  job: JobHistory;
  branch: string | null;
  /** The change on this branch, if it has a PR for it. */
  landing: Split | undefined;
  runs: PlacedRun[];
}

export function findWitnesses(
  jobs: readonly JobCase[],
  seats: readonly Seat[],
  landings: readonly Split[],
  subject: Subject,
): Witness[] {
  const { to, asOf } = landings[0]!;
  const seatsOf = groupBy(seats, ({ job }) => job);
  return jobs.flatMap(({ history: job, outages }) => {
    const seated = new Set(
      (seatsOf.get(job) ?? []).flatMap(({ placement }) =>
        placement.runs.flatMap(({ run, reason }) => (reason === "other-branch" ? [] : run)),
      ),
    );
    if (seated.size === job.runs.length) return [];
    const [own, ...backports] = landings.map((landing) => onJobsBranch(landing, job));
    const counter = counterOf(subject, job.runs);
    const rest = job.runs.filter((run) => !seated.has(run) && wasKnownBy(run, asOf));
    return [...groupBy(rest, ({ branch, type }) => `${branch} ${type === "presubmit"}`).values()].flatMap((series) => {
      const { branch } = series[0]!;
      const isOwn = (own!.branch ?? branch) === (branch ?? own!.branch);
      const landing = backports.find((backport) => backport.branch === branch) ?? (isOwn ? own : undefined);
      const split = { ...(landing ?? { at: null, to }), outages };
      const placed = series.flatMap((run) => (testsPull(run, split) ? [] : placeRun(run, false, split, counter)));
      leaveOutOlderPulls(placed);
      const runs = placed.filter(({ included }) => included);
      return runs.some(({ countsAs }) => countsAs === "hit") ? { job, branch, landing, runs } : [];
    });
  });
}
