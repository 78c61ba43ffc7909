import { beforeEach, describe, expect, test, vi } from "vitest";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { callApi, getJson, setConfig, uploadForm } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { fixture } from "../support/junit";
import { prowBucket } from "../support/prow-bucket";

const JOB = "synthetic-shop";
const named = (...names) => names.map((name) => ({ "junit.xml": fixture(`misread/${name}`) }));
const statuses = ({ tests }) => tests.map(({ name, status }) => `${name} ${status}`);

/** Each error of the run must match one pattern, and have that many failures. */
const hasErrors =
  (...expected) =>
  ({ run }) => {
    const failuresOf = (id) => run.tests.filter(({ errorId }) => errorId === id).length;
    expect(run.errors.map(({ id, title }) => [title, failuresOf(id)])).toEqual(
      expect.arrayContaining(expected.map(([title, failures = 1]) => [expect.stringMatching(title), failures])),
    );
    expect(run.errors).toHaveLength(expected.length);
  };

const CASES = [
  { name: "go-first-log-line", check: hasErrors([/refund was booked twice/], [/export bucket denied/]) },
  {
    name: "generic-assertion",
    check: hasErrors([/price\.test\.js/], [/session\.test\.js/], [/test_api\.py/], [/test_import\.py/]),
  },
  { name: "wrapper-as-title", check: hasErrors([/^dns record never appeared/], [/^disk never attached/]) },
  { name: "test-name-as-title", check: hasErrors([/^[^›]*ERR_CONNECTION_REFUSED/, 3]) },
  { name: "location-as-title", check: hasErrors([/^Expected equality/], [/^certificate has expired/]) },
  { name: "python-wrong-line", check: hasErrors([/^(Exception: )?warehouse is offline/, 2]) },
  { name: "go-parent-tests", check: hasErrors([/gateway answered too late/, 3]) },
  {
    name: "reason-in-output",
    check: ({ run }) => {
      hasErrors([/disk is read-only/, 2])({ run });
      expect(run.tests.map(({ message }) => message)).toEqual(Array(2).fill("error: disk is read-only"));
    },
  },
  {
    name: "same-name-other-suite",
    check: ({ run, tests }) => {
      expect(statuses(run)).toEqual(["pays by card failed", "pays by card passed"]);
      expect(run.tests.map(({ message }) => message)).toEqual(["Error: card form never appeared", null]);
      expect(run.tests.map(({ suite }) => suite)).toEqual(["pay.spec.js (webkit)", "pay.spec.js (chromium)"]);
      expect(tests).toMatchObject([{ kind: "rare", passed: 0, failed: 1, flaky: 0 }]);
    },
  },
  {
    name: "pytest-blank-reruns",
    check: ({ run }) =>
      expect(run.tests).toMatchObject([{ status: "failed", message: expect.stringContaining("'EUR' == 'USD'") }]),
  },
  {
    name: "disabled-as-passed",
    result: "passed",
    check: ({ run }) =>
      expect(run).toMatchObject({ tests: [{ name: "Grows" }], reports: [{ passed: 1, failed: 0, skipped: 1 }] }),
  },
  {
    name: "suite-level-error",
    check: ({ run }) =>
      expect(run.tests).toMatchObject([
        { name: "shop.StockTest", status: "failed", message: expect.stringContaining("NoClassDefFoundError") },
      ]),
  },
  {
    name: "retry-marks-missed",
    result: "passed",
    check: ({ run }) => expect(statuses(run)).toEqual(["signsIn flaky", "signsOut passed"]),
  },
  {
    name: "retry-marks-missed, as Bazel's attempts",
    result: "passed",
    runs: [
      {
        "shop/test.xml": '<testsuite name="shop"><testcase name="pays"/></testsuite>',
        "shop/test_attempts/attempt_1.xml":
          '<testsuite name="shop"><testcase name="pays"><failure>no answer</failure></testcase></testsuite>',
      },
    ],
    check: ({ run }) => expect(run.tests).toMatchObject([{ status: "flaky", message: "no answer" }]),
  },
  {
    name: "retry-marks-missed.gradle",
    result: "passed",
    runs: named(...Array(4).fill("retry-marks-missed.gradle")),
    check: ({ tests }) => expect(tests).toMatchObject([{ kind: "flaky", failed: 0, flaky: 4 }]),
  },
  {
    name: "random-id-in-name",
    runs: named(...[1, 2, 3, 4].map((run) => `random-id-in-name.${run}`)),
    check: ({ tests }) => expect(tests).toMatchObject([{ kind: "broken", failed: 4 }]),
  },
  {
    name: "not-utf8-unwarned",
    check: ({ run }) => {
      expect(run).toMatchObject({
        warnings: [expect.stringContaining("junit.xml is not UTF-8")],
        tests: [{ status: "failed" }, { status: "passed" }],
      });
      expect(run.tests[0].id).not.toBe(run.tests[1].id);
    },
  },
];

async function upload(runs, result) {
  for (const [index, files] of runs.entries()) {
    const body = uploadForm({ job: JOB, build: String(index + 1), result }, files);
    const response = await callApi("/runs", { method: "POST", headers: { authorization: "Bearer sesame" }, body });
    expect(response.status).toBe(201);
  }
}

async function sync(runs, result) {
  const bucket = prowBucket(temporaryFolder(), "ci");
  for (const [index, files] of runs.entries()) {
    bucket.addRun({
      job: JOB,
      id: String(index + 1),
      at: Date.UTC(2026, 2, 1 + index),
      result: result === "passed" ? "SUCCESS" : "FAILURE",
      files: Object.fromEntries(Object.entries(files).map(([path, content]) => [`artifacts/${path}`, content])),
    });
  }
  setConfig({ sources: [{ url: bucket.folder }] });
  await syncSources(loadConfig().sources, loadConfig());
}

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "sesame");
});

describe.each([
  ["an upload", upload],
  ["a bucket", sync],
])("through %s", (_, store) => {
  test.each(CASES)("$name", async ({ name, result = "failed", runs = named(name), check }) => {
    await store(runs, result);
    await tidyDatabase(loadConfig());
    check({ run: await getJson(`/jobs/${JOB}/runs/1`), tests: (await getJson("/tests")).items });
  });
});
