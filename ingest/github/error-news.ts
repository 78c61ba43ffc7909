import { findLives } from "@/lib/answers/lives";
import { findLivesWithout, type Hidden } from "@/lib/answers/lives-without";
import { distinct, groupBy } from "@/lib/base/collections";
import { DAY } from "@/lib/base/time";
import { wantsComments } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { findErrorTitles } from "@/lib/db/failures";
import { findTracker } from "@/lib/db/github/issues";
import { isLinking, keyOf, type ErrorLink } from "@/lib/domain/issue/issue";
import type { PullName } from "@/lib/domain/run/pull";
import { loadWholeHistory } from "@/lib/history";
import type { ErrorNews } from "@/lib/render/markdown/error-news";
import { findIssueRepos } from "@/lib/reports/life/issue-repos";
import { reportLeadingFix } from "@/lib/reports/life/lives";
import { reportEvent, reportReason, verdictEvents } from "@/lib/reports/life/story";

/** Older news gets no first comment, so switching comments on wakes no old threads. */
export const isNews = (at: number): boolean => at > Date.now() - 7 * DAY;

export const hasNews = (errors: readonly ErrorNews[]): boolean =>
  errors.some(
    ({ state, event }) => (state === "gone" || state === "returned") && event && isNews(Date.parse(event.at)),
  );

/** What became of the errors of one issue, or of one PR that says it fixes them. */
export interface ThreadNews {
  name: PullName;
  links: ErrorLink[];
  errors: ErrorNews[];
}

type News = { issues: ThreadNews[]; fixes: ThreadNews[] };

/** For each linked issue and each fix in a repo that has opted in, whether its errors are gone or back. */
export async function findErrorNews(context: Context): Promise<News> {
  const { config } = context;
  const repos = config.comments.length > 0 ? (await findIssueRepos(context)).read : [];
  const all = (await findTracker()).links.filter(
    ({ repo, reason }) =>
      (isLinking(reason) || reason === "fix") && repos.includes(repo) && wantsComments(repo, config),
  );
  if (all.length === 0) return { issues: [], fixes: [] };
  const newsOf = await newsFinder(context, all);
  const threadsOf = (some: ErrorLink[]) =>
    [...groupBy(some, keyOf).values()].map((links) => {
      const { repo, number: pull } = links[0]!;
      return { name: { repo, pull }, links, errors: links.flatMap(newsOf) };
    });
  return {
    issues: threadsOf(all.filter(({ reason }) => reason !== "fix")),
    fixes: threadsOf(all.filter(({ reason }) => reason === "fix")),
  };
}

/** The errors that a PR had ended, and that have since been seen again. */
export async function findRelapsesOfPull(
  { repo, pull }: PullName,
  newsOf: (links: readonly ErrorLink[]) => Promise<ErrorNews[]>,
): Promise<ErrorNews[]> {
  const key = keyOf({ repo, number: pull });
  const own = (await findTracker()).links.filter((link) => link.reason === "fix" && keyOf(link) === key);
  return (await newsOf(own)).filter(({ state }) => state === "returned");
}

/** What became of the errors of one thread's links. With `hidden`, it is judged as if that had never been stored. */
export async function findNewsOfLinks(
  context: Context,
  links: readonly ErrorLink[],
  hidden?: Hidden,
): Promise<ErrorNews[]> {
  return links.length === 0 ? [] : links.flatMap(await newsFinder(context, links, hidden));
}

async function newsFinder(context: Context, links: readonly ErrorLink[], hidden?: Hidden) {
  const ids = distinct(links.map(({ errorId }) => errorId));
  const { lives, history } = hidden
    ? await findLivesWithout(context, ids, hidden)
    : { lives: await findLives(context, ids), history: await loadWholeHistory(context) };
  const [titles, tracker] = [await findErrorTitles(ids), await findTracker()];
  const lifeOf = new Map(lives.map((life) => [life.id, life]));

  return ({ errorId: id, repo, number, reason }: ErrorLink): ErrorNews[] => {
    const [life, title] = [lifeOf.get(id), titles.get(id) ?? ""];
    if (!life) return [];
    if (reason !== "fix") {
      const event = reportReason(life, history.findInSeries([id])[0]!, tracker, context.now);
      return [{ id, title, event, state: life.state, fix: reportLeadingFix(life) }];
    }
    const fix = life.fixes.find(({ change }) => change.pull === number && change.repo?.toLowerCase() === repo);
    const { answer } = fix?.verdict ?? {};
    const last = fix && (answer === "gone" || answer === "came-back") && verdictEvents(fix).at(-1);
    if (!last) return [];
    return [{ id, title, event: reportEvent(last), state: last.kind === "gone" ? "gone" : "returned", fix: null }];
  };
}
