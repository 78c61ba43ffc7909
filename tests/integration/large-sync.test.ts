import { setTimeout as sleep } from "node:timers/promises";
import { writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { storeProject } from "@/bench/pages-database";
import { inventProject, SIZE } from "@/bench/pages-project";
import { storeHistories } from "@/ingest/derive/histories";
import { storeJudgements } from "@/ingest/derive/judgements";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { HOUR, toIso } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { writeTransaction } from "@/lib/db/client";
import { getError } from "@/lib/reports/failure/errors";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { startServe } from "../support/running-command";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const NOW = Date.now() - 3 * HOUR;
const project = inventProject(NOW, { ...SIZE, repos: 2, jobs: 12, runs: 10_500, failures: 3000, commonErrors: 30 });
const { name: job, repo, branch } = project.jobs.find((one) => one.type === "periodic" && one.brokenFrom > NOW);

const onPull = project.runs.findLast(({ pull }) => pull !== null);
const pullPath = `/pulls/${onPull.job.repo}/${onPull.pull}`;

let minutes = 0;
const store = (failureText) =>
  storeRuns([runAt(job, 0, { buildId: `new-${++minutes}`, at: NOW + minutes * 60_000, repo, branch, failureText })], {
    tidy: false,
  });
const setSyncing = (syncingUntil) =>
  writeTransaction((db) =>
    db.source.upsert({
      where: { url: "logs" },
      create: { url: "logs", lastAttemptAt: new Date(), syncingUntil },
      update: { syncingUntil },
    }),
  );

async function boardSays() {
  const { complete, failing } = await getJson("/board");
  return { complete, streak: failing.find((row) => row.job === job)?.streak ?? 0 };
}

beforeAll(async () => {
  await freshDatabase();
  setConfig({ sources: [] });
  await storeProject(project);
});

test("during a sync a large project is shown as it was last stored, says so, and catches up", async () => {
  await store(null);
  await storeHistories(loadConfig());
  await storeJudgements(loadConfig());
  await setSyncing(new Date(Date.now() + HOUR));
  expect(await boardSays()).toEqual({ complete: true, streak: 0 });

  await store("the disk is full");
  expect((await getJson(`/jobs/${job}`)).status).toMatchObject({ kind: "failing", runs: 1 });
  expect(await boardSays()).toEqual({ complete: false, streak: 0 });
  const [[error], [failed]] = [(await getJson("/errors")).items, (await getJson("/tests")).items];
  const subjects = [`/errors/${error.id}`, `/tests/${failed.id}`].flatMap((one) => [one, `${one}/runs`]);
  for (const path of [
    "/errors",
    "/tests",
    ...subjects,
    "/variants",
    "/variants/runs?label=os=linux",
    "/digest",
    "/jobs",
    "/search?q=ready",
    pullPath,
  ])
    expect([path, (await getJson(path)).complete]).toEqual([path, false]);
  const [{ id }] = (await getJson(`/errors?job=${job}&q=disk`)).items;
  expect(await getJson(`/errors/${id}`)).toMatchObject({ title: "the disk is full", runs: 1, state: "new" });

  await storeHistories(loadConfig());
  await store("the disk is full");
  await storeJudgements(loadConfig(), { isInterim: true });
  expect(await boardSays()).toEqual({ complete: false, streak: 1 });
  expect((await getJson("/errors?state=new&q=disk")).items).toMatchObject([{ id, runs: 1 }]);

  await setSyncing(null);
  expect(await boardSays()).toEqual({ complete: true, streak: 2 });
  expect((await getJson(pullPath)).complete).toBe(true);
});

test("a verdict and a job never lag, and an error whose state may lag says so", async () => {
  for (let hit = 0; hit < 8; hit++) await store("the moon is full");
  const mergedAt = toIso(NOW + minutes * 60_000 + 1000);
  for (let pass = 0; pass < 30; pass++) await store(null);
  const [{ id }] = (await getJson("/errors?q=moon")).items;
  setConfig({ sources: [], changes: [{ id: "fix", repo, branch, mergedAt, error: id }] });
  await tidyDatabase(loadConfig());
  await setSyncing(new Date(Date.now() + HOUR));
  expect(await getJson(`/errors/${id}`)).toMatchObject({ state: "gone", complete: true });

  for (let hit = 0; hit < 4; hit++) await store("the moon is full");
  expect((await getJson("/changes/fix")).overall.answer).toBe("came-back");
  expect((await getJson(`/jobs/${job}`)).status).toMatchObject({ kind: "failing", runs: 4 });
  expect(await getJson(`/jobs?q=${job}`)).toMatchObject({ items: [{ status: { kind: "passing" } }], complete: false });
  expect(await getJson(`/errors/${id}`)).toMatchObject({ runs: 12, complete: false });
  expect(await getJson(`/errors?job=${job}`)).toMatchObject({ complete: false });
  expect(await getError(currentContext(), { id })).toMatchObject({ state: "returned", complete: true });
  await setSyncing(null);
  setConfig({ sources: [] });
  await tidyDatabase(loadConfig());
});

test("a witness's earlier runs, stored in a sync, move a verdict's side before at once", async () => {
  const start = NOW - 200 * HOUR;
  const run = (name, hour, isHit) =>
    runAt(name, hour, {
      ...{ buildId: String(hour * 10), at: start + hour * HOUR, repo: "acme/sun", branch: "main" },
      failureText: isHit ? "the sun is out" : null,
    });
  const own = Array.from({ length: 44 }, (_, hour) => run("own", hour, hour < 10 && hour % 2 === 1));
  await storeRuns([...own, run("witness", 0.1, true)]);
  const [{ id }] = (await getJson("/errors?q=sun")).items;
  const mergedAt = toIso(start + 13.9 * HOUR);
  setConfig({ sources: [], changes: [{ id: "sun", repo: "acme/sun", mergedAt, error: id, jobs: ["own"] }] });
  await tidyDatabase(loadConfig());
  await setSyncing(new Date(Date.now() + HOUR));
  expect((await getJson("/changes/sun")).overall).toMatchObject({ answer: "gone", before: { hits: 5, runs: 14 } });

  // They show that the error had ended four hours before the merge.
  const hours = Array.from({ length: 68 }, (_, index) => (index + 1) / 5);
  await storeRuns(
    hours.map((hour) => run("witness", hour, hour < 9.5)),
    { tidy: false },
  );
  expect((await getJson("/changes/sun")).overall).toMatchObject({ answer: "undecided", before: { hits: 0, runs: 4 } });
  await setSyncing(null);
  setConfig({ sources: [] });
  await tidyDatabase(loadConfig());
});

test("a server's answer is not made from runs that only its judging thread still keeps to", async () => {
  await setSyncing(new Date(Date.now() + HOUR));
  const server = await startServe();
  await server.ask("/api/v1/search?q=moon");
  await store("the tide is high");
  await storeHistories(loadConfig());
  expect((await server.ask("/api/v1/errors?state=new&q=tide")).json()).toMatchObject({
    items: [{ title: "the tide is high" }],
    complete: true,
  });
  await setSyncing(null);
});

test("the judging thread answers as the serving thread would", async () => {
  const server = await startServe(["--no-sync"], { config: { sources: [] } });
  const asOf = toIso(NOW - 24 * HOUR);
  for (const address of [`/board?asOf=${asOf}`, `/branches/${branch}?asOf=${asOf}`, "/search?q=did+not+become"])
    expect((await server.ask(`/api/v1${address}`)).json()).toEqual(await getJson(address));

  const csv = await server.ask(`/api/v1/jobs/${job}/runs?format=csv`);
  const stored = project.runs.filter((run) => run.job.name === job).length + minutes;
  expect(csv.text.trim().split("\n")).toHaveLength(1 + stored);
  const again = { headers: { "if-none-match": csv.headers.etag } };
  expect((await server.ask(`/api/v1/jobs/${job}/runs?format=csv`, again)).status).toBe(304);

  for (const page of ["/", "/api/v1/board"]) {
    const missing = await server.ask(`${page}?repo=no/such&asOf=${asOf}`);
    expect([missing.status, missing.text]).toEqual([404, expect.stringContaining("is of the repo")]);
  }
});

test("a page and the API do not take each other's figures for another declared outage", async () => {
  const withOutage = (from, to) => ({
    sources: [],
    outages: [{ from: toIso(NOW + from * 60_000), to: toIso(NOW + to * 60_000), text: "Down", jobs: [job] }],
  });
  const first = minutes + 1;
  for (const text of ["the well is dry", "the well is dry", "the rope is short"]) await store(text);
  setConfig(withOutage(first, first + 1.5));
  const server = await startServe();
  await server.ask(`/errors?job=${job}`);
  writeFileSync(process.env.FLAKEPROOF_CONFIG, JSON.stringify(withOutage(first + 2, first + 2.5)));
  const titles = (await server.ask(`/api/v1/errors?job=${job}`)).json().items.map(({ title }) => title);
  expect([titles.includes("the well is dry"), titles.includes("the rope is short")]).toEqual([true, false]);
});

test("a server that is stopped while it tidies exits 0", async () => {
  for (const wait of [550, 700, 850]) {
    const server = await startServe();
    await store(`the wait is ${"long ".repeat(wait / 50)}`);
    await sleep(wait);
    expect([await server.stop(), server.logs().filter(({ level }) => level !== "info")]).toEqual([0, []]);
  }
});
