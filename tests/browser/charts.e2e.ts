import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { DEMO_PULLS, test } from "./support";

const CHANGE = "/changes/ha-management-cluster";
const rateChart = (page) => page.getByRole("figure", { name: /^Pass rate of/ });
const cellsOf = (chart) => chart.locator(".drawing:visible [data-run]");
const centreOf = async (cell) => {
  const { x, y, width, height } = await cell.boundingBox();
  return [x + width / 2, y + height / 2];
};

test.describe("with scripts off", () => {
  test.use({ javaScriptEnabled: false });

  test("a change's chart is whole, and its runs are links", async ({ page }) => {
    await page.goto(CHANGE);
    const drawing = rateChart(page).locator(".drawing:visible");
    await expect(drawing.locator("[data-level]")).toHaveCount(2);
    await expect(drawing).toContainText(/\d+% passed before \(\d+ of \d+/);
    await drawing.locator("a").last().click();
    await expect(page).toHaveURL(/\/runs\/\d+$/);
  });

  test("a comparison's evidence is drawn", async ({ page, request }) => {
    const { mergedAt } = await (await request.get(`/api/v1${CHANGE}`)).json();
    await page.goto(`/jobs/pull-nimbus-apiversion-upgrade?at=${mergedAt}`);
    await page.getByText("How sure is this?").click();
    await expect(page.getByRole("figure", { name: /^The evidence/ }).locator(".drawing:visible")).toContainText(
      "improved",
    );
  });

  test("a job's and an error's charts are drawn", async ({ page, request }) => {
    const { items } = await (await request.get("/api/v1/errors")).json();
    for (const [address, name, words] of [
      ["/jobs/periodic-nimbus-e2e-main", /^Pass rate of/, /\d+% passed/],
      ["/jobs/periodic-nimbus-e2e-main", /^How long/, /Timeout/],
      [`/errors/${items[0].id}`, /^The share of runs/, /100%/],
    ]) {
      await page.goto(address);
      await expect(page.getByRole("figure", { name }).locator(".drawing:visible")).toContainText(words);
    }
  });
});

test("scripts take a chart over without moving it", async ({ page, browser, baseURL }) => {
  const plain = await browser.newPage({ baseURL, javaScriptEnabled: false });
  await plain.goto(CHANGE);
  await visit(page, CHANGE);
  const [before, after] = await Promise.all([plain, page].map((one) => cellsOf(rateChart(one)).last().boundingBox()));
  expect(after).toEqual(before);
  await plain.close();
});

test("a drag zooms, the address keeps it, and Back undoes it", async ({ page }) => {
  await visit(page, CHANGE);
  const cells = cellsOf(rateChart(page));
  const all = await cells.count();
  await page.mouse.move(...(await centreOf(cells.nth(2))));
  await expect(page.locator(".chart-tip")).toBeVisible();
  await page.mouse.down();
  await page.mouse.move(...(await centreOf(cells.nth(9))), { steps: 4 });
  await expect(page.locator(".chart-range")).toBeVisible();
  await page.mouse.up();
  await expect(cells).toHaveCount(8);
  await page.reload();
  await expect(page.getByRole("button", { name: "Zoom out" })).toBeVisible();
  await expect(cells).toHaveCount(8);
  await page.goBack();
  await expect(cells).toHaveCount(all);
});

test("the arrow keys pick a run, and Enter opens it", async ({ page }) => {
  await visit(page, CHANGE);
  const second = await rateChart(page).locator(".drawing:visible a").nth(1).getAttribute("href");
  await rateChart(page).getByRole("application").focus();
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".chart-link")).toHaveAttribute("href", second);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(second);
});

for (const viewport of [
  { width: 1280, height: 800 },
  { width: 390, height: 844 },
]) {
  test(`at ${viewport.width} px, the first screen holds the answer, the next step and the chart`, async ({ page }) => {
    await page.setViewportSize(viewport);
    for (const address of [CHANGE, `${DEMO_PULLS}/1421`]) {
      await visit(page, address);
      for (const part of [".lead", "[data-next-step]", ".chart"])
        await expect(page.locator(part).first()).toBeInViewport({ ratio: 1 });
    }
  });
}

test("Back from a run restores the open sections, the zoom and a frozen link", async ({ page, request }) => {
  const { frozen } = await (await request.get(`/api/v1${CHANGE}`)).json();
  await visit(page, `${CHANGE}?frozen=${frozen}`);
  const section = page.locator("details", { hasText: "How sure is this?" }).first();
  await page.getByText("How sure is this?").click();
  const chart = rateChart(page).first();
  await chart.scrollIntoViewIfNeeded();
  await page.mouse.move(...(await centreOf(cellsOf(chart).nth(20))));
  await expect(page.locator(".chart-tip")).toBeVisible();
  await page.mouse.down();
  await page.mouse.move(...(await centreOf(cellsOf(chart).nth(50))), { steps: 5 });
  await page.mouse.up();
  await expect(page).toHaveURL(/zoom=/);
  const [address, cells] = [page.url(), await cellsOf(chart).count()];
  expect(address).toContain(`frozen=${frozen}`);

  await expect(async () => {
    await page.mouse.move(...(await centreOf(cellsOf(chart).nth(3))), { steps: 2 });
    await expect(page.locator(".chart-link")).toBeVisible({ timeout: 1000 });
  }).toPass();
  await page.locator(".chart-link").click();
  await expect(page).toHaveURL(/\/runs\/\d+/);
  await page.goBack();
  await expect(page).toHaveURL(address);
  await expect(section).toHaveAttribute("open");
  await expect(cellsOf(chart)).toHaveCount(cells);
});

test("where two rows overlap in time, a cell opens the run that it shows", async ({ page, request }) => {
  await visit(page, CHANGE);
  const cells = await cellsOf(rateChart(page)).evaluateAll((all) =>
    all.map((one) => one.getBoundingClientRect().toJSON()),
  );
  const lowest = Math.max(...cells.map(({ y }) => y));
  const [first] = cells.filter(({ y }) => y > lowest - 5).sort((a, b) => a.x - b.x);
  expect(cells.some(({ x, y }) => y < lowest - 5 && x > first.x)).toBe(true);
  const centre = [first.x + first.width / 2, first.y + first.height / 2];
  await page.mouse.move(...centre, { steps: 2 });
  await expect(page.locator(".chart-tip")).toBeVisible();
  await page.mouse.click(...centre);
  const { items } = await (await request.get(`/api/v1${CHANGE}/runs?side=after`)).json();
  await expect(page).toHaveURL(new RegExp(`/runs/${items.findLast(({ reason }) => reason === "own-pull").buildId}$`));
});
