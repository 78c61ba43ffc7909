import { chmodSync, copyFileSync, createReadStream, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { backUpToFile } from "@/ingest/backup/backup-file";
import { restoreBackup } from "@/ingest/backup/restore";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { getJson } from "../support/api";
import { flakeproof } from "../support/cli";
import { newDatabaseUrl, ROOT, temporaryFolder } from "../support/database";
import { findBreaks } from "../support/openapi-breaks";
import { DATA } from "../support/shared-data";

const PRISMA = path.join(ROOT, "prisma");
const RELEASED = path.join(DATA, "released");
const changelog = readFileSync(path.join(ROOT, "CHANGELOG.md"), "utf8").replace(/\s+/g, " ");
const releases = existsSync(RELEASED) ? readdirSync(RELEASED) : [];
if (releases.length === 0) test.skip(`what was released still works: ${RELEASED} is absent`, () => {});

async function restore(file) {
  await disconnect();
  process.env.DATABASE_URL = await newDatabaseUrl();
  await restoreBackup(PRISMA, { name: file, input: createReadStream(file) }, { force: false });
}

describe.each(releases)("what %s released", (release) => {
  const fileOf = (name) => path.join(RELEASED, release, name);
  const offered = JSON.parse(readFileSync(fileOf("offered.json"), "utf8"));

  async function openDatabase() {
    await disconnect();
    const copy = path.join(temporaryFolder(), "released.db");
    copyFileSync(fileOf("flakeproof.db"), copy);
    chmodSync(copy, 0o644);
    process.env.DATABASE_URL = `file:${copy}`;
    await migrate(PRISMA);
  }

  async function moveDatabase() {
    await openDatabase();
    const file = path.join(temporaryFolder(), "backup");
    await backUpToFile(PRISMA, file);
    await restore(file);
  }

  /** Each ID's error or test, with the runs that it failed in. */
  async function followLinks() {
    const links = [...offered.errors.map((id) => `/errors/${id}`), ...offered.tests.map((id) => `/tests/${id}`)];
    const runsOf = async (link) => (await getJson(`${link}/runs?limit=1000`)).items.map(({ buildId }) => buildId);
    const found = new Map();
    for (const link of links) found.set(link, { ...(await getJson(link)), builds: await runsOf(link) });
    return found;
  }

  // A backup is restored into PostgreSQL where the tests have a server.
  test.each([
    ["its database", openDatabase],
    ["its backup", () => restore(fileOf("backup.gz"))],
    ["a new backup of its database", moveDatabase],
  ])("%s opens whole, and every link leads to its failures after they are regrouped", async (_, open) => {
    vi.stubEnv("FLAKEPROOF_CONFIG", "");
    await open();
    const before = await followLinks();
    expect(await flakeproof(["digest"])).toMatchObject({ status: 0, stderr: "" });

    const outcomes = {};
    for (const { name } of (await getJson("/jobs")).items) {
      const { passed, failed, excluded } = (await getJson(`/jobs/${name}?from=2000-01-01`)).window;
      outcomes[name] = [passed, failed, excluded.aborted, excluded.error, excluded.running, excluded.lost].join("/");
    }
    expect(outcomes).toEqual(offered.outcomes);
    for (const [link, { builds, complete }] of await followLinks()) {
      const shared = before.get(link).builds.filter((build) => builds.includes(build));
      expect({ link, complete, sharesRuns: shared.length > 0 }).toEqual({ link, complete: true, sharesRuns: true });
    }
  });

  test("every command keeps its flags, but for those whose going the changelog names", async () => {
    for (const [command, flags] of Object.entries(offered.flags)) {
      const { stdout } = await flakeproof([command, "--help"]);
      const listed = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
      const kept = flags.filter((flag) => !changelog.includes(`\`${command} ${flag}\` is removed`));
      expect(listed, command).toEqual(expect.arrayContaining(kept));
    }
  });

  test("the API offers all that it did, but for the fields whose going the changelog names", async () => {
    const released = JSON.parse(readFileSync(fileOf("openapi.json"), "utf8"));
    const today = await getJson("/openapi.json");
    // A field is named with what holds it, such as `jobs[].advice` or `change.declared`, so that no namesake goes too.
    const removed = [...changelog.matchAll(/`([^`\s]+\.\w+)` is removed/g)].map(([, field]) => field);
    const fieldOf = (said) =>
      said.replace(/ is (gone|now optional)$/, "").replace(/^\/changes\b.* application\/json(\.items\[\])?/, ".change");
    const isNamed = (said) => removed.some((field) => fieldOf(said).endsWith(`.${field}`));
    expect(findBreaks(released, today).filter((said) => !isNamed(said))).toEqual([]);

    delete today.paths[Object.keys(today.paths)[0]];
    delete today.components.schemas.Error.properties.firstSeen;
    expect(findBreaks(released, today)).toEqual(
      expect.arrayContaining([expect.stringMatching(/get is gone/), expect.stringMatching(/firstSeen is gone/)]),
    );
  });
});
