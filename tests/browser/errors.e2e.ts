import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { clipboardOf, test } from "./support";

const rowOf = (page, words) => page.getByRole("row").filter({ hasText: words });

test("an error's page opens on where it stands, and tells how it got there", async ({ page }) => {
  await visit(page, "/errors");
  const row = rowOf(page, "certificate has expired");
  await expect(row.getByRole("cell", { name: "Gone", exact: true })).toBeVisible();
  await row.getByRole("link", { name: /certificate has expired/ }).click();
  await expect(page.locator(".answer")).toContainText(/^Gone: it was in .* without #1371/);
  await expect(page.getByRole("list", { name: "Its story" }).getByRole("listitem")).toContainText([
    "First seen in",
    "Issue #1363 opened",
    "Fix #1371 merged on main",
    "Cherry-pick #1377 merged on release-1.9",
  ]);
});

test("likely duplicates come before the draft of an issue", async ({ page }) => {
  await visit(page, "/errors");
  await rowOf(page, "load balancer is not serving")
    .getByRole("link", { name: /load balancer is not serving/ })
    .click();
  await expect(page.locator("#issue")).toContainText(/Likely duplicates#1291.*File an issue.*\[Flaking test\]/s);
});

test("an error's copy has the figures of its page", async ({ page }) => {
  await visit(page, "/errors");
  const count = rowOf(page, "is not ready after 5m0s").getByRole("link", { name: /^\d+$/ });
  const cost = `It cost ${await count.textContent()} failed runs`;
  await count.click();
  await expect(page.locator(".answer")).toContainText(cost);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  await expect.poll(() => clipboardOf(page)).toContain(cost);
});
