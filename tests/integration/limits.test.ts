import { execFileSync } from "node:child_process";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { readBuildLog } from "@/ingest/parse/build-log";
import { jsonRows } from "@/ingest/import/json-rows";
import { readReports } from "@/ingest/parse/junit";
import { readProwJson } from "@/ingest/parse/prow-json";
import { database } from "@/lib/db/client";
import { chunksOf, fileOf, gzipBomb, writeFiles } from "../support/bytes";
import { freshDatabase, ROOT, temporaryFolder } from "../support/database";

const MIB = 2 ** 20;
const suite = (cases) => `<testsuite>${cases}</testsuite>`;
const read = async (content) => (await readReports([fileOf("junit.xml", content)]))[0];
const refusal = (why) => ({ passed: 0, failed: 0, cases: [], problem: expect.stringContaining(why) });
const unread = (size) => ({ path: "file", size, read: () => Promise.reject(new Error("It was fetched.")) });

it("refuses a file by its listed size, without fetching it", async () => {
  expect(await readReports([unread(256 * MIB + 1)])).toMatchObject([refusal("limit of 256 MiB")]);
  expect((await readProwJson("prowjob.json", unread(8 * MIB + 1))).warning).toContain("limit of 8 MiB");
  expect((await readBuildLog(unread(256 * MIB + 1))).warning).toContain("limit of 256 MiB");
});

it("reads a Prow JSON file that unpacks to 8 MiB, and no larger", async () => {
  const readSized = (size) => readProwJson("started.json", fileOf("started.json", gzipSync("{}".padEnd(size))));
  expect(await readSized(8 * MIB)).toEqual({ content: {} });
  expect((await readSized(8 * MIB + 1)).warning).toContain("started.json is over the limit of 8 MiB");
});

it("counts the values in a Prow JSON file, but not the commas in its text", async () => {
  const readWith = (more) => readProwJson("started.json", fileOf("started.json", JSON.stringify({ more })));
  expect((await readWith(Array(250_000).fill(0))).warning).toContain("limit of 250,000 values");
  expect(await readWith('\\",'.repeat(600_000))).toEqual({ content: {} });
});

it("limits an outer gzip layer even if the inner one unpacks to nothing", async () => {
  const nothing = gzipSync(Buffer.concat(Array(500_000).fill(gzipSync(""))));
  expect((await readProwJson("started.json", fileOf("started.json", nothing))).warning).toContain("limit of 8 MiB");
});

describe("a JUnit file", () => {
  it("may be 100 levels deep, and no deeper", async () => {
    const nested = (levels) => `${"<testsuite>".repeat(levels - 1)}<testcase/>${"</testsuite>".repeat(levels - 1)}`;
    expect(await read(nested(100))).toMatchObject({ passed: 1, problem: null });
    expect(await read(nested(101))).toMatchObject(refusal("limit of 100 levels"));
  });

  it.each([
    [1001, 1, "limit of 1,000 attributes"],
    [100, 100_000, "limit of 4 MiB of attributes"],
  ])("may not have %i attributes of length %i on an element", async (count, length, limit) => {
    const attributes = Array.from({ length: count }, (_, index) => `a${index}="${"x".repeat(length)}"`);
    expect(await read(suite(`<testcase ${attributes.join(" ")}/>`))).toMatchObject(refusal(limit));
  });

  it.each(['"ha"', 'SYSTEM "package.json"'])("never has the entity %s expanded", async (definition) => {
    const xml = `<!DOCTYPE testsuite [<!ENTITY e ${definition}>]>${suite("<testcase><failure>&e;</failure></testcase>")}`;
    expect(await read(xml)).toMatchObject(refusal("never expanded"));
  });

  it("is refused if it takes its run past 1,000,000 testcases, and later files are still read", async () => {
    const files = [30_000, 30_000, 10_000, 1].map((count) => fileOf(`${count}`, suite("<testcase/>".repeat(count))));
    const over = refusal("limit of 1,000,000 testcases");
    expect(await readReports(files, 960_000)).toMatchObject([
      { passed: 30_000, cases: { length: 30_000 } },
      over,
      { passed: 10_000 },
      over,
    ]);
  });

  it("is let go as soon as it is over a limit", async () => {
    let open = 0;
    async function* endless() {
      try {
        open++;
        for (yield Buffer.from("<testsuite>"); ;) yield Buffer.from("<testcase/>".repeat(1000));
      } finally {
        open--;
      }
    }
    const reports = await readReports([{ path: "junit.xml", size: 0, read: (consume) => consume(endless()) }], 950_000);
    expect(reports).toMatchObject([refusal("limit of 1,000,000 testcases")]);
    await expect.poll(() => open).toBe(0);
  });

  it("is refused if its names would fill the memory", async () => {
    const bomb = gzipBomb("<testsuite>", `<testcase name="${"x".repeat(4000)}"/>`, 70, "</testsuite>");
    expect(await read(bomb)).toMatchObject(refusal("limit of 64 MiB of test names and failure text"));
  });

  it("with very much failure text keeps every test, and less of the later texts", async () => {
    const { failed, problem, cases } = await read(
      suite(`<testcase><failure>${"x".repeat(30_000)}</failure></testcase>`.repeat(600)),
    );
    expect([failed, problem, cases[0].message.length]).toEqual([600, null, 30_000]);
    expect(cases[599].message).toMatch(/^x{256}\n\[… cut …\]\nx{256}$/);
  });
});

it("syncs a run whose JUnit unpacks to 1 GiB in under 600 MiB, and keeps its other file", async () => {
  const bucket = temporaryFolder();
  writeFiles(path.join(bucket, "logs/job/1"), {
    "finished.json": { timestamp: 1773850751, result: "FAILURE" },
    "artifacts/junit_bomb.xml": gzipBomb("<testsuite><testcase><failure>", "€xxxxxxx", 1024),
    "artifacts/junit_sound.xml": suite("<testcase><failure/></testcase>"),
  });
  const probe = `data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))`;
  const output = execFileSync(
    process.execPath,
    ["--import", probe, path.join(ROOT, "dist/cli.js"), "sync", bucket, "--json"],
    {
      cwd: bucket,
      env: { ...process.env, DATABASE_URL: await freshDatabase() },
      encoding: "utf8",
      stdio: "pipe",
    },
  );
  expect(Number(output.trim().split("\n").at(-1)) / 1024).toBeLessThan(600);
  expect((await (await database()).runDetail.findFirst()).reports).toMatchObject([
    { problem: expect.stringContaining("limit of 256 MiB") },
    { failed: 1, problem: null },
  ]);
});

it("refuses an import row of over 100 MiB, and reads the next", async () => {
  const rows = [];
  for await (const row of jsonRows(chunksOf(gzipBomb('{"a":"', "x", 101, '"}\n{"a":1}')))) rows.push(row);
  expect(rows).toEqual([
    { where: "line 1", problem: "is over the limit of 100 MiB for one row" },
    { where: "line 2", value: { a: 1 } },
  ]);
});
