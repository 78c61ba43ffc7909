import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Parser } from "htmlparser2";
import { expect } from "playwright/test";
import { writeDemo } from "@/ingest/demo";
import { servePages } from "../support/pages-stand-in";
import { BUCKETS, noData } from "../support/shared-data";
import { clipboardOf, test } from "./support";

const BASE = "/some/repo";
const HOUR = 3_600_000;

const PROJECTS = {
  "the demo": (folder) => writeDemo(folder, Date.now()),
  "the real runs": (folder) =>
    writeFileSync(
      path.join(folder, "flakeproof.yaml"),
      JSON.stringify({
        sources: [{ url: path.join(BUCKETS, "kubernetes-ci-logs"), deck: "https://prow.k8s.io" }],
        changes: [{ id: "ha", mergedAt: "2026-06-12T00:00:00Z", jobs: ["*-apiversion-upgrade*"] }],
      }),
    ),
};

/** Every address that the site's pages name, with the forms' addresses apart. */
function linksIn(folder, url) {
  const [links, forms, pages] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith("index.html"))) {
    const page = `${url}/${file.slice(0, -"index.html".length)}`;
    pages.push(page);
    const onopentag = (name, { href, src, action }) => {
      if (name === "form") forms.add(new URL(action ?? "", page).pathname);
      if (href ?? src) links.add(new URL(href ?? src, page).href.replace(/#.*/, ""));
    };
    new Parser({ onopentag }).end(readFileSync(path.join(folder, file), "utf8"));
  }
  return { links, forms, pages };
}

/** One page for each section and depth, such as a job and a run. */
const oneOfEachKind = (pages, url) => [
  ...new Map(
    pages.map((page) => {
      const [section, ...rest] = page.slice(url.length + 1).split("/");
      return [`${section} ${rest.length}`, page];
    }),
  ).values(),
];

async function open(page, address) {
  await page.goto(address);
  // Only the browser's scripts can say how long ago that was.
  await expect(page.getByText(/Published \d+ minutes? ago/)).toBeVisible();
}

async function search(page, url, typed) {
  await open(page, `${url}/search/`);
  await page.getByRole("searchbox", { name: "Search", exact: true }).fill(typed);
  await page.keyboard.press("Enter");
}

for (const [name, write] of Object.entries(PROJECTS)) {
  test(`${name}, published under a path, works as files and has the server's figures`, async ({ page, project }) => {
    test.skip(name === "the real runs" && noData, "The real runs are absent.");
    test.slow();
    await write(project.folder);
    await project.run("sync");
    const folder = path.join(project.folder, "site");
    const { url, close } = await servePages(folder, BASE);
    const failed = [];
    page.on("response", (response) => response.status() >= 400 && failed.push(response.url()));
    try {
      const { stderr } = await project.run("publish", "site", "--url", url, "--runs", "15", "--pulls", "3");
      expect(stderr).not.toMatch(/^Warning/m);
      const server = await project.serve(["--no-sync"]);
      const json = async (address) => (await fetch(address)).json();
      const { links, forms, pages } = linksIn(folder, url);
      const isOurs = (link) => new URL(link).origin === new URL(url).origin;

      await test.step("no link is dead, and every form leads to a page that reads it", async () => {
        const dead = [];
        for (const link of [...links].filter(isOurs))
          if ((await fetch(link, { method: "HEAD", redirect: "manual" })).status !== 200) dead.push(link);
        expect(dead).toEqual([]);
        expect([...forms].sort()).toEqual([`${BASE}/evidence/`, `${BASE}/search/`]);
        const sections = new Set(pages.map((address) => address.slice(url.length).split("/")[1]));
        expect([...sections]).toEqual(expect.arrayContaining(["", "branches", "changes", "jobs", "errors", "tests"]));
      });

      await test.step("each kind of page loads, and the links that its scripts add are alive", async () => {
        for (const address of oneOfEachKind(pages, url)) {
          await open(page, address);
          await expect(page.getByRole("status", { name: /Loading/ })).toHaveCount(0);
          await expect(page.locator("main [role=alert]")).toHaveCount(0);
          const shown = await page.$$eval("a[href]", (all) =>
            all.map((link) => new URL(link.getAttribute("href"), location.href).href.replace(/#.*/, "")),
          );
          for (const link of new Set(shown.filter((link) => isOurs(link) && !links.has(link))))
            expect((await fetch(link, { method: "HEAD" })).status, `${link} on ${address}`).toBe(200);
        }
      });

      const [{ name: job }] = (await json(`${server}/api/v1/jobs`)).items;
      const [error] = (await json(`${server}/api/v1/errors`)).items;
      const [change] = (await json(`${server}/api/v1/changes`)).items;
      const runs = (await json(`${server}/api/v1/jobs/${job}/runs?limit=1000`)).items;

      await test.step("the figures are the server's", async () => {
        for (const route of ["/jobs", `/jobs/${job}/grid`, `/errors/${error.id}`])
          expect(await json(`${url}/api/v1${route}.json`)).toEqual(await json(`${server}/api/v1${route}`));
        expect(await json(`${url}/api/v1/jobs/${job}/runs.json`)).toEqual({ items: runs, nextCursor: null });
        expect(await (await fetch(`${url}/api/v1/errors.csv`)).text()).toBe(
          await (await fetch(`${server}/api/v1/errors?format=csv`)).text(),
        );
        expect(await (await fetch(`${url}/api/v1/badges/jobs/${job}.svg`)).text()).toContain("<svg");
        expect(await (await fetch(`${url}/feed.xml`)).text()).toContain(url);
        await open(page, `${url}/changes/${change.id}`);
        await expect(page.locator("main")).toContainText(change.overall.headline);
      });

      await test.step("copied Markdown links to files, and says that they are not frozen", async () => {
        await page.getByRole("button", { name: "Copy as Markdown" }).first().click();
        await expect.poll(() => clipboardOf(page)).toContain("not frozen");
        const linked = [...(await clipboardOf(page)).matchAll(/\]\((http[^)]+)\)/g)].map(([, link]) => link);
        expect(linked.filter(isOurs).length).toBeGreaterThan(0);
        for (const link of linked.filter(isOurs)) expect((await fetch(link)).status, link).toBe(200);
      });

      await test.step("a chart's mark opens its run", async () => {
        await open(page, `${url}/jobs/${job}/`);
        const marks = page.getByRole("figure", { name: /^How long/ }).locator(".recharts-scatter-symbol a[href]");
        await marks.last().click();
        await expect(page).toHaveURL(/\/runs\/\d+\/$/);
      });

      await test.step("search and the calculator work in the browser", async () => {
        await search(page, url, error.title.slice(0, 25));
        await expect(page.locator(`main a[href="${BASE}/errors/${error.id}/"]`)).toBeVisible();
        await search(page, url, runs[0].buildId);
        await expect(page).toHaveURL(`${url}/jobs/${job}/runs/${runs[0].buildId}/`);
        await open(page, `${url}/evidence/`);
        await page.getByLabel("After: passed/runs").fill("3/3");
        await page.getByRole("button", { name: "Calculate" }).click();
        const { headline } = await json(`${server}/api/v1/evidence?before=10/50&after=3/3`);
        await expect(page.locator("main")).toContainText(headline);
      });
      expect(failed).toEqual([]);

      await test.step("a Prow path opens its run, and a run with no page links to Prow", async () => {
        await page.goto(`${url}/view/gs/some-bucket/logs/${job}/${runs[0].buildId}`);
        await expect(page).toHaveURL(`${url}/jobs/${job}/runs/${runs[0].buildId}/`);
        await page.goto(`${url}/jobs/no such job`);
        await expect(page.getByText("This site has no such page.")).toBeVisible();
        const unpublished = runs.find(({ buildId }) => !pages.includes(`${url}/jobs/${job}/runs/${buildId}/`));
        await open(page, `${url}/jobs/${job}/`);
        await expect(page.locator(`a[href*="/runs/${unpublished.buildId}"]`)).toHaveCount(0);
        if (unpublished.url) await expect(page.locator(`a[href="${unpublished.url}"] time`)).toBeAttached();
      });

      await test.step("the reader's clock tells that publishing has stopped", async () => {
        await expect(page.getByText("Publishing seems to have stopped.")).toHaveCount(0);
        await page.clock.setFixedTime(Date.now() + 72 * HOUR);
        await page.goto(`${url}/jobs/${job}/?asOf=2026-01-01`);
        await expect(page.getByText(/Publishing seems to have stopped\. Published 3 days ago/)).toBeVisible();
        await expect(page.getByText("These are the latest figures.")).toBeVisible();
      });
    } finally {
      close();
    }
  });
}
