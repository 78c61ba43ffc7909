import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { saveLook } from "@/lib/db/notices";
import { findPrivateSources } from "@/lib/db/published";
import { newsOfError, newsOfOutage, newsOfRecovery } from "@/lib/render/words/news-words";
import { getFeed } from "@/lib/reports/news/feed";
import { getJson, setConfig } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";
import { runAt, storeRuns } from "../support/stored-runs";

const sync = (url, isPrivate) => syncSources([{ url, private: isPrivate, synthetic: false }], loadConfig());
const forget = (job) => forgetRuns({ job }, loadConfig());

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("a private source counts while any of its runs is stored, although another has since synced their job", async () => {
  const [inner, open] = ["inner", "inner-not"].map((name) => prowBucket(temporaryFolder(), name));
  for (const job of ["e2e", "secret"]) inner.addRun({ job, at: "2026-03-01T00:00:00Z" });
  for (const job of ["e2e", "unit"]) open.addRun({ job, at: "2026-03-02T00:00:00Z" });
  await sync(inner.folder, true);
  await sync(open.folder, false);
  await forget("secret");
  expect(await findPrivateSources()).toEqual([inner.folder]);
  await forget("e2e");
  expect(await findPrivateSources()).toEqual([]);
});

test("a private source that was mistyped, and so gave nothing, does not count", async () => {
  expect(await sync(path.join(temporaryFolder(), "typo"), true)).toMatchObject({ complete: false });
  expect(await findPrivateSources()).toEqual([]);
});

test("the feed stops quoting a job that was forgotten, and its errors", async () => {
  await storeRuns([
    runAt("secret", 1, { tests: { a: "the vault is sealed" } }),
    runAt("secret-not", 1, { tests: { a: "no route" } }),
  ]);
  const errors = (await getJson("/errors")).items;
  const news = [
    ...["secret", "secret-not"].map((job) => newsOfRecovery({ job }, 0, 0)),
    ...errors.map(({ id, title }) => newsOfError("gone", { id, title, jobs: [], firstAt: 0, lastAt: 0, fix: null })),
    ...["secret", "secret-not"].map((job) =>
      newsOfOutage({ from: 0, to: 1, jobs: ["a", job], failedRuns: 2, text: job }),
    ),
  ];
  await saveLook(
    { firstAt: 1 },
    news.map((one, index) => ({ id: String(index), toldAt: 1, news: one })),
  );
  await forget("secret");
  expect((await getFeed()).notices.map((notice) => notice.news.title)).toEqual([
    "secret-not recovered",
    "Error gone: no route",
    "Outage in 2 jobs: secret-not",
  ]);
});
