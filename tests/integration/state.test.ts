import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import Ajv from "ajv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { copiesAmong, spareCopies } from "@/ingest/state/copies";
import { DatabaseRelease } from "@/ingest/state/release";
import { restoreState, saveState } from "@/ingest/state/state";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { loadConfig } from "@/lib/config";
import { database, disconnect, writeTransaction } from "@/lib/db/client";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { flakeproof } from "../support/cli";
import { newDatabaseUrl, ROOT } from "../support/database";
import { startReleases } from "../support/releases-stand-in";
import { runAt, storeRuns } from "../support/stored-runs";

const REPO = "acme/dashboard";
const PRISMA = path.join(ROOT, "prisma");

/** Each machine has a database of its own, which holds one note. */
async function fixture() {
  const github = await startReleases(REPO);
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", "write");
  onTestFinished(() => void (github.close(), vi.unstubAllEnvs()));
  const hangs = { transferTimeout: undefined };
  const release = () => new DatabaseRelease(REPO, { firstRetryDelay: 1, ...hangs });
  async function machine() {
    const url = await newDatabaseUrl();
    const on =
      (work) =>
      async (...args) => {
        await disconnect();
        process.env.DATABASE_URL = url;
        return work(...args);
      };
    return {
      url,
      restore: on((options) => restoreState(PRISMA, release(), options)),
      save: on((options) => saveState(PRISMA, release(), options)),
      store: on(storeRuns),
      forget: on((job, build?) => forgetRuns({ job, build }, loadConfig())),
      write: on((note) => writeTransaction((db) => writeSetting(db, "note", note))),
      read: on(async () => readSetting(await database(), "note")),
    };
  }
  async function runAndWrite(note) {
    const run = await machine();
    await run.restore();
    await run.write(note);
    return run;
  }
  async function savedNote() {
    github.faults = hangs.transferTimeout = undefined;
    const run = await machine();
    await run.restore();
    return run.read();
  }
  const failOn = (kind, fault, times = Infinity) => {
    if (fault === "silence" || fault === "stall") hangs.transferTimeout = 200;
    github.faults = (request) => (request.kind === kind && times-- > 0 ? fault : undefined);
  };
  return { github, machine, runAndWrite, savedNote, failOn };
}

let firstCopy;

/** A fixture whose release holds one copy, with the note "old". */
async function savedFixture() {
  const made = await fixture();
  const { github, runAndWrite } = made;
  if (firstCopy) {
    const { id } = github.addRelease({ tag_name: "flakeproof-database", draft: true });
    github.addAsset(id, firstCopy.name, firstCopy.bytes);
  } else await (await runAndWrite("old")).save();
  firstCopy ??= github.assets[0];
  return made;
}

test("a first run makes a draft, and later runs find it among many releases and keep three copies", async () => {
  const { github, machine, savedNote } = await fixture();
  const run = await machine();
  expect(await run.restore()).toBeNull();
  expect(github.releases).toMatchObject([{ tag_name: "flakeproof-database", draft: true }]);
  github.addAsset(github.releases[0].id, "notes.txt", Buffer.from("Someone else's"));
  for (let minor = 0; minor < 101; minor++) github.addRelease({ tag_name: `v1.${minor}` });
  for (const note of ["a", "b", "c", "d"]) {
    await run.write(note);
    await run.save();
  }
  expect(await savedNote()).toBe("d");
  expect(github.releases).toHaveLength(102);
  expect(github.names().map((name) => name.slice(0, 15))).toEqual([
    "notes.txt",
    "database-000002",
    "database-000003",
    "database-000004",
  ]);

  const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  const { paths, components } = JSON.parse(readFileSync(file, "utf8"), (_, value) =>
    value?.nullable === true && (!value.type || value.enum) ? { ...value, nullable: undefined } : value,
  );
  const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false });
  ajv.addSchema({ paths, components }, "github");
  for (const [kind, route, method] of [
    ["releases", "", "get"],
    ["create", "", "post"],
    ["assets", "/{release_id}/assets", "get"],
    ["upload", "/{release_id}/assets", "post"],
  ]) {
    const { status, answer } = github.requests.findLast((request) => request.kind === kind);
    const pointer = encodeURIComponent(`/repos/{owner}/{repo}/releases${route}`.replaceAll("/", "~1"));
    const validate = ajv.getSchema(
      `github#/paths/${pointer}/${method}/responses/${status}/content/application~1json/schema`,
    );
    expect(validate(answer) || validate.errors, `the stand-in's ${kind}`).toBe(true);
  }
});

test("the last copy of each of seven days stays, and a later run's upload is left alone", () => {
  const asset = (id, day, state = "uploaded") => ({
    id,
    state,
    name: `database-${id}-202606${day}T000000Z-0123abcd.gz`,
  });
  const days = [10, 11, 12, 12, 13, 14, 15, 16, 17, 17, 17, 17];
  const assets = [
    ...days.map((day, index) => asset(index + 1, day)),
    asset(0, 10, "starter"),
    asset(13, 17, "starter"),
  ];
  expect(spareCopies(copiesAmong(assets), 12).map(({ id }) => id)).toEqual([9, 3, 1, 0]);
});

