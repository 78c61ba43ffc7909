import { beforeAll, expect, test } from "vitest";
import { DAY, HOUR, toIso } from "@/lib/base/time";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, START, storeRuns } from "../support/stored-runs";

const repo = "acme/widgets";
const DAYS = 80;
const LAST = START + DAYS * DAY;

/** One PR's run after another, evenly over the 80 days before LAST. */
const others = (job, perDay, describe = () => ({})) =>
  Array.from({ length: DAYS * perDay }, (_, run) => {
    const at = START + (run * DAY) / perDay;
    return runAt(job, run, { at, repo, branch: "main", pull: 1000 + run, head: `a${run}`, ...describe(at) });
  });
const own = (job, pull, more) =>
  runAt(job, 0, { buildId: `own-${pull}`, at: LAST + HOUR, repo, branch: "main", pull, head: "b", ...more });
const runsBefore = ({ comparisons }) =>
  Object.fromEntries(comparisons.map(({ job, before }) => [job, before.passed + before.failed]));

beforeAll(async () => {
  await freshDatabase();
  setConfig({ sources: [], changes: [{ id: "watched", repo, pull: 2, jobs: ["busy"] }] });
  await storeRuns([
    ...others("busy", 12),
    ...others("steady", 4),
    ...others("seldom", 1),
    ...others("broken", 12, (at) => ({ failureText: at >= LAST - 40 * DAY ? "the mirror is down" : null })),
    ...["busy", "steady", "seldom"].map((job) => own(job, 1)),
    own("busy", 2, { at: LAST + 2 * HOUR }),
    own("broken", 3, { failureText: "the mirror is down" }),
  ]);
});

test("an open PR that nobody watches is held against 30 days, or 200 runs where those reach further back", async () => {
  // The busy job's 30 days count from its last run before the PR, and include both ends. PR 2 ran there too.
  expect(runsBefore((await getJson(`/pulls/${repo}/1`)).change)).toEqual({
    busy: 30 * 12 + 2,
    steady: 200,
    seldom: 80,
  });
});

test("a watched PR is held against all of the 90 days", async () => {
  expect(runsBefore(await getJson("/changes/watched"))).toEqual({ busy: DAYS * 12 + 1 });
});

test("a busy job that has been broken for over a month is broken for everyone, from the day that it broke", async () => {
  const [{ results }] = (await getJson(`/pulls/${repo}/3`)).jobs;
  expect(results[0].run.diagnosis).toMatchObject({
    cause: "broken-for-everyone",
    evidence: `The same error failed ${40 * 12} runs in a row without this PR, from 10 Apr 2026.`,
  });
});

test("a breakage that began before the runs that advice first reads is still told from its start", async () => {
  const failureText = "the cache is gone";
  await storeRuns([
    ...others("long-broken", 12, (at) => ({ failureText: at >= LAST - 75 * DAY ? failureText : null })),
    own("long-broken", 4, { failureText }),
  ]);
  const [{ results }] = (await getJson(`/pulls/${repo}/4`)).jobs;
  expect(results[0].run.diagnosis.evidence).toContain(`${75 * 12} runs in a row without this PR, from 6 Mar 2026.`);
});

async function copyLink(pull) {
  const { change } = await getJson(`/pulls/${repo}/${pull}`);
  const link = `/pulls/${repo}/${pull}?asOf=${toIso(LAST + DAY)}&frozen=${change.frozen}`;
  const open = async () => runsBefore((await getJson(link)).change);
  expect(await open()).toEqual(runsBefore(change));
  return { open, copied: runsBefore(change) };
}

test("a frozen link to an open PR keeps its 200 runs when others are stored among them", async () => {
  const { open, copied } = await copyLink(1);
  const late = { buildId: "late", at: LAST - 2 * DAY + HOUR, repo, branch: "main", pull: 900, head: "c" };
  await storeRuns([runAt("steady", 0, late)]);
  expect(await open()).toEqual(copied);
});

test("it keeps them when an earlier run of that PR is stored", async () => {
  const { open, copied } = await copyLink(1);
  await storeRuns([own("busy", 1, { buildId: "earlier", at: LAST - 5 * DAY })]);
  expect(await open()).toEqual(copied);
});

test("it keeps them once the PR is declared", async () => {
  const { open, copied } = await copyLink(1);
  setConfig({ sources: [], changes: [{ id: "later", repo, pull: 1, jobs: Object.keys(copied) }] });
  expect(await open()).toEqual(copied);
});
