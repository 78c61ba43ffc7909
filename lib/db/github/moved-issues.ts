import type { Config } from "@/lib/config";
import { keyOf, parseIssueUrl, type Numbered } from "@/lib/domain/issue/issue";
import { database, writeTransaction, type Database } from "../client";
import { readSetting, writeSetting } from "../settings";

const MOVED = "movedIssues";

async function readMoves(db: Database): Promise<Map<string, Numbered>> {
  return new Map(JSON.parse((await readSetting(db, MOVED)) ?? "[]") as [string, Numbered][]);
}

/** Where each transferred issue is now, by the `keyOf` of each name that it had. */
export const findMovedIssues = async (): Promise<Map<string, Numbered>> => readMoves(await database());

export function saveIssueMove(from: Numbered, { repo, number }: Numbered): Promise<void> {
  return writeTransaction(async (db) => {
    const moves = (await readMoves(db)).set(keyOf(from), from);
    for (const [key, to] of moves) if (keyOf(to) === keyOf(from)) moves.set(key, { repo, number });
    moves.delete(keyOf({ repo, number }));
    await writeSetting(db, MOVED, JSON.stringify([...moves]));
  });
}

/** The config, with each error's issue under its present name. */
export async function withMovedIssues(config: Config): Promise<Config> {
  if (!config.errors.some(({ issue }) => issue)) return config;
  const moves = await findMovedIssues();
  const errors = config.errors.map((error) => {
    const name = parseIssueUrl(error.issue ?? "");
    const to = name && moves.get(keyOf(name));
    return to ? { ...error, issue: new URL(`/${to.repo}/issues/${to.number}`, error.issue).href } : error;
  });
  return { ...config, errors };
}
