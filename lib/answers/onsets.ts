import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findCommits, type StoredCommits } from "@/lib/db/github/commits";
import type { Job } from "@/lib/db/jobs";
import { sourcePlaceOf } from "@/lib/domain/failure/source-place";
import { isSha } from "@/lib/domain/run/commit";
import { keepingUpWith, loadHistoryWith, type History } from "@/lib/history";
import { isOpenState } from "@/lib/judge/life/state";
import { judgeOnset, obstacleOf } from "@/lib/judge/onset/judge-onset";
import type { OnsetJudgement } from "@/lib/judge/onset/onset";
import { findStretch, reachOf } from "@/lib/judge/onset/trials";
import { askLives, findCurrentLives, findLives, type Life } from "./lives";
import { offThread } from "./off-thread";
import { findJudgement, findJudgements, type Asked } from "./stored";

/** So many errors have their commits read and their onsets stored. Any other is judged when it is asked for. */
const MOST_FOLLOWED = 100;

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

const runsBearingOn = (history: History, life: Life) =>
  history.ofJobsWithError(life.id, (hits) => reachOf(hits, datesOf(life).returnedAt));

function askEach({ history, commits }: Facts, lives: readonly Life[]): Asked<OnsetJudgement | null>[] {
  const ask = (life: Life, jobs: readonly Job[]): Asked<OnsetJudgement | null> => ({
    subject: life.id,
    inputs: shortHash([history.stampOf(jobs), commits.version, datesOf(life)]),
    lagsAt: history.lagsAt,
    async judge() {
      const [hit] = commits.graphs.size > 0 ? history.findRunsWithErrors([life.id])[0]! : [];
      return judgeOnset({
        ...{ errorId: life.id, jobs: runsBearingOn(history, life), graphs: commits.graphs, ...datesOf(life) },
        failingFile: hit ? await findFailingFile(life.id, hit.runId) : null,
      });
    },
  });
  return history.findJobsOfErrors(lives.map(({ id }) => id)).map((jobs, index) => ask(lives[index]!, jobs));
}

/** The errors of the latest window that runs precede: those that are new or came back, then the open ones, each the
 * costliest first. */
async function findFollowed(context: Context, { history }: Facts): Promise<Life[]> {
  const lives = await findCurrentLives(context);
  const ids = Object.keys(lives);
  const ranked = history.findInSeries(ids).flatMap((inSeries, index) => {
    const [id, hits] = [ids[index]!, inSeries.reduce((sum, one) => sum + one.hits, 0)];
    const { state } = lives[id]!;
    const isWorthIt = hits > 1 && (state === "returned" || inSeries.some(({ hasEarlierRuns }) => hasEarlierRuns));
    return isWorthIt
      ? { id, hits, rank: state === "new" || state === "returned" ? 0 : isOpenState(state) ? 1 : 2 }
      : [];
  });
  ranked.sort((a, b) => a.rank - b.rank || b.hits - a.hits || a.id.localeCompare(b.id));
  return findLives(
    context,
    ranked.slice(0, MOST_FOLLOWED).map(({ id }) => id),
  );
}

export async function askOnsets(context: Context): Promise<Asked<OnsetJudgement | null>[]> {
  const facts = await loadFacts(context);
  return askEach(facts, await findFollowed(context, facts));
}

/** What may have started an error. */
export interface Suspicion extends Pick<OnsetJudgement, "suspects"> {
  id: string;
}

const judgeSuspicions = offThread("suspicions", async (context): Promise<Suspicion[]> => {
  const asked = await askOnsets(context);
  return (await findJudgements("onset", asked)).flatMap((onset, index) =>
    onset?.suspects.length ? { id: asked[index]!.subject, suspects: onset.suspects } : [],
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
  for (const { judge } of askEach(facts, await findLives(context, ids, asOf))) onsets.push(await judge());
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
  return (await findFollowed(context, facts)).flatMap((life) => {
    const histories = runsBearingOn(facts.history, life).filter(({ synthetic }) => !synthetic);
    const stretch = findStretch(life.id, histories, datesOf(life).returnedAt);
    if (!stretch || obstacleOf(stretch)) return [];
    return [...groupBy(stretch.trials, ({ repo }) => repo)].flatMap(([repo, trials]) => {
      const tips = new Set(trials.map(({ run }) => run.commit).reverse());
      return repo === null ? [] : { repo, tips: [...tips].filter(isSha), from: stretch.from };
    });
  });
}
