import { setImmediate as letOthersRun } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { distinct } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { MASK_VERSION, maskSecrets, secretMask, type Mask } from "@/lib/base/mask";
import { secretVariables } from "@/lib/base/secrets";
import { database, writeTransaction, type Database } from "@/lib/db/client";
import { dropErrorWords } from "@/lib/db/derived/error-words";
import { noteCommitsChanged } from "@/lib/db/github/commits";
import { noteIssuesChanged } from "@/lib/db/github/issues";
import { newVersion } from "@/lib/db/jobs";
import { databaseLocation } from "@/lib/db/location";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { nameHashOf, testIdOf, withoutHook, withoutLabels } from "@/lib/domain/run/test-identity";
import { RunMask } from "../store/mask-runs";
import { databaseProblem } from "../store/run-writer";
import { maskReport, packReport, unpackReport } from "../upload/stored-report";

/** The setting that holds the version of the rules, and then the variables whose values were looked for. */
const MASKED_BY = "secretsMaskedBy";
/** The setting that says that SQLite's file may still hold what was masked. */
const HAS_TRACES = "secretsLeftTraces";
const ROWS_AT_ONCE = 200;

/** Masks what was stored by older rules, or by a process that did not know one of this one's secrets. The errors of
 * changed failures are left marked as outdated, so that regrouping follows and their links lead on. */
export async function maskStored(): Promise<void> {
  const db = await database();
  const [version = 0, ...known] = (await readSetting(db, MASKED_BY))?.split(" ") ?? [];
  const variables = distinct([...(Number(version) < MASK_VERSION ? [] : known), ...secretVariables()]);
  if (Number(version) >= MASK_VERSION && variables.length === known.length) return;
  const mask = secretMask();
  // Failures go first, since their errors' titles may quote their tests' names.
  for (const step of [maskFailures, maskTests, maskRuns, maskSettings, maskUploads, maskThreads, maskCommits, maskRest])
    await step(db, mask);
  if (await readSetting(db, HAS_TRACES)) await wipeFreePages(db);
  await writeTransaction(async (tx) => {
    await tx.setting.deleteMany({ where: { key: HAS_TRACES } });
    await writeSetting(tx, MASKED_BY, [MASK_VERSION, ...variables].join(" "));
  });
}

async function wipeFreePages(db: Database): Promise<void> {
  if (databaseLocation().dialect !== "sqlite") return;
  await db.$executeRawUnsafe("VACUUM").catch((cause: unknown) => Promise.reject(databaseProblem(cause)));
  await db.$queryRawUnsafe("PRAGMA wal_checkpoint(TRUNCATE)");
}

/** Goes through a table a page at a time, and saves the rows for which `change` gives another object. */
async function rewrite<Row>(
  pageAfter: (last: Row | undefined) => Promise<Row[]>,
  change: (row: Row) => Row | Promise<Row>,
  save: (tx: Database, row: Row, was: Row) => Promise<unknown>,
): Promise<void> {
  for (let rows = await pageAfter(undefined); rows.length > 0; rows = await pageAfter(rows.at(-1))) {
    const changed: [Row, Row][] = [];
    for (const was of rows) {
      const row = await change(was);
      if (row !== was) changed.push([row, was]);
    }
    await letOthersRun();
    if (changed.length === 0) continue;
    await writeTransaction(async (tx) => {
      for (const [row, was] of changed) await save(tx, row, was);
      await tx.job.updateMany({ data: { revision: newVersion() } });
      await dropErrorWords(tx);
      await tx.judgement.deleteMany();
      await writeSetting(tx, HAS_TRACES, "true");
    });
  }
}

const byId = (last?: { id: number }) =>
  ({ where: { id: { gt: last?.id ?? 0 } }, orderBy: { id: "asc" }, take: ROWS_AT_ONCE }) as const;
const byRun = (last?: { runId: number }) =>
  ({ where: { runId: { gt: last?.runId ?? 0 } }, orderBy: { runId: "asc" }, take: ROWS_AT_ONCE }) as const;
