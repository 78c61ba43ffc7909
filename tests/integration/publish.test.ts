import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { flakeproof, spawnFlakeproof } from "../support/cli";
import { newDatabaseUrl, temporaryFolder } from "../support/database";
import { contentsOf, writeFiles } from "../support/folders";
import { sha } from "../support/github-stand-in";
import { junit, prowBucket } from "../support/prow-bucket";
import { pullFixture, REPO } from "../support/pull-fixture";

const URL = "https://example.org/some/repo";

async function project(config = {}) {
  const cwd = temporaryFolder();
  const options = { cwd, env: { DATABASE_URL: await newDatabaseUrl() } };
  writeFiles(cwd, { "flakeproof.yaml": JSON.stringify(config), "junit.xml": junit({ boots: "the disk is full" }) });
  const run = (...args) => flakeproof(args, options);
  return {
    cwd,
    options,
    run,
    site: path.join(cwd, "site"),
    publish: (...flags) => spawnFlakeproof(["publish", "site", "--url", URL, ...flags], options),
  };
}

test("odd names stay inside the folder and apart, and a failed run leaves that site whole", async () => {
  const { cwd, run, site, publish } = await project({ publicUploads: true });
  const jobs = {
    "../../up": "~2e.~2f..~2fup",
    "a/b c": "a~2fb~20c",
    "a~2fb~20c": "a~7e2fb~7e20c",
    "index.html": "index~2ehtml",
  };
  for (const job of Object.keys(jobs))
    expect(await run("upload", "junit.xml", "--job", job, "--build", "1", "--result", "failed")).toMatchObject({
      status: 0,
    });
  writeFiles(site, { CNAME: "example.org" });
  const around = readdirSync(cwd);

  const { status, stderr } = await publish();
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining("Warning") });
  const files = contentsOf(site);
  for (const [job, name] of Object.entries(jobs)) {
    expect(files[`jobs/${name}/index.html`]).toContain(`href="/some/repo/jobs/${name}/runs/1/"`);
    expect(JSON.parse(files[`api/v1/jobs/${name}.json`]).name).toBe(job);
  }
  expect(files.CNAME).toBe("example.org");
  expect(readdirSync(cwd)).toEqual(around);

  const megabytes = Object.values(files).reduce((sum, { length }) => sum + length, 0) / 1e6;
  const failed = await publish("--max-mb", String(Math.floor(megabytes)));
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("To narrow it") });
  expect(contentsOf(site)).toEqual(files);
});

test("a source that the config calls private is published only if asked", async () => {
  const { site, publish } = await project({ sources: [{ url: "gs://inner", private: true }] });
  expect(await publish()).toMatchObject({ status: 2, stderr: expect.stringMatching(/gs:..inner.*--include-private/) });
  expect(existsSync(site)).toBe(false);
  expect(await publish("--include-private")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("the site is empty"),
  });
  expect(contentsOf(site)["index.html"]).toContain("No runs are stored.");
});

test("a source that only the command line called private is refused too", async () => {
  const { cwd, run, publish } = await project();
  const bucket = prowBucket(cwd, "inner");
  bucket.addRun({ job: "e2e", at: "2026-03-01T00:00:00Z" });
  expect(await run("sync", bucket.folder, "--private")).toMatchObject({ status: 0 });
  expect(await publish()).toMatchObject({ status: 2, stderr: expect.stringContaining("inner is private") });
});

test("uploads that the config does not call public are named, and nothing is written", async () => {
  const { run, site, publish } = await project({ publicUploads: ["open-*"] });
  for (const job of ["open-e2e", "inner-e2e"])
    await run("upload", "junit.xml", "--job", job, "--build", "1", "--result", "failed");
  const { status, stderr } = await publish();
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringMatching(/Runs of inner-e2e were.*publicUploads/),
  });
  expect(existsSync(site)).toBe(false);
});

test.runIf(existsSync("/dev/full"))("a full disk is a message, and leaves the folder as it was", async () => {
  const { cwd, site, options } = await project();
  writeFiles(site, { CNAME: "example.org" });
  writeFiles(cwd, {
    "full-disk.cjs": `const fs = require("node:fs"), write = fs.writeFileSync;
      fs.writeFileSync = (file, ...rest) => write(String(file).includes(".flakeproof-work") ? "/dev/full" : file, ...rest);`,
  });
  const env = { ...options.env, NODE_OPTIONS: "--require ./full-disk.cjs" };
  const { status, stderr } = await spawnFlakeproof(["publish", "site", "--url", URL], { cwd, env });
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringMatching(/no space left.*\nNothing was published/),
  });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(contentsOf(site)).toEqual({ CNAME: "example.org" });
});

test.each([[[]], [["--url", "example.org/repo"]], [["--url", "https://example.org/a?b"]]])(
  "the address %j is refused before anything is written",
  async (flags) => {
    const { run, site } = await project();
    expect(await run("publish", "site", ...flags)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--url https"),
    });
    expect(existsSync(site)).toBe(false);
  },
);

test("a comment's links and chart are published, although its PR is beyond --pulls", async () => {
  const { github, addRun, addOthers, sync } = await pullFixture({ comments: [REPO], publicUrl: URL, staticSite: true });
  github.pulls.set(7, { head: sha("head of 7"), labels: ["kind/flake"] });
  addOthers("ffpffp", { ago: 10 });
  addRun({ pull: 7, ago: 5 });
  addRun({ pull: 8, ago: 4 });
  await sync();
  await followUp();
  const site = path.join(temporaryFolder(), "site");
  expect(await spawnFlakeproof(["publish", site, "--pulls", "1", "--runs", "1"])).toMatchObject({ status: 0 });
  const linked = [...github.comments[0].body.matchAll(/\(https:\/\/example\.org\/some\/repo([^)?#]+)/g)];
  const files = linked.map(([, link]) => link.replace(/\/$/, "/index.html"));
  expect(files).toEqual(expect.arrayContaining([expect.stringMatching(/\.svg$/), `/pulls/${REPO}/7/index.html`]));
  expect(files.filter((file) => !existsSync(site + file))).toEqual([]);
});
