import { parseFeed } from "htmlparser2";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { GET } from "@/app/feed.xml/route";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { lookForNews } from "@/ingest/notify/look";
import { sendToSlack } from "@/ingest/notify/slack";
import { tellPeople } from "@/ingest/notify/tell-people";
import { DAY, HOUR, toIso } from "@/lib/base/time";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { callApi, getJson, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";
import { startSlack } from "../support/slack-stand-in";
import { runAt, START, storeRuns } from "../support/stored-runs";

const CONFIG = { publicUrl: "https://ci.example.com/flakes" };
const ERRORS = { P: null, E: "the lease was lost", Q: "no quota is left" };
let slack;

/** A run for each letter, hourly from `hour`. */
const runs = (job, hour, letters, errors = ERRORS) =>
  [...letters].map((letter, index) =>
    runAt(job, hour + index, { synthetic: false, branch: "main", tests: { boots: null, renews: errors[letter] } }),
  );

const readFeed = async () => (await GET(new Request("http://localhost/feed.xml"))).text();
const entries = async () => parseFeed(await readFeed()).items;

/** Stores runs, does what follows a sync, and gives the titles that the feed gained. */
async function sync(...lists) {
  const told = new Set((await entries()).map(({ id }) => id));
  await storeRuns(lists.flat());
  slack.lastAt = 0;
  expect(await tellPeople()).toEqual([]);
  return (await entries()).flatMap(({ id, title }) => (told.has(id) ? [] : title)).sort();
}

beforeEach(async () => {
  await freshDatabase();
  setConfig(CONFIG);
  slack = await startSlack();
  vi.stubEnv("FLAKEPROOF_SLACK_WEBHOOK", slack.url);
});

test("a job's failing, its error's life and its recovery are each told once", async () => {
  expect(await sync(runs("ci-a", 0, "P".repeat(12)))).toEqual([]);
  expect(await sync(runs("ci-a", 12, "E"))).toEqual(["New error: the lease was lost", "ci-a is failing"]);
  expect(slack.messages).toHaveLength(1);
  expect(slack.messages[0]).toContain("<https://ci.example.com/flakes/jobs/ci-a|ci-a is failing>");
  expect(await sync(runs("ci-a", 13, "E".repeat(7)))).toEqual([]);

  const fix = { id: "fix", title: "Renew sooner", mergedAt: toIso(START + 20 * HOUR), jobs: ["ci-a"], error: "lease" };
  setConfig({ ...CONFIG, changes: [fix] });
  expect(await sync(runs("ci-a", 20, "P".repeat(12)))).toEqual(["Error gone: the lease was lost", "ci-a recovered"]);
  expect(await sync(runs("ci-a", 32, "P"))).toEqual([]);
  expect(await sync(runs("ci-a", 33, "E"))).toEqual(["Error came back: the lease was lost", "ci-a is failing"]);
  expect(await sync(runs("ci-a", 34, "E"))).toEqual([]);
  expect(slack.messages).toHaveLength(3);

  const digest = await getJson("/digest");
  expect(digest.news.map(({ title }) => title)).toEqual(["Error came back: the lease was lost", "ci-a is failing"]);
  expect(await (await callApi("/digest?format=markdown")).text()).toContain("### Failing\n\n- [ci-a is failing](");
  expect((await getJson(`/digest?to=${toIso(START + 33 * HOUR)}`)).news.map(({ kind }) => kind)).toEqual([
    "gone",
    "recovered",
  ]);
});

test("workers that finish together tell it once", async () => {
  await sync(runs("ci-a", 0, "PPPP"));
  await storeRuns(runs("ci-a", 4, "EE"));
  await Promise.all([tellPeople(), tellPeople(), tellPeople()]);
  expect([slack.requests, (await entries()).length]).toEqual([1, 2]);
});

test("the backlog of a first sync or of a newly followed job is no news, but its recovery is", async () => {
  expect(await sync()).toEqual([]);
  expect(await sync(runs("ci-a", 0, "PPPPEEE"))).toEqual([]);
  expect(await sync(runs("ci-a", 7, "E"), runs("ci-b", 0, "PPPPPPQQ"))).toEqual([]);
  expect(await sync(runs("ci-b", 8, "QP"))).toEqual(["ci-b recovered"]);
});

test("an error that is grouped again, or an old fix that is declared late, is no news", async () => {
  await sync(runs("ci-a", 0, "PPPP"));
  await sync(runs("ci-a", 4, "E".repeat(8) + "P".repeat(12)));
  const changes = [{ id: "fix", mergedAt: toIso(START + 12 * HOUR), jobs: ["ci-a"], error: "lease" }];
  for (const config of [{ errors: [{ name: "Lost lease", pattern: "lease" }] }, { changes }]) {
    setConfig({ ...CONFIG, ...config });
    await tidyDatabase(loadConfig());
    expect((await getJson("/errors")).items).toMatchObject([
      config.changes ? { state: "gone" } : { title: "Lost lease", state: "new" },
    ]);
    expect(await sync()).toEqual([]);
  }
});

test("an error in older runs that arrive late is no news", async () => {
  await sync(runs("ci-a", 100, "PP"));
  expect(await sync(runs("ci-a", 0, "PPPEPP"))).toEqual([]);
  expect((await getJson("/board")).newErrors).toHaveLength(1);
});

test("a new error is no news until it is seen beyond one PR", async () => {
  const onPull = (pull, hour, letters) =>
    runs("pull-a", hour, letters).map((run) => ({ ...run, pull, type: "presubmit" }));
  await sync(onPull(1, 0, "PPP"));
  expect(await sync(onPull(2, 3, "E"))).toEqual([]);
  expect(await sync(onPull(2, 4, "E"))).toEqual([]);
  expect(await sync(onPull(3, 5, "E"))).toEqual(["New error: the lease was lost"]);
});

test("one failure of a job that flaps is no news, but two are", async () => {
  await sync(runs("ci-a", 0, "PEPPEPPEPP"));
  expect(await sync(runs("ci-a", 10, "E"))).toEqual([]);
  expect(await sync(runs("ci-a", 11, "PE"))).toEqual([]);
  expect(await sync(runs("ci-a", 13, "E"))).toEqual(["ci-a is failing"]);
});

test("an outage is one message, however it grows and ends", async () => {
  const jobs = [..."abcdefgh"].map((letter) => `ci-${letter}`);
  const all = (hour, letters, some = jobs) => some.flatMap((job) => runs(job, hour, letters));
  await sync(all(0, "P".repeat(20)));
  expect(await sync(all(20, "Q", jobs.slice(0, 6)))).toEqual(["Outage in 6 jobs: no quota is left"]);
  expect(await sync(all(21, "Q"))).toEqual([]);
  expect(await sync(all(22, "PP"))).toEqual([]);
  expect(slack.messages).toHaveLength(1);
});

test("a failure's text stays text in the feed and on Slack", async () => {
  const text = '<!channel> & </title> "*@here*" \u0008broke';
  await sync(runs("ci-a", 0, "PPPP"));
  await sync(runs("ci-a", 4, "E", { E: text }));
  expect((await entries()).map(({ title }) => title)).toContain(`New error: ${text.replace("\u0008", "")}`);
  expect(slack.messages[0]).toContain("&lt;!channel&gt; &amp;");
  expect(slack.messages[0]).not.toMatch(/<!|@here/);
});

test("the feed has what RFC 4287 requires, and its IDs outlive a move", async () => {
  await sync(runs("ci-a", 0, "PPPP"));
  await sync(runs("ci-a", 4, "E"));
  const feed = parseFeed(await readFeed());
  const id = expect.stringMatching(/^urn:uuid:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  expect(feed).toMatchObject({ type: "atom", id, title: "flakeproof", updated: expect.any(Date) });
  for (const item of feed.items)
    expect(item).toMatchObject({ id, pubDate: feed.updated, link: expect.stringContaining(CONFIG.publicUrl) });
  setConfig({ publicUrl: "https://elsewhere.example.com" });
  const idsOf = ({ id, items }) => [id, ...items.map((item) => item.id)];
  expect(new Set(idsOf(feed)).size).toBe(3);
  expect(idsOf(parseFeed(await readFeed()))).toEqual(idsOf(feed));
});

test("news from before there was a webhook is not sent", async () => {
  vi.stubEnv("FLAKEPROOF_SLACK_WEBHOOK", "");
  await sync(runs("ci-a", 0, "PPPP"));
  expect(await sync(runs("ci-a", 4, "E"))).toHaveLength(2);
  vi.stubEnv("FLAKEPROOF_SLACK_WEBHOOK", slack.url);
  await sync();
  expect(slack.requests).toBe(0);
});

describe("when Slack", () => {
  const send = () => sendToSlack(slack.url, undefined, 1500);
  beforeEach(async () => {
    await sync(runs("ci-a", 0, "PPPP"));
    await storeRuns(runs("ci-a", 4, "E"));
    await lookForNews(currentContext(), true);
  });

  test.each([
    { name: "fails", fault: [500, "rollup_error"], warning: /500 rollup_error/, delivered: 1 },
    { name: "hangs", fault: "hang", warning: /did not answer in time/, delivered: 1 },
    { name: "cuts the connection", fault: "drop", warning: /could not be reached/, delivered: 1 },
    { name: "has no such hook", fault: [404, "no_service"], warning: /404 no_service.*not sent again/, delivered: 0 },
    { name: "is behind a proxy that refuses", fault: [403, "Denied: /s3cretT0ken"], warning: /403\./, delivered: 0 },
    { name: "redirects", fault: [302, "", { location: "/elsewhere" }], warning: /302/, delivered: 0 },
  ])("$name, the sync warns, and $delivered arrives later", async ({ fault, warning, delivered }) => {
    slack.faults.push(fault);
    const warnings = await send();
    expect(warnings).toEqual([expect.stringMatching(warning)]);
    expect(warnings[0]).not.toContain("s3cret");
    expect([await send(), await send(), slack.messages.length]).toEqual([[], [], delivered]);
  });

  test.each([
    { name: "waits that long", later: 2 * 60_000, delivered: 1 },
    { name: "drops news that has grown old", later: 4 * DAY, delivered: 0 },
  ])("asks for a minute's pause, flakeproof $name", async ({ later, delivered }) => {
    slack.faults.push([429, "rate_limited", { "retry-after": "60" }]);
    await send();
    await send();
    expect(slack.requests).toBe(1);
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + later);
    await send().finally(() => clock.mockRestore());
    expect(slack.messages).toHaveLength(delivered);
  });

  test("asks for a second's pause, the same sync delivers", async () => {
    slack.lastAt = Date.now();
    expect([await send(), slack.messages.length]).toEqual([[], 1]);
  });
});

test("a presubmit's failures are not said to be in a row, since one PR's pass does not end them", async () => {
  await storeRuns(
    [..."pppfffpfpf"].map((result, hour) =>
      runAt("pull-a", hour, {
        repo: "acme/widget",
        pull: hour + 1,
        tests: { boots: result === "f" ? "no quota" : null },
      }),
    ),
  );
  expect((await getJson("/digest")).news).toMatchObject([
    { detail: "5 runs failed, on 5 PRs with one error, since 1 Mar 2026, 03:00 UTC. Error: no quota" },
  ]);
  await storeRuns([runAt("ci-a", 30 * 24)]);
  expect(await (await callApi("/jobs/pull-a?format=markdown")).text()).toContain("1 Mar 2026, after failing on 5 PRs");
});
