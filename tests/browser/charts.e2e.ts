import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { DEMO_PULLS, test } from "./support";

const CHANGE = "/changes/ha-management-cluster";
const rateChart = (page) => page.getByRole("figure", { name: /^Pass rate of/ });
const cellsOf = (chart) => chart.locator(".chart [data-run]:visible");
const centreOf = async (cell) => {
  const { x, y, width, height } = await cell.boundingBox();
  return [x + width / 2, y + height / 2];
};

/** For each explorable chart and each colour in it, the four edges of all the marks below `parent`. */
const boundsOf = (page, parent) =>
  page.locator(".explorable .drawing:visible").evaluateAll(
    (charts, selector) =>
      charts.flatMap((chart) => {
        const marks = [...chart.querySelectorAll(`${selector} [fill]`)];
        const colours = Map.groupBy(marks, (one) => one.getAttribute("fill") + one.getAttribute("stroke"));
        return [...colours.keys()].sort().flatMap((colour) => {
          const edges = (side) => colours.get(colour).map((one) => one.getBoundingClientRect()[side]);
          const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map(edges);
          return [Math.min(...left), Math.min(...top), Math.max(...right), Math.max(...bottom)];
        });
      }),
    parent,
  );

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

for (const width of [1280, 390]) {
  test(`at ${width} px, Recharts draws every run where the first paint had it`, async ({ page, browser, baseURL }) => {
    const viewport = { width, height: 900 };
    const plain = await browser.newPage({ baseURL, viewport, javaScriptEnabled: false });
    await page.setViewportSize(viewport);
    const { items } = await (await page.request.get("/api/v1/errors")).json();
    for (const address of [CHANGE, "/jobs/periodic-nimbus-e2e-main", `/errors/${items[0].id}`]) {
      await plain.goto(address);
      await visit(page, address);
      await expect(page.locator(".explorable .first-paint:visible")).toHaveCount(0);
      const before = await boundsOf(plain, ".first-paint");
      const after = await boundsOf(page, ".recharts-scatter-symbol");
      expect(before.length).toBeGreaterThan(0);
      expect(after).toEqual(before.map((edge) => expect.closeTo(edge, 0)));
    }
    await plain.close();
  });
}

test("a sliding finger picks a run, and a tap opens one", async ({ browser, baseURL }) => {
  const page = await browser.newPage({ baseURL, hasTouch: true });
  await visit(page, CHANGE);
  const href = await rateChart(page).locator(".drawing:visible .first-paint a").first().getAttribute("href");
  const session = await page.context().newCDPSession(page);
  for (const [type, index] of [
    ["touchStart", 3],
    ["touchMove", 10],
    ["touchMove", 20],
  ]) {
    const [x, y] = await centreOf(cellsOf(rateChart(page)).nth(index));
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
  }
  const links = rateChart(page).locator(".drawing:visible .first-paint a");
  await expect(page.locator(".chart-tip a")).toHaveAttribute("href", await links.nth(20).getAttribute("href"));
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.touchscreen.tap(...(await centreOf(cellsOf(rateChart(page)).first())));
  await expect(page).toHaveURL(href);
  await page.close();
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
  const second = await rateChart(page).locator(".drawing:visible .first-paint a").nth(1).getAttribute("href");
  await rateChart(page).getByRole("application").focus();
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".chart-tip a")).toHaveAttribute("href", second);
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

  await page.mouse.click(...(await centreOf(cellsOf(chart).nth(3))));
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
