import { beforeAll, describe, expect, test } from "vitest";
import { storeUpload } from "@/ingest/upload/store-upload";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { ROUTES } from "@/lib/contracts/routes";
import { callApi, getJson, HANDLED_PATHS, handlersOf, setConfig } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { buildIdAt, junit, prowBucket } from "../support/prow-bucket";

const ODD_NAMES = ["build / e2e", "test: [capo, ha]", "100% sure", "a%2Fb", "é?#&+"];
const at = (hour) => new Date(Date.UTC(2026, 2, 1, hour)).toISOString();
const FAILED = buildIdAt(at(0));
const COMPARE = `job=e2e&at=${at(12)}`;
const FORMULA = "=HYPERLINK(1)";
const ids = {};

beforeAll(async () => {
  await freshDatabase();
  const bucket = prowBucket(temporaryFolder(), "ci");
  for (let hour = 0; hour < 25; hour++) {
    const result = hour < 12 ? "FAILURE" : hour < 24 ? "SUCCESS" : "ABORTED";
    const files = { "artifacts/junit.xml": junit({ boots: null, [FORMULA]: hour < 12 ? `${FORMULA} broke` : null }) };
    bucket.addRun({ job: "e2e", at: at(hour), result, files });
  }
  for (let id = 8; id <= 12; id++) bucket.addRun({ job: "tied", at: at(0), id: String(id) });
  setConfig({ sources: [{ url: bucket.folder }], changes: [{ id: "fix", mergedAt: at(12), jobs: ["e2e"] }] });
  await syncSources(loadConfig().sources, loadConfig());
  for (const job of ODD_NAMES)
    await storeUpload({ job, build: job, result: "passed", label: { os: "linux" } }, [], loadConfig());
  const { tests } = await getJson(`/jobs/e2e/runs/${FAILED}`);
  Object.assign(ids, { TEST: tests[0].id, ERROR: tests[0].errorId });
});

const get = (address) => getJson(address.replace(/TEST|ERROR/, (name) => ids[name]));

describe("the contract", () => {
  test.each(Object.keys(ROUTES))("%s has a handler", async (route) => {
    expect((await handlersOf(route)).GET).toBeTypeOf("function");
  });

  test("OpenAPI describes every handler, with its path's parameters, and nothing else", async () => {
    const { paths } = await getJson("/openapi.json");
    expect(Object.keys(paths)).toEqual(expect.arrayContaining(Object.keys(ROUTES)));
    expect([...Object.keys(paths), "/openapi.json"].sort()).toEqual(HANDLED_PATHS);
    for (const [route, operations] of Object.entries(paths)) {
      for (const [method, { parameters = [] }] of Object.entries(operations)) {
        expect((await handlersOf(route))[method.toUpperCase()], `${method} ${route}`).toBeTypeOf("function");
        const named = parameters.filter((parameter) => parameter.in === "path").map(({ name }) => `{${name}}`);
        expect(named.sort(), route).toEqual((route.match(/{\w+}/g) ?? []).sort());
      }
    }
  });

  const RUN = "job buildId outcome startedAt finishedAt pull commit head url";
  const SIDE = "from to passed failed rate interval excluded.aborted excluded.error excluded.running excluded.lost";
  const under = (prefix, fields) => fields.replace(/\S+/g, `${prefix}.$&`);
  const COMPARISON = `${under("before", SIDE)} ${under("after", SIDE)} evidence.improved evidence.regressed verdict greensNeeded`;
  const ERROR = "id title failures runs firstSeen lastSeen";

  test.each([
    ["/health", under("sources.0", "lastSyncAt lastError")],
    ["/jobs", "items.0.name items.0.type nextCursor"],
    ["/jobs/e2e", "name type"],
    ["/jobs/e2e/runs", `${under("items.0", RUN)} nextCursor`],
    [`/jobs/e2e/runs/${FAILED}`, `${RUN} warnings ${under("reports.0", "path passed failed skipped problem")}`],
    [`/jobs/e2e/runs/${FAILED}`, under("tests.0", "id name status seconds errorId message")],
    [`/jobs/e2e/runs/${FAILED}`, under("duration", "seconds medianSeconds outlier")],
    ["/evidence?before=10/50&after=2/2", COMPARISON],
    [`/compare?${COMPARE}`, COMPARISON],
    ["/changes", "items.0.id items.0.title items.0.comparisons nextCursor"],
    ["/changes/fix", `id title ${under("comparisons.0", `job ${COMPARISON}`)}`],
    ["/errors?job=e2e", under("items.0", ERROR)],
    ["/errors/ERROR", ERROR],
    ["/jobs/e2e/changepoints", under("items.0", "buildId at before after")],
  ])("%s has its public fields", async (address, fields) => {
    const body = await get(address);
    for (const field of fields.split(" ")) expect(body).toHaveProperty(field);
  });

  test("an aborted run is excluded, a build ID is a string, and what is unknown is null", async () => {
    expect(await get(`/compare?${COMPARE}`)).toMatchObject({
      before: { passed: 0, failed: 12, rate: 0 },
      after: { passed: 12, failed: 0, rate: 1, excluded: { aborted: 1 } },
    });
    expect(await get(`/jobs/e2e/runs/${FAILED}`)).toMatchObject({
      buildId: FAILED,
      startedAt: at(0),
      pull: null,
      head: null,
    });
  });
});

