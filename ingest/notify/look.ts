import { groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import type { Context } from "@/lib/config/context";
import { findJobs, findSyncStates } from "@/lib/db/jobs";
import { findDataStamp, findErrorsStoredSince, findLastLook, findLatestFinish, saveLook } from "@/lib/db/notices";
import type { Look } from "@/lib/db/notices";
import type { Situation } from "@/lib/domain/news/news";
import { watchedConfig } from "@/lib/answers/watched";
import { findLives } from "@/lib/answers/lives";
import { JUDGE_VERSION } from "@/lib/judge/rules";
import { loadSituation } from "@/lib/reports/news/situation";
import { detectNews, type Freshness } from "./detect";

const NEVER_LOOKED = {
  at: 0,
  seenUntil: 0,
  stamp: "",
  jobs: [],
  halfRead: [],
  streaks: {},
  states: {},
  outages: [],
  hasSlack: false,
  rules: JUDGE_VERSION,
};

/** Compares how things stand with the last look, and stores what is news. The first look only takes stock. */
export async function lookForNews(context: Context, hasWebhook: boolean): Promise<void> {
  const { now } = context;
  const last = await byTodaysRules(context, (await findLastLook()) ?? { ...NEVER_LOOKED, firstAt: now });
  const hasSlack = hasWebhook || last.hasSlack;
  const { jobs, halfRead } = await findFollowedJobs(last);
  const { changes, outages } = await watchedConfig(context);
  const stamp = shortHash([await findDataStamp(), jobs, changes, outages, hasSlack, JUDGE_VERSION]);
  if (stamp === last.stamp) return;

  const seenUntil = await findLatestFinish();
  const { board, situation } = await loadSituation(context);
  // Half-stored runs would make false news. The process that stores them looks when it has done.
  if (!board.complete) return;
  const { events, memory } = detectNews(situation, last, await judgeFreshness(context, situation, last, jobs));
  await saveLook(
    { ...memory, firstAt: last.firstAt, at: now, seenUntil, stamp, jobs, halfRead, hasSlack, rules: JUDGE_VERSION },
    events.map(({ key, news }) => ({ id: shortHash(key), toldAt: now, news })),
  );
}

/** Other rules may judge the same runs differently, and that is no news. So the last look is taken again, at the runs that
 * it had. */
async function byTodaysRules(context: Context, last: Look): Promise<Look> {
  if (last.rules === JUDGE_VERSION) return last;
  // With no run since, all that differs now is taken for the rules' doing, even what GitHub told after the last run.
  const hasNewRuns = (await findLatestFinish()) > last.seenUntil;
  const { situation } = await loadSituation(context, hasNewRuns ? last.seenUntil : undefined);
  const nothing = new Set<string>();
  const asBacklog = { isKnown: () => false, seenUntil: last.seenUntil, freshErrors: nothing, settledErrors: nothing };
  const { memory } = detectNews(situation, last, asBacklog);
  return { ...last, ...memory };
}

/** A job whose first sync failed gets one more to bring its backlog. No longer, since one bad run can fail them all. */
async function findFollowedJobs(last: Look): Promise<Pick<Look, "jobs" | "halfRead">> {
  const stored = (await findJobs()).filter(({ runCount }) => runCount > 0);
  const [states, seen] = [await findSyncStates(stored), new Set([...last.jobs, ...last.halfRead])];
  const groups = groupBy(stored, ({ id, name }) => seen.has(name) || !states.get(id)?.lastError);
  const namesOf = (isWhole: boolean) => (groups.get(isWhole) ?? []).map(({ name }) => name);
  return { jobs: namesOf(true), halfRead: namesOf(false) };
}

async function judgeFreshness(context: Context, situation: Situation, last: Look, jobs: string[]): Promise<Freshness> {
  const known = new Set(last.jobs);
  const isKnown = (job: string) => known.has(job);
  const newIds = situation.newErrors.flatMap(({ id, jobs }) => (jobs.some(isKnown) ? id : []));

  // The last look's own word on an error is trusted, unless a backlog of runs has come in since.
  const hasBacklog = !jobs.every(isKnown);
  const doubtful = situation.followed.filter(
    ({ id, state }) => (state === "gone" || state === "returned") && (hasBacklog || !(id in last.states)),
  );
  const ofKnownJobs = doubtful.filter((error) => error.jobs.some(isKnown));
  const ids = ofKnownJobs.map(({ id }) => id);
  const stateThen = new Map((await findLives(context, ids, last.seenUntil)).map(({ id, state }) => [id, state]));
  return {
    isKnown,
    seenUntil: last.seenUntil,
    freshErrors: await findErrorsStoredSince(newIds, last.at),
    settledErrors: new Set(doubtful.flatMap(({ id, state }) => ((stateThen.get(id) ?? state) === state ? id : []))),
  };
}
