import { findLives } from "@/lib/answers/lives";
import { distinct } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { wantsComments } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { StoryEvent } from "@/lib/contracts/life";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/github/issues";
import { isLinking, keyOf, type ErrorLink } from "@/lib/domain/issue/issue";
import type { PullName } from "@/lib/domain/run/pull";
import { loadWholeHistory } from "@/lib/history";
import type { ErrorNews } from "@/lib/render/markdown/error-news";
import { findIssueRepos } from "@/lib/reports/life/issue-repos";
import { reportEvent, reportStory, verdictEvents } from "@/lib/reports/life/story";

/** Older news gets no first comment, so switching comments on wakes no old threads. */
export const isNews = (at: number): boolean => at > Date.now() - 7 * DAY;

export const hasNews = (errors: readonly ErrorNews[]): boolean =>
  errors.some(({ event }) => event && isNews(Date.parse(event.at)));

/** What became of the errors of one issue, or of one PR that says it fixes them. */
export interface ThreadNews {
  name: PullName;
  errors: ErrorNews[];
}

type News = { issues: ThreadNews[]; fixes: ThreadNews[] };

/** For each linked issue and each fix in a repo that has opted in, whether its errors are gone or back. */
export async function findErrorNews(context: Context): Promise<News> {
  const { config } = context;
  const repos = config.comments.length > 0 ? (await findIssueRepos(context)).read : [];
  const { links } = await findTracker();
  return newsOf(
    context,
    links.filter(({ repo }) => repos.includes(repo) && wantsComments(repo, config)),
  );
}

/** The errors that a PR had ended, and that have since been seen again. */
export async function findRelapsesOfPull(context: Context, { repo, pull }: PullName): Promise<ErrorNews[]> {
  const own = (await findTracker()).links.filter((link) => keyOf(link) === keyOf({ repo, number: pull }));
  return (await newsOf(context, own)).fixes.flatMap(({ errors }) =>
    errors.filter(({ event }) => event?.kind === "returned"),
  );
}

async function newsOf(context: Context, all: readonly ErrorLink[]): Promise<News> {
  const links = all.filter(({ reason }) => isLinking(reason) || reason === "fix");
  const ids = distinct(links.map(({ errorId }) => errorId));
  const titles = await findErrorTitles(ids);
  const lives = new Map((await findLives(context, ids)).map((life) => [life.id, life]));
  const [issues, fixes] = [new Map<string, ThreadNews>(), new Map<string, ThreadNews>()];
  for (const { errorId: id, repo, number, reason } of links) {
    const life = lives.get(id)!;
    let event: StoryEvent | undefined;
    if (reason === "fix") {
      const fix = life.fixes.find(({ change }) => change.pull === number && change.repo?.toLowerCase() === repo);
      const { answer } = fix?.verdict ?? {};
      const last = fix && (answer === "gone" || answer === "came-back") && verdictEvents(fix).at(-1);
      event = last ? reportEvent(last) : undefined;
    } else if (life.state === "gone" || life.state === "returned") {
      const [inSeries] = (await loadWholeHistory(context)).findInSeries([id]);
      const { story } = await reportStory(context, life, inSeries!);
      event =
        story.findLast(({ kind, change }) => kind === life.state && change === life.fix) ??
        story.findLast(({ kind }) => kind === life.state);
    }
    const [threads, key] = [reason === "fix" ? fixes : issues, keyOf({ repo, number })];
    if (!threads.has(key)) threads.set(key, { name: { repo, pull: number }, errors: [] });
    threads.get(key)!.errors.push({ id, title: titles.get(id) ?? "", event: event ?? null });
  }
  return { issues: [...issues.values()], fixes: [...fixes.values()] };
}
