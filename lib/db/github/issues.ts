import { randomUUID } from "node:crypto";
import { groupBy } from "@/lib/base/collections";
import { followUpFinder } from "@/lib/domain/issue/follow-ups";
import {
  keyOf,
  type ErrorLink,
  type Issue,
  type IssueEvent,
  type LinkedPull,
  type Mentions,
  type Numbered,
} from "@/lib/domain/issue/issue";
import { database, memoryOf, writeTransaction, type Database } from "../client";
import { oncePerAnswer } from "@/lib/base/one-answer";
import { writeSetting } from "../settings";

/** These settings take a new value whenever GitHub's facts, or the links made from them, change. */
const FACTS_VERSION = "issuesVersion";
const LINKS_VERSION = "errorLinksVersion";

export const noteIssuesChanged = (db: Database): Promise<void> => writeSetting(db, FACTS_VERSION, randomUUID());

const toTime = (date: Date | null) => date && date.getTime();
const toDate = (time: number | null) => (time === null ? null : new Date(time));

/** All that is stored of issues and of the PRs around them, less the issues' bodies. */
export type Tracker = Awaited<ReturnType<typeof readTracker>>;

async function readTracker(db: Database, factsVersion: string) {
  const issues = (await db.issue.findMany({ omit: { body: true, signs: true } })).map((row): Issue => ({
    ...row,
    openedAt: row.openedAt.getTime(),
    closedAt: toTime(row.closedAt),
    updatedAt: row.updatedAt.getTime(),
    assignees: row.assignees?.split(" ").filter(Boolean),
    events: row.events as IssueEvent[],
  }));
  const pulls = (await db.linkedPull.findMany()).map((row): LinkedPull => ({
    ...row,
    openedAt: row.openedAt.getTime(),
    closedAt: toTime(row.closedAt),
    mergedAt: toTime(row.mergedAt),
    updatedAt: row.updatedAt.getTime(),
    mentions: row.mentions as Mentions,
  }));
  const links = (await db.errorLink.findMany({ orderBy: [{ errorId: "asc" }, { number: "desc" }] })) as ErrorLink[];
  return {
    factsVersion,
    issues: new Map(issues.map((issue) => [keyOf(issue), issue])),
    pulls: new Map(pulls.map((pull) => [keyOf(pull), pull])),
    links,
    linksOfError: groupBy(links, ({ errorId }) => errorId),
    followUpsOf: followUpFinder(pulls),
  };
}

/** A process reads it again only when it has changed. */
export const findTracker = oncePerAnswer(async (): Promise<Tracker> => {
  const db = await database();
  const settings = await db.setting.findMany({ where: { key: { in: [FACTS_VERSION, LINKS_VERSION] } } });
  const [facts = "", links = ""] = [FACTS_VERSION, LINKS_VERSION].map(
    (name) => settings.find(({ key }) => key === name)?.value,
  );
  const memory = await memoryOf("tracker", (): { last?: { version: string; tracker: Tracker } } => ({}));
  const version = `${facts} ${links}`;
  if (memory.last?.version !== version) memory.last = { version, tracker: await readTracker(db, facts) };
  return memory.last.tracker;
});

export interface IssueFacts {
  /** An issue keeps its stored events unless new ones are given. */
  issues?: readonly (Omit<Issue, "events"> & { body: string; events?: IssueEvent[] })[];
  pulls?: readonly LinkedPull[];
  /** Issues and PRs that no longer concern any error. */
  dropped?: readonly Numbered[];
}

export async function saveIssueFacts({ issues = [], pulls = [], dropped = [] }: IssueFacts): Promise<void> {
  if (issues.length + pulls.length + dropped.length === 0) return;
  const datesOf = (facts: Pick<Issue, "openedAt" | "closedAt" | "updatedAt">) => ({
    openedAt: new Date(facts.openedAt),
    closedAt: toDate(facts.closedAt),
    updatedAt: new Date(facts.updatedAt),
  });
  const rowOf = ({ repo, number }: Numbered) => ({
    where: { repo_number: { repo, number } },
    select: { number: true },
  });
  await writeTransaction(async (db) => {
    for (const issue of issues) {
      const row = { ...issue, ...datesOf(issue), assignees: issue.assignees?.join(" ") };
      await db.issue.upsert({ ...rowOf(issue), create: { ...row, events: issue.events ?? [] }, update: row });
    }
    for (const pull of pulls) {
      const row = { ...pull, ...datesOf(pull), mergedAt: toDate(pull.mergedAt) };
      await db.linkedPull.upsert({ ...rowOf(pull), create: row, update: row });
    }
    for (const { repo, number } of dropped) {
      await db.issue.deleteMany({ where: { repo, number } });
      await db.linkedPull.deleteMany({ where: { repo, number } });
    }
    await noteIssuesChanged(db);
  });
}

export function saveIssueEvents({ repo, number }: Numbered, events: IssueEvent[]): Promise<void> {
  return writeTransaction(async (db) => {
    await db.issue.updateMany({ where: { repo, number }, data: { events } });
    await noteIssuesChanged(db);
  });
}

/** By `keyOf`: each issue's body, and what was last found of it. */
export async function findIssueTexts(): Promise<Map<string, { body: string; signs: unknown }>> {
  const db = await database();
  const rows = await db.issue.findMany({ select: { repo: true, number: true, body: true, signs: true } });
  return new Map(rows.map((row) => [keyOf(row), row]));
}

export function saveIssueSigns(found: readonly (Numbered & { signs: object })[]): Promise<void> {
  return writeTransaction(async (db) => {
    for (const { repo, number, signs } of found)
      await db.issue.updateMany({ where: { repo, number }, data: { signs } });
  });
}

export function replaceErrorLinks(links: readonly ErrorLink[]): Promise<void> {
  return writeTransaction(async (db) => {
    await db.errorLink.deleteMany();
    await db.errorLink.createMany({ data: [...links] });
    await writeSetting(db, LINKS_VERSION, randomUUID());
  });
}

/** The errors that these runs had. */
export async function findErrorsOfRuns(buildIds: readonly string[]) {
  if (buildIds.length === 0) return [];
  const db = await database();
  const runs = await db.run.findMany({
    where: { buildId: { in: [...buildIds] } },
    select: { buildId: true, job: { select: { name: true } }, failures: { select: { errorId: true } } },
  });
  return runs.flatMap(({ buildId, job, failures }) =>
    failures.map(({ errorId }) => ({ job: job.name, buildId, errorId })),
  );
}

export async function findNewestFailureId(): Promise<number> {
  return (await (await database()).failure.aggregate({ _max: { id: true } }))._max.id ?? 0;
}

/** The errors that have a failure with a higher ID than this. */
export async function findErrorsSince(failureId: number): Promise<string[]> {
  const errors = await (await database()).failure.groupBy({ by: ["errorId"], where: { id: { gt: failureId } } });
  return errors.map(({ errorId }) => errorId);
}
