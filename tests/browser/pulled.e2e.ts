import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { expect } from "playwright/test";
import { startActions } from "../support/actions-stand-in";
import { junitOf, zipOf } from "../support/ci-server";
import { sha } from "../support/github-stand-in";
import { startGitLab } from "../support/gitlab-stand-in";
import { test } from "./support";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const HOUR = 3_600_000;
const FLAKE = "timed out waiting for the widget to start";
const BREAK = "error: linker `link.exe` not found";

/** Sixty pushes, twelve hours apart. One leg flakes in every fifth and passes when run again. Another broke eight ago. */
const PUSHES = Array.from({ length: 60 }, (_, index) => ({
  at: Date.now() - (61 - index) * 12 * HOUR,
  flakes: index % 5 === 1,
  isBroken: index >= 52,
}));
const ON_PULL = { at: Date.now() - 3 * HOUR, flakes: true, isBroken: true };
const testsOf = (flakes) => ({ starts: flakes ? FLAKE : true, stops: true });

async function onGitHub() {
  const ci = await startActions("acme/widget");
  const leg = (os, flakes) => ({
    name: `test (${os})`,
    conclusion: flakes ? "failure" : "success",
    artifacts: { [`junit-${os}`]: zipOf({ "junit.xml": junitOf(testsOf(flakes)) }) },
  });
  const jobsOf = ({ flakes, isBroken }) => [
    leg("ubuntu", false),
    leg("macos", flakes),
    isBroken ? { name: "test (windows)", conclusion: "failure", log: BREAK } : leg("windows", false),
  ];
  for (const push of PUSHES) {
    const run = ci.addRun({ at: push.at, jobs: jobsOf(push) });
    if (push.flakes) ci.rerun(run, push.at + HOUR, [leg("macos", false)]);
  }
  ci.github.pulls.set(7, { title: "Mend a typo", headBranch: "typo", fork: "ann/widget", head: sha("typo") });
  const pull = { event: "pull_request", branch: "typo", headRepo: "ann/widget", commit: sha("typo") };
  const { id } = ci.addRun({ at: ON_PULL.at, jobs: jobsOf(ON_PULL), ...pull });
  return { ci, rerun: `gh run rerun ${id} --failed --repo acme/widget` };
}

async function onGitLab() {
  const ci = await startGitLab("acme/widget");
  const leg = (os, flakes) => ({
    name: `test: [${os}]`,
    status: flakes ? "failed" : "success",
    tests: testsOf(flakes),
    archives: true,
  });
  const jobsOf = ({ flakes, isBroken }) => [
    leg("ubuntu", false),
    leg("macos", flakes),
    isBroken ? { name: "test: [windows]", status: "failed", log: BREAK } : leg("windows", false),
  ];
  for (const push of PUSHES) {
    const pipeline = ci.addPipeline({ at: push.at, jobs: jobsOf(push) });
    if (push.flakes) ci.retry(pipeline, push.at + HOUR, [leg("macos", false)]);
  }
  ci.state.mergeRequests.set(7, {});
  const request = { ref: "refs/merge-requests/7/head", source: "merge_request_event" };
  const { jobs } = ci.addPipeline({ at: ON_PULL.at, jobs: jobsOf(ON_PULL), ...request });
  return { ci, rerun: `glab ci retry ${jobs[1].id} --repo ${ci.link}` };
}

for (const [system, start] of Object.entries({ "GitHub Actions": onGitHub, GitLab: onGitLab })) {
  test(`${system}: one link leads to the board, an error and a PR`, async ({ page, project }) => {
    const { ci, rerun } = await start();
    try {
      await promisify(execFile)(process.execPath, [CLI, "init", ci.link], {
        cwd: project.folder,
        env: { ...process.env, ...ci.env, DATABASE_URL: "", FLAKEPROOF_CONFIG: "" },
      });
      const site = await project.serve([], ci.env);
      const health = async () => (await page.request.get(`${site}/api/v1/health`)).json();
      await expect
        .poll(async () => (await health()).sources[0], { timeout: 150_000 })
        .toMatchObject({ lastSyncAt: expect.any(String), lastError: null });
      const main = page.getByRole("main");

      await page.goto(site);
      await expect(main).toContainText("matrix1=windows");
      await main
        .getByRole("link", { name: /link\.exe/ })
        .first()
        .click();
      await expect(page.getByRole("heading", { level: 1 })).toContainText("link.exe");
      await expect(main.locator(`a[href^="${ci.link}/"][href*="/job"]`).first()).toBeAttached();

      await page.goto(`${site}/pulls/acme/widget/7`);
      await expect(main).toContainText(rerun);
      await expect(main).toContainText(new RegExp(`Known flake.*${FLAKE}.*Broken for everyone.*link.exe`));
    } finally {
      await ci.close();
    }
  });
}
