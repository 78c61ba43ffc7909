import path from "node:path";
import { describe, expect, test } from "vitest";
import { freshDatabase } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { buildIdAt, junit } from "../support/prow-bucket";
import { march, pathsOf, storedPaths, syncFixture } from "../support/sync-fixture";

const DECK = "https://prow.example.test";
const WIDGET_7 = "pr-logs/pull/acme_widget/7";

/** One run in each place where Prow puts them. */
function addEveryForm(bucket) {
  const batchRefs = { timestamp: 1772712000, pull: "7", repos: { "acme/widget": "main:aaaaaaa,7:bbbbbbb,8:ccccccc" } };
  return {
    periodic: bucket.addRun({ job: "ci-e2e", at: march(1) }),
    namesake: bucket.addRun({ job: "ci-e2e-2", at: march(1) }),
    explicit: bucket.addRun({ job: "pull-e2e", at: march(2), under: WIDGET_7 }),
    legacy: bucket.addRun({ job: "pull-gadget", at: march(3), under: "pr-logs/pull/gadget/8" }),
    defaultRepo: bucket.addRun({ job: "pull-core", at: march(4), under: "pr-logs/pull/9" }),
    batch: bucket.addRun({
      job: "pull-e2e",
      at: march(5),
      under: "pr-logs/pull/batch",
      files: { "started.json": batchRefs },
    }),
    neverStarted: bucket.addRun({ job: "pull-e2e", at: march(6), under: WIDGET_7, result: "error", alias: false }),
  };
}

describe("every path strategy, batches and runs without an alias", () => {
  test.each([
    ["a directory", {}, true],
    ["GCS, with aliases in the metadata", { pageSize: 1, emptyPages: true }, false],
    ["GCS, with the older metadata", { linkKey: "link" }, false],
    ["GCS, with aliases to download", { linkKey: null }, false],
  ])("from %s", async (_, options, isLocal) => {
    const { bucket, sync, downloads } = await syncFixture(options);
    addEveryForm(bucket);
    expect(await sync({ url: isLocal ? bucket.folder : bucket.url })).toMatchObject({ complete: true, added: 7 });
    expect(await storedRuns()).toMatchObject([
      { job: "ci-e2e", type: "periodic", pull: null },
      { job: "ci-e2e-2" },
      { job: "pull-core", type: "presubmit", pull: 9 },
      { job: "pull-e2e", type: "presubmit", pull: 7, repo: "acme/widget", result: "passed" },
      { job: "pull-e2e", type: "presubmit", pull: null, batch: "7,8", commit: "aaaaaaa" },
      { job: "pull-e2e", pull: 7, result: "error" },
      { job: "pull-gadget", pull: 8 },
    ]);
    expect(downloads().filter((name) => name.endsWith(".txt"))).toHaveLength(options.linkKey === null ? 3 : 0);
  });

  test("below a path prefix, which aliases do not get", async () => {
    const { bucket, sync } = await syncFixture();
    const ours = [
      bucket.addRun({ job: "ci-e2e", at: march(1), under: "team/logs" }),
      bucket.addRun({ job: "pull-e2e", at: march(2), under: `team/${WIDGET_7}` }),
    ];
    bucket.addRun({ job: "pull-other", at: march(3), under: `others/${WIDGET_7}` });
    await sync({ url: "gs://ci/team" });
    expect(await storedPaths()).toEqual(pathsOf(...ours));
  });
});

test("each form of address takes the runs that it names, and no others", async () => {
  const { bucket, sync } = await syncFixture();
  const { periodic, namesake, explicit, legacy, defaultRepo, batch, neverStarted } = addEveryForm(bucket);
  const presubmits = [explicit, legacy, defaultRepo, batch, neverStarted];
  const config = { sources: [{ url: bucket.url, deck: DECK }] };
  for (const [url, runs] of [
    ["gs://ci/logs", [periodic, namesake]],
    ["gs://ci/logs/ci-e2e", [periodic]],
    ["gs://ci/pr-logs", presubmits],
    ["gs://ci/pr-logs/pull", presubmits],
    ["gs://ci/pr-logs/pull/acme_widget", [explicit, neverStarted]],
    ["gs://ci/pr-logs/pull/9", [defaultRepo]],
    ["gs://ci/pr-logs/pull/batch", [batch]],
    [`${DECK}/view/gs/ci/${explicit.path}`, [explicit]],
    [`${DECK}/view/gs/ci/pr-logs/directory/pull-e2e/${explicit.id}`, [explicit]],
    [`${DECK}/job-history/gs/ci/pr-logs/directory/pull-e2e`, [explicit, batch, neverStarted]],
    [`${DECK}/pr-history?org=acme&repo=widget&pr=7`, [explicit, neverStarted]],
    [`${DECK}/pr-history?org=acme&repo=gadget&pr=8`, [legacy]],
    [`${DECK}/pr-history?org=acme&repo=core&pr=9`, [defaultRepo]],
    [`https://gcsweb.example.test/gcs/ci/${periodic.path}/finished.json`, [periodic]],
    [path.join(bucket.folder, periodic.path), [periodic]],
    [path.join(bucket.folder, "logs/ci-e2e"), [periodic]],
    [path.join(bucket.folder, "pr-logs/directory/pull-gadget"), [legacy]],
  ]) {
    await freshDatabase();
    const { errors } = await sync({ url, config });
    expect([url, errors, await storedPaths()]).toEqual([url, [], pathsOf(...runs)]);
  }
});

