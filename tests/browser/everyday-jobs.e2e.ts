import { exec } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { BUCKETS, noData } from "../support/shared-data";
import { clipboardOf, DEMO_PULLS, PHONE, test } from "./support";

const HA = "Make the apiversion-upgrade management cluster HA";

test("from home to a change, its verdict, its chart and a failed run", { tag: "@quick" }, async ({ page, request }) => {
  const { overall, comparisons } = await (await request.get("/api/v1/changes/ha-management-cluster")).json();
  const { job, before, after, error } = comparisons.find(({ type }) => type === "periodic");
  await visit(page, "/");
  await expect(page.getByText("Synthetic data.")).toBeVisible();
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "Changes" }).click();
  await page.getByRole("link", { name: HA }).click();
  await expect(page.locator(".lead")).toHaveText("The error is gone.");
  await expect(page.locator("[data-tally]")).toContainText(
    `${overall.before.hits} of ${overall.before.runs} → 0 of ${overall.after.runs}`,
  );

  await page.locator("#jobs").getByTitle(job).click();
  const chart = page.getByRole("figure", { name: `Pass rate of ${job}` });
  const cells = (kind) => chart.locator(`.recharts-scatter [data-run=${kind}]:not([opacity])`);
  await expect(cells("passed")).toHaveCount(before.passed + after.passed);
  await expect(cells("failed")).toHaveCount(error.before.failed);
  await expect(cells("other")).toHaveCount(before.failed + after.failed - error.before.failed);
  await expect(chart.getByRole("application")).toBeVisible();
  await cells("failed").first().hover({ force: true });
  await expect(page.locator(".chart-tip")).toContainText("This error");
  await cells("failed").first().click({ force: true });
  await expect(page.locator(".lead")).toContainText(/^Failed: \d of \d tests failed/);
  await expect(page.locator("pre").first()).toContainText("Unexpected error");
});

test("on a phone, a link from a PR shows the verdict and the next step without scrolling", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await visit(page, `${DEMO_PULLS}/1421`);
  await expect(page.locator("[data-verdict]")).toHaveText(/^Too early to tell\. \d+ more clean runs would be enough/);
  await expect(page.locator("[data-tally]")).toContainText("→ 0 of 4");
  await expect(page.locator("[data-next-step]")).toContainText("Rerun the job on the PR./test pull-nimbus-e2e");
  await expect(page.locator("[data-next-step]")).toBeInViewport({ ratio: 1 });
  await visit(page, "/changes/ha-management-cluster");
  await expect(page.locator("[data-next-step]").first()).toBeInViewport({ ratio: 1 });
});

test("the week's costliest errors are on the home page, and paste into notes", async ({ page, baseURL }) => {
  await visit(page, "/");
  const rows = page.getByRole("list", { name: "Errors" }).getByRole("listitem");
  await expect(rows.filter({ hasText: "is not ready after 5m0s" })).toContainText(
    /^Gone.* without #1329, and 0 of \d+ with it/,
  );
  await page.getByRole("button", { name: "Copy the week as Markdown" }).click();
  await expect(page.getByText("Copied")).toBeVisible();
  const notes = await clipboardOf(page);
  expect(notes).toContain("| Error | Failed runs | CI hours | First seen | State |");
  expect(notes).toContain(`[no matches for kind "VolumeSnapshotClass" in version "v1beta1"](${baseURL}/errors/`);
  expect(notes).toContain("Synthetic data");
});

test("a red PR is found by its number, and says whether to rerun or debug", async ({ page }) => {
  const search = async (words) => {
    await page.getByRole("searchbox").fill(words);
    await page.keyboard.press("Enter");
  };
  await visit(page, "/");
  await search("1432");
  await expect(page.locator("[data-advice]")).toContainText("Look at your change");
  await expect(page.locator("[data-cause]").first()).toContainText(
    "Likely this PR. This error came 3 times in a row here",
  );
  await search("#1434");
  await expect(page.locator("[data-advice]")).toHaveText("Rerun: 1 required job hit a known flake.");
  await page.getByRole("button", { name: "Copy", exact: true }).click();
  await expect.poll(() => clipboardOf(page)).toBe("/test pull-nimbus-e2e");
});

test("another project gets from nothing to a first verdict", async ({ page, project }) => {
  test.skip(noData, "The real runs are absent.");
  await project.run("init", path.join(BUCKETS, "test-platform-results"));
  await visit(page, await project.serve());
  const row = page.locator("#jobs li").filter({ hasText: "4.14-stable" });
  // The page fills in by itself as the first sync goes on.
  await row.getByRole("link").first().click({ timeout: 120_000 });
  await expect(page.getByText("with 203 stored runs")).toBeVisible({ timeout: 120_000 });
  await page.getByRole("link", { name: "Compare here" }).nth(3).click();
  await expect(page.locator("[data-verdict]")).toContainText(/: \d of \d passed after, \d+ of \d+ before\./);
});

test("the API page's commands fetch a verdict and gate on it", async ({ page }) => {
  const shell = (command) => promisify(exec)(command).catch((error) => error);
  test.skip("code" in (await shell("curl --version && jq --version")), "It needs curl and jq.");
  await visit(page, "/");
  await page.getByRole("link", { name: "API", exact: true }).click();
  await expect(page.getByText("GET /changes/{id}", { exact: true })).toBeVisible();
  const [fetchIt, gate] = await page.locator("pre").allTextContents();
  expect((await shell(fetchIt)).stdout).toContain('"verdict": "improved"');
  const codeFor = async (id) => (await shell(gate.replace("ha-management-cluster", id))).code ?? 0;
  expect(await codeFor("ha-management-cluster")).toBe(0);
  expect(await codeFor("retry-image-pulls")).toBe(1);
  expect(await codeFor("mistyped")).not.toBe(0);
});

test("a number leads to exactly the runs that make it", async ({ page, request }) => {
  const { comparisons } = await (await request.get("/api/v1/changes/ha-management-cluster")).json();
  const { passed, failed } = comparisons.find(({ type }) => type === "periodic").after;
  const runs = page.getByRole("table", { name: "Runs", exact: true }).locator("tbody tr");
  await visit(page, "/changes/ha-management-cluster?job=periodic-nimbus-apiversion-upgrade-main");
  await page.getByText("How sure is this?").click();
  await page.getByRole("link", { name: `${passed} of ${passed + failed}`, exact: true }).click();
  await expect(runs).toHaveCount(passed + failed);
  await expect(runs.filter({ hasText: "Failed" })).toHaveCount(failed);

  await visit(page, "/");
  const failedRuns = page
    .getByRole("listitem")
    .filter({ hasText: "is not ready after 5m0s" })
    .getByRole("link", { name: /^\d+ failed runs$/ });
  const count = parseInt(await failedRuns.textContent());
  await failedRuns.click();
  await expect(page.locator(".answer")).toContainText(`It cost ${count} failed runs`);
  await expect(runs).toHaveCount(count);
});
