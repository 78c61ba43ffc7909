import { currentContext } from "@/lib/config/context";
import { wantsComments } from "@/lib/config";
import { findCommentDigest } from "@/lib/db/github/comments";
import { findPullsWithComment } from "@/lib/db/github/commented-pulls";
import { withLease } from "@/lib/db/lease";
import { findCommentedPulls } from "@/lib/db/pull-runs";
import { findActivePulls, findPulls } from "@/lib/db/github/pulls";
import { SIDE_REACH } from "@/lib/judge/verdict/split";
import { couldBeOnGitHub, keyOfPull, type PullName } from "@/lib/domain/run/pull";
import { groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import type { Written } from "@/lib/github/sticky-comment";
import { reportPull } from "@/lib/reports/pull/pull";
import { conclusionsOf, hasSomethingToSay, pullAsMarkdown, waitsForOthers } from "@/lib/render/markdown/pull-comment";
import { withWithheldNote } from "@/lib/render/markdown/withheld";
import { pullOfChange, watchedConfig } from "@/lib/answers/watched";
import { isWorthWriting, type Commenter, type Draft } from "./commenter";
import { findNewsOfLinks, findRelapsesOfPull, hasNews, isNews, type ThreadNews } from "./error-news";

/** A PR that has been quiet for longer gets no first comment, so switching comments on wakes no old threads. */
const RECENT = 3 * DAY;
/** The digest of a comment that says to wait starts so. Its PR stays quiet for as long as its author does wait. */
const WAITING = "waiting ";

export async function draftPullComment(commenter: Commenter, name: PullName): Promise<Draft & { synthetic: boolean }> {
  const context = currentContext();
  const report = await reportPull(context, name);
  // A few failures leave a verdict at "Rarer", but whoever wrote the fix wants to know of the first.
  const mayRelapse = report.change.overall.returnedAt === null;
  const relapses = mayRelapse ? await findRelapsesOfPull(name, (links) => findNewsOfLinks(context, links)) : [];
  const filter = await commenter.filterFor(name.repo);
  const shown = filter.ofPull(report);
  const shownRelapses = relapses.length > 0 ? await findRelapsesOfPull(name, (links) => filter.ofLinks(links)) : [];
  const withheld = [...filter.withheld].sort();
  const { publicUrl } = context.config;
  const isAnyShown = shown.jobs.length > 0 || shown.leadsWithVerdict;
  return {
    digest:
      (waitsForOthers(report) ? WAITING : "") +
      [
        conclusionsOf(report),
        ...[...relapses, ...(withheld.length > 0 ? shownRelapses : [])].map(({ id }) => id),
        ...withheld,
      ].join(" "),
    whole: { body: () => pullAsMarkdown(context, report, publicUrl, relapses), mayPost: hasSomethingToSay(report) },
    forPublic: {
      body: () => withWithheldNote(isAnyShown ? pullAsMarkdown(context, shown, publicUrl, shownRelapses) : undefined),
      mayPost: hasSomethingToSay(shown),
    },
    withheld,
    synthetic: report.synthetic,
  };
}

/** With `onlyNews`, GitHub is left alone unless a conclusion has changed since the last time. */
export function commentOnPull(commenter: Commenter, name: PullName, { onlyNews = false } = {}): Promise<Written> {
  // The report is made under the lease, so that a slower writer cannot put an older one back.
  return withLease(`comment ${keyOfPull(name)}`, async () => {
    const draft = await draftPullComment(commenter, name);
    if (onlyNews && (draft.synthetic || !(await isWorthWriting(name, draft)))) return { action: "skipped" };
    return commenter.write(name, draft);
  });
}

/** The PRs, in repos that have opted in, whose comment may be out of date: open ones, changes still watched, and those
 * with a comment that GitHub was lately asked about, since they may have been closed or pushed to. A fix whose error has
 * lately gone or come back is among them, however long ago it merged. */
export async function pullsToCommentOn(named: readonly PullName[], fixes: readonly ThreadNews[]): Promise<PullName[]> {
  const config = await watchedConfig(currentContext());
  if (config.comments.length === 0) return [];
  const recent = [...named, ...(await findActivePulls(Date.now() - RECENT)), ...(await findPullsWithComment(WAITING))];
  const known = await findPulls(recent);
  const watched = [];
  for (const change of config.changes) {
    const { mergedAt = Infinity, abandoned, origin } = change;
    const name = pullOfChange(change);
    if (!name || abandoned || mergedAt <= Date.now() - SIDE_REACH) continue;
    // Nobody asked for a verdict on a fix that was only found, so an old one gets no first comment without news.
    if (origin !== "github" || isNews(mergedAt) || (await findCommentDigest(name))) watched.push(name);
  }
  const all = [
    ...recent.filter((name) => known.get(keyOfPull(name))?.facts?.open),
    ...(await findCommentedPulls(Date.now() - RECENT)),
    ...watched,
    ...fixes.flatMap(({ name, errors }) => (hasNews(errors) ? name : [])),
  ].filter(({ repo }) => wantsComments(repo, config) && couldBeOnGitHub({ repo }));
  return [...groupBy(all, keyOfPull).values()].map(([first]) => ({ repo: first!.repo, pull: first!.pull }));
}