test("a Deck link gives its runs links to the same Deck", async () => {
  const { bucket, sync } = await syncFixture();
  const run = bucket.addRun({ job: "ci-e2e", at: march(1) });
  await sync({ url: `${DECK}/job-history/gs/ci/logs/ci-e2e` });
  expect(await storedRuns()).toMatchObject([{ url: `${DECK}/view/gs/ci/logs/ci-e2e/${run.id}` }]);
});

describe("presubmits with no alias", () => {
  const addPresubmit = (bucket, day, more) =>
    bucket.addRun({ job: "pull-e2e", at: march(day), under: WIDGET_7, ...more });

  test("are looked for on a first sync, in a full one and for a change's PR, but not on every sync", async () => {
    const { bucket, sync } = await syncFixture();
    const addUnlisted = (day, pull) =>
      addPresubmit(bucket, day, { under: `pr-logs/pull/acme_widget/${pull}`, alias: false, result: "error" });
    const atFirst = [addPresubmit(bucket, 1), addUnlisted(2, 20)];
    await sync({ jobs: "pull-*" });
    expect(await storedPaths()).toEqual(pathsOf(...atFirst));

    const [named, other] = [addUnlisted(3, 30), addUnlisted(4, 40)];
    await sync({ jobs: "pull-*", config: { changes: [{ repo: "acme/widget", pull: 30, jobs: "pull-*" }] } });
    expect(await storedPaths()).toEqual(pathsOf(...atFirst, named));

    await sync({ jobs: "pull-*", full: true });
    expect(await storedPaths()).toEqual(pathsOf(...atFirst, named, other));
  });

  test.each([{}, { jobs: "pull-e2e" }])("go on being found in a bucket with no aliases at all: %j", async (source) => {
    const { bucket, sync } = await syncFixture();
    addPresubmit(bucket, 1, { alias: false });
    expect(await sync(source)).toMatchObject({ errors: [], added: 1 });
    addPresubmit(bucket, 2, { alias: false });
    expect(await sync(source)).toMatchObject({ errors: [], added: 1 });
  });

  test("are revisited until they finish, even if their job has no other run", async () => {
    const { bucket, sync } = await syncFixture();
    addPresubmit(bucket, 1, { job: "pull-other" });
    addPresubmit(bucket, 2, { alias: false, result: null });
    await sync();
    addPresubmit(bucket, 2, { alias: false, result: "error" });
    await sync();
    expect(await storedRuns()).toMatchObject([{ job: "pull-e2e", result: "error" }, { job: "pull-other" }]);
  });

  test.each([
    ["empty", ""],
    ["about another folder", "gs://ci/pr-logs"],
    ["a broken gzip file", Buffer.from([0x1f, 0x8b, 0, 0])],
  ])("include one whose alias is %s", async (_, content) => {
    const { bucket, sync } = await syncFixture({ linkKey: null });
    addPresubmit(bucket, 1);
    const run = addPresubmit(bucket, 2, { result: null });
    bucket.write(`pr-logs/directory/pull-e2e/${run.id}.txt`, content);
    expect(await sync()).toMatchObject({ errors: [], added: 2 });
    addPresubmit(bucket, 2, { alias: false, result: "FAILURE" });
    expect(await sync()).toMatchObject({ errors: [], updated: 1 });
  });
});

test("build IDs of both kinds keep every digit, and a new one is found wherever it sorts", async () => {
  const { bucket, sync } = await syncFixture({ pageSize: 2 });
  const ids = ["6", "999", "1602362182819909632", "1602362182819909633"];
  ids.forEach((id, index) => bucket.addRun({ job: "ci-e2e", id, at: march(index + 1) }));
  bucket.write("logs/ci-e2e/notes/started.json", {});
  await sync();
  bucket.addRun({ job: "ci-e2e", id: "1000", at: march(9) });
  bucket.write("logs/ci-e2e/latest-build.txt", "6");
  await sync();
  expect((await storedRuns()).map(({ buildId }) => buildId)).toEqual(["6", "999", "1000", ids[2], ids[3]]);
});

test("a run without started.json takes its time from its ID, or else from its finish", async () => {
  const { bucket, sync } = await syncFixture();
  const files = { "started.json": null };
  bucket.addRun({ job: "ci-e2e", id: "842", at: march(1), result: "failure", files });
  bucket.addRun({ job: "ci-e2e", id: "1602362182819909632", at: march(2), result: "error", files });
  await sync();
  expect(await storedRuns()).toMatchObject([
    { result: "failed", startedAt: null, at: new Date(march(1, "12:10")) },
    { result: "error", startedAt: null, at: new Date("2022-12-12T17:58:09.491Z") },
  ]);
});

