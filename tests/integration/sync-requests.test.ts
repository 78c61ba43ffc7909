import { describe, expect, test } from "vitest";
import { march, pathsOf, storedPaths, syncFixture } from "../support/sync-fixture";

const PROVIDER = "pr-logs/pull/acme_widget-provider";
const addPresubmit = (bucket, pull, more = {}) =>
  bucket.addRun({ job: "pull-widget-provider-e2e", at: march(pull), under: `${PROVIDER}/${pull}`, ...more });
const listingsBelow = (gcs, folder) =>
  gcs.requests.filter(({ kind, name }) => kind === "list" && name.startsWith(folder));
const pullsSearched = (gcs) =>
  listingsBelow(gcs, PROVIDER)
    .flatMap(({ name }) => /provider\/(\d+)\/$/.exec(name)?.[1] ?? [])
    .sort();

describe("an idle sync takes at most 2 requests a job", () => {
  const FOLLOWED = ["ci-widget-a", "ci-widget-b", "periodic-widget", "pull-widget-provider-e2e"];

  test.each([
    ["with globs", { jobs: ["ci-*", "periodic-*", "pull-widget-provider-*"] }],
    ["with whole names", { jobs: FOLLOWED }],
    ["with globs that match nothing", { jobs: [...FOLLOWED, "pull-widget-provider-retired-*", "typo-*", "*-gone"] }],
    [
      "with a merged change",
      {
        jobs: FOLLOWED,
        config: { changes: [{ repo: "acme/widget-provider", pull: 2, mergedAt: march(3), jobs: "pull-*" }] },
      },
    ],
  ])("%s", async (_, source) => {
    const { bucket, gcs, sync } = await syncFixture();
    for (const job of FOLLOWED.slice(0, 3)) bucket.addRun({ job, at: march(1) });
    for (let pull = 1; pull <= 9; pull++) addPresubmit(bucket, pull);
    expect(await sync(source)).toMatchObject({ errors: [], added: 12 });
    expect(await sync(source)).toMatchObject({ errors: [], unchanged: 12 });
    expect(gcs.requests.length).toBeLessThanOrEqual(2 * FOLLOWED.length);
  });
});

test("a glob that matches nothing is looked for in its own repo, not in one whose name is part of that", async () => {
  const { bucket, gcs, sync } = await syncFixture();
  addPresubmit(bucket, 1);
  bucket.addRun({ job: "pull-widget-e2e", at: march(1), under: "pr-logs/pull/acme_widget/5" });
  const { warnings } = await sync({ jobs: ["pull-widget-provider-e2e", "pull-widget-provider-retired-*"] });
  expect(warnings).toEqual(['No job matches "pull-widget-provider-retired-*".']);
  expect([pullsSearched(gcs), listingsBelow(gcs, "pr-logs/pull/acme_widget/")]).toEqual([["1"], []]);
});

test.each([1, 3, 1000])(
  "jobs far apart are all found, without the pages between them (%i a page)",
  async (pageSize) => {
    const { bucket, gcs, sync } = await syncFixture({ pageSize });
    for (let index = 10; index < 70; index++) bucket.write(`logs/middle-${index}/1/started.json`, {});
    const wanted = ["a", "a-1", "a-2", "a.b", "middle-40", "z"].map((job) => bucket.addRun({ job, at: march(1) }));
    await sync({ url: "gs://ci/logs", jobs: ["z", "a*", "a-1", "b", "middle-40"], since: "2026-01-01" });
    expect(await storedPaths()).toEqual(expect.arrayContaining(pathsOf(...wanted)));
    expect(gcs.requests.filter(({ name }) => /^logs\/[^/]*$/.test(name)).length).toBeLessThanOrEqual(9);
  },
);

describe("the search of PRs", () => {
  const unaliased = { alias: false, result: "error" };

  test.each([
    "gs://ci",
    "gs://ci/pr-logs/pull",
    `gs://ci/${PROVIDER}/1`,
    "https://prow.example.test/pr-history?org=acme&repo=widget-provider&pr=1",
  ])("never makes the server walk another job's artifacts: %s", async (url) => {
    const { bucket, gcs, sync } = await syncFixture();
    const files = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`artifacts/${index}.log`, ""]));
    addPresubmit(bucket, 1, { job: "pull-other", files });
    addPresubmit(bucket, 1);
    addPresubmit(bucket, 1, { at: march(2), ...unaliased });
    const config = { sources: [{ url: bucket.url, deck: "https://prow.example.test" }] };
    expect(await sync({ url, jobs: "pull-widget-*", config })).toMatchObject({ errors: [], added: 2 });
    expect(Math.max(...gcs.requests.map(({ namesWalked = 0 }) => namesWalked))).toBeLessThan(10);
  });

  test("passes over PRs whose runs are older than since, until since is widened", async () => {
    const { bucket, gcs, sync } = await syncFixture();
    for (const pull of [1, 2, 20]) addPresubmit(bucket, pull);
    addPresubmit(bucket, 21, unaliased);
    expect(await sync({ since: "2026-03-10" })).toMatchObject({ added: 2 });
    expect(pullsSearched(gcs)).toEqual(["20", "21"]);
    await sync();
    expect(pullsSearched(gcs)).toEqual(["1", "2", "20", "21"]);
  });

  test.each([
    ["cannot be listed", ({ name }) => name === `${PROVIDER}/3/`],
    ["has a run that cannot be read", ({ kind, name }) => kind === "read" && name.startsWith(`${PROVIDER}/3/`)],
  ])("keeps its progress when a folder %s", async (_, isHit) => {
    const { bucket, gcs, sync } = await syncFixture({ faults: (request) => (isHit(request) ? 503 : undefined) });
    const runs = [addPresubmit(bucket, 1), ...[2, 3, 4].map((pull) => addPresubmit(bucket, pull, unaliased))];
    expect(await sync()).toMatchObject({
      complete: false,
      added: 3,
      errors: [expect.stringContaining(`${PROVIDER}/3/`)],
    });
    expect(await sync()).toMatchObject({ complete: false });
    expect(new Set(pullsSearched(gcs))).toEqual(new Set(["3"]));

    gcs.options.faults = undefined;
    expect(await sync()).toMatchObject({ complete: true, added: 1 });
    expect([pullsSearched(gcs), await storedPaths()]).toEqual([["3"], pathsOf(...runs)]);
    await sync();
    expect(pullsSearched(gcs)).toEqual([]);
  });
});
