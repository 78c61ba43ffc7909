import type { Config } from "@/lib/config";
import { configSchema } from "@/lib/config/schema";
import { database, type Database } from "../client";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { readSetting } from "../settings";
import { jsonRows, selectLists, timeCell } from "../sql";

/** The setting that holds the rules of the last config file that was applied. */
export const DERIVED_WITH = "derivedWith";
/** The setting that holds a hash of the rules that group failures and, until all follow them, the last that does. */
export const GROUPED_BY = "failuresGroupedBy";

/** The setting that takes a new value whenever histories and the answers on them have been stored. */
export const DERIVATION = "derivation";

/** The part of a config that shapes what is stored. */
export type Rules = Pick<Config, "aliases" | "errors" | "variants">;

export const rulesAsText = ({ aliases, errors, variants }: Rules): string =>
  JSON.stringify({
    aliases,
    errors,
    variants: variants.map(({ job, test, otherwise }) => ({ job: job?.source, test: test?.source, otherwise })),
  });

let lastParsed: { text: string; rules: Rules } | undefined;

function parseRules(text: string): Rules {
  if (lastParsed?.text !== text) {
    const { aliases, errors, variants } = configSchema.parse(JSON.parse(text));
    lastParsed = { text, rules: { aliases, errors, variants } };
  }
  return lastParsed.rules;
}

export async function findRecordedRules(db: Database): Promise<Rules | undefined> {
  const text = await readSetting(db, DERIVED_WITH);
  return text === undefined ? undefined : parseRules(text);
}

/** A config file's own rules. A process without a file takes the database's, so that it undoes nobody's. */
export async function withRulesInForce(db: Database, config: Config): Promise<Config> {
  if (!config.isBuiltIn) return config;
  return { ...config, ...((await findRecordedRules(db)) ?? { aliases: await findAliasesInUse(db) }) };
}

/** Where no rules are recorded, the runs still show which aliases filed them. */
const findAliasesInUse = async (db: Database): Promise<Rules["aliases"]> => Object.fromEntries(await findFilings(db));

/** Each former name that runs have, with the first and the last job that holds some. It steps through an index from
 * name to name, and so reads no run. */
export async function findFilings(db: Database): Promise<[formerJob: string, job: string][]> {
  const after = (name: string) => `(SELECT min("formerJob") FROM "Run" WHERE "formerJob" > ${name})`;
  const holders = ["min", "max"].map((end) => `(SELECT ${end}("jobId") FROM "Run" WHERE "formerJob" = former)`);
  const source = `(WITH RECURSIVE names(former) AS (
      SELECT ${after("''")} UNION ALL SELECT ${after("former")} FROM names WHERE former IS NOT NULL)
    SELECT former, name FROM names CROSS JOIN "Job" WHERE id IN (${holders})) filed`;
  return (await selectLists<[[string, string]]>(db, [jsonRows(["former, name"], source)]))[0];
}

export interface DerivedState {
  recorded: Rules | undefined;
  isRegrouping: boolean;
  derivation: string;
  syncs: { syncingUntil: number | null; lastSyncAt: number | null; runsLeft: number }[];
}

/** Whether a source's sync was still going at a time. One that dies is taken to go on until its lease ends. */
export const isSyncingAt = ({ syncingUntil, lastSyncAt }: DerivedState["syncs"][number], time: number): boolean =>
  (syncingUntil ?? lastSyncAt ?? 0) > time;

/** What other processes are doing to the stored runs. It is one query, since every answer across jobs asks. */
export const findDerivedState = oncePerAnswer(async (): Promise<DerivedState> => {
  const [settings, sources] = await selectLists<[[string, string], [number | null, number | null, number]]>(
    await database(),
    [
      jsonRows(["key, value"], `"Setting" WHERE key IN ('${DERIVED_WITH}', '${GROUPED_BY}', '${DERIVATION}')`),
      jsonRows([timeCell('"syncingUntil"'), timeCell('"lastSyncAt"'), '"runsFound" - "runsDone"'], '"Source"'),
    ],
  );
  const {
    [DERIVED_WITH]: rules,
    [GROUPED_BY]: grouped = "",
    [DERIVATION]: derivation = "",
  } = Object.fromEntries(settings);
  return {
    recorded: rules === undefined ? undefined : parseRules(rules),
    derivation,
    isRegrouping: grouped.includes(" "),
    syncs: sources.map(([syncingUntil, lastSyncAt, runsLeft]) => ({ syncingUntil, lastSyncAt, runsLeft })),
  };
});
