import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync, inflateRawSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { storeUpload } from "@/ingest/upload/store-upload";
import { loadConfig } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { saveIssueFacts } from "@/lib/db/github/issues";
import { saveLook } from "@/lib/db/notices";
import { getJson } from "../support/api";
import { flakeproof, spawnFlakeproof } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";
import { contentsOf, writeFiles } from "../support/folders";
import { sha } from "../support/github-stand-in";
import { junit } from "../support/prow-bucket";
import { pullFixture, REPO } from "../support/pull-fixture";
import { startSlack } from "../support/slack-stand-in";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

/** With `off`, this process stores text as the releases before masking did. */
const masking = vi.hoisted(() => ({ off: false }));
vi.mock("@/lib/base/mask", async (original) => {
  const real = await original();
  const secretMask = () => (masking.off ? (text) => text : real.secretMask());
  return { ...real, secretMask, maskSecrets: (value, mask) => (masking.off ? value : real.maskSecrets(value, mask)) };
});

afterEach(() => void (masking.off = false));

/** Every invented secret holds this. It has no digit, so a title would keep it as a word. */
const MARK = "zqxkvwjy";
const token = (letter) => `ghp_${MARK}${letter.repeat(28)}`;
const holdsSecret = (text) => text.toLowerCase().includes(MARK);

/** The database's own files, a backup, and the uploaded files that it keeps deflated. */
async function everythingStored() {
  const backup = path.join(temporaryFolder(), "backup.gz");
  expect(await flakeproof(["backup", backup])).toMatchObject({ status: 0 });
  const file = process.env.DATABASE_URL.replace(/^file:/, "");
  const parts = await (await database()).uploadPart.findMany();
  // Closing a file that SQLite has open drops this process's locks on it, so this comes last.
  return Object.entries({
    backup: gunzipSync(readFileSync(backup)).toString(),
    uploads: parts.map(({ report }) => inflateRawSync(report)).join(),
    files: [file, `${file}-wal`].map((name) => (existsSync(name) ? readFileSync(name, "latin1") : "")).join(),
  });
}
const leaksIn = (entries) => entries.flatMap(([name, text]) => (holdsSecret(text) ? name : []));

test("planted secrets reach no database, backup, site, comment, feed or Slack", { timeout: 180_000 }, async () => {
  const { github, addRun } = await pullFixture({ comments: [REPO], issues: [REPO], publicUploads: true });
  const slack = await startSlack();
  const cwd = temporaryFolder();
  const own = `own-${MARK}`;
  const env = { GITHUB_TOKEN: "personal", FLAKEPROOF_TOKEN: own, FLAKEPROOF_SLACK_WEBHOOK: slack.url };
  const run = async (...args) => expect(await flakeproof(args, { cwd, env })).toMatchObject({ status: 0 });
  for (const ago of [12, 11, 10]) addRun({ ago });
  await run("sync");

  const failures = { [`logs in as ${token("A")}`]: `the registry refused ${token("B")} and ${own}` };
  for (const ago of [5, 4, 3, 2]) addRun({ ago, failures });
  addRun({ pull: 7, ago: 2, failures });
  addRun({ pull: 7, ago: 2, job: "pull-build", log: `error: cannot reach https://ci:${MARK}@db.example/x` });
  github.pulls.set(7, { head: sha("head of 7"), title: `Rotate ${token("C")}`, body: "Fixes #8" });
  github.issues.set(8, { title: `Refused ${token("D")}`, body: `password=${MARK}`, labels: ["kind/flake"] });
  writeFiles(cwd, { [`${token("E")}.xml`]: junit(failures), [`${token("F")}.xml`]: "<testsuite><testcase" });
  await run(
    ...["upload", `${token("E")}.xml`, `${token("F")}.xml`, "--job", `unit ${token("G")}`, "--build", "1"],
    ...["--result", "failed", "--label", `db_password=${MARK}`, "--url", `https://ci.example/1?token=${MARK}1a2b`],
  );
  await run("sync");
  const publish = ["publish", "site", "--url", "https://example.org/ci"];
  expect(await spawnFlakeproof(publish, { cwd, env })).toMatchObject({ status: 0 });

  const site = contentsOf(path.join(cwd, "site"));
  const feed = Object.keys(site).find((file) => /feed/.test(file));
  const told = { comment: github.comments[0].body, slack: slack.messages.join(), feed: site[feed] };
  for (const text of Object.values(told)) expect(text).toMatch(/registry refused \S*hidden/);
  expect(leaksIn([...Object.entries(told), ...Object.entries(site), ...(await everythingStored())])).toEqual([]);
});

test("tests that differ only in a secret are not taken for a retry", async () => {
  await freshDatabase();
  setConfig({});
  const content = Buffer.from(junit({ [`takes ${token("A")}`]: "refused", [`takes ${token("B")}`]: "" }));
  const upload = { job: "unit", build: "1", result: "failed", label: {} };
  await storeUpload(upload, [{ name: "junit.xml", content }], loadConfig());
  expect(await (await database()).failure.findMany({ include: { case: true } })).toMatchObject([
    { flaky: false, case: { name: "takes [hidden]" } },
  ]);
});

test("what an earlier release stored is masked, and its links lead on", async () => {
  await freshDatabase();
  setConfig({});
  const tests = { [`logs in as ${token("A")}`]: `the registry refused password=${MARK}`, boots: "the disk is full" };
  const more = { tests, labels: { key: token("B") }, description: token("C"), warnings: [token("D")] };
  masking.off = true;
  await storeRuns([runAt("e2e", 1, more), runAt("e2e", 2, more)]);
  const upload = { job: `unit ${token("G")}`, build: "1", result: "failed", label: {} };
  await storeUpload(upload, [{ name: "a.xml", content: Buffer.from(junit({ other: token("E") })) }], loadConfig());
  const issue = { repo: REPO, number: 1, url: "", labelled: true, openedAt: 0, closedAt: null, closedAs: null };
  await saveIssueFacts({ issues: [{ ...issue, updatedAt: 0, title: token("F"), body: token("F") }] });
  await tidyDatabase(loadConfig());
  const db = await database();
  const old = await db.failure.findFirst({
    where: { message: { contains: "registry" } },
    include: { case: true, error: true },
  });
  expect(holdsSecret(old.error.title)).toBe(true);
  await saveLook({}, [{ id: "1", toldAt: 1, news: { title: `New error: ${old.error.title}`, detail: token("H") } }]);
  await writeTransaction((tx) => tx.setting.deleteMany({ where: { key: "secretsMaskedBy" } }));
  masking.off = false;

  await storeRuns([runAt("e2e", 3, more)]);
  for (const link of [`/errors/${old.errorId}`, `/tests/${old.case.testId}`])
    expect((await getJson(`${link}/runs`)).items.map(({ buildId }) => buildId)).toEqual(["3", "2", "1"]);
  expect(leaksIn(await everythingStored())).toEqual([]);
});

test("a secret variable that is set later is masked in what is stored", async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([runAt("e2e", 1, { tests: { boots: `the hook refused own-${MARK}` } })]);
  vi.stubEnv("FLAKEPROOF_WEBHOOK_SECRET", `own-${MARK}`);
  await tidyDatabase(loadConfig());
  expect((await getJson("/errors")).items).toMatchObject([{ title: "the hook refused [hidden]" }]);
});
