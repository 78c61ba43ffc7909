import { afterEach, expect, test, vi } from "vitest";
import { findMeant } from "@/app/shell/forward";
import { setSite } from "@/lib/contracts/site/site";

const PUBLISHED = ["/r/jobs/e2e/", "/r/jobs/e2e/runs/2/", "/r/jobs/unit~20tests/", "/r/changes/o~2fr~231/"];
const catalog = {
  runs: { e2e: { 2: [1] }, "unit tests": { 1: [0, 0] } },
  urlTemplates: ["https://ci.example.org/1"],
  pages: {},
  aliases: { "old e2e": "e2e" },
};

afterEach(() => {
  setSite({ base: "" });
  vi.unstubAllGlobals();
});

test.each([
  ["a doubled slash", "/r//jobs/e2e", "/r/jobs/e2e/"],
  ["another host after a doubled slash", "/r//example.com/login", null],
  ["a server's address for an odd name", "/r/jobs/unit%20tests", "/r/jobs/unit~20tests/"],
  ["Markdown's link to a run that has no page", "/r/jobs/unit~20tests/runs/1/", "https://ci.example.org/1"],
  ["Markdown's link to a view that has no page", "/r/changes/o~2fr~231/@job=e2e/", "/r/changes/o~2fr~231/"],
  ["a Prow path with a job's former name", "/r/view/gs/b/logs/old%20e2e/2", "/r/jobs/e2e/runs/2/"],
  ["a job that is not there", "/r/jobs/constructor/", null],
])("a static site's 404 page, given %s", async (_, path, meant) => {
  setSite({ base: "/r", catalog });
  vi.stubGlobal("fetch", async ({ pathname }) => ({ ok: PUBLISHED.includes(pathname) }));
  expect(await findMeant(new URL(`https://o.github.io${path}`))).toBe(meant);
});
