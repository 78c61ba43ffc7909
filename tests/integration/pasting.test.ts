import { marked } from "marked";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { GET as changeBadge } from "@/app/api/v1/badges/changes/[id]/route";
import { GET as jobBadge } from "@/app/api/v1/badges/jobs/[job]/route";
import { GET as chart } from "@/app/api/v1/changes/[id]/chart.svg/route";
import { GET as change } from "@/app/api/v1/changes/[id]/route";
import { GET as digest } from "@/app/api/v1/digest/route";
import { GET as error } from "@/app/api/v1/errors/[id]/route";
import { GET as job } from "@/app/api/v1/jobs/[job]/route";
import { currentContext } from "@/lib/config/context";
import { newIssueLink } from "@/lib/render/markdown/issue-draft";
import { getError, listErrors } from "@/lib/reports/failure/errors";
import { hoursAgo, pullFixture } from "../support/pull-fixture";

const JOB = `ci-<b>&"e2e"`;
const get = (route, params, query = "") =>
  route(new Request(`http://localhost/?${query}`, { headers: { host: "dash.example:8080" } }), {
    params: Promise.resolve(params),
  });
const textOf = async (...request) => (await get(...request)).text();
const jsonOf = async (...request) => (await get(...request)).json();

/** Twice a day: 20 runs of which 4 pass, up to ten days ago; the fix; then 20 that pass but for one with a new error. */
async function fixedJob(settings = {}) {
  const changes = [{ id: "fix", title: "Fix </text> it", mergedAt: hoursAgo(246), jobs: "ci-*" }];
  const fixture = await pullFixture({ changes, ...settings });
  for (let run = 0; run < 40; run++) {
    const failure = run < 20 ? run % 5 > 0 && "/lgtm the old flake @team" : run === 37 && "a new flake";
    fixture.addRun({ job: JOB, ago: (40 - run) * 12, error: failure || undefined });
  }
  await fixture.sync();
  return fixture;
}

function tagsOf(svg) {
  const tags = new Set();
  const parser = new SaxesParser();
  parser.on("opentag", ({ name }) => tags.add(name));
  parser.write(svg).close();
  return [...tags].sort();
}

test("the chart is well-formed SVG with no script or link, in either theme or both", async () => {
  await fixedJob();
  const response = await get(chart, { id: "fix" });
  expect([response.headers.get("content-type"), response.headers.get("cache-control")]).toEqual([
    "image/svg+xml; charset=utf-8",
    "no-cache",
  ]);
  const svg = await response.text();
  expect(tagsOf(svg)).toEqual(["g", "path", "rect", "style", "svg", "text", "title"]);
  expect(svg).toContain("Better: 16 of 20 runs failed before and 1 of 20 after.");
  expect(svg.match(/data-run="failed"/g)).toHaveLength(17 + 1);
  expect(svg).toContain("prefers-color-scheme:dark");
  expect(await textOf(chart, { id: "fix" }, "theme=dark")).not.toContain("prefers-color-scheme");
  expect((await get(chart, { id: "fix" }, "job=other")).status).toBe(404);
});

test("badges give a job's rate and a change's verdict, as an image or for shields.io", async () => {
  await fixedJob();
  expect(await jsonOf(jobBadge, { job: JOB }, "format=json")).toEqual({
    schemaVersion: 1,
    label: "pass rate",
    message: expect.stringMatching(/^5[78]% \(23 of 40\)$/),
    color: "#c62f22",
  });
  expect((await jsonOf(changeBadge, { id: "fix" }, "format=json")).message).toBe("better");
  expect((await jsonOf(changeBadge, { id: "fix" }, `format=json&asOf=${hoursAgo(235)}`)).message).toBe(
    "too early to tell",
  );
  expect(tagsOf(await textOf(changeBadge, { id: "fix" }))).toContain("svg");
});

test("copied Markdown links to a view that later runs do not change", async () => {
  const { addRun, sync } = await fixedJob();
  const asOf = hoursAgo(5);
  const { id } = (await listErrors(currentContext(), { limit: 1 })).items[0];
  const copy = () =>
    Promise.all(
      [
        [change, { id: "fix" }],
        [job, { job: JOB }],
        [error, { id }],
      ].map((route) => textOf(...route, `format=markdown&links=here&asOf=${asOf}`)),
    );
  const copied = await copy();
  for (const text of copied)
    expect(text).toMatch(new RegExp(`^### \\[.*\\]\\(http://dash.example:8080/.*asOf=${asOf}\\)`));
  expect(copied[1]).toContain("23 of 40 runs");
  expect(copied[2]).toContain("It cost 16 failed runs");

  // The first was still running at that time.
  for (const ago of [5.1, 2]) addRun({ job: JOB, ago, error: "/lgtm the old flake @team" });
  await sync();
  const withoutTokens = (texts) => texts.map((text) => text.replace(/frozen=[\w-]+/g, ""));
  expect(withoutTokens(await copy())).toEqual(withoutTokens(copied));
});

test("there is no link without an address, and no image without a public one", async () => {
  const { configure } = await fixedJob();
  expect(await textOf(change, { id: "fix" }, "format=markdown")).not.toContain("](");
  expect(await textOf(change, { id: "fix" }, "format=markdown&links=here")).not.toContain("![");
  configure({ publicUrl: "https://flakes.example/" });
  expect(marked.parse(await textOf(change, { id: "fix" }, "format=markdown"))).toContain(
    '<img src="https://flakes.example/api/v1/changes/fix/chart.svg?frozen=',
  );
});

test("the digest has the week's errors, the new ones, the shifts and the decisions", async () => {
  await fixedJob();
  const titles = (errors) => errors.map(({ title }) => title);
  const lastWeek = await jsonOf(digest, {});
  expect(lastWeek).toMatchObject({ to: hoursAgo(12), passed: 14, failed: 1, shifts: [], decided: [] });
  expect([titles(lastWeek.worstErrors), titles(lastWeek.newErrors)]).toEqual([["a new flake"], ["a new flake"]]);

  const weekOfFix = await jsonOf(digest, {}, `to=${hoursAgo(150)}`);
  expect(weekOfFix).toMatchObject({
    worstErrors: [{ firstSeen: hoursAgo(468) }],
    newErrors: [],
    shifts: [{ job: JOB, at: hoursAgo(240) }],
    decided: [{ id: "fix", verdict: "improved" }],
  });
  const text = await textOf(digest, {}, `to=${hoursAgo(150)}&format=markdown`);
  expect(text).toContain("Better: 16 of 20 runs failed before and 0 of 8 after.");
  expect(text).not.toMatch(/^\/|@team|<b>/m);
});

test.each(["short", "長".repeat(5000), "\n/close\n@team".repeat(500)])(
  "a prefilled issue is short enough and obeys nothing (%#)",
  async (more) => {
    const { addRun, sync } = await pullFixture();
    addRun({ ago: 1, failures: { [`scales ${more}`]: `/assign the flake\n${more}` } });
    await sync();
    const found = await getError(currentContext(), {
      id: (await listErrors(currentContext(), { limit: 1 })).items[0].id,
    });
    const url = newIssueLink("https://github.com/acme/widget/issues/new", {
      error: found,
      kind: "flaking",
      repo: "acme/widget",
      logs: [],
      base: "https://flakes.example",
    });
    expect(url.length).toBeLessThanOrEqual(6000);
    const query = new URL(url).searchParams;
    expect([...query.keys()]).toEqual(["title", "body"]);
    expect(query.get("body")).toContain("ci-e2e: 1 of 1 run");
    expect(query.get("body")).not.toMatch(/^\/|@team/m);
  },
);
