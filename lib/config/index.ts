import { jobMatcher } from "@/lib/base/job-pattern";
import { isSameRepo } from "@/lib/domain/run/run";
import type { Change, Config } from "./schema";

export { CONFIG_FILE, loadConfig } from "./load";
export type { Change, Config, SourceConfig } from "./schema";

/** The name that a job's runs are filed under. */
export function currentName(job: string, { aliases }: Pick<Config, "aliases">): string {
  return Object.hasOwn(aliases, job) ? aliases[job]! : job;
}

/** Whether a stored job is the one that a link names, which may be by a former name. */
export const isCalled = (stored: string, name: string, config: Pick<Config, "aliases">): boolean =>
  stored === name || stored === currentName(name, config);

/** Matches a job by its current name or any former one. */
export function aliasedMatcher(patterns: readonly string[], config: Pick<Config, "aliases">): (job: string) => boolean {
  const matches = jobMatcher(patterns);
  if (Object.keys(config.aliases).length === 0) return matches;
  const renamed = new Set(
    Object.keys(config.aliases)
      .filter(matches)
      .map((former) => currentName(former, config)),
  );
  return (job) => matches(job) || matches(currentName(job, config)) || renamed.has(currentName(job, config));
}

export function changesOfJob(job: string, config: Config): Change[] {
  return config.changes.filter((change) => aliasedMatcher(change.jobs, config)(job));
}

export const wantsComments = (repo: string, { comments }: Config): boolean =>
  comments.some((listed) => isSameRepo(listed, repo));

export const testgridOf = (job: string, { testgrid }: Config): string | null =>
  Object.hasOwn(testgrid, job) ? testgrid[job]! : null;
