import type { Context } from "@/lib/config/context";
import type { PullQuery, PullReport } from "@/lib/contracts/pulls";
import { findPulls, type KnownPull } from "@/lib/db/github/pulls";
import { withQueuedRevisions } from "@/lib/domain/pull/merge-queue";
import { pullUrl } from "@/lib/contracts/links";
import { keyOfPull, nameOfPull, type PullName } from "@/lib/domain/run/pull";
import { isLagging } from "@/lib/history";
import { toIso } from "@/lib/base/time";
import { reportOfChange } from "../change/changes";
import { jobsOfPull, requireChangeOfPull } from "../change/find-change";
import { describeJobs, findAttempts } from "./pull-jobs";
import { mostPressingFirst, sumUp } from "./pull-summary";
import { hasDecidedVerdict } from "./pull-verdicts";

export function getPull(context: Context, { org, repo, number, asOf, frozen }: PullQuery): Promise<PullReport> {
  return reportPull(context, { repo: `${org}/${repo}`, pull: number }, asOf, frozen);
}

/** Whose fault each of a PR's failures is, what to do next, and what the PR did to each job. */
export async function reportPull(
  context: Context,
  name: PullName,
  asOf?: number,
  frozen?: string,
): Promise<PullReport> {
  const watched = await requireChangeOfPull(context, name);
  const change = await reportOfChange(context, watched, { asOf, frozen });
  const known = (await findPulls([name])).get(keyOfPull(name));
  const subject = { ...name, asOf, mergedAt: watched.mergedAt };
  const ran = await jobsOfPull(name);
  const attempts = (await findAttempts(context, subject)).filter(({ jobId }) => ran.some(({ id }) => id === jobId));
  const told = toldBy(known, asOf);
  const { head, runs } = withQueuedRevisions(attempts, told?.head ? { head: told.head, at: told.at } : undefined);
  const isMerged = (watched.mergedAt ?? Infinity) <= (asOf ?? context.now);
  const isClosed = told?.open === false && told.mergedAt === null;
  const state = isMerged ? "merged" : isClosed ? "closed" : known?.facts ? "open" : null;
  const described = (await describeJobs(context, subject, ran, runs, head)).sort(mostPressingFirst);
  const { jobs, ...summary } = sumUp(described, state);
  const synthetic = change.synthetic || runs.some((run) => run.synthetic);
  const isFix = change.origin !== "none" || Boolean(known?.facts?.fixesFlake);
  return {
    repo: name.repo,
    number: name.pull,
    title: watched.title.toLowerCase() === nameOfPull(name).toLowerCase() ? null : watched.title,
    state,
    url: pullUrl({ repo: name.repo, synthetic, url: runs.at(-1)?.url }, name.pull),
    head,
    synthetic,
    complete: !(await isLagging(context)),
    asOf: toIso(asOf),
    ...summary,
    jobs,
    leadsWithVerdict: isFix || hasDecidedVerdict({ change, jobs }),
    change,
  };
}

/** What GitHub had said of the PR by `asOf`. Only its latest answer is kept. */
function toldBy(known: KnownPull | undefined, asOf = Infinity) {
  return known?.facts && known.checkedAt <= asOf ? { ...known.facts, at: known.checkedAt } : undefined;
}
