import { beforeEach, expect, test } from "vitest";
import { importRows } from "@/ingest/import/import-rows";
import { DAY } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { getJson, setConfig } from "../support/api";
import { chunksOf } from "../support/bytes";
import { flakeproof } from "../support/cli";
import { freshDatabase } from "../support/database";

const MERGE = Date.UTC(2025, 5, 1);
const change = (id, more = {}) => ({ id, mergedAt: new Date(MERGE).toISOString(), jobs: ["*-e2e"], ...more });

/** As `bq --format=json` writes a row. */
function rowOn(day, hasFailed, { withTests }) {
  const boots = {
    name: "boots",
    time: "1.0",
    failed: hasFailed ? "true" : null,
    failure_text: hasFailed ? "no route" : null,
  };
  return {
    path: `gs://kubernetes-ci-logs/logs/ci-widget-e2e/${100 + day}`,
    started: new Date(MERGE + (day + 0.5) * DAY).toISOString().slice(0, 19).replace("T", " "),
    result: hasFailed ? "FAILURE" : "SUCCESS",
    tests_run: "1",
    ...(withTests && { test: [boots] }),
  };
}
/** Every other run fails, before the merge and after it. */
const rowsFrom = (first, form) => Array.from({ length: 20 }, (_, run) => rowOn(first + run, run % 2 === 0, form));
const take = (rows) => importRows([{ name: "rows.json", open: () => chunksOf(JSON.stringify(rows)) }], loadConfig());

beforeEach(async () => {
  await freshDatabase();
  setConfig({
    sources: [{ url: "gs://kubernetes-ci-logs", jobs: ["ci-widget-*", "pull-widget-*"] }],
    changes: [
      change("of-error", { error: "no route" }),
      change("of-jobs"),
      change("older", { mergedAt: "2025-01-01" }),
    ],
  });
});

test("every change's page and the command give one query, which covers them all", async () => {
  const { stdout, stderr } = await flakeproof(["import", "--query"]);
  expect(stdout).toMatch(/>= TIMESTAMP\("2024-10-03"\).*\(ci-widget-\.\*\|pull-widget-\.\*\)/s);
  expect(stderr).toMatch(/terabytes.*dry run is free.*above 1 TiB/s);
  for (const id of ["of-error", "older"])
    expect((await getJson(`/changes/${id}`)).missingHistory.commands).toBe(
      `${stdout}flakeproof import kettle-rows.json`,
    );
});

test("the command takes a limit and a cheap form, and refuses a limit that is none", async () => {
  const { stdout } = await flakeproof(["import", "--query", "--without-tests", "--max-tib", "2", "--jobs", "a"]);
  expect(stdout).toMatch(/tests_run\n.*\(a\).*--maximum_bytes_billed=2199023255552 /s);
  expect(await flakeproof(["import", "--query", "--max-tib", "0"])).toMatchObject({ status: 2, stdout: "" });
});

test("runs without tests count in the pass rate, and show neither that an error has gone nor that a test has", async () => {
  await take(rowsFrom(-20, { withTests: true }));
  expect(await take(rowsFrom(0, { withTests: false }))).toMatchObject({ complete: true, added: 20 });

  const ofJobs = await getJson("/changes/of-jobs");
  expect(ofJobs.comparisons[0]).toMatchObject({ after: { passed: 10, failed: 10 }, stoppedTests: [] });
  expect((await getJson("/board")).stoppedTests).toEqual([]);
  expect((await getJson("/changes/of-error")).overall).toMatchObject({
    verdict: "no-data",
    before: { hits: 10, runs: 20 },
    after: { hits: 0, runs: 0 },
    notes: [expect.stringContaining("leave out 20 runs imported without tests")],
    nextStep: "If the imported runs' tests can still be had, import them too.",
  });
  expect(await getJson("/jobs/ci-widget-e2e/runs/100")).toMatchObject({
    outcome: "failed",
    failureKind: null,
    errors: [{ title: "The job failed, and was imported without its tests" }],
  });
});

test("the full rows complete those without tests, and are not undone by them", async () => {
  await take([...rowsFrom(-20, { withTests: false }), ...rowsFrom(0, { withTests: true })]);
  expect((await getJson("/changes/of-error")).overall.before).toEqual({ hits: 0, runs: 0, unreached: 20 });
  expect(await take(rowsFrom(-20, { withTests: true }))).toMatchObject({ updated: 20 });
  expect(await take(rowsFrom(-20, { withTests: false }))).toMatchObject({ unchanged: 20 });
  expect((await getJson("/changes/of-error")).overall).toMatchObject({ before: { hits: 10, runs: 20 }, notes: [] });
});

test.each(["ci-new", "ci-old", "*-new"])("the export of %s has a renamed job under each of its names", async (glob) => {
  setConfig({ aliases: { "ci-old": "ci-new", "ci-older": "ci-new", "ci-other": "ci-else" } });
  const { stdout } = await flakeproof(["import", "--query", "--jobs", glob]);
  const isExported = new RegExp(/job, r"(.*)"/.exec(stdout)[1]);
  const names = ["ci-new", "ci-old", "ci-older", "ci-other"];
  expect(names.filter((name) => isExported.test(name))).toEqual(names.slice(0, 3));
});
