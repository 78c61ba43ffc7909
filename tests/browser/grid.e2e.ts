import fs from "node:fs";
import path from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { PHONE, test } from "./support";

const [TESTS, RUNS] = [300, 130];
const nameOf = (index) => `case ${String(index).padStart(3, "0")}`;

/** Every other run fails, in the first test alone, so that nothing folds. Build IDs count from 1. */
async function serveLargeJob({ folder, run, serve }) {
  for (let build = 1; build <= RUNS; build++) {
    const [location, timestamp] = [path.join(folder, `bucket/logs/large/${build}`), 1_780_000_000 + build * 3600];
    const failure = build % 2 ? '<failure message="timed out"/>' : "";
    const cases = Array.from(
      { length: TESTS },
      (_, index) => `<testcase name="${nameOf(index)}">${index ? "" : failure}</testcase>`,
    );
    fs.mkdirSync(`${location}/artifacts`, { recursive: true });
    fs.writeFileSync(`${location}/artifacts/junit.xml`, `<testsuite>${cases.join("")}</testsuite>`);
    fs.writeFileSync(`${location}/started.json`, JSON.stringify({ timestamp }));
    fs.writeFileSync(
      `${location}/finished.json`,
      JSON.stringify({ timestamp: timestamp + 60, result: failure ? "FAILURE" : "SUCCESS" }),
    );
  }
  await run("sync", "bucket");
  return `${await serve(["--no-sync"])}/jobs/large?rows=all`;
}

async function openWhole(page, address) {
  await visit(page, address);
  await expect(page.locator(".grid [role=rowheader] a")).toHaveCount(TESTS);
  await page.getByRole("button", { name: "Show older runs (10)" }).click();
  return page.locator(".grid");
}

/** The point at which the last test's row meets a run's column, once the grid is at its oldest run. */
async function lastRowAt(grid, build) {
  await grid.scrollIntoViewIfNeeded();
  const [row, head] = [grid.locator("[role=row]").last(), grid.locator(`.grid-runs a[href$="/runs/${build}"]`)];
  const cellOfRow = row.locator("[role=gridcell]");
  // Rows take their true height as they come into view, which moves the end.
  await grid.evaluate(async (element) => {
    for (let frame = 0; frame < 10; frame++) {
      element.scrollTo(-element.scrollWidth, element.scrollHeight);
      await new Promise(requestAnimationFrame);
    }
  });
  await expect(cellOfRow).toBeInViewport();
  await expect(head).toBeInViewport();
  const [column, cell] = [await head.boundingBox(), await cellOfRow.boundingBox()];
  return [column.x + column.width / 2, cell.y + cell.height / 2];
}

test("a large grid draws few cells, and the mouse and the keyboard still reach each result", async ({
  page,
  project,
}) => {
  const address = await serveLargeJob(project);
  const grid = await openWhole(page, address);
  await page.mouse.move(...(await lastRowAt(grid, 3)));
  await expect(grid.getByTitle(/^passed: .*build 3$/)).toBeVisible();
  expect(await grid.locator("[role=rowgroup] [role=gridcell]").count()).toBeLessThan(300);
  expect((await new AxeBuilder({ page }).include(".grid").analyze()).violations).toEqual([]);
  await page.mouse.down();
  await page.mouse.up();
  await expect(page).toHaveURL(/\/runs\/3\?test=/);
  await expect(page.locator("main")).toContainText(nameOf(TESTS - 1));

  await openWhole(page, address);
  for (const key of ["Home", "ArrowRight", "PageDown", "PageDown", "PageDown", "PageDown"]) await grid.press(key);
  await expect(page.locator("#active-cell")).toBeInViewport({ ratio: 0.9 });
  await grid.press("Enter");
  await expect(page).toHaveURL(/\/runs\/2\?test=/);
  await expect(page.locator("main")).toContainText(nameOf(40));
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("one tap opens a pass in a large grid", async ({ page, project }) => {
    const grid = await openWhole(page, await serveLargeJob(project));
    await page.touchscreen.tap(...(await lastRowAt(grid, 4)));
    await expect(page).toHaveURL(/\/runs\/4\?test=/);
  });
});
