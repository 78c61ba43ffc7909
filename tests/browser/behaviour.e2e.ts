import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { startGitHub } from "../support/github-stand-in";
import { junit, prowBucket } from "../support/prow-bucket";
import { DEMO_PULLS, test } from "./support";

const CHANGE = "/changes/ha-management-cluster";
const configure = (project, config) =>
  writeFileSync(path.join(project.folder, "flakeproof.yaml"), JSON.stringify(config));

test("the verdict is in the first response, and in its link preview", async ({ request }) => {
  const [head, body] = (await (await request.get(CHANGE)).text()).split("</head>");
  expect(head).toMatch(
    /<meta property="og:description" content="Synthetic data[^"]*Gone: the error was in \d+ of \d+ runs before/,
  );
  expect(body).toContain('data-verdict="improved"');
});

test.describe("in Tokyo", () => {
  test.use({ timezoneId: "Asia/Tokyo", locale: "en-US" });
  test("times are in the reader's zone, with UTC on hover", async ({ page }) => {
    await visit(page, `${CHANGE}?asOf=2030-01-01T20:30:00Z`);
    await expect(page.getByTitle("1 Jan 2030, 20:30 UTC")).toHaveText("2 Jan 2030, 05:30 GMT+9");
  });
});

test("the keyboard reaches the search, a chart's table and a failure in the grid", async ({ page }) => {
  await visit(page, "/jobs/periodic-nimbus-storage-main");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.getByText("As a table").first().press("Enter");
  await expect(page.getByRole("table", { name: /Pass rate of .* by date/ })).toContainText("0 of 1");
  await page.getByRole("grid").press("ArrowLeft");
  await page.keyboard.press("Enter");
  await expect(page.locator("pre")).toContainText("VolumeSnapshotClass");
});

test("Prow's own paths open the same job and PR here", async ({ page }) => {
  await visit(page, "/job-history/gs/any-bucket/logs/periodic-nimbus-e2e-main");
  await expect(page).toHaveURL("/jobs/periodic-nimbus-e2e-main");
  await visit(page, "/pr-history?org=example-org&repo=cluster-api-provider-nimbus&pr=1434");
  await expect(page).toHaveURL(`${DEMO_PULLS}/1434`);
});

test("with no bucket in reach, the dashboard starts, says why and offers the demo", async ({ page, project }) => {
  await visit(page, await project.serve());
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(
    "No runs yet: gs://kubernetes-ci-logs could not be synced.",
    { timeout: 120_000 },
  );
  await expect(page.locator("pre")).toContainText("npm run demo");
  await page.getByRole("link", { name: /management cluster HA/ }).click();
  await expect(page.getByText(/claimed to pass 20%/)).toBeVisible();
  await page.locator('a[href$="/older-runs"]').first().click();
  await expect(page.locator("pre")).toContainText(["--dry_run", "flakeproof import"]);
});

test("a stranger's names and text stay text, and their links work", async ({ page, project }) => {
  const job = "e2e: [a/b, 100%] <i>#1?";
  const markup = "<img src=x onerror=alert(1)>";
  const report = path.join(project.folder, "junit.xml");
  writeFileSync(report, junit({ [markup.replace("<", "&lt;")]: `broke ${markup.replace("<", "&lt;")}` }));
  configure(project, {});
  await project.run("upload", "--job", job, "--build", "run 1/2", "--result", "failed", report);
  await visit(page, await project.serve(["--no-sync"]));
  await page.getByRole("link", { name: job, exact: true }).first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(job);
  await page.locator("a[data-status=failed]").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Build run 1/2");
  await expect(page.locator("pre")).toHaveText(`broke ${markup}`);
  await expect(page.locator("img, i")).toHaveCount(0);
});

test("a status from Prow brings the run and the comment, and a replay changes nothing", async ({
  page,
  project,
  request,
}) => {
  const github = await startGitHub("acme/widget");
  github.pulls.set(7, { title: "Spin faster" });
  const bucket = prowBucket(project.folder, "ci");
  const run = bucket.addRun({
    job: "pull-e2e",
    under: "pr-logs/pull/acme_widget/7",
    at: Date.now() - 3_600_000,
    result: "FAILURE",
  });
  configure(project, { sources: [{ url: "./ci" }], comments: ["acme/widget"] });
  const env = { GITHUB_API_URL: github.url, GITHUB_TOKEN: "personal", FLAKEPROOF_WEBHOOK_SECRET: "secret" };
  const url = await project.serve(["--no-sync"], env);

  const data = JSON.stringify({
    repository: { full_name: "acme/widget" },
    target_url: `https://prow.example/view/gs/ci/${run.path}`,
  });
  const signature = `sha256=${createHmac("sha256", "secret").update(data).digest("hex")}`;
  const headers = { "content-type": "application/json", "x-github-event": "status", "x-hub-signature-256": signature };
  const deliver = async () =>
    expect((await request.post(`${url}/api/v1/webhook`, { data, headers })).status()).toBe(202);
  await deliver();
  await expect.poll(() => github.comments.length, { timeout: 90_000 }).toBe(1);
  const lookups = () => github.requests.filter(({ path }) => path.endsWith("/pulls/7")).length;
  const before = lookups();
  await deliver();
  await expect.poll(lookups, { timeout: 90_000 }).toBeGreaterThan(before);

  await visit(page, `${url}/pulls/acme/widget/7`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Spin faster");
  expect(github.writes()).toEqual(["POST"]);
  github.close();
});
