import { beforeEach, expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { database } from "@/lib/db/client";
import { errorDetailSchema } from "@/lib/contracts/errors";
import { HOUR, toIso } from "@/lib/base/time";
import { getError, listErrorRuns, listErrors } from "@/lib/reports/failure/errors";
import { lifeNotes } from "@/lib/render/words/life-words";
import { getBranch } from "@/lib/reports/board/branch";
import { getHome } from "@/lib/reports/board/home";
import { getRunDetail } from "@/lib/reports/job/run-detail";
import { callApi, getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { hourly, runAt, START, storeRuns, setConfig } from "../support/stored-runs";

const PAGE = { limit: 100 };
const timeAt = (hour) => toIso(START + hour * HOUR);
const errors = async (query = {}) => (await listErrors(currentContext(), { ...PAGE, ...query })).items;
const tally = async (query = {}) => (await errors(query)).map(({ title, failures }) => `${failures} ${title}`);

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("errors are ranked by the failed runs, reruns and hours that they cost", async () => {
  const onPull = (hour, pull, head, tests) => runAt("pull-e2e", hour, { pull, head, tests, minutes: 90 });
  await storeRuns([
    onPull(0, 1, "a", { boots: "no quota", scales: "no quota" }),
    onPull(1, 1, "a", { boots: "no quota", scales: "lease lost" }),
    onPull(2, 1, "a", { boots: { status: "flaky", message: "slow disk" } }),
    onPull(3, 2, "b", { boots: "no quota" }),
    onPull(4, 2, "c", { boots: null }),
    runAt("ci-e2e", 5, { failureText: "error: no disk" }),
    runAt("ci-e2e", 6, { tests: { boots: "no quota" } }),
    runAt("ci-e2e", 7, { tests: { boots: "interrupted" }, result: "aborted" }),
  ]);
  const ranked = await errors();
  expect(ranked.slice(0, 3)).toMatchObject([
    { title: "no quota", failures: 5, runs: 4, failedRuns: 4, reruns: 2, hours: 5, jobs: ["ci-e2e", "pull-e2e"] },
    { title: "lease lost", failures: 1, runs: 1, failedRuns: 1, reruns: 1, hours: 1.5, jobs: ["pull-e2e"] },
    { title: "error: no disk", failures: 1, runs: 1, failedRuns: 1, reruns: 0, hours: 0.5 },
  ]);
  expect(ranked[0]).toMatchObject({ firstSeen: timeAt(0), lastSeen: timeAt(6) });
  expect(ranked.slice(3)).toMatchObject(Array(2).fill({ runs: 1, failedRuns: 0, reruns: 0, hours: 0 }));
  expect((await getHome(currentContext(), PAGE)).errors).toEqual(ranked);

  const first = await listErrors(currentContext(), { limit: 2 });
  expect([...first.items, ...(await errors({ cursor: first.nextCursor }))]).toEqual(ranked);
});

test("a run on a day's boundary is in the same day on the board as in the list of errors", async () => {
  await storeRuns([0, 1, 28, 29, 30].map((day) => runAt("ci-e2e", day * 24, { tests: { boots: "no quota" } })));
  const { trends } = await getHome(currentContext(), PAGE);
  const days = [1, ...Array(26).fill(0), 1, 1, 1];
  expect((await errors())[0].trend.days).toEqual(days);
  expect(trends).toMatchObject([{ days, isWhole: true }]);
});

test("a declared outage's runs are left out of an error's figures everywhere, but not of its first sighting", async () => {
  const run = (day, boots) => runAt("ci-e2e", day * 24, { branch: "main", tests: { boots } });
  await storeRuns([run(0, null), run(1, "no quota"), run(2, "no quota"), run(3, "no quota")]);
  setConfig({ outages: [{ from: timeAt(23), to: timeAt(25), text: "Quota" }] });
  const expected = { runs: 2, firstSeen: timeAt(24), trend: { days: [...Array(28).fill(0), 1, 1] } };
  const home = await getHome(currentContext(), PAGE);
  const branch = await getBranch(currentContext(), { branch: "main" });
  expect([await errors(), home.errors, branch.errors]).toMatchObject(Array(3).fill([expected]));
  expect(home.trends[0].days).toEqual(expected.trend.days);

  const { id } = home.errors[0];
  expect(lifeNotes(await getError(currentContext(), { id }))).toContain(
    "Its figures leave out 1 run that it hit in a declared outage.",
  );
  const inside = await getError(currentContext(), { id, from: START + 23 * HOUR, to: START + 25 * HOUR });
  expect(inside).toMatchObject({ runs: 1, outageRuns: { runs: 1, counted: true } });
  setConfig({ outages: [{ from: timeAt(71), to: timeAt(73), text: "Quota" }] });
  expect(await errors()).toMatchObject([{ runs: 2, lastSeen: timeAt(72) }]);
});

test.each([
  { name: "some of its runs", to: 1, runs: 2, others: [2, 1], says: "leave out 1 run that it hit" },
  { name: "all of its runs", to: 3, runs: 3, others: [2, 2], says: "All of these failures are in a declared outage" },
])(
  "with $name in an outage, an error's test, its runs and a search agree with it",
  async ({ to, runs, others, says }) => {
    await storeRuns([0, 1, 2, 3].map((hour) => runAt("ci-e2e", hour, { tests: { boots: hour ? "no quota" : null } })));
    const [[{ id }], [boots]] = [await errors(), (await getJson("/tests")).items];
    setConfig({ outages: [{ from: timeAt(1), to: timeAt(to), text: "Quota" }] });
    const { outageRuns, ...error } = await getJson(`/errors/${id}`);
    const seen = { runs, firstSeen: timeAt(1) };
    expect([error, ...(await getJson("/search?q=quota")).errors]).toMatchObject([seen, seen]);
    for (const [index, build] of [1, 3].entries())
      expect((await getJson(`/jobs/ci-e2e/runs/${build}`)).errors).toMatchObject([{ otherRuns: others[index] }]);

    expect(await getJson(`/tests/${boots.id}`)).toMatchObject({ failed: runs, outageRuns });
    expect((await getJson(`/tests/${boots.id}/runs`)).items).toHaveLength(runs);
    expect(await (await callApi(`/tests/${boots.id}?format=markdown`)).text()).toContain(says);
  },
);

test("a branch shows an error that only an outage's runs have, while it fails a job", async () => {
  await storeRuns([0, 1].map((hour) => runAt("ci-e2e", hour, { branch: "main", tests: { boots: "no quota" } })));
  setConfig({ outages: [{ from: timeAt(0), to: timeAt(2), text: "Quota" }] });
  const { errors: open } = await getBranch(currentContext(), { branch: "main" });
  expect(open).toMatchObject([{ runs: 2, trend: { days: [...Array(29).fill(0), 2] } }]);
});

test("an error's trend counts an outage's runs exactly when its figures do", async () => {
  const run = (day) => runAt("ci-e2e", day * 24, { tests: { boots: "no quota" } });
  await storeRuns([0, 50, 60].map(run));
  const [{ id }] = await errors();
  async function counts(outageFrom, range = {}) {
    setConfig({ outages: [{ from: timeAt(outageFrom * 24), to: timeAt(61 * 24), text: "Quota" }] });
    const { runs, trend } = await getError(currentContext(), { id, ...range });
    return { runs, inTrend: trend.days.reduce((sum, hits) => sum + hits) };
  }
  expect(await counts(49)).toEqual({ runs: 1, inTrend: 0 });
  expect(await counts(59, { from: START + 59 * 24 * HOUR })).toEqual({ runs: 1, inTrend: 2 });
});

test.each([
  [30, [28]],
  [24 * 9, []],
])("a fix that merged at hour %i is drawn on the days %j", async (hour, fixDays) => {
  await storeRuns([0, 1, 2, 3].map((day) => runAt("ci-e2e", day * 24, { tests: { boots: "no quota" } })));
  setConfig({ changes: [{ id: "fix", jobs: ["ci-e2e"], error: "no quota", mergedAt: timeAt(hour) }] });
  expect((await errors())[0].trend.fixDays).toEqual(fixDays);
  expect((await getHome(currentContext(), PAGE)).trends[0].fixDays).toEqual(fixDays);
});

test("the default window is each job's last 30 days, but the first sighting is of all time", async () => {
  const failing = (job, day, message) => runAt(job, day * 24, { tests: { boots: message } });
  await storeRuns([
    failing("live", 0, "no quota"),
    failing("live", 1, "long gone"),
    failing("live", 60, "no quota"),
    failing("retired", 2, "lease lost"),
  ]);
  expect((await tally()).sort()).toEqual(["1 lease lost", "1 no quota"]);
  expect(await errors({ job: "live" })).toMatchObject([{ firstSeen: timeAt(0), lastSeen: timeAt(60 * 24) }]);
  expect(await tally({ job: "live", from: 0 })).toEqual(["2 no quota", "1 long gone"]);
  expect(await tally({ from: START + 24 * HOUR, to: START + 24 * HOUR })).toEqual(["1 long gone"]);
});

test("an error's page says where and when it was seen", async () => {
  setConfig({ variants: [{ job: "ci-(?<os>linux|windows)" }] });
  const onPull = { repo: "acme/widget", pull: 7, head: "a", tests: { scales: "pod web-x7k2p is lost" } };
  await storeRuns([
    ...hourly("ci-linux", 96, (hour) => ({ tests: { boots: hour % 48 === 1 ? "pod web-bq4zn is lost" : null } })),
    ...hourly("ci-windows", 4, () => ({ tests: { boots: null } })),
    runAt("pull-e2e", 60, onPull),
    runAt("pull-e2e", 61, { result: "aborted" }),
  ]);
  const [{ id }] = await errors();
  const error = errorDetailSchema.parse(await getError(currentContext(), { id }));
  expect(error).toMatchObject({
    title: "pod web-* is lost",
    byJob: [
      { job: "ci-linux", hit: 2, runs: 96 },
      { job: "pull-e2e", hit: 1, runs: 1 },
    ],
    pulls: [{ repo: "acme/widget", pull: 7, hit: 1 }],
    variants: [
      { label: "os", value: "linux", hit: 2 },
      { label: "os", value: "windows", hit: 0, runs: 4 },
    ],
    tests: [
      { name: "boots", hit: 2 },
      { name: "scales", hit: 1 },
    ],
  });
  expect(error.timeline.map(({ hit, runs }) => `${hit}/${runs}`)).toEqual(["1/24", "0/24", "2/25", "0/24"]);
  expect(error.samples[0]).toEqual({ job: "pull-e2e", buildId: "60", test: "scales", message: onPull.tests.scales });
  expect((await listErrorRuns(currentContext(), { id, ...PAGE })).items.map(({ buildId }) => buildId)).toEqual([
    "60",
    "49",
    "1",
  ]);
  expect(await getError(currentContext(), { id, job: "ci-linux", from: START + 2 * HOUR })).toMatchObject({ runs: 1 });
  expect((await getRunDetail(currentContext(), { job: "pull-e2e", buildId: "60" })).errors).toMatchObject([
    { id, otherRuns: 2 },
  ]);
  await expect(getError(currentContext(), { id, job: "ci-windows" })).rejects.toMatchObject({ code: "not-found" });
  await expect(getError(currentContext(), { id: "unknown" })).rejects.toMatchObject({ code: "not-found" });
});

test("an error that starts on several branches at once is shared breakage", async () => {
  const onBranch = (branch, onset) =>
    hourly(`ci-${branch}`, 10, (hour) => ({
      branch,
      tests: { pulls: hour >= onset ? "the registry is gone" : null, boots: hour === 4 ? "lease lost" : null },
    }));
  await storeRuns([...onBranch("main", 6), ...onBranch("release-1", 7), ...onBranch("release-2", 99)]);
  const ranked = await errors();
  expect(ranked.map(({ title, sharedBreakage }) => [title, sharedBreakage])).toEqual([
    ["the registry is gone", { at: timeAt(6), branches: ["main", "release-1"] }],
    ["lease lost", null],
  ]);
  expect((await getError(currentContext(), { id: ranked[0].id })).sharedBreakage).toEqual(ranked[0].sharedBreakage);
});

test("naming an error in the config regroups stored failures, and every earlier link still leads to them", async () => {
  const messages = ["no quota (cores)", "Quota exceeded for disks", "lease lost"];
  await storeRuns(hourly("ci-e2e", 3, (hour) => ({ tests: { boots: messages[hour] } })));
  const { id: unnamed } = (await errors()).find(({ title }) => title === messages[0]);

  const issue = "https://github.com/acme/widget/issues/9";
  setConfig({ errors: [{ name: "Out of quota", pattern: "[Qq]uota", issue }] });
  await storeRuns([]);
  await storeRuns([runAt("ci-e2e", 3, { tests: { boots: "setting up\nthe quota is used up" } })]);
  expect(await tally()).toEqual(["3 Out of quota", "1 lease lost"]);
  const named = await getError(currentContext(), { id: unnamed });
  expect(named).toMatchObject({ title: "Out of quota", issue, runs: 3 });

  setConfig({ errors: [{ name: "Cores", pattern: "no quota (cores)" }] });
  await storeRuns([]);
  expect(await getError(currentContext(), { id: unnamed })).toMatchObject({ title: "Cores", issue: null, runs: 1 });

  setConfig({});
  await storeRuns([]);
  expect((await tally()).sort()).toEqual([...messages, "setting up"].map((title) => `1 ${title}`).sort());
  expect(await getError(currentContext(), { id: unnamed })).toMatchObject({ id: unnamed, runs: 1 });
  expect(await getError(currentContext(), { id: named.id })).toMatchObject({ runs: 1 });
});

test("a run that is stored again is named again", async () => {
  setConfig({ errors: [{ name: "Out of quota", pattern: "quota" }] });
  await storeRuns([runAt("ci-e2e", 0, { tests: { boots: "no quota" } })]);
  await storeRuns([runAt("ci-e2e", 0, { tests: { boots: "no quota", scales: null } })]);
  expect(await tally()).toEqual(["1 Out of quota"]);
});

test("groups made by older rules are rebuilt from the stored text", async () => {
  await storeRuns(hourly("ci-e2e", 2, () => ({ tests: { boots: "pod web-x7k2p is lost" } })));
  const db = await database();
  await db.storedError.create({ data: { id: "old", title: "pod web-x7k2p is lost", rulesVersion: 0 } });
  await db.failure.updateMany({ data: { errorId: "old" } });
  await storeRuns([]);
  expect(await tally()).toEqual(["2 pod web-* is lost"]);
  expect(await getError(currentContext(), { id: "old" })).toMatchObject({ title: "pod web-* is lost" });
});

test("what an error quotes, and an outage's errors, do not follow the order of storing", async () => {
  const tests = Object.entries({ boots: "no quota", scales: "no quota", drains: "lease lost" });
  async function shownFor(order) {
    await freshDatabase();
    setConfig({ outages: [{ from: timeAt(0), to: timeAt(1), text: "Quota" }] });
    await storeRuns([runAt("ci-e2e", 0, { tests: Object.fromEntries(order) })]);
    const [{ errorIds }] = (await getJson("/board")).outages;
    return Promise.all(errorIds.map(async (id) => (await getJson(`/errors/${id}`)).samples));
  }
  expect(await shownFor(tests)).toEqual(await shownFor(tests.toReversed()));
});
