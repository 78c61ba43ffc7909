import { gzipSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "playwright/test";
import { visit } from "../../scripts/browser.mjs";
import { DEMO_PULLS, PHONE, test } from "./support";

const JOB = "/jobs/periodic-nimbus-e2e-main";
const first = async (request, list) => (await (await request.get(`/api/v1${list}`)).json()).items;

const PAGES = {
  home: "/",
  branch: "/branches/main",
  changes: "/changes",
  jobs: "/jobs",
  job: JOB,
  change: "/changes/ha-management-cluster",
  pull: `${DEMO_PULLS}/1432`,
  errors: "/errors",
  tests: "/tests",
  variants: "/variants",
  "a variant's runs": "/variants/runs?label=branch=release-1-8&limit=10",
  calculator: "/evidence",
  search: "/search?q=node",
  reference: "/reference",
  "not found": "/jobs/periodic-nimbus-e2e-mian",
  "a bad link": `${JOB}?from=yesterday`,
  error: async (request) => `/errors/${(await first(request, "/errors"))[0].id}`,
  test: async (request) => `/tests/${(await first(request, "/tests"))[0].id}`,
  run: async (request) => `${JOB}/runs/${(await first(request, `${JOB}/runs?outcome=failed`))[0].buildId}`,
  comparison: async (request) => `${JOB}?at=${(await first(request, `${JOB}/changepoints`))[0].buildId}`,
  pattern: async (request) =>
    `/pattern?${(await first(request, `${JOB}/runs?outcome=failed&limit=3`)).map(({ job, buildId }) => `run=${job}/${buildId}`).join("&")}`,
};

for (const [name, address] of Object.entries(PAGES)) {
  test(`${name}: light in script, accessible in both themes, and within a phone's width`, async ({ page, request }) => {
    const scripts = [];
    page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));
    await visit(page, typeof address === "string" ? address : await address(request));
    await expect(page.getByText("Synthetic data.")).toBeVisible();
    const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(300_000);

    // Every rule is run. Axe is only spared describing what passed, and opening a second page to join frames' results.
    const axe = new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).setLegacyMode();
    const violations = async () =>
      (await axe.analyze()).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
    await page.evaluate(() =>
      document.querySelectorAll("details:not(.route ~ .route)").forEach((details) => (details.open = true)),
    );
    expect(await violations()).toEqual([]);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize(PHONE);
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    expect(await violations()).toEqual([]);
  });
}
