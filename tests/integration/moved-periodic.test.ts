import { beforeAll, expect, test } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { DAY, HOUR } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { getJobRows } from "@/lib/reports/board/job-rows";
import { loadScope } from "@/lib/reports/board/scope";
import { getJson, setConfig } from "../support/api";
import { writeFiles } from "../support/bytes";
import { freshDatabase, temporaryFolder } from "../support/database";

const NOW = Date.now() - 3 * HOUR;
const daysAgo = (from, to, step = 1) => Array.from({ length: (from - to) / step + 1 }, (_, run) => from - run * step);
/** For each job, the days on which it ran with its first ref on each branch. */
const JOBS = {
  daily: { main: daysAgo(25, 11), "release-1.2": daysAgo(10, 0) },
  // Its two runs on the new branch are an hour apart, which is not its pace.
  weekly: { main: daysAgo(47, 12, 7), "release-1.2": [5, 5 - 1 / 24] },
  returned: { main: [...daysAgo(25, 16), ...daysAgo(9, 0)], "release-1.2": daysAgo(15, 10) },
  retired: { main: daysAgo(28, 21), "release-1.2": daysAgo(20, 15) },
};

function filesOf(job, branch, day) {
  const at = Math.round((NOW - day * DAY) / 1000);
  const refs = [
    { org: "acme", repo: "widget", base_ref: branch },
    { org: "acme", repo: "tools", base_ref: "main" },
  ];
  return Object.entries({
    "started.json": { timestamp: at },
    "finished.json": { timestamp: at + 60, result: "SUCCESS" },
    "prowjob.json": { spec: { type: "periodic", job, extra_refs: refs }, status: { state: "success" } },
  }).map(([name, content]) => [`logs/${job}/${at}/${name}`, content]);
}

beforeAll(async () => {
  await freshDatabase();
  const files = Object.entries(JOBS).flatMap(([job, branches]) =>
    Object.entries(branches).flatMap(([branch, days]) => days.flatMap((day) => filesOf(job, branch, day))),
  );
  const mergedAt = new Date(NOW - 18.5 * DAY).toISOString();
  setConfig({
    sources: [{ url: writeFiles(temporaryFolder(), Object.fromEntries(files)) }],
    changes: [{ id: "fix", repo: "acme/widget", branch: "main", mergedAt, jobs: ["daily"] }],
  });
  await syncSources(loadConfig().sources, loadConfig());
});

test("in the list of jobs and on a job's page, only the job that stopped is stale", async () => {
  const { items } = await getJson("/jobs");
  expect(items.filter(({ stale }) => stale).map(({ name }) => name)).toEqual(["retired"]);
  for (const job of Object.keys(JOBS)) expect((await getJson(`/jobs/${job}`)).stale).toBe(job === "retired");
});

test("its later runs count in a verdict, which is not stale", async () => {
  const [{ after, now }] = (await getJson("/changes/fix")).comparisons;
  expect([after.passed, now.stale]).toEqual([19, false]);
});

test("the board says where it runs now, and that only the retired job has stopped", async () => {
  const context = currentContext();
  const { rows } = getJobRows(await loadScope(context, {}), { limit: 50 });
  const notes = rows.map(({ job, branch, kind, movedTo }) => [`${job} ${branch}`, kind === "stopped" ? kind : movedTo]);
  expect(Object.fromEntries(notes)).toEqual({
    "daily main": "release-1.2",
    "daily release-1.2": null,
    "weekly main": "release-1.2",
    "weekly release-1.2": null,
    "returned main": null,
    "returned release-1.2": "main",
    "retired main": "stopped",
    "retired release-1.2": "stopped",
  });
});

test("the branch that it left does not count its old result, nor call it stale", async () => {
  const { summary, jobs } = await getJson("/branches/main");
  expect(summary).toBe(
    "The one job on main passed its latest run. 1 job has stopped running. 2 jobs have moved to another branch.",
  );
  expect(jobs.filter(({ stale }) => stale).map(({ job }) => job)).toEqual(["retired"]);
});
