import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { loadEvidence } from "@/lib/answers/change-case";
import { askLives } from "@/lib/answers/lives";
import { askOnsets, askSuspicions } from "@/lib/answers/onsets";
import { askOutages } from "@/lib/answers/outages";
import { askUsualRegressions } from "@/lib/answers/regressions";
import { askStatuses } from "@/lib/answers/statuses";
import { findJudgements, inputsOf, type Asked, type Question } from "@/lib/answers/stored";
import { askVerdicts, stampOfSurroundings } from "@/lib/answers/verdicts";
import { watchedConfig } from "@/lib/answers/watched";
import { shortHash } from "@/lib/base/hash";
import { asOneAnswer } from "@/lib/base/one-answer";
import type { Config } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { database, writeTransaction } from "@/lib/db/client";
import { deleteJudgements, findJudgedInputs, packJudgement, saveJudgements } from "@/lib/db/derived/judgements";
import { DERIVATION, findDerivedState, rulesAsText } from "@/lib/db/derived/state";
import { findCommitsVersion } from "@/lib/db/github/commits";
import { findTracker } from "@/lib/db/github/issues";
import { findDataStamp } from "@/lib/db/notices";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { historyRules, loadWholeHistory } from "@/lib/history";
import { JUDGE_VERSION } from "@/lib/judge/rules";

const ANSWERS_AT_ONCE = 100;
/** The setting that holds `findInputsStamp` as it was when every answer was last stored. */
const JUDGED_FOR = "judgedFor";

/** A text that changes with the inputs of any answer. It reads no history. */
export async function findInputsStamp(context: Context): Promise<string> {
  const [config, { recorded }] = [await watchedConfig(context), await findDerivedState()];
  return shortHash([
    [JUDGE_VERSION, historyRules(config.variants), rulesAsText(recorded ?? config), config],
    [await findDataStamp(), (await findTracker()).factsVersion, await findCommitsVersion()],
    await stampOfSurroundings({ context, config }),
  ]);
}

/** Asks the judge whatever has had its inputs changed, and stores the answers. A sync that is under way stores those on
 * all jobs when it has done, unless `isInterim` says that readers are to have some until then. */
export function storeJudgements(config: Config, { isInterim = false } = {}): Promise<void> {
  const derivation = randomUUID();
  const context = { config, now: Date.now(), ...(isInterim && { mayLag: true, derivation }) };
  const store = (question: Question, asked: readonly Asked<unknown>[]) =>
    storeDue(question, isInterim ? asked.map(unhurried) : asked);
  // The answers are all on the same runs, whatever is stored meanwhile.
  return asOneAnswer(async () => {
    const stamp = await findInputsStamp(context);
    if (!isInterim && stamp === (await readSetting(await database(), JUDGED_FOR))) return;
    const [history, watched] = [await loadWholeHistory(context), await watchedConfig(context)];
    const evidence = await loadEvidence(context, watched.changes);
    const written = [
      await store("status", await askStatuses(context, history)),
      await store("verdict", await askVerdicts(evidence, watched.changes)),
    ];
    if (!history.complete && !isInterim) return;
    const hasJobs = history.jobs.length > 0;
    written.push(
      await store("life", hasJobs ? [await askLives(context)] : []),
      await store("outage", hasJobs ? [await askOutages(context)] : []),
      await store("regression", hasJobs ? await askUsualRegressions(context) : []),
      await store("onset", hasJobs ? await askOnsets(context) : []),
      await store("suspicion", hasJobs ? [await askSuspicions(context)] : []),
    );
    await writeTransaction(async (db) => {
      if (written.includes(true)) await writeSetting(db, DERIVATION, derivation);
      await writeSetting(db, JUDGED_FOR, isInterim ? "" : stamp);
    });
  });
}

/** Readers share this thread, and the sync the machine, so each answer is followed by as long a rest. */
const unhurried = (asked: Asked<unknown>): Asked<unknown> => ({
  ...asked,
  async judge() {
    const start = performance.now();
    const answer = await asked.judge();
    await sleep(performance.now() - start);
    return answer;
  },
});

/** Says whether any was out of date. No transaction is held while they are judged, and an answer that is out of date
 * again by then is simply not used. */
async function storeDue(question: Question, asked: readonly Asked<unknown>[]): Promise<boolean> {
  const stored = await findJudgedInputs(question);
  const due = asked.filter((one) => stored.get(one.subject) !== inputsOf(one));
  for (let start = 0; start < due.length; start += ANSWERS_AT_ONCE) {
    const some = due.slice(start, start + ANSWERS_AT_ONCE);
    const rows = (await findJudgements(question, some)).map((answer, index) =>
      packJudgement(question, {
        subject: some[index]!.subject,
        inputs: inputsOf(some[index]!),
        text: JSON.stringify(answer),
      }),
    );
    await writeTransaction((db) => saveJudgements(db, question, rows));
  }
  for (const { subject } of asked) stored.delete(subject);
  if (stored.size > 0) await writeTransaction((db) => deleteJudgements(db, question, [...stored.keys()]));
  return due.length > 0;
}
