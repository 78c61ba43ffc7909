import { loadEvidence } from "@/lib/answers/change-case";
import { askLives, loadFacts } from "@/lib/answers/lives";
import { askOnsets } from "@/lib/answers/onsets";
import { askOutages } from "@/lib/answers/outages";
import { askRegressions } from "@/lib/answers/regressions";
import { askStandings } from "@/lib/answers/standings";
import { findJudgements, inputsOf, type Asked, type Question } from "@/lib/answers/stored";
import { askVerdicts } from "@/lib/answers/verdicts";
import type { Config } from "@/lib/config";
import { writeTransaction } from "@/lib/db/client";
import { deleteJudgements, findJudgedInputs, packJudgement, saveJudgements } from "@/lib/db/derived/judgements";

const ANSWERS_AT_ONCE = 100;

/** Asks the judge whatever has had its inputs changed, and stores the answers. */
export async function storeJudgements(config: Config): Promise<void> {
  const context = { config, now: Date.now() };
  const facts = await loadFacts(context);
  const { jobs, history, config: watched } = facts;
  await store("standing", await askStandings(context, history, jobs));
  await store("verdict", await askVerdicts(await loadEvidence(context, watched.changes, watched), watched.changes));
  // The sync that is under way stores these when it has done.
  if (!history.complete) return;
  await store("life", jobs.length > 0 ? [await askLives(facts)] : []);
  await store("outage", jobs.length > 0 ? [askOutages(context, history, jobs)] : []);
  await store("regression", jobs.length > 0 ? [askRegressions(context, history, jobs)] : []);
  await store("onset", jobs.length > 0 ? await askOnsets(context) : []);
}

/** No transaction is held while they are judged. An answer that is out of date by then is simply not used. */
async function store(question: Question, asked: readonly Asked<unknown>[]): Promise<void> {
  const stored = await findJudgedInputs(question);
  const due = asked.filter((one) => stored.get(one.subject) !== inputsOf(one));
  while (due.length > 0) {
    const some = due.splice(0, ANSWERS_AT_ONCE);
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
}
