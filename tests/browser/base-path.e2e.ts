import path from "node:path";
import { expect } from "playwright/test";
import { addHistory, prowBucket } from "../support/prow-bucket";
import { clipboardOf, test } from "./support";

test("a server under a path keeps every request and link below it", async ({ page, project }) => {
  addHistory(prowBucket(project.folder, "logs-of-ours"), 24);
  await project.run("sync", path.join(project.folder, "logs-of-ours"));
  const url = await project.serve(["--no-sync", "--base-path", "/ci/flakes/"]);
  expect(url).toMatch(/:\d+\/ci\/flakes$/);
  const strays = [];
  page.on("response", (response) => {
    if (response.status() >= 400 || !response.url().startsWith(url)) strays.push(response.url());
  });

  await page.goto(`${url}/`, { waitUntil: "networkidle" });
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: "Jobs" }).click();
  await expect(page.getByRole("link", { name: "Jobs", exact: true })).toHaveAttribute("aria-current", "page");
  await page.locator('main a[href="/ci/flakes/jobs/ci-e2e"]').first().click();
  await expect(page).toHaveURL(`${url}/jobs/ci-e2e`);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await expect.poll(() => clipboardOf(page)).toContain(`](${url}/jobs/ci-e2e?`);
  await expect(page.locator('a[href^="/"]:not([href^="/ci/flakes"])')).toHaveCount(0);

  await page
    .getByRole("searchbox", { name: "Search", exact: true })
    .fill("https://prow.example.org/view/gs/b/logs/ci-counted/5");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${url}/jobs/ci-counted/runs/5`);
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("ci-e2e");
  await page.goto(`${url}/view/gs/b/logs/ci-counted/9`);
  await expect(page).toHaveURL(`${url}/jobs/ci-counted/runs/9`);
  expect(strays).toEqual([]);
  expect((await fetch(new URL("/api/v1/health", url))).status).toBe(200);
});
