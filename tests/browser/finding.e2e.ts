import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { PHONE, test } from "./support";

const JOB = "periodic-nimbus-e2e-main";
const getJson = async (request, path) => (await request.get(`/api/v1${path}`)).json();

test("a pasted failure of 32 KiB finds its error, with its jobs and dates", async ({ page, request }) => {
  const { id, title } = (await getJson(request, "/errors")).items.find(({ title }) =>
    title.includes("not ready after"),
  );
  const { message } = (await getJson(request, `/errors/${id}`)).samples[0];
  const text = `${message}\n\n${"  STEP: Dumping the logs of a node\n".repeat(1000)}`.slice(0, 32 * 1024);
  await visit(page, "/");
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByRole("searchbox").press("ControlOrMeta+V");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("This error has been seen before");
  const row = page.getByRole("list", { name: "Errors" }).getByRole("listitem");
  await expect(row).toContainText(title);
  await expect(row).toContainText(/\d+ runs, from \d+ \w+ \d{4} to .*, in .*nimbus/);
  expect(page.url().length).toBeLessThan(8000);
  expect((await getJson(request, `/search?q=${encodeURIComponent(text)}`)).errors[0].id).toBe(id);
});

test("every filter takes part of a name, and one that matches nothing keeps its form", async ({ page }) => {
  const field = page.getByRole("textbox", { name: "Job" });
  for (const path of ["/errors?job=", "/tests?job=", "/variants?job=", "/jobs?q="]) {
    await visit(page, `${path}no-such`);
    await expect(page.getByText('No job matches "no-such".')).toBeVisible();
    await field.fill("E2E-main");
    await field.press("Enter");
    await expect(page.getByRole("table").first()).toBeVisible();
    await expect(field).toHaveValue("E2E-main");
  }
  await visit(page, `/jobs/${JOB}?from=2026-02-01&to=2026-01-01`);
  await expect(page.getByText("from is later than to")).toBeVisible();
  await expect(page.getByLabel("From")).toHaveValue("2026-02-01");
  expect((await page.goto("/errors/no-such?job=e2e")).status()).toBe(404);
});

test("Prow's link to a raw log opens that run", async ({ page, request }) => {
  const [{ buildId }] = (await getJson(request, `/jobs/${JOB}/runs?limit=1`)).items;
  await visit(page, `/log?job=${JOB}&id=${buildId}`);
  await expect(page).toHaveURL(`/jobs/${JOB}/runs/${buildId}`);
});

test.describe("without scripts", () => {
  test.use({ javaScriptEnabled: false });

  for (const viewport of [{ width: 1280, height: 800 }, PHONE]) {
    test(`at ${viewport.width} px a job opens on its answer and its newest run, large enough to hit`, async ({
      page,
    }) => {
      await page.setViewportSize(viewport);
      await page.goto(`/jobs/${JOB}`);
      await expect(page.locator(".lead")).toBeInViewport({ ratio: 1 });
      const newest = page.getByRole("grid").getByRole("row").first().getByRole("link").last();
      await expect(newest).toBeInViewport({ ratio: 0.9 });
      const { width, height } = await newest.boundingBox();
      expect(Math.min(width, height)).toBeGreaterThanOrEqual(24);
    });
  }
});

test("on a phone, no two rows of the grid read alike, and no date or link of the runs is cut", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await visit(page, `/jobs/${JOB}`);
  const names = await page.getByRole("grid").getByRole("rowheader").getByRole("link").allInnerTexts();
  expect(new Set(names).size).toBe(names.length);
  const cut = await page.evaluate(() => {
    const { left } = document.querySelector(".grid").getBoundingClientRect();
    const days = [...document.querySelectorAll(".grid-day")].map((day) => day.getBoundingClientRect());
    const boxes = [...document.querySelectorAll("#runs .table-frame, .grid [role=rowheader]")];
    return {
      days: days.filter((day) => day.left < left - 1 && day.right > left + 1).length,
      boxes: boxes.filter((box) => box.scrollWidth > box.clientWidth).length,
    };
  });
  expect(cut).toEqual({ days: 0, boxes: 0 });
});
