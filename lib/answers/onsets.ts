import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findCommits, type StoredCommits } from "@/lib/db/github/commits";
import { sourcePlaceOf } from "@/lib/domain/failure/source-place";
import { isSha } from "@/lib/domain/run/commit";
import { keepingUpWith, loadHistoryWith, type History } from "@/lib/history";
import { isOpenState, type LifeJudgement } from "@/lib/judge/life/state";
import { judgeOnset, obstacleOf } from "@/lib/judge/onset/judge-onset";
import type { OnsetJudgement } from "@/lib/judge/onset/onset";
import { findStretch, reachOf, type Hit } from "@/lib/judge/onset/trials";
import { askLives, findCurrentLives, findLives, type Life } from "./lives";
import { offThread } from "./off-thread";
import { findJudgement, findJudgements, type Asked } from "./stored";

/** So many errors have their commits read and their onsets stored. */
const MOST_FOLLOWED = 100;
/** The onsets of so many of the costliest are stored too, since they take longest. Any other is judged when asked for. */
const MOST_COSTLY = 100;

interface Facts {
  history: History;
  commits: StoredCommits;
}

async function loadFacts(context: Context, asOf?: number, ids: readonly string[] = []): Promise<Facts> {
  return { history: await loadHistoryWith(context, ids, asOf), commits: await findCommits() };
}

/** When it came back, by a fix's verdict or by its issue, and when its fixes merged. */
function datesOf({ state, fixes, issues: { closedAt } }: Life) {
  const comebacks = fixes.flatMap(({ verdict }) => verdict?.comeback?.at ?? []);
  const afterClosing = state === "returned" && closedAt !== null ? closedAt + 1 : null;
  return {
    returnedAt: comebacks.length > 0 ? Math.max(...comebacks) : afterClosing,
    fixedAt: fixes.flatMap(({ fix, verdict }) => (verdict?.answer === "still-happening" ? [] : (fix?.mergedAt ?? []))),
  };
}

async function findFailingFile(errorId: string, runId: number): Promise<string | null> {
  const [failure] = await findFailures({ errorIds: [errorId], runIds: [runId] });
  const message = failure && (await findMessages([failure.id])).get(failure.id);
  return (message && sourcePlaceOf(message)?.file) || null;
}

/** The runs that bear on an onset. Those of an old one seldom change, however many more its jobs have. */
function runsAround(history: History, life: Life) {
  const { returnedAt } = datesOf(life);
  const rangeOf = (hits: readonly Hit[]) => reachOf(hits, returnedAt);
  return {
    jobs: () => history.aroundError(life.id, rangeOf),
    stamp: () => history.stampAroundError(life.id, rangeOf, `onset ${returnedAt}`),
  };
}

async function judgeOnsetOf({ history, commits: { graphs } }: Facts, life: Life): Promise<OnsetJudgement | null> {
  const [hit] = graphs.size > 0 ? history.findRunsWithErrors([life.id])[0]! : [];
  return judgeOnset({
    ...{ errorId: life.id, jobs: runsAround(history, life).jobs(), graphs, ...datesOf(life) },
    failingFile: hit ? await findFailingFile(life.id, hit.runId) : null,
  });
}

const askEach = (facts: Facts, lives: readonly Life[]): Asked<OnsetJudgement | null>[] =>
  lives.map((life) => ({
    subject: life.id,
    inputs: shortHash([runsAround(facts.history, life).stamp(), facts.commits.version, datesOf(life)]),
    lagsAt: facts.history.lagsAt,
    judge: () => judgeOnsetOf(facts, life),
  }));

/** The errors of the latest window that runs precede: those that are new or came back, then the open ones, each the
 * costliest first. */
