import { aliasedMatcher, changesOfJob, type Change, type Config } from "@/lib/config";
import type { Split } from "@/lib/domain/verdict/split";

/** A change or a note. A note has no ID. */
export interface Happening {
  id: string | null;
  title: string;
  at: number;
}

/** Something with no list of jobs concerns them all. */
export const concernsJob = ({ jobs }: { jobs?: string[] }, job: string, config: Config): boolean =>
  !jobs || aliasedMatcher(jobs, config)(job);

function landingsOn(job: string, config: Config, except?: Change) {
  return changesOfJob(job, config).flatMap((change) =>
    change.id === except?.id
      ? []
      : [change, ...(change.backports ?? [])].flatMap(({ mergedAt: at, branch }) =>
          at === undefined ? [] : { id: change.id, title: change.title, at, branch, origin: change.origin },
        ),
  );
}

/** What else in the config bears on a job's sides. Anyone can add a label, so only a change that a maintainer declared
 * ends another's after side. */
export function surroundingsOf(job: string, config: Config, except?: Change): Pick<Split, "otherChanges" | "outages"> {
  return {
    otherChanges: landingsOn(job, config, except).filter(
      ({ origin = "config" }) => origin === "config" || origin === "api",
    ),
    outages: config.outages.filter((outage) => concernsJob(outage, job, config)),
  };
}

/** The other changes and the notes that concern a job on a branch, oldest first. */
export function happeningsOf(job: string, branch: string | null, config: Config, except?: Change): Happening[] {
  const changes = landingsOn(job, config, except).filter((one) => (one.branch ?? branch) === (branch ?? one.branch));
  const notes = config.notes.filter((note) => concernsJob(note, job, config));
  return [
    ...changes.map(({ id, title, at }) => ({ id, title, at })),
    ...notes.map(({ text, at }) => ({ id: null, title: text, at })),
  ].sort((a, b) => a.at - b.at);
}
