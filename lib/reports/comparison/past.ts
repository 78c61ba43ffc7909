import { DAY } from "@/lib/base/time";
import { rememberOfJob } from "@/lib/db/job-memory";
import type { Job, SummarisedJob } from "@/lib/db/jobs";
import { findHistory, findStartOfEarlierRun, type Clock } from "@/lib/db/runs";
import type { Run } from "@/lib/domain/run/run";
import { needsRunsBefore, SIDE_REACH, type Placement } from "@/lib/domain/verdict/placement";

/** A side's reach, from a nearest run that may be some days before the change. */
const USUAL_LENGTH = SIDE_REACH + 10 * DAY;
/** However old these are, they cost little, and a chart is the better for them. */
const LEAST_RUNS = 1000;
const WIDENING = 4;

/** A job's runs from `since` on, oldest first. `since` is 0 if they are all that it has. */
export interface RunsOfJob {
  job: Job;
  runs: Run[];
  since: number;
}

/** Such a job is judged on the kind of which it has more runs, in all its past. */
const mixesKinds = (runs: readonly Run[]) =>
  runs.some(({ type }) => type === "presubmit") && runs.some(({ type }) => type !== null && type !== "presubmit");

/** How far back a comparison reads each job: as far as its side before can reach, and not the job's whole past. */
export class Past {
  private readonly lengths = new Map<number, number>();

  /** `moments` are the times that the comparison is about. `suffice` tells whether the latest runs hold all else that
   * it must know of the job; if not, every run is read. */
  async read(
    clock: Clock,
    job: SummarisedJob,
    moments: readonly (number | undefined)[],
    suffice: (runs: readonly Run[]) => boolean = () => true,
  ): Promise<RunsOfJob> {
    const since = await this.startOf(job, moments);
    const runs = await findHistory(clock, job, since);
    if (since === 0 || (!mixesKinds(runs) && suffice(runs))) return { job, since, runs };
    return { job, since: 0, runs: await findHistory(clock, job) };
  }

  /** Whether any of these lacked runs that could count. The next reading of such a job goes further back. */
  widenFor(placements: readonly (Placement & Omit<RunsOfJob, "runs"> & { obstacle: unknown })[]): boolean {
    const short = placements.filter(
      (one) => one.since > 0 && (one.runs.length === 0 || (!one.obstacle && needsRunsBefore(one.since, one))),
    );
    for (const { job } of short) this.lengths.set(job.id, WIDENING * this.lengthOf(job));
    return short.length > 0;
  }

  private lengthOf({ id }: Job): number {
    return this.lengths.get(id) ?? USUAL_LENGTH;
  }

  private async startOf(job: SummarisedJob, moments: readonly (number | undefined)[]): Promise<number> {
    const { runs = 0, oldestAt = 0, newestAt = 0 } = job.summary ?? {};
    const earliest = Math.min(newestAt, ...moments.flatMap((moment) => moment ?? []));
    const day = earliest - (earliest % DAY);
    const byTime = day - this.lengthOf(job);
    if (runs <= LEAST_RUNS || byTime <= oldestAt) return 0;
    const [byCount] = await rememberOfJob(job, `start ${day}`, async () => [
      await findStartOfEarlierRun(job.id, day, LEAST_RUNS),
    ]);
    const since = Math.min(byTime, byCount ?? 0);
    return since <= oldestAt ? 0 : since;
  }
}
