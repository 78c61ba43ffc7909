import { loadEvidence, OpenChange } from "@/lib/answers/change-case";
import { findVerdicts } from "@/lib/answers/verdicts";
import { Problem } from "@/lib/base/problem";
import { isCalled, type Change } from "@/lib/config";
import { withoutLag, type Context } from "@/lib/config/context";
import type { Window } from "@/lib/contracts/comparison";
import type { Job } from "@/lib/db/jobs";
import type { Subject } from "@/lib/judge/verdict/counts-as";
import { keyOfLimits, type ChangeJudgement, type Share } from "@/lib/judge/verdict/judgement";
import { within, type Limits } from "@/lib/judge/verdict/limits";
import type { Obstacle } from "@/lib/judge/verdict/obstacle";
import type { Placement } from "@/lib/judge/verdict/placement";
import { seatJob } from "@/lib/judge/verdict/seats";
import type { Happening } from "@/lib/judge/verdict/split";

/** A job's runs with each given its side of a split. Every report on a comparison starts from one. */
export interface PlacedJob extends Placement {
  job: Job;
  /** Before its sides were given their limits. */
  unlimited: Placement;
  limits: Limits;
  /** The error whose sides these are. */
  subject: Subject | null;
  /** Its part in the overall verdict, if it has one. */
  share?: Share;
  happenings: Happening[];
  obstacle: Obstacle | null;
}

export interface PlacedChange {
  /** As it was known, if the link is frozen. */
  change: Change;
  judgement: ChangeJudgement;
  /** Presubmits come first, since they block PRs. */
  jobs: PlacedJob[];
  window: Window;
  /** The parameter that freezes a link to this answer. */
  frozen: string;
}

const NO_LIMITS = { beforeFrom: null, beforeUntil: null, afterUntil: null };

/** A change's judgement, and its jobs with the sides that it gave them. `isWanted` spares the work of the others. */
export async function placeChange(
  given: Context,
  declared: Change,
  window: Window,
  isWanted: (job: Job, judgement: ChangeJudgement) => boolean = () => true,
): Promise<PlacedChange> {
  const context = withoutLag(given);
  const evidence = await loadEvidence(context, [declared]);
  const judgement = (await findVerdicts(context, [declared], window, evidence))[0]!;
  const { subject, shares } = judgement;
  const opened = await OpenChange.open(evidence, declared, window);
  const { caseOf, frozen } = opened.surround(judgement.errorIds);
  const jobs = opened.jobs
    .filter((job) => isWanted(job, judgement))
    .flatMap((job) =>
      seatJob(caseOf(job), opened.landings, subject).map(({ placement, landing, happenings, obstacle }): PlacedJob => {
        const limits = (!obstacle && judgement.limits[keyOfLimits(subject, landing, job.name)]) || NO_LIMITS;
        return {
          ...within(placement, limits),
          ...{ job, subject, happenings, obstacle, limits, unlimited: placement },
          share: obstacle ? undefined : shares.find((share) => share.job === job.name && share.landing === landing),
        };
      }),
    );
  return { change: opened.change, judgement, jobs, window, frozen };
}

/** The same with one job alone, on one of its branches if that is given. */
export async function placeJobOfChange(context: Context, change: Change, window: Window, job: string, branch?: string) {
  const placed = await placeChange(context, change, window, ({ name }) => isCalled(name, job, context.config));
  if (placed.jobs.length === 0)
    throw new Problem("not-found", `"${job}" is not a stored job of the change ${change.id}.`);
  const jobs = placed.jobs.filter((one) => (branch ?? one.branch) === one.branch);
  if (jobs.length === 0)
    throw new Problem("not-found", `The change ${change.id} is not judged on the branch "${branch}" of ${job}.`);
  return { ...placed, jobs };
}
