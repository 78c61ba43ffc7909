import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { clipboardOf, PHONE, test } from "./support";

test("a phone's first screen says what is failing, and with which error", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await visit(page, "/");
  await expect(page.getByRole("heading", { level: 1 })).toContainText(/^\d+ jobs are failing/);
  const storage = page
    .getByRole("list", { name: "Failing now" })
    .getByRole("listitem")
    .filter({ hasText: "storage-main" });
  await expect(storage).toContainText(/\d+ in a row.*VolumeSnapshotClass.*New/);
  await expect(storage).toBeInViewport({ ratio: 1 });
});

test("from the board to a branch, and its summary into a release issue", async ({ page }) => {
  await visit(page, "/");
  await page.getByRole("navigation", { name: "Branches" }).getByRole("link", { name: "release-1.8" }).click();
  await expect(page.locator("#jobs h3")).toHaveText(["release-1.8"]);
  await page.getByRole("link", { name: "Can I release from release-1.8?" }).click();
  await page.getByRole("button", { name: "Copy for a release issue" }).click();
  await expect
    .poll(() => clipboardOf(page))
    .toMatch(/^## CI on release-1\.8\n[^]*Synthetic data[^]*\| Latest result \|/);
});

test("an outage is drawn, and its entry can be copied", async ({ page }) => {
  await visit(page, "/");
  await expect(page.locator(".bands > span").first()).toBeVisible();
  await page.getByText("Leave it out").first().click();
  await page.getByRole("button", { name: "Copy the entry" }).first().click();
  await expect.poll(() => clipboardOf(page)).toMatch(/^outages:\n {2}- from: [^]* jobs:\n {6}- \S+-nimbus-/);
});

test("Prow's address for a job leads to that job", async ({ page }) => {
  await visit(page, "/?job=periodic-nimbus-e2e-main");
  await expect(page).toHaveURL(/\/jobs\/periodic-nimbus-e2e-main$/);
});