test.each(["url", "folder"])("artifacts with odd names are read, and other files are not: %s", async (source) => {
  const { bucket, sync, downloads } = await syncFixture();
  const reports = ["artifacts/a b+ü?&/junit.xml", "artifacts/junit/results.xml", "artifacts/junit_%231.xml"];
  const files = Object.fromEntries(reports.map((name, index) => [name, junit({ [`test ${index}`]: null })]));
  const others = { "artifacts/pom.xml": "<project/>", "artifacts/nested/finished.json": { result: "FAILURE" } };
  bucket.addRun({ job: "ci-e2e", at: march(1), files: { ...files, ...others } });
  await sync({ url: bucket[source] });
  expect(await storedRuns()).toMatchObject([
    { result: "passed", reports: reports.map((path) => ({ path, passed: 1, problem: null })) },
  ]);
  expect(downloads()).toHaveLength(source === "url" ? 5 : 0);
});

describe("choosing jobs and runs", () => {
  test("a glob picks up new jobs, and one that matches nothing is a warning", async () => {
    const { bucket, sync } = await syncFixture();
    const jobs = ["*-upgrade", "ci-e2e", "gone-*"];
    const wanted = ["ci-upgrade", "ci-e2e"].map((job) => bucket.addRun({ job, at: march(1) }));
    for (const job of ["ci-upgrade-2", "ci-e2e-2"]) bucket.addRun({ job, at: march(1) });
    expect(await sync({ jobs })).toMatchObject({ complete: true, warnings: ['No job matches "gone-*".'] });
    wanted.push(bucket.addRun({ job: "pull-upgrade", at: march(2), under: WIDGET_7 }));
    await sync({ jobs });
    expect(await storedPaths()).toEqual(pathsOf(...wanted));
  });

  test.each(["url", "folder"])("since leaves older runs for a later sync that asks for them: %s", async (source) => {
    const { bucket, sync, gcs } = await syncFixture();
    const old = bucket.addRun({ job: "ci-e2e", at: march(1) });
    bucket.addRun({ job: "ci-counted", id: "9", at: march(9, "23:59") });
    const recent = [
      bucket.addRun({ job: "ci-e2e", id: buildIdAt(march(9, "23:50")), at: march(10, "00:00") }),
      bucket.addRun({ job: "ci-counted", id: "10", at: march(11) }),
    ];
    await sync({ url: bucket[source], since: "2026-03-10" });
    expect(await storedPaths()).toEqual(pathsOf(...recent));
    expect(gcs.requests.filter(({ name }) => name.includes(old.id))).toEqual([]);
    expect(await sync({ url: bucket[source] })).toMatchObject({ added: 2, unchanged: 2 });
  });

  test("a change's jobs are read first, and the newest runs first", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const [old, watchedOld, watchedNew, recent] = ["ci-a", "ci-z", "ci-z", "ci-a"].map((job, index) =>
      bucket.addRun({ job, at: march(index + 1) }),
    );
    const changes = [{ id: "fix", mergedAt: march(1), jobs: "ci-z" }];
    await sync({ config: { changes }, http: { concurrency: 1 } });
    const visited = gcs.requests.filter(({ name }) => /\d{19}\/$/.test(name)).map(({ name }) => name.slice(0, -1));
    expect(visited).toEqual([watchedNew, watchedOld, recent, old].map(({ path }) => path));
  });
});

describe("credentials", () => {
  const bearer = (token, more) => ({
    authorize: async () => new Headers({ authorization: `Bearer ${token}`, ...more }),
  });

  test("are sent only to a source marked private", async () => {
    const { bucket, sync, gcs } = await syncFixture();
    const sent = () => new Set(gcs.requests.map(({ headers }) => headers.authorization));
    bucket.addRun({ job: "ci-e2e", at: march(1) });
    expect(await sync({ http: bearer("good") })).toMatchObject({ added: 1 });
    expect(sent()).toEqual(new Set([undefined]));

    gcs.options.access = { ci: { token: "good" } };
    bucket.addRun({ job: "ci-e2e", at: march(2) });
    expect(await sync({ private: true, http: bearer("good") })).toMatchObject({ complete: true, added: 1 });
    expect(sent()).toEqual(new Set(["Bearer good"]));

    const { errors } = await sync({ private: true, http: bearer("wrong") });
    expect(errors).toEqual([expect.stringMatching(/HTTP 403.*storage\.objects\.list/)]);
  });

  test("name the project that pays for a requester-pays bucket", async () => {
    const { bucket, sync } = await syncFixture({ access: { ci: { requesterPays: true } } });
    bucket.addRun({ job: "ci-e2e", at: march(1) });
    expect((await sync()).errors).toEqual([expect.stringMatching(/requester-pays/)]);
    const http = bearer("good", { "x-goog-user-project": "ours" });
    expect(await sync({ private: true, http })).toMatchObject({ complete: true, added: 1 });
  });
});