describe("a failed restore is never taken for a first run", () => {
  test.each([
    { kind: "releases", fault: 404, says: "404" },
    { kind: "releases", fault: 500, says: "did not answer" },
    { kind: "assets", fault: 404, says: "404" },
    { kind: "asset", fault: 403, says: "contents: write" },
    { kind: "download", fault: 404, says: "404" },
    { kind: "download", fault: 503, says: "did not answer" },
    { kind: "download", fault: "silence", says: "did not answer" },
    { kind: "download", fault: "stall", says: "broke off" },
    { kind: "download", fault: "cut", says: "broke off" },
    { kind: "download", fault: "garbled", says: "checksum" },
  ])("$kind: $fault", async ({ kind, fault, says }) => {
    const { github, machine, failOn } = await savedFixture();
    failOn(kind, fault);
    await expect((await machine()).restore()).rejects.toThrow(new RegExp(`${says}.*Nothing was restored`));
    expect([github.releases.length, github.assets.length]).toEqual([1, 1]);
  });

  test.each([
    { token: "read", status: 1, says: '"contents: write"' },
    { token: "expired", status: 1, says: "Check GITHUB_TOKEN" },
    { token: "", status: 2, says: "Set GITHUB_TOKEN" },
  ])("with the token '$token', which sees no drafts", async ({ token, status, says }) => {
    await savedFixture();
    const env = { GITHUB_TOKEN: token, DATABASE_URL: await newDatabaseUrl() };
    const result = await flakeproof(["state", "restore", "--repo", REPO], { env });
    expect(result).toEqual({ status, stdout: "", stderr: expect.stringContaining(says) });
  });

  test("and one bad download is tried again", async () => {
    const { machine, failOn } = await savedFixture();
    const run = await machine();
    failOn("download", "cut", 1);
    await run.restore();
    expect(await run.read()).toBe("old");
  });
});

describe("a failed save loses nothing older", () => {
  test.each([403, "starter", "garbled", "silence"])("upload: %s", async (fault) => {
    const { runAndWrite, savedNote, failOn } = await savedFixture();
    const run = await runAndWrite("new");
    failOn("upload", fault);
    await expect(run.save()).rejects.toThrow(/^Could not save.*The earlier copies are untouched/);
    expect(await savedNote()).toBe("old");
  });

  test.each(["starter", "lost answer"])("and one %s is got over", async (fault) => {
    const { github, runAndWrite, savedNote, failOn } = await savedFixture();
    const run = await runAndWrite("new");
    failOn("upload", fault, 1);
    await run.save();
    expect(await savedNote()).toBe("new");
    expect(github.assets.filter(({ state }) => state !== "uploaded")).toEqual([]);
  });

  test("and a copy that cannot be deleted is only a warning", async () => {
    const { github, runAndWrite, savedNote, failOn } = await savedFixture();
    github.addAsset(github.releases[0].id, "database-000001-20260601T000000Z-0123abcd.gz", Buffer.alloc(0), "starter");
    const run = await runAndWrite("new");
    failOn("delete", 403);
    expect((await run.save()).warnings).toEqual([expect.stringContaining("left for the next save")]);
    expect(await savedNote()).toBe("new");
  });
});

describe("two runs cannot overwrite each other", () => {
  test("the later save is refused, unless it is forced", async () => {
    const { runAndWrite, savedNote } = await savedFixture();
    const [first, second] = [await runAndWrite("first"), await runAndWrite("second")];
    await first.save();
    await expect(second.save()).rejects.toThrow("not restored from the newest copy");
    expect(await savedNote()).toBe("first");
    await second.save({ force: true });
    expect(await savedNote()).toBe("second");
  });

  test("a run that was overtaken during its upload withdraws", async () => {
    const { github, runAndWrite, savedNote } = await savedFixture();
    const [slow, quick] = [await runAndWrite("slow"), await runAndWrite("quick")];
    github.faults = async ({ kind }) => {
      if (kind !== "upload") return;
      github.faults = undefined;
      await flakeproof(["state", "save"], {
        env: { DATABASE_URL: quick.url, GITHUB_REPOSITORY: REPO, GITHUB_TOKEN: "write" },
      });
    };
    await expect(slow.save()).rejects.toThrow("not restored from the newest copy");
    expect([await savedNote(), github.assets.length]).toEqual(["quick", 2]);
  });

  test("a database that started empty is not saved over one that it never saw", async () => {
    const { github, runAndWrite, savedNote } = await savedFixture();
    const hidden = github.releases.splice(0);
    const run = await runAndWrite("from nothing");
    github.releases.push(...hidden);
    await expect(run.save()).rejects.toThrow("not restored from the newest copy");
    expect(await savedNote()).toBe("old");
  });
});

test("a save that loses most runs is refused unless it is forced, however many newer ones it has", async () => {
  const { github, machine } = await fixture();
  const days = (job, ...numbers) => numbers.map((number) => runAt(job, number));
  const first = await machine();
  await first.restore();
  await first.store([...days("small", 1), ...days("large", 2, 3, 4)]);
  await first.save();

  const run = await machine();
  await run.restore();
  await run.forget("small");
  await run.save();
  await run.forget("*");
  await expect(run.save()).rejects.toThrow(/lost 3 of the 3 runs.*earlier copies are untouched/);
  await run.store(days("large", 5, 6, 7, 8));
  await expect(run.save()).rejects.toThrow("lost 3 of the 3 runs");
  expect(github.assets).toHaveLength(2);
  await run.store(days("large", 2, 3));
  await run.save();
  await run.forget("*");
  expect((await run.save({ force: true })).rows.Run).toBe(0);
});

test("a release that someone published is read, but is given no new copy", async () => {
  const { github, runAndWrite, savedNote } = await savedFixture();
  const [published] = github.releases;
  published.draft = false;
  expect(await savedNote()).toBe("old");
  const { warnings } = await (await runAndWrite("new")).save();
  expect(warnings).toEqual([expect.stringContaining("Delete the published release")]);
  expect(github.assets.filter(({ release }) => release === published.id)).toHaveLength(1);
  expect(await savedNote()).toBe("new");
});
