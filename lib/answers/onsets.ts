import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import { findFailures, findMessages } from "@/lib/db/failures";
import { findCommits, type StoredCommits } from "@/lib/db/github/commits";
import { findJobs, type Job } from "@/lib/db/jobs";
import { sourcePlaceOf } from "@/lib/domain/failure/source-place";
import { isSha } from "@/lib/domain/run/commit";
import { loadHistory, type History } from "@/lib/history";
import { isOpenState } from "@/lib/judge/life/state";
import { judgeOnset, obstacleOf } from "@/lib/judge/onset/judge-onset";
import type { OnsetJudgement } from "@/lib/judge/onset/onset";
import { findStretch } from "@/lib/judge/onset/trials";
import { findCurrentLives, findLives, type Life } from "./lives";
import { offThread } from "./off-thread";
import { findJudgements, type Asked } from "./stored";

/** So many errors have their commits read and their onsets stored. Any other is judged when it is asked for. */
const MOST_FOLLOWED = 100;

interface Facts {
  jobs: Job[];
  history: History;
  commits: StoredCommits;
}

async function loadFacts(context: Context, asOf?: number): Promise<Facts> {
  const jobs = await findJobs();
  return { jobs, history: await loadHistory(context, jobs, { from: 0, to: asOf, asOf }), commits: await findCommits() };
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

function ask({ jobs, history, commits }: Facts, life: Life): Asked<OnsetJudgement | null> {
  const [own, dates] = [history.findJobsWithErrors(jobs, [life.id]), datesOf(life)];
  return {
    subject: life.id,
    inputs: shortHash([history.stampOf(own), commits.version, dates]),
    async judge() {
      const [hit] = history.findRunsWithErrors([life.id])[0]!;
      const failingFile = hit && commits.graphs.size > 0 ? await findFailingFile(life.id, hit.runId) : null;
      const histories = own.map((job) => history.ofJob(job));
      return judgeOnset({ errorId: life.id, jobs: histories, graphs: commits.graphs, failingFile, ...dates });
    },
  };
}

/** The errors of the latest window that runs precede: those that are new or came back, then the open ones, each the
 * costliest first. */
async function findFollowed(context: Context, { history }: Facts): Promise<Life[]> {
  const lives = await findCurrentLives(context);
  const ids = Object.keys(lives);
  const ranked = history.findCourses(ids).flatMap((courses, index) => {
    const [id, hits] = [ids[index]!, courses.reduce((sum, course) => sum + course.hits, 0)];
    const { state } = lives[id]!;
    const isWorthIt = hits > 1 && (state === "returned" || courses.some(({ hasEarlierRuns }) => hasEarlierRuns));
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
  return (await findFollowed(context, facts)).map((life) => ask(facts, life));
}

/** By ID, the onset of each error that is followed, the most pressing first. */
export async function findFollowedOnsets(context: Context): Promise<Map<string, OnsetJudgement>> {
  const asked = await askOnsets(context);
  const onsets = await findJudgements("onset", asked);
  return new Map(onsets.flatMap((onset, index) => (onset ? [[asked[index]!.subject, onset]] : [])));
}

const judgeOnsetsAt = offThread("onsets", async (context, ids: readonly string[], asOf: number) => {
  const facts = await loadFacts(context, asOf);
  const onsets = [];
  for (const life of await findLives(context, ids, asOf)) onsets.push(await ask(facts, life).judge());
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
  const facts = await loadFacts(context);
  const lives = await findLives(context, ids);
  return findJudgements(
    "onset",
    lives.map((life) => ask(facts, life)),
  );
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
  const { jobs, history } = facts;
  return (await findFollowed(context, facts)).flatMap((life) => {
    const own = history.findJobsWithErrors(jobs, [life.id]).filter(({ synthetic }) => !synthetic);
    const histories = own.map((job) => history.ofJob(job));
    const stretch = findStretch(life.id, histories, datesOf(life).returnedAt);
    if (!stretch || obstacleOf(stretch)) return [];
    return [...groupBy(stretch.trials, ({ repo }) => repo)].flatMap(([repo, trials]) => {
      const tips = new Set(trials.map(({ run }) => run.commit).reverse());
      return repo === null ? [] : { repo, tips: [...tips].filter(isSha), from: stretch.from };
    });
  });
}
