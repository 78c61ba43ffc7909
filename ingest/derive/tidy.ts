import type { Config } from "@/lib/config";
import { database } from "@/lib/db/client";
import { withRulesInForce } from "@/lib/db/derived/state";
import { withMovedIssues } from "@/lib/db/github/moved-issues";
import { applyAliases } from "./aliases";
import { storeErrorWords } from "./error-words";
import { followEdits } from "./follow-edits";
import { storeHistories } from "./histories";
import { storeJudgements } from "./judgements";
import { identifyTests } from "./identify-tests";
import { linkErrors } from "./link-errors";
import { linkImportedTests } from "./link-imports";
import { maskStored } from "./mask-stored";
import { tellNamesakesApart } from "./namesakes";
import { regroupFailures } from "./regroup-failures";
import { recordRules } from "./rules";

/** Brings all that is derived from stored runs up to date, and returns warnings. It writes nothing when nothing has
 * changed, and is safe to interrupt and to run in several processes at once. Never call it in a request.
 *
 * Making a job's history takes all of its runs and tests, so a command that adds one run may leave that to the next
 * reader, server or sync. */
export async function tidyDatabase(config: Config, { leavesHistories = false } = {}): Promise<string[]> {
  const warnings = [...(await applyRules(config)), ...(await tellNamesakesApart())];
  const inForce = await withRulesInForce(await database(), config);
  if (!leavesHistories) await storeHistories(inForce);
  if ((await followEdits(inForce)) && !leavesHistories) await storeHistories(inForce);
  await linkErrors(await withMovedIssues(inForce));
  await storeErrorWords();
  if (!leavesHistories) await storeJudgements(config);
  return warnings;
}

/** The part that answers depend on: where runs are filed, what is masked and how failures are grouped. The rest only saves time. */
export async function applyRules(given: Config): Promise<string[]> {
  const config = await withRulesInForce(await database(), given);
  const warnings = await applyAliases(config);
  await identifyTests();
  await maskStored();
  await recordRules(config);
  await linkImportedTests();
  await regroupFailures(config);
  return warnings;
}
