import { outagesOf } from "@/lib/answers/surroundings";
import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { Job } from "@/lib/db/jobs";
import type { History } from "@/lib/history";
import { jobsOf } from "../job/jobs";

/** The jobs that a query's `job` and `group` both leave. */
export async function jobsInScope(context: Context, { job, group }: { job?: string; group?: string }): Promise<Job[]> {
  const isInGroup = groupMatcher(group, context.config);
  return (await jobsOf(context, job)).filter(({ name }) => isInGroup(name));
}

/** A history as the figures of errors, tests and variants count it. */
export const withoutOutages = ({ config }: Context, history: History): History =>
  config.outages.length > 0 ? history.without((job) => outagesOf(job, config)) : history;
