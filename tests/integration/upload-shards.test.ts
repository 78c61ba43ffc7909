import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { publicNames } from "@/ingest/upload/public-names";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { freshDatabase } from "../support/database";
import { junit } from "../support/prow-bucket";

async function upload(fields, files) {
  const body = uploadForm({ job: "e2e", build: "5", result: "passed", ...fields }, files);
  const response = await callApi("/runs", { method: "POST", headers: { authorization: "Bearer t" }, body });
  return { http: response.status, ...(await response.json()) };
}

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "t");
});

test("the run's limit on text holds across shards, and the run is answered in parts", async () => {
  const passes = (index) => Array.from({ length: 3750 }, (_, test) => [`${index}-${test}-`.padEnd(4000, "x"), null]);
  const shard = (index) => gzipSync(junit({ [`fails ${index}`]: "no route", ...Object.fromEntries(passes(index)) }));
  const receipts = [];
  for (let index = 0; index < 5; index++) receipts.push(await upload({}, { "junit.xml.gz": shard(index) }));
  // Four shards of 15 MB fit in 64 MiB, and five do not.
  expect(receipts.map(({ http }) => http)).toEqual([201, 200, 200, 200, 413]);
  expect(receipts[4].detail).toContain("64 MiB of test names and failure text");

  const [names, messages] = [[], []];
  for (let cursor = ""; cursor !== null;) {
    const answer = await (await callApi(`/jobs/e2e/runs/5?cursor=${cursor}`)).text();
    expect(answer.length).toBeLessThan(17 * 2 ** 20);
    const { tests, nextCursor } = JSON.parse(answer);
    messages.push(...tests.flatMap(({ message }) => message ?? []));
    names.push(...tests.map(({ name }) => name));
    cursor = nextCursor;
  }
  expect([names.length, new Set(names).size]).toEqual([15_004, 15_004]);
  expect(messages).toEqual(Array(4).fill(expect.stringContaining("no route")));
});

describe.each([
  ["at the same time", { startedAt: "2026-03-01" }],
  ["with no start", {}],
])("build 5 under a job's former and current names, %s", (_, times) => {
  const testsOf = async (job) => (await getJson(`/jobs/${job}/runs/5`)).tests.map(({ name }) => name);

  test.each([
    ["the alias", { old: "new" }],
    ["no config", {}],
  ])("stays two whole runs, with late shards from a process that has %s", async (_, aliases) => {
    await upload({ job: "old", result: "failed", ...times }, { "a.xml": junit({ boots: "no route" }) });
    setConfig({ aliases: { old: "new" } });
    await upload({ job: "old", ...times }, { "b.xml": junit({ drains: null }) });
    expect(await upload({ job: "new", ...times }, { "a.xml": junit({ scales: null }) })).toMatchObject({ http: 201 });
    setConfig({ aliases });
    const late = await upload({ job: "old", ...times }, { "c.xml": junit({ late: null }) });
    expect(late.run).toMatchObject({ job: "old", outcome: "failed" });
    expect((await upload({ job: "new", ...times }, { "c.xml": junit({ later: null }) })).run.outcome).toBe("passed");
    expect([await testsOf("old"), await testsOf("new")]).toEqual([
      ["boots", "drains", "late"],
      ["later", "scales"],
    ]);
  });
});

test.each(["startedAt", "finishedAt"])(
  "%s in 2062 is refused, and a clock that is an hour fast is not",
  async (field) => {
    expect(await upload({ [field]: "2062-03-01" })).toMatchObject({
      http: 400,
      detail: expect.stringContaining("2062"),
    });
    expect((await callApi("/jobs/e2e")).status).toBe(404);
    expect((await upload({ [field]: new Date(Date.now() + 3_600_000).toISOString() })).http).toBe(201);
  },
);

test("an uploader's folders are not published, in a report or a warning", async () => {
  const receipt = await upload(
    {},
    { "/home/ana/ci/unit/junit.xml": junit({ a: null }), "/home/ana/ci/e2e/junit.xml": "<" },
  );
  const run = await getJson("/jobs/e2e/runs/5");
  expect(run.reports.map(({ path }) => path)).toEqual(["e2e/junit.xml", "unit/junit.xml"]);
  expect(JSON.stringify([receipt, run])).not.toContain("ana");
});

test.each([
  [["/home/ana/junit.xml"], ["junit.xml"]],
  [
    ["/home/ana/a.xml", "/home/ana/a.xml", "/srv/b.xml"],
    ["a.xml", "a.xml", "b.xml"],
  ],
  [
    ["C:\\Users\\ana\\x\\a.xml", "C:\\Users\\ana\\y\\a.xml"],
    ["x/a.xml", "y/a.xml"],
  ],
  [
    ["../../ana/a.xml", "~/b.xml", "reports/c.xml"],
    ["a.xml", "b.xml", "reports/c.xml"],
  ],
])("%j are shown as %j", (names, shown) => expect(publicNames(names)).toEqual(shown));