async function findFollowed(context: Context, { history }: Facts): Promise<string[]> {
  const lives = await findCurrentLives(context);
  const rankOf = ({ state }: LifeJudgement) =>
    state === "new" || state === "returned" ? 0 : isOpenState(state) ? 1 : 2;
  const ranked = Object.keys(lives).sort((a, b) => rankOf(lives[a]!) - rankOf(lives[b]!));
  const followed: string[] = [];
  while (ranked.length > 0 && followed.length < MOST_FOLLOWED) {
    const ids = ranked.splice(0, MOST_FOLLOWED);
    history.findInSeries(ids).forEach((inSeries, index) => {
      const isPreceded = lives[ids[index]!]!.state === "returned" || inSeries.some((one) => one.hasEarlierRuns);
      if (isPreceded && inSeries.reduce((sum, { hits }) => sum + hits, 0) > 1) followed.push(ids[index]!);
    });
  }
  return followed.slice(0, MOST_FOLLOWED);
}

export async function askOnsets(context: Context): Promise<Asked<OnsetJudgement | null>[]> {
  const facts = await loadFacts(context);
  const costliest = Object.keys(await findCurrentLives(context)).slice(0, MOST_COSTLY);
  const ids = distinct([...(await findFollowed(context, facts)), ...costliest]);
  return askEach(facts, await findLives(context, ids));
}

/** What may have started an error. */
export interface Suspicion extends Pick<OnsetJudgement, "suspects"> {
  id: string;
}

const judgeSuspicions = offThread("suspicions", async (context): Promise<Suspicion[]> => {
  const ids = await findFollowed(context, await loadFacts(context));
  return (await findOnsets(context, ids)).flatMap((onset, index) =>
    onset?.suspects.length ? { id: ids[index]!, suspects: onset.suspects } : [],
  );
});

export async function askSuspicions(context: Context): Promise<Asked<Suspicion[]>> {
  const [{ inputs, lagsAt }, { history, commits }] = [await askLives(context), await loadFacts(context)];
  return {
    subject: "followed",
    inputs: `${inputs} ${commits.version}`,
    lagsAt,
    judge: () => judgeSuspicions(keepingUpWith(history, context)),
  };
}

/** The suspects of the errors that are followed, the most pressing first. */
export const findSuspicions = async (context: Context): Promise<Suspicion[]> =>
  findJudgement("suspicion", await askSuspicions(context));

const judgeOnsetsAt = offThread("onsets", async (context, ids: readonly string[], asOf: number) => {
  const facts = await loadFacts(context, asOf);
  const onsets = [];
  for (const life of await findLives(context, ids, asOf)) onsets.push(await judgeOnsetOf(facts, life));
  return onsets;
});

/** One for each ID: `null` if no stored run has the error. */
export async function findOnsets(
  context: Context,
  ids: readonly string[],
  asOf?: number,
): Promise<(OnsetJudgement | null)[]> {
  if (ids.length === 0) return [];
  if (asOf !== undefined) return judgeOnsetsAt(context, ids, asOf);
  return findJudgements("onset", askEach(await loadFacts(context, undefined, ids), await findLives(context, ids)));
}

/** The commits that one repo's runs tested, newest first, whose lines an onset needs back to `from`. */
export interface WantedLines {
  repo: string;
  tips: string[];
  from: number;
}

/** The most pressing first. An invented project's repo may be someone's real one, so it has none. */
export async function findWantedLines(context: Context): Promise<WantedLines[]> {
  const facts = await loadFacts(context);
  if (facts.history.jobs.every(({ synthetic }) => synthetic)) return [];
  return (await findLives(context, await findFollowed(context, facts))).flatMap((life) => {
    const histories = runsAround(facts.history, life)
      .jobs()
      .filter(({ synthetic }) => !synthetic);
    const stretch = findStretch(life.id, histories, datesOf(life).returnedAt);
    if (!stretch || obstacleOf(stretch)) return [];
    return [...groupBy(stretch.trials, ({ repo }) => repo)].flatMap(([repo, trials]) => {
      const tips = new Set(trials.map(({ run }) => run.commit).reverse());
      return repo === null ? [] : { repo, tips: [...tips].filter(isSha), from: stretch.from };
    });
  });
}
