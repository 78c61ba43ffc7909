import { setImmediate as letOthersRun } from "node:timers/promises";
import { database, writeTransaction } from "@/lib/db/client";
import { addErrorWords, findFailureTexts, findWordsCovered } from "@/lib/db/derived/error-words";
import { findErrorTitles } from "@/lib/db/failures";
import { wordsOf } from "@/lib/domain/failure/matching";

const FAILURES_AT_ONCE = 1000;
const READ_BETWEEN_PAUSES = 100;

/** Adds the words of the failures that were stored since the last time, and of their errors' titles. A search reads
 * those failures in full until then. */
export async function storeErrorWords(): Promise<void> {
  for (;;) {
    const covered = await findWordsCovered(await database());
    const failures = await findFailureTexts(covered.upTo, FAILURES_AT_ONCE);
    if (failures.length === 0) return;
    const errors = new Map<string, { words: Set<string>; lastFailureId: number }>();
    for (const [index, { id, errorId, message }] of failures.entries()) {
      // A server does this between its requests.
      if (index % READ_BETWEEN_PAUSES === 0) await letOthersRun();
      const { words = new Set<string>() } = errors.get(errorId) ?? {};
      for (const word of wordsOf(message)) words.add(word);
      errors.set(errorId, { words, lastFailureId: id });
    }
    // A title changes only with a new failure, or with a regrouping, which drops all words.
    for (const [id, title] of await findErrorTitles(errors.keys()))
      for (const word of wordsOf(title)) errors.get(id)!.words.add(word);
    await writeTransaction(async (db) => {
      const now = await findWordsCovered(db);
      // Otherwise another process did these first, or has regrouped or deleted failures.
      if (now.upTo === covered.upTo && now.version === covered.version) await addErrorWords(db, errors);
    });
  }
}
