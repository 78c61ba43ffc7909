import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { test } from "./support";

// The demo's runs end today.
const AS_OF = new Date(Date.now() - 5 * 24 * 3600_000).toISOString();
const TO_TODAY = "Show it as it is now";
const PAGES_OF_EACH_KIND = 2;

/** Addresses of one kind differ only in their names. */
const kindOf = ({ pathname, searchParams }) =>
  pathname
    .replace(/^(\/(?:api\/v1\/)?\w+)\/[^/]+/, "$1/*")
    .replace(/^\/pulls\/.*/, "/pulls/*")
    .replace(/\/runs\/.+/, "/runs/*") + (searchParams.has("at") ? "?at" : "");

test("a past page's links keep its moment, wherever the page that they lead to can show it", async ({ page }) => {
  const [queue, taken] = [[`/?asOf=${AS_OF}`], new Map()];
  // The server says which pages take asOf, so a new one cannot be forgotten here.
  const takesAsOf = new Map();
  for (const address of queue) {
    await visit(page, address);
    await expect(page.getByText("As it stood on"), address).toBeVisible();
    const links = await page
      .locator("main a[href]:not([href^='#'])")
      .evaluateAll((all) => all.map((a) => [new URL(a.getAttribute("href"), location.href).href, a.textContent]));
    for (const [href, text] of links) {
      const url = new URL(href);
      if (url.origin !== new URL(page.url()).origin || url.pathname.startsWith("/api/")) continue;
      const kind = kindOf(url);
      if (!takesAsOf.has(kind)) {
        const asked = new URL(url);
        asked.searchParams.set("asOf", AS_OF);
        takesAsOf.set(kind, !(await (await page.request.get(asked.href)).text()).includes("cannot be narrowed by"));
      }
      const isPast = takesAsOf.get(kind) && text !== TO_TODAY;
      expect(url.searchParams.getAll("asOf"), `"${text}" on ${address}`).toEqual(isPast ? [AS_OF] : []);
      const paths = taken.get(kind) ?? new Set();
      if (!isPast || paths.size === PAGES_OF_EACH_KIND || paths.has(url.pathname)) continue;
      taken.set(kind, paths.add(url.pathname));
      queue.push(href);
    }
  }
  expect([...taken.keys()]).toEqual(
    expect.arrayContaining(["/errors", "/errors/*", "/jobs/*", "/jobs/*?at", "/changes/*", "/pulls/*", "/branches/*"]),
  );
  expect([...taken.keys()]).toEqual(expect.arrayContaining(["/tests/*", "/jobs/*/runs/*"]));
});

test("a past count, the list that it leads to and that list's CSV agree", async ({ page }) => {
  await visit(page, `/errors?asOf=${AS_OF}`);
  const count = page
    .getByRole("row")
    .filter({ hasText: "load balancer is not serving" })
    .getByRole("link", { name: /^\d+$/ });
  const runs = Number(await count.textContent());
  await count.click();
  await expect(page.locator(".answer")).toContainText(`It cost ${runs} failed run`);
  const file = await page.locator("#runs").getByRole("link", { name: "CSV" }).getAttribute("href");
  expect(file).toContain(`asOf=${AS_OF}`);
  expect((await (await page.request.get(file)).text()).trim().split("\r\n")).toHaveLength(runs + 1);
  await page.getByRole("link", { name: TO_TODAY }).click();
  await expect(page).not.toHaveURL(/asOf/);
});

test("a past page's form keeps its moment", async ({ page }) => {
  for (const path of ["/errors", "/jobs/periodic-nimbus-storage-main"]) {
    await visit(page, `${path}?asOf=${AS_OF}`);
    await page.getByLabel("From", { exact: true }).fill("2020-01-01");
    await page.getByRole("button", { name: "Show", exact: true }).click();
    await expect(page).toHaveURL(`${path}?from=2020-01-01&asOf=${AS_OF}`);
  }
});

test("a page that cannot show the past says that it shows the present", async ({ page }) => {
  for (const path of ["/jobs", "/changes"]) {
    await visit(page, `${path}?asOf=${AS_OF}`);
    await expect(page.getByText("It shows things as they are now.")).toBeVisible();
    await expect(page.locator("main a[href*='asOf']")).toHaveCount(0);
  }
});