/** For a table that is small enough to be read at once. */
const whole =
  <Row>(read: () => Promise<Row[]>) =>
  async (last: Row | undefined) =>
    last ? [] : read();

function maskFailures(db: Database, mask: Mask): Promise<void> {
  const select = { id: true, errorId: true, message: true, case: { select: { name: true } } } as const;
  const retitled = new Set<string>();
  return rewrite<{ id: number; errorId: string; message: string; case: { name: string } | null }>(
    (last) => db.failure.findMany({ ...byId(last), select }),
    (row) => maskSecrets(row, mask),
    async (tx, { id, errorId, message, case: test }, was) => {
      await tx.failure.updateMany({ where: { id, message: was.message }, data: { message } });
      if (!retitled.has(errorId)) await retitle(tx, errorId, labelFailure(message, test?.name ?? null).title, retitled);
    },
  );
}

/** A title may hold a piece of a secret, which no rule would know. So it is replaced, as are those of the errors that
 * lead to it, and its quotes in the news. */
async function retitle(tx: Database, id: string, title: string, done: Set<string>): Promise<void> {
  done.add(id);
  const { title: former } = await tx.storedError.findUniqueOrThrow({ where: { id } });
  await tx.storedError.update({ where: { id }, data: { title, rulesVersion: 0 } });
  const asJson = (text: string) => JSON.stringify(text).slice(1, -1);
  for (const notice of former && former !== title ? await tx.notice.findMany() : []) {
    const told = JSON.stringify(notice.news);
    if (!told.includes(asJson(former))) continue;
    const news: unknown = JSON.parse(told, (key, value: unknown) =>
      ["title", "detail"].includes(key) ? String(value).replaceAll(former, () => title) : value,
    );
    await tx.notice.update({ where: { id: notice.id }, data: { news: news as object } });
  }
  for (const moved of await tx.storedError.findMany({ where: { movedTo: id } }))
    if (!done.has(moved.id)) await retitle(tx, moved.id, title, done);
}

/** A test takes the ID that its next run will have, and keeps its former one for links. */
function maskTests(db: Database, mask: Mask): Promise<void> {
  return rewrite<Awaited<ReturnType<Database["testCase"]["findFirstOrThrow"]>>>(
    (last) => db.testCase.findMany(byId(last)),
    (row) => maskSecrets(row, mask),
    async (tx, { id, suite, classname, name }, was) => {
      const identity =
        was.testId === testIdOf(was.classname, was.name) ? was.name : withoutLabels(withoutHook(was.name));
      const testId = testIdOf(withoutHook(classname), mask(identity));
      const data = { suite, classname, name, nameHash: nameHashOf(name), testId };
      const isMoved = testId !== was.testId;
      const formerTestId = was.formerTestId ?? (isMoved ? was.testId : null);
      const { count } = await tx.testCase.updateMany({
        where: { id, suite: was.suite, classname: was.classname, name: was.name },
        data: { ...data, formerTestId },
      });
      // A row has room for one former ID.
      if (count > 0 && isMoved && formerTestId !== was.testId) {
        const hash = shortHash([was.hash, was.testId]);
        await tx.testCase.create({ data: { ...data, hash, imported: was.imported, formerTestId: was.testId } });
      }
    },
  );
}

async function maskRuns(db: Database, mask: Mask): Promise<void> {
  const texts = { description: true, context: true, rerunCommand: true, url: true, repo: true, branch: true } as const;
  await rewrite<{ id: number; labels: unknown }>(
    (last) => db.run.findMany({ ...byId(last), select: { id: true, labels: true, ...texts } }),
    (row) => maskSecrets(row, mask),
    (tx, { id, ...data }) => tx.run.updateMany({ where: { id }, data: data as object }),
  );
  await rewrite<{ runId: number }>(
    (last) => db.runDetail.findMany({ ...byRun(last), select: { runId: true, reports: true, warnings: true } }),
    (row) => maskSecrets(row, mask),
    (tx, { runId, ...data }) => tx.runDetail.updateMany({ where: { runId }, data }),
  );
}

