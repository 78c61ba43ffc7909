import { createReadStream, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { restoreBackup } from "@/ingest/backup/restore";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { lookForNews } from "@/ingest/notify/look";
import { shortHash } from "@/lib/base/hash";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { disconnect } from "@/lib/db/client";
import { openConnection } from "@/lib/db/connection";
import { databaseLocation } from "@/lib/db/location";
import { migrate } from "@/lib/db/migrate";
import { findLastLook, findNewestNotices, saveLook } from "@/lib/db/notices";
import { getJson, setConfig } from "../support/api";
import { freshDatabase, newDatabaseUrl, ROOT, temporaryFolder } from "../support/database";
import { storeRuns } from "../support/stored-runs";
import { ERROR, iso, runs } from "../support/stories";

const PRISMA = path.join(ROOT, "prisma");
/** Each released commit synced the same invented job, daily from 1 March 2026, and wrote a database and a backup. Its
 * runs went FPFFPFPPPPPA, where F failed the test "scales" and A was aborted. */
const RELEASED = path.join(ROOT, "tests/fixtures/released");
/** The IDs that those releases put in links. */
const [ERROR_ID, TEST_ID] = ["19b339530824", "08a61f3295c7fdd2"];

afterEach(() => vi.unstubAllEnvs());

describe.each(readdirSync(RELEASED))("what %s wrote", (release) => {
  async function openDatabase() {
    const copy = path.join(temporaryFolder(), "released.db");
    writeFileSync(copy, gunzipSync(readFileSync(path.join(RELEASED, release, "flakeproof.db.gz"))));
    process.env.DATABASE_URL = `file:${copy}`;
    await migrate(PRISMA);
  }

  async function restore() {
    const file = path.join(RELEASED, release, "backup.gz");
    process.env.DATABASE_URL = await newDatabaseUrl();
    await restoreBackup(PRISMA, { name: file, input: createReadStream(file) }, { force: false });
  }

  test.each([
    ["database", openDatabase],
    ["backup", restore],
  ])("opens whole from its %s, and is judged by today's rules", async (_, open) => {
    await disconnect();
    await open();
    setConfig({
      changes: [{ id: "fix", jobs: ["synthetic-e2e"], mergedAt: "2026-03-06T12:00Z", error: "disk is full" }],
    });
    await tidyDatabase(loadConfig());
    const { items } = await getJson("/jobs/synthetic-e2e/runs");
    expect(
      items
        .map(({ outcome }) => outcome[0].toUpperCase())
        .reverse()
        .join(""),
    ).toBe("FPFFPFPPPPPA");
    expect(await getJson(`/errors/${ERROR_ID}`)).toMatchObject({ runs: 4, synthetic: true });
    expect(await getJson(`/tests/${TEST_ID}`)).toMatchObject({ name: "scales", passed: 7, failed: 4 });
    expect((await getJson("/changes/fix")).overall).toMatchObject({
      before: { hits: 4, runs: 6 },
      after: { hits: 0, runs: 5 },
    });
  });
});

test("names that a release did not record are kept until a process has the config file", async () => {
  await disconnect();
  const copy = path.join(temporaryFolder(), "named.db");
  writeFileSync(copy, gunzipSync(readFileSync(path.join(RELEASED, "ec9f0a1/flakeproof.db.gz"))));
  process.env.DATABASE_URL = `file:${copy}`;
  const file = await openConnection(databaseLocation());
  await file.run(`INSERT OR REPLACE INTO Setting VALUES ('failuresGroupedUpTo', '${shortHash([["Disk", "disk"]])} 4');
    UPDATE ErrorGroup SET title = 'Disk'`);
  await file.close();
  await migrate(PRISMA);
  const titleAfterTidying = async () => {
    await tidyDatabase(loadConfig());
    return (await getJson(`/errors/${ERROR_ID}`)).title;
  };
  vi.stubEnv("FLAKEPROOF_CONFIG", "");
  expect(await titleAfterTidying()).toBe("Disk");
  setConfig({ errors: [{ name: "Full disk", pattern: "disk" }] });
  expect(await titleAfterTidying()).toBe("Full disk");
});

test("what today's rules judge differently is no news, though a later run is", async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([...runs(-12, "PPPPPPXXX"), ...runs(-12, "P".repeat(9), { job: "ci-other" })]);
  await lookForNews(currentContext(), false);
  // An earlier release took runs that ended in error for green, and recorded no version of its rules.
  await saveLook({ ...(await findLastLook()), rules: undefined, stamp: "", streaks: {} }, []);
  await storeRuns(runs(-3, "E", { job: "ci-other" }));
  await lookForNews(currentContext(), false);
  const told = (await findNewestNotices(10)).map(({ news }) => news.title);
  expect(told.sort()).toEqual([`New error: ${ERROR}`, "ci-other is failing"]);
});

test("a link that was frozen under earlier rules keeps its runs, and says what is judged differently", async () => {
  await freshDatabase();
  setConfig({ changes: [{ id: "fix", jobs: ["ci-*"], mergedAt: iso(-10.5), error: ERROR }] });
  await storeRuns(runs(-30, "EP".repeat(10) + "SSSSP"));
  const today = (await getJson("/changes/fix")).frozen;
  const earlier = `${today.split("-")[0]}-${shortHash(["merge", "own"]).slice(0, 5)}`;
  await storeRuns(runs(-4, "PP"));
  const overallAt = async (frozen) => (await getJson(`/changes/fix?frozen=${frozen}`)).overall;
  const after = { hits: 0, runs: 1, unreached: 4 };
  expect(await overallAt(today)).toMatchObject({ after, notes: [] });
  expect(await overallAt(earlier)).toMatchObject({
    after,
    notes: [expect.stringMatching(/earlier rules.*could not have had/)],
  });
});
