import { oneLine } from "@/lib/base/text";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Search } from "@/lib/contracts/explore";
import { findError, findErrorTitles } from "@/lib/db/failures";
import {
  findLiveErrors,
  findMatchedFailures,
  findSearchStart,
  findSetUpErrors,
  searchErrors,
  searchLatestErrors,
  type Found,
} from "@/lib/db/search";
import { findErrors, readsAlike } from "@/lib/domain/failure/find-errors";
import { excerptOf, termsOf } from "@/lib/domain/failure/matching";
import { loadWholeHistory, type ErrorSummary } from "@/lib/history";
import { findSuspectedErrors } from "../life/onset";
import { withoutOutages } from "./figures";

type Match = Found & { match: Search["errors"][number]["match"]; failureId?: number };

function matchErrors(text: string, terms: readonly string[], limit: number, isWhole: boolean): Promise<Match[]> {
  return findErrors<Omit<Match, "match">>(text, {
    byId: (id) => findError(id),
    ofSetUps: () => findSetUpErrors(limit),
    withWords: () => (isWhole ? searchErrors : searchLatestErrors)(terms, limit),
    async readingAlike(found) {
      const failures = await findMatchedFailures(found.map(({ failureId }) => failureId!));
      return found.filter(({ failureId }) => readsAlike(failures.get(failureId!)?.message ?? "", text));
    },
    all: findLiveErrors,
  });
}

/** Where and when each of these errors was seen, as its page has it. */
export async function findWhereSeen(context: Context, ids: readonly string[]) {
  return withoutOutages(context, await loadWholeHistory(context))
    .summariseShown(ids)
    .map(reportSeen);
}

const reportSeen = (seen: Pick<ErrorSummary, "jobs" | "runs" | "firstAt" | "lastAt"> | null) => ({
  jobs: seen?.jobs ?? [],
  runs: seen?.runs ?? 0,
  firstSeen: toIso(seen?.firstAt),
  lastSeen: toIso(seen?.lastAt),
});

/** The errors of a pasted text or of a few words. */
export async function findErrorsFor(
  context: Context,
  text: string,
  limit: number,
): Promise<Pick<Search, "errors" | "searchedSince">> {
  const terms = termsOf(oneLine(text));
  const since = await findSearchStart(terms);
  const matches = await matchErrors(text, terms, limit, since === null);
  return { errors: await describeMatches(context, matches, terms), searchedSince: toIso(since) };
}

/** The errors that a PR or a commit is suspected of starting. */
export async function findErrorsOfSuspect(context: Context, sought: Parameters<typeof findSuspectedErrors>[1]) {
  const ids = await findSuspectedErrors(context, sought);
  const titles = await findErrorTitles(ids);
  const matches = ids.map((id): Match => ({ id, title: titles.get(id) ?? "", match: "suspect" }));
  return describeMatches(context, matches, []);
}

async function describeMatches(
  context: Context,
  matches: Match[],
  terms: readonly string[],
): Promise<Search["errors"]> {
  if (matches.length === 0) return [];
  const seen = await findWhereSeen(
    context,
    matches.map(({ id }) => id),
  );
  const failures = await findMatchedFailures(matches.flatMap(({ failureId }) => failureId ?? []));
  return matches.map(({ id, title, match, failureId = 0 }, index) => {
    const failure = failures.get(failureId);
    if (!failure) return { id, title, match, ...seen[index]!, failure: null };
    const { job, buildId, at, message } = failure;
    // During a large sync a history may not have the failure yet.
    const where = seen[index]!.runs > 0 ? seen[index]! : reportSeen({ jobs: [job], runs: 1, firstAt: at, lastAt: at });
    return { id, title, match, ...where, failure: { job, buildId, at: toIso(at), excerpt: excerptOf(message, terms) } };
  });
}