async function maskSettings(db: Database, mask: Mask): Promise<void> {
  await rewrite<{ runId: number }>(
    (last) => db.runSettings.findMany({ ...byRun(last), select: { runId: true, versions: true } }),
    (row) => maskSecrets(row, mask),
    (tx, { runId, ...data }) => tx.runSettings.updateMany({ where: { runId }, data }),
  );
  await rewrite(
    whole(() => db.settingList.findMany()),
    (row) => maskSecrets(row, mask),
    (tx, { settings }, { hash }) =>
      tx.settingList.updateMany({ where: { hash }, data: { settings: settings as object } }),
  );
}

function maskCommits(db: Database, mask: Mask): Promise<void> {
  return rewrite(
    whole(() => db.branchCommit.findMany({ select: { repo: true, sha: true, title: true, files: true } })),
    (row) => maskSecrets(row, mask),
    async (tx, { title, files }, { repo, sha }) => {
      await tx.branchCommit.updateMany({ where: { repo, sha }, data: { title, files } });
      await noteCommitsChanged(tx);
    },
  );
}

function maskUploads(db: Database): Promise<void> {
  const mask = new RunMask();
  return rewrite<{ runId: number; hash: string; report: Uint8Array<ArrayBuffer> }>(
    (last) =>
      db.uploadPart.findMany({
        where: last && {
          runId: { gte: last.runId },
          OR: [{ runId: { gt: last.runId } }, { hash: { gt: last.hash } }],
        },
        orderBy: [{ runId: "asc" }, { hash: "asc" }],
        take: ROWS_AT_ONCE / 10,
      }),
    async (part) => {
      // Retention leaves a part empty.
      if (part.report.length === 0) return part;
      const stored = unpackReport(part.report);
      const masked = await maskReport(stored, mask);
      return isDeepStrictEqual(masked, stored) ? part : { ...part, report: packReport(masked) };
    },
    (tx, { runId, hash, report }) => tx.uploadPart.updateMany({ where: { runId, hash }, data: { report } }),
  );
}

async function maskThreads(db: Database, mask: Mask): Promise<void> {
  type Table = {
    findMany(query: object): Promise<{ repo: string; number: number }[]>;
    updateMany(query: object): Promise<unknown>;
  };
  for (const table of ["issue", "linkedPull", "pullRequest"] as const) {
    const select = { repo: true, number: true, title: true, ...(table === "issue" && { body: true }) };
    await rewrite(
      whole(() => (db[table] as Table).findMany({ select })),
      (row) => maskSecrets(row, mask),
      async (tx, { repo, number, ...data }) => {
        await (tx[table] as Table).updateMany({ where: { repo, number }, data });
        await noteIssuesChanged(tx);
      },
    );
  }
}

async function maskRest(db: Database, mask: Mask): Promise<void> {
  await rewrite(
    whole(() => db.storedError.findMany({ select: { id: true, title: true } })),
    (row) => maskSecrets(row, mask),
    (tx, { id, title }) => tx.storedError.updateMany({ where: { id }, data: { title } }),
  );
  await rewrite(
    whole(() => db.notice.findMany({ select: { id: true, news: true } })),
    (row) => maskSecrets(row, mask),
    (tx, { id, news }) => tx.notice.updateMany({ where: { id }, data: { news: news as object } }),
  );
  await rewrite(
    whole(() => db.declaredChange.findMany({ select: { id: true, definition: true } })),
    (row) => maskSecrets(row, mask),
    (tx, { definition }, { id }) =>
      tx.declaredChange.updateMany({ where: { id }, data: { definition: definition as object } }),
  );
  // Only an upload's job is renamed, since a sync finds its own by their names.
  await rewrite(
    whole(() => db.job.findMany({ where: { source: null }, select: { id: true, name: true } })),
    (row) => maskSecrets(row, mask),
    async (tx, { id, name }) => {
      const isTaken = (await tx.job.count({ where: { name, id: { not: id } } })) > 0;
      await tx.job.updateMany({ where: { id }, data: { name: isTaken ? `${name} (${id})` : name } });
    },
  );
}
