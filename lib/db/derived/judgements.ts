import { deflateRawSync, inflateRawSync } from "node:zlib";
import { database, inChunks, type Database } from "../client";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { hexCell, jsonArrays, selectArrays, selectJson, timeCell } from "../sql";

/** The judge's answer about one subject, as JSON. */
export interface StoredJudgement {
  subject: string;
  inputs: string;
  text: string;
}

/** By subject, the inputs that each stored answer to a question was made from. */
export async function findJudgedInputs(question: string): Promise<Map<string, string>> {
  return new Map(
    await selectArrays<[string, string]>(["subject, inputs"], '"Judgement" WHERE question = $1', question),
  );
}

/** By subject, the stored answers whose inputs start with those that are wanted. */
export async function findStoredJudgements(question: string, wanted: readonly Omit<StoredJudgement, "text">[]) {
  const rows = await selectArrays<[string, string]>(
    ["subject", hexCell("data")],
    `(SELECT value->>0 AS name, value->>1 AS start FROM ${jsonArrays("$2")}) wanted CROSS JOIN "Judgement"
     WHERE question = $1 AND subject = name AND substr(inputs, 1, length(start)) = start`,
    question,
    JSON.stringify(wanted.map(({ subject, inputs }) => [subject, inputs])),
  );
  return new Map(rows.map(([subject, data]) => [subject, inflateRawSync(Buffer.from(data, "hex")).toString()]));
}

/** Compressing takes a while, so it is done before `saveJudgements` and its transaction begin. */
export const packJudgement = (question: string, { subject, inputs, text }: StoredJudgement) => ({
  ...{ question, subject, inputs },
  data: new Uint8Array(deflateRawSync(text, { level: 1 })),
});

export async function deleteJudgements(db: Database, question: string, subjects: readonly string[]): Promise<void> {
  await inChunks(subjects, async (some) => [
    await db.judgement.deleteMany({ where: { question, subject: { in: some } } }),
  ]);
}

export async function saveJudgements(
  db: Database,
  question: string,
  rows: ReturnType<typeof packJudgement>[],
): Promise<void> {
  await deleteJudgements(
    db,
    question,
    rows.map(({ subject }) => subject),
  );
  await db.judgement.createMany({ data: rows });
}

/** A text that changes with all that GitHub has told of commits and PRs, though not with each time that it was asked. */
export const findGitHubStamp = oncePerAnswer((): Promise<string> => {
  const facts = [
    '(SELECT count(contains) FROM "Ancestry")',
    `(SELECT ${timeCell('max("storedAt")')} FROM "Ancestry")`,
    '(SELECT count("mergedAt") FROM "PullRequest")',
  ];
  return selectJson(facts, "(SELECT 1) one");
});

export const countMergedPulls = oncePerAnswer(async (): Promise<number> =>
  (await database()).pullRequest.count({ where: { mergedAt: { not: null } } }),
);

/** When each PR that is known to have merged did, by `keyOfPull`. */
export async function findMergeTimes(): Promise<Map<string, number>> {
  const columns = ["repo || '#' || number", timeCell('"mergedAt"')];
  return new Map(await selectArrays<[string, number]>(columns, '"PullRequest" WHERE "mergedAt" IS NOT NULL'));
}
