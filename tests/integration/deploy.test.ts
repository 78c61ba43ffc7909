import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { deploySite } from "@/ingest/state/deploy";
import { DatabaseRelease } from "@/ingest/state/release";
import { restoreState } from "@/ingest/state/state";
import { flakeproof } from "../support/cli";
import { freshDatabase, ROOT, temporaryFolder } from "../support/database";
import { writeFiles } from "../support/folders";
import { startRepository } from "../support/repository-stand-in";

const REPO = "acme/dashboard";
const PATIENCE = { firstRetryDelay: 1, transferTimeout: 1000, longestWait: 300 };

function siteOf(files) {
  const folder = temporaryFolder();
  writeFiles(folder, { "404.html": "Not here", ...files });
  return folder;
}

async function fixture() {
  const github = await startRepository(REPO);
  for (const [name, value] of Object.entries({ ...github.env, GITHUB_TOKEN: "write" })) vi.stubEnv(name, value);
  onTestFinished(() => void (github.close(), vi.unstubAllEnvs()));
  function deploy(stamp, patience = {}) {
    const artifact = github.artifacts.push(siteOf({ "stamp.txt": `${stamp}\n` }));
    return deploySite({ repo: REPO, artifact, stamp }, { ...PATIENCE, ...patience });
  }
  const liveStamp = async () => (await (await fetch(`${github.siteUrl}/stamp.txt`)).text()).trim();
  return { github, deploy, liveStamp };
}

test("every deployment goes live, by a commit of its own that keeps no earlier one", async () => {
  const { github, deploy, liveStamp } = await fixture();
  await deploy("1");
  github.statuses.push("syncing_files", "deployment_attempt_error");
  await deploy("2", { longestWait: 60_000 });
  expect([await liveStamp(), github.statuses]).toEqual(["2", []]);
  const [first, second] = github.commits.values();
  expect(second).toMatchObject({ tree: first.tree, parents: [] });
});

test.each([
  { name: "Pages keeps the old files", state: { isFrozen: true }, says: /reported success.*still does not show/ },
  { name: "the site is down", state: { isFrozen: true, live: 503 }, says: /could not be read \(HTTP 503\)/ },
  { name: "the deployment fails", state: { statuses: ["deployment_failed"] }, says: /"deployment_failed"/ },
  { name: "it never ends", state: { statuses: Array(999).fill("syncing_files") }, says: /still says "syncing_files"/ },
  { name: "a rule protects the branch", fault: ["new branch", 422], says: /branch flakeproof-deployed.*No rule/ },
  { name: "the token may not deploy", fault: ["deploy", 403], says: /"pages: write"/ },
  { name: "the runner gives no identity", fault: ["identity", "silence"], says: /broke off/ },
])("it is an error if $name", async ({ state, fault = [], says }) => {
  const { github, deploy } = await fixture();
  Object.assign(github, { live: siteOf({ "stamp.txt": "1" }), ...state });
  github.faults = ({ kind }) => (kind === fault[0] ? fault[1] : undefined);
  await expect(deploy("2")).rejects.toThrow(says);
});

test("a site behind a sign-in is deployed, and said not to have been read back", async () => {
  const { github, deploy } = await fixture();
  Object.assign(github, { isPublic: false, isFrozen: true, live: 401 });
  expect((await deploy("1")).warnings).toEqual([expect.stringContaining("not read back")]);
});

describe("with no saved copy", () => {
  const DASHBOARD = { "api/v1/openapi.json": JSON.stringify({ info: { title: "flakeproof" } }) };
  async function restore(github, options = {}) {
    await freshDatabase();
    const release = new DatabaseRelease(REPO, PATIENCE);
    return restoreState(path.join(ROOT, "prisma"), release, { siteUrl: () => github.siteUrl, ...options });
  }

  test.each([
    { name: "an earlier run deployed", state: () => ({ branch: "a".repeat(40) }), says: "an earlier run published" },
    { name: "the site shows a dashboard", state: () => ({ live: siteOf(DASHBOARD) }), says: "shows a dashboard" },
    { name: "the site is down", state: () => ({ live: 503 }), says: "HTTP 503" },
    { name: "the site hangs", state: () => ({ live: "silence" }), says: "could not be read" },
  ])("a run stops if $name, and so does the next, until one starts afresh", async ({ state, says }) => {
    const { github } = await fixture();
    Object.assign(github, state());
    for (let run = 0; run < 2; run++) await expect(restore(github)).rejects.toThrow(new RegExp(`${says}.*--afresh`));
    expect(await restore(github, { afresh: true })).toBeNull();
  });

  test("someone else's site is no sign of data", async () => {
    const { github } = await fixture();
    github.live = siteOf({ "index.html": "Our docs" });
    expect(await restore(github)).toBeNull();
  });

  test("a workflow that names no site has the config's", async () => {
    const { github } = await fixture();
    github.live = siteOf(DASHBOARD);
    const cwd = siteOf({ "flakeproof.yaml": `publicUrl: ${github.siteUrl}` });
    const result = await flakeproof(["state", "restore", "--repo", REPO], { cwd, env: { GITHUB_TOKEN: "write" } });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("shows a dashboard") });
  });
});
