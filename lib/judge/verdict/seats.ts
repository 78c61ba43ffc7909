import type { JobHistory } from "@/lib/domain/run/history";
import { branchesIn, isProwPeriodic } from "./choose-series";
import type { Subject } from "./counts-as";
import type { Member } from "./limits";
import { findObstacle, type Obstacle } from "./obstacle";
import { placeRuns } from "./placement";
import type { Happening, Split } from "./split";

/** A job, with all else that is declared of it. */
export interface JobCase extends Pick<Split, "otherChanges" | "outages" | "baseline"> {
  history: JobHistory;
  /** Other changes and notes, each with its branch if it names one. */
  happenings: readonly (Happening & { branch?: string })[];
}

/** A job on one of a change's branches, with its runs placed. */
export interface Seat extends Member {
  job: JobHistory;
  /** Those that concern it on that branch, oldest first. */
  happenings: Happening[];
  obstacle: Obstacle | null;
}

/** A job's runs are all under the new name of a renamed branch, so a change to the former name is on that. */
export const onJobsBranch = <Named extends { branch?: string }>(named: Named, { renaming }: JobHistory): Named =>
  renaming && named.branch === renaming.from ? { ...named, branch: renaming.to } : named;

/** The landings on whose branches a job runs: 0 is the change's own, and its backports follow. The job is judged once for
 * each, except that a Prow periodic is one series. */
export function findLandingsOf(job: JobHistory, landings: readonly Split[]): number[] {
  const [own, ...backports] = landings.map((landing) => onJobsBranch(landing, job));
  const branches = branchesIn(job.runs, own!.repo);
  const others = branches.filter((branch) => !backports.some((backport) => backport.branch === branch));
  const indexes = [
    ...(branches.length === 0 || others.some((branch) => branch === (own!.branch ?? branch)) ? [0] : []),
    ...backports.flatMap(({ branch }, index) => (branches.includes(branch!) ? index + 1 : [])),
  ];
  return job.runs.every(isProwPeriodic) ? indexes.slice(0, 1) : indexes;
}

/** A job that is on none of the branches is seated all the same, so that it can say which branch it is on. */
export function seatJob(jobCase: JobCase, landings: readonly Split[], subject: Subject | null): Seat[] {
  const { history: job, outages, baseline } = jobCase;
  const otherChanges = jobCase.otherChanges?.map((other) => onJobsBranch(other, job));
  const indexes = findLandingsOf(job, landings);
  return (indexes.length > 0 ? indexes : [0]).map((landing, place) => {
    const split = {
      ...onJobsBranch(landings[landing]!, job),
      otherChanges,
      outages,
      baseline: place === 0 ? baseline : undefined,
    };
    const placement = placeRuns(job.runs, split, subject);
    const happenings = jobCase.happenings
      .map((happening) => onJobsBranch(happening, job))
      .filter(({ branch }) => (branch ?? placement.branch) === (placement.branch ?? branch))
      .map(({ id, title, at }) => ({ id, title, at }));
    return { job, landing, placement, happenings, obstacle: findObstacle(job.runs, split) };
  });
}
