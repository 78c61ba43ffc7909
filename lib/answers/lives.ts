import { setImmediate as letOthersRun } from "node:timers/promises";
import { distinct } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { DEFAULT_WINDOW } from "@/lib/base/time";
import type { Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { findTracker, type Tracker } from "@/lib/db/github/issues";
import { keepingUpWith, keyOfWhole, loadHistoryWith, type History } from "@/lib/history";
import { judgeLife } from "@/lib/judge/life/judge-life";
import type { LifeJudgement } from "@/lib/judge/life/state";
import { findIssuesOfError, type ErrorIssues } from "./error-issues";
import { fixFinder, type JudgedFix } from "./fixes";
import { offThread } from "./off-thread";
import { packLives, unpackLives, type Lives, type PackedLives } from "./packed-lives";
import { findJudgement, type Asked } from "./stored";
import { stampOfSurroundings } from "./verdicts";
import { watchedConfig } from "./watched";

const ERRORS_AT_ONCE = 100;

/** All that is known of an error at a time, in all stored runs. */
export interface Life extends LifeJudgement {
  id: string;
  issues: ErrorIssues;
  fixes: JudgedFix[];
}

interface Facts {
  context: Context;
  config: Config;
  tracker: Tracker;
  history: History;
  asOf: number | undefined;
}

async function loadFacts(context: Context, asOf?: number, ids: readonly string[] = []): Promise<Facts> {
  const history = await loadHistoryWith(context, ids, asOf);
  return { context, history, asOf, config: await watchedConfig(context), tracker: await findTracker() };
}

export async function judgeLives(
  { context, config, tracker, history, asOf }: Facts,
  ids: readonly string[],
  knownFixes?: (errorId: string) => JudgedFix[],
): Promise<LifeJudgement[]> {
  if (ids.length === 0) return [];
  const fixesOf = knownFixes ?? (await fixFinder(context, config.changes, tracker, ids, asOf));
  const newestAt = history.newestStart();
  const lives: LifeJudgement[] = [];
  for (let start = 0; start < ids.length; start += ERRORS_AT_ONCE) {
    if (start > 0) await letOthersRun();
    history.findInSeries(ids.slice(start, start + ERRORS_AT_ONCE)).forEach((inSeries, index) => {
      const id = ids[start + index]!;
      const { closedAt } = findIssuesOfError(id, tracker, config, asOf ?? Infinity);
      const fixes = fixesOf(id).flatMap(({ fix }) => fix ?? []);
      const reverted = fixesOf(id)
        .flatMap(({ fix, verdict }) => (fix || !verdict ? [] : verdict.branches))
        .filter(({ hasFix, after }) => !hasFix && after.runs > 0);
      lives.push(judgeLife({ inSeries, newestAt, issueClosedAt: closedAt, fixes, reverted }));
    });
  }
  return lives;
}

/** The errors that anything may be said of today: those of the latest window, and those that have an issue or a fix. */
const judgeCurrent = offThread("current lives", async (given, at?: number): Promise<PackedLives> => {
  const facts = await loadFacts(given, at);
  const { context, config, tracker, history, asOf } = facts;
  const fixesOf = await fixFinder(context, config.changes, tracker, [], asOf);
  const recent = history.narrowedTo(history.newestStart() - DEFAULT_WINDOW, () => true).findErrorIds();
  const followed = history.findErrorIds().filter((id) => tracker.linksOfError.has(id) || fixesOf(id).length > 0);
  const ids = distinct([...recent, ...followed]);
  return packLives(ids, await judgeLives(facts, ids));
});

export async function askLives(context: Context): Promise<Asked<PackedLives>> {
  const facts = await loadFacts(context);
  const { config, tracker, history } = facts;
  const surroundings = await stampOfSurroundings(facts);
  return {
    subject: "current",
    inputs: shortHash([history.stamp, surroundings, config.errors, tracker.factsVersion, tracker.links]),
    lagsAt: history.lagsAt,
    judge: () => judgeCurrent(keepingUpWith(history, context)),
  };
}

const judgeLivesAt = offThread("lives", async (context, ids: readonly string[], asOf: number) =>
  judgeLives(await loadFacts(context, asOf, ids), ids),
);

/** By ID, the state of each error of the latest window, the costliest first, and of each that has an issue or a fix. */
export const findCurrentLives = oncePerAnswer(
  async (context: Context, asOf?: number): Promise<Lives> =>
    unpackLives(
      await (asOf === undefined ? findJudgement("life", await askLives(context)) : judgeCurrent(context, asOf)),
    ),
  keyOfWhole,
);

export const lifeOf = (
  { config, tracker, asOf }: Pick<Facts, "config" | "tracker" | "asOf">,
  id: string,
  judged: LifeJudgement,
  fixes: JudgedFix[],
): Life => ({ ...judged, id, issues: findIssuesOfError(id, tracker, config, asOf ?? Infinity), fixes });

/** One for each ID. */
export async function findLives(context: Context, ids: readonly string[], asOf?: number): Promise<Life[]> {
  if (ids.length === 0) return [];
  const facts = await loadFacts(context, undefined, ids);
  const { config, tracker, history } = facts;
  const isStored = asOf === undefined && (history.complete || history.lagsAt !== null);
  const current = isStored ? await findCurrentLives(context) : {};
  const others = ids.filter((id) => !Object.hasOwn(current, id));
  const judged = asOf === undefined ? await judgeLives(facts, others) : await judgeLivesAt(context, others, asOf);
  const byId = new Map(others.map((id, index) => [id, judged[index]!]));
  const fixesOf = await fixFinder(context, config.changes, tracker, ids, asOf);
  return ids.map((id) => lifeOf({ config, tracker, asOf }, id, byId.get(id) ?? current[id]!, fixesOf(id)));
}
