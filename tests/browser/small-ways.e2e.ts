import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "playwright/test";
import { servePages } from "../support/pages-stand-in";
import { junit } from "../support/prow-bucket";
import { test } from "./support";

async function uploadRun({ folder, run }) {
  const failures = { boots: "the disk is full\nwhile booting", spins: "the disk is full\nwhile spinning" };
  writeFileSync(path.join(folder, "junit.xml"), junit(failures));
  await run("upload", "junit.xml", "--job", "e2e", "--build", "1", "--result", "failed", "--branch", "main");
}

test("a static site shows the text of an error's second test", async ({ page, project }) => {
  test.slow();
  await uploadRun(project);
  const { url, close } = await servePages(path.join(project.folder, "site"), "/ci");
  try {
    await project.run("publish", "site", "--url", url, "--include-private");
    await page.goto(`${url}/jobs/e2e/runs/1/`);
    await expect(page.getByText(/Published .* ago/)).toBeVisible();
    await expect(page.locator("main")).not.toContainText("while spinning");
    await page.getByText("Show its text").click();
    await expect(page.locator("main")).toContainText("while spinning");
  } finally {
    close();
  }
});

test("a page that is not found says why, and where to go", async ({ page, project }) => {
  await uploadRun(project);
  const server = await project.serve(["--no-sync"]);
  for (const [address, reason] of [
    ["/view/gs/bucket/logs/e2e/2", "A new run appears with the next sync."],
    ["/jobs/e2e/runs/2", "A new run appears with the next sync."],
    ["/branches/mian", 'Did you mean "main"?'],
  ]) {
    const response = await page.goto(server + address);
    expect(response.status()).toBe(404);
    // The reason is in the HTML, so it needs no script.
    expect(await response.text()).toMatch(/<h1>Not found<\/h1><p>[^<]+(next sync|Did you mean)/);
    await expect(page.locator("main")).toContainText(reason);
  }
});

test("the reference's call for each write route works as it is pasted", async ({ page, project }) => {
  await uploadRun(project);
  const secrets = {
    FLAKEPROOF_TOKEN: "a-token-for-this-test-only",
    FLAKEPROOF_WEBHOOK_SECRET: "a-secret-for-this-test",
  };
  await page.goto(`${await project.serve(["--no-sync"], secrets)}/reference`);
  async function paste(route) {
    const fold = page.locator("details", { has: page.getByText(route, { exact: true }) });
    const call = await fold.locator("pre").first().textContent();
    return execSync(call, { cwd: project.folder, env: { ...process.env, ...secrets }, encoding: "utf8" });
  }
  expect(JSON.parse(await paste("POST /runs"))).toMatchObject({ run: { job: "example" } });
  expect(JSON.parse(await paste("POST /changes"))).toMatchObject({ id: "example" });
  expect(await paste("DELETE /changes/{id}")).toBe("");
  expect(JSON.parse(await paste("POST /webhook"))).toEqual({ status: "ignored" });
});