describe("lists", () => {
  /** The builds of e2e that started from the first hour to the last, in that order. */
  const builds = (first, last) =>
    Array.from({ length: Math.abs(last - first) + 1 }, (_, step) =>
      buildIdAt(at(first + (last < first ? -step : step))),
    );

  test.each([
    // The two jobs that stopped months before the others come last.
    ["/jobs?", [...ODD_NAMES.toSorted(), "e2e", "tied"]],
    ["/jobs/e2e/runs?", builds(24, 0)],
    ["/jobs/tied/runs?", ["12", "11", "10", "9", "8"]],
    ["/jobs/e2e/durations?", builds(24, 0)],
    [`/jobs/e2e/runs?from=${at(3)}&to=${at(6)}&`, builds(6, 3)],
    [`/compare/runs?${COMPARE}&`, builds(24, 0)],
    ["/changes/fix/runs?side=before&", builds(11, 0)],
    ["/errors/ERROR/runs?", builds(11, 0)],
    ["/tests/TEST/runs?", builds(11, 0)],
    ["/variants/runs?label=os=linux&", ODD_NAMES.toReversed()],
  ])("%s gives its items in order, whole and two at a time", async (address, expected) => {
    const keys = ({ items }) => items.map((item) => item.buildId ?? item.run?.buildId ?? item.name);
    const pages = [];
    for (let cursor = ""; cursor !== null && pages.length <= expected.length;) {
      const page = await get(`${address}limit=2&cursor=${cursor}`);
      pages.push(keys(page));
      cursor = page.nextCursor;
    }
    expect(pages).toEqual(expected.flatMap((_, index) => (index % 2 ? [] : [expected.slice(index, index + 2)])));
    const whole = await get(`${address}limit=1000`);
    expect([keys(whole), whole.nextCursor]).toEqual([expected, null]);
  });
});

test.each(ODD_NAMES)("a job and a build may be named %j", async (name) => {
  const part = encodeURIComponent(name);
  expect(await get(`/jobs/${part}`)).toMatchObject({ name });
  expect(await get(`/jobs/${part}/runs/${part}`)).toMatchObject({ job: name, buildId: name });
  expect(await get(`/compare?job=${part}&at=2020-01-01&to=2999-01-01`)).toMatchObject({ after: { passed: 1 } });
  expect(await get(`/errors?job=${part}`)).toMatchObject({ items: [] });
});

test.each([
  ["/jobs/e2f", 404, /e2f/],
  ["/jobs/e2e/runs/1", 404, /build 1/],
  ["/changes/fox", 404, /Did you mean "fix"/],
  ["/errors/none", 404, /none/],
  ["/tests/none", 404, /none/],
  ["/jobs/a%00b", 400, /control character/],
  ["/jobs?limit=1001", 400, /limit.*1000/],
  ["/jobs?limit=0", 400, /limit/],
  ["/jobs/e2e/runs?cursor=nonsense", 400, /cursor/],
  ["/jobs/e2e/runs?from=2026-03-02&to=2026-03-01", 400, /from is later/],
  ["/compare?job=e2e", 400, /at is missing/],
  ["/compare?job=e2e&at=yesterday", 400, /at "yesterday" is not a time/],
  ["/evidence?before=5/3&after=1/1", 400, /before has more passes/],
  ["/evidence?before=1/2&after=1/99999999", 400, /after is over the limit/],
])("%s is a %i problem document", async (address, status, detail) => {
  const response = await callApi(address);
  expect([response.status, response.headers.get("content-type")]).toEqual([status, "application/problem+json"]);
  expect(await response.json()).toMatchObject({
    type: "about:blank",
    title: expect.any(String),
    status,
    detail: expect.stringMatching(detail),
  });
});

test.each([
  ["/jobs/e2e/runs?", 25, `"'${FAILED}"`],
  [`/jobs/e2e/runs/${FAILED}?`, 2, `"'${FORMULA} broke"`],
  ["/tests?", 1, `"'${FORMULA}"`],
  ["/errors?", 1, "broke"],
  ["/changes/fix?", 1, '"improved",0,12'],
  ["/changes/fix/runs?", 25, `"'${FAILED}"`],
  [`/compare/breakdown?${COMPARE}&`, 2, `"'${FORMULA}"`],
  ["/evidence?before=10/50&after=2/2&", 1, '"inconclusive",10,40,0.2'],
])("%sformat=csv keeps IDs whole and starts no cell with a formula", async (address, rows, cells) => {
  const response = await callApi(`${address}format=csv`);
  const text = await response.text();
  expect([response.headers.get("content-type"), text.trim().split("\r\n").length]).toEqual([
    "text/csv; charset=utf-8",
    rows + 1,
  ]);
  expect(text).toContain(cells);
  expect(text).not.toMatch(/(^|,)"?[=+@]|\[object/m);
});
