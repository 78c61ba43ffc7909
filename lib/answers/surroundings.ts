import { aliasedMatcher, type Change, type Config } from "@/lib/config";
import type { JobCase } from "@/lib/judge/verdict/seats";

/** Something with no list of jobs concerns them all. */
export const concernsJob = ({ jobs }: { jobs?: string[] }, job: string, config: Config): boolean =>
  !jobs || aliasedMatcher(jobs, config)(job);

export const outagesOf = (job: string, config: Config): Config["outages"] =>
  config.outages.filter((outage) => concernsJob(outage, job, config));

interface Options {
  /** The change that is being judged. */
  except?: Change;
  /** Whether a change is another fix for the same error. */
  isOtherFix?: (change: Change) => boolean;
}

/** What else in the config bears on a job's sides. Anyone can add a label, so a side after is ended only by a change that
 * a maintainer declared, or by another fix for the same error. */
export function surroundingsOf(
  job: string,
  config: Config,
  { except, isOtherFix = () => false }: Options = {},
): Omit<JobCase, "history"> {
  const landings = config.changes
    .filter(
      (change) =>
        change.id !== except?.id &&
        (concernsJob(change, job, config) || (change.jobs.length === 0 && isOtherFix(change))),
    )
    .flatMap((change) => {
      const { id, title, origin = "config" } = change;
      const endsSides = origin === "config" || origin === "api" || isOtherFix(change);
      return [change, ...(change.backports ?? [])].flatMap(({ mergedAt: at, branch }) =>
        at === undefined ? [] : { landing: { id, title, at, branch }, endsSides },
      );
    });
  const notes = config.notes
    .filter((note) => concernsJob(note, job, config))
    .map(({ text, at }) => ({ id: null, title: text, at }));
  return {
    otherChanges: landings.flatMap(({ landing, endsSides }) => (endsSides ? landing : [])),
    outages: outagesOf(job, config),
    happenings: [...landings.map(({ landing }) => landing), ...notes].sort((a, b) => a.at - b.at),
  };
}
