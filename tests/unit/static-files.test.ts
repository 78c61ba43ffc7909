import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { jobPath } from "@/lib/contracts/links";
import { staticFileOf } from "@/lib/contracts/site/files";
import { setSite, urlTemplateOf } from "@/lib/contracts/site/site";
import { targetOf } from "@/lib/contracts/site/target";
import { withStaticLinks } from "@/lib/render/markdown/static-links";
import { parseBase, withoutBase } from "@/server/base-path";

afterEach(() => setSite({ base: "" }));

test.each([
  ["/", "/index.html"],
  ["/jobs/e2e-v1.2", "/jobs/e2e-v1.2/index.html"],
  ["/jobs/unit%20tests%2Farm", "/jobs/unit~20tests~2farm/index.html"],
  ["/jobs/..%2F..%2Fetc", "/jobs/~2e.~2f..~2fetc/index.html"],
  ["/jobs/index.html", "/jobs/index~2ehtml/index.html"],
  ["/api/v1/jobs/x", "/api/v1/jobs/x.json"],
  ["/api/v1/jobs/x/runs?format=csv", "/api/v1/jobs/x/runs.csv"],
  ["/api/v1/jobs/x?asOf=2026-01-01&format=markdown&links=here", "/api/v1/jobs/x.md"],
  ["/api/v1/badges/jobs/x", "/api/v1/badges/jobs/x.svg"],
  ["/api/v1/changes/x/chart.svg?v=1", "/api/v1/changes/x/chart.svg"],
  ["/api/v1/openapi.json", "/api/v1/openapi.json"],
  ["/jobs/..", undefined],
  ["/pattern?run=a/1", undefined],
])("%s is the file %s", (address, file) => expect(staticFileOf(address)?.file).toBe(file));

test("no names leave the folder, share a file, or make a file of another's folder", () => {
  const pieces = [
    "a",
    "/",
    "..",
    ".",
    " ",
    "~",
    "~2f",
    "%",
    "\\",
    "é",
    "😀",
    "@",
    "?",
    "#",
    ".json",
    "index.html",
    "runs",
  ];
  const name = fc
    .array(fc.constantFrom(...pieces, "x".repeat(140)), { minLength: 1, maxLength: 3 })
    .map((all) => all.join(""));
  const filesOf = (job) =>
    [jobPath(job), `/api/v1${jobPath(job)}`, `/api/v1${jobPath(job)}/runs`].flatMap(
      (path) => staticFileOf(path)?.file ?? [],
    );
  fc.assert(
    fc.property(fc.uniqueArray(name, { minLength: 30, maxLength: 30 }), (jobs) => {
      const files = ["/jobs/index.html", ...jobs.flatMap(filesOf)];
      expect(new Set(files).size).toBe(files.length);
      expect(files.filter((file) => !/^(\/[\w~][\w.~=,-]{0,199})+$/.test(file))).toEqual([]);
      expect(files.filter((file) => files.some((other) => other.startsWith(`${file}/`)))).toEqual([]);
    }),
    { seed: 15, numRuns: 100 },
  );
});

test.each([
  ["a run with a page", "/jobs/e2e/runs/2?test=t#test-t", { href: "/r/jobs/e2e/runs/2/#test-t" }],
  ["a run with none", "/jobs/e2e/runs/1", { href: "https://prow.example.org/view/gs/b1/logs/e2e/1" }],
  ["a run that is not listed", "/jobs/constructor/runs/name", {}],
  ["a PR with no page", "/pulls/a/b/7", { href: "https://github.com/a/b/pull/7" }],
  ["another page, narrowed", "/errors/1?from=2026-01-01", { href: "/r/errors/1/" }],
  ["this page, narrowed", "?from=2026-01-01", { isLeftOut: false }],
  ["this page at another moment", "/jobs/e2e?at=2", { isLeftOut: true }],
  ["a view that is published", "?outcome=failed#runs", { href: "/r/jobs/e2e/@outcome=failed/#runs" }],
  ["the calculator", "/evidence?after=3/3", { href: "/r/evidence/?after=3/3" }],
  ["another site", "https://example.org/a?b", { href: "https://example.org/a?b" }],
])("on a static site, a link to %s", (_, href, target) => {
  const urlTemplates = [urlTemplateOf("https://prow.example.org/view/gs/b1/logs/e2e/1", "e2e", "1")];
  const pages = { "/pulls/a/b/7": "https://github.com/a/b/pull/7" };
  setSite({ base: "/r", catalog: { runs: { e2e: { 1: [0, 0], 2: [1] } }, urlTemplates, pages, aliases: {} } });
  expect(targetOf(href, "/jobs/e2e")).toEqual(target);
});

test("Markdown links to a static site's files and says that they are not frozen, but is left alone for a server", () => {
  const markdownFor = (url) =>
    `[a](${url}/changes/o%2Fr%231?frozen=9) ![b](${url}/api/v1/changes/c/chart.svg?frozen=9&v=ab)`;
  const rewritten = (config) => withStaticLinks({ config }, markdownFor(config.publicUrl));
  const url = "https://o.github.io/r";
  const [links, note] = rewritten({ publicUrl: url }).split("\n\n");
  expect(links).toBe(`[a](${url}/changes/o~2fr~231/) ![b](${url}/api/v1/changes/c/chart.svg?v=ab)`);
  expect(note).toContain("not frozen");
  expect(rewritten({ publicUrl: "https://example.org", staticSite: true })).toContain("not frozen");
  expect(rewritten({ publicUrl: "https://example.org" })).toBe(markdownFor("https://example.org"));
});

test.each(["/other-repo/report.html", "/reports/7/log.txt?raw=1", "/jobs/100%/log"])(
  "Markdown keeps a link to a run's logs at %s on the site's own host",
  (path) => {
    const publicUrl = "https://o.github.io";
    const link = `[logs](${publicUrl}${path})`;
    expect(withStaticLinks({ config: { publicUrl } }, link).split("\n")[0]).toBe(link);
  },
);

test("a base is a plain path, and is taken off only where it is whole", () => {
  expect(["/", "a/b/", '/a"b', "/a/../b"].map(parseBase)).toEqual(["", "/a/b", null, null]);
  const urls = ["/ci", "/ci?q=/ci", "/ci/jobs/", "/cinema", "/jobs"];
  expect(urls.map((url) => withoutBase(url, "/ci"))).toEqual(["/", "/?q=/ci", "/jobs", "/cinema", "/jobs"]);
});
