import { parseFeed } from "htmlparser2";
import { beforeAll, expect, test, vi } from "vitest";
import { GET as getFeed } from "@/app/feed.xml/route";
import { lookForNews } from "@/ingest/notify/look";
import { currentContext } from "@/lib/config/context";
import { database } from "@/lib/db/client";
import { callApi, getJson, setConfig } from "../support/api";
import { flakeproof, startServer } from "../support/cli";
import { freshDatabase } from "../support/database";
import { seededRandom } from "../support/random";
import { storeRuns } from "../support/stored-runs";
import { idOf, iso, REPO, runs } from "../support/stories";

/** From the design's table. Each answer has its verdict, its words, and the states that it can give a branch with the fix. */
const MEANING = {
  gone: ["improved", /gone/i, ["gone", "verifying"]],
  rarer: ["improved", /rarer/i, ["persists", "gone", "verifying"]],
  "came-back": ["not-improved", /came back/i, ["returned", "persists", "gone", "verifying"]],
  replaced: ["not-improved", /replaced/i, ["persists"]],
  "still-happening": ["not-improved", /still happening/i, ["persists", "gone", "verifying"]],
  "more-frequent": ["regressed", /more frequent/i, ["persists", "verifying"]],
  untested: ["inconclusive", /no longer tested/i, ["verifying", "persists"]],
  "too-early": ["inconclusive", /too early|no sign|perhaps/i, ["verifying", "persists", "gone"]],
  undecided: ["inconclusive", /undecided|no sign|perhaps/i, ["verifying", "persists", "gone"]],
};

const NOUNS = "lease quota volume socket registry gateway journal mirror scheduler snapshot tunnel broker".split(" ");
const [MERGE, RUNS_BEFORE, RUNS_AFTER] = [-6, 30, 24];
const FATES = ["works", "nothing", "relapse", "reworded", "dies", "rarer"];

/** An error on main and perhaps on a release branch, and a fix for it. Some runs have no result, or never get there. */
function worldOf(noun, seed) {
  const random = seededRandom(seed + 1);
  const [fate, rate] = [FATES[seed % FATES.length], 0.4 + 0.4 * random()];
  const [hasRelease, hasBackport, hasOutage] = [random() < 0.6, random() < 0.5, random() < 0.4];
  const error = `the ${noun} went away`;
  function letterOf(place, hasFix) {
    const [luck, hits] = [random(), random() < rate];
    if (luck < 0.12) return "AXSO"[Math.floor(luck / 0.03)];
    if (!hasFix || fate === "nothing" || (fate === "relapse" && place >= 18)) return hits ? "E" : "P";
    if (fate === "dies") return random() < 0.9 ? "S" : "P";
    return hits && fate === "reworded" ? "R" : hits && fate === "rarer" && place % 8 < 2 ? "E" : "P";
  }
  const seriesOf = (job, branch, fixedFrom) => {
    const places = Array.from({ length: RUNS_BEFORE + RUNS_AFTER }, (_, index) => index - RUNS_BEFORE);
    const letters = places.map((place) => letterOf(place, place >= fixedFrom)).join("");
    const fields = { job, branch, error, reworded: `no ${noun} could be renewed`, every: 0.25, type: "postsubmit" };
    return runs(MERGE + 0.1 - RUNS_BEFORE / 4 + seed / 200, letters, fields);
  };
  const jobs = [`${noun}-main`, ...(hasRelease ? [`${noun}-release`] : [])];
  const backports = hasRelease && hasBackport ? [{ branch: "release-1", mergedAt: iso(MERGE + 2) }] : [];
  return {
    ...{ id: noun, pull: seed + 1, errorId: idOf(error), jobs },
    change: {
      id: noun,
      title: `Keep the ${noun}`,
      repo: REPO,
      pull: seed + 1,
      branch: "main",
      mergedAt: iso(MERGE),
      jobs,
      error,
      backports,
    },
    outages: hasOutage ? [{ text: "No quota", from: iso(MERGE + 1), to: iso(MERGE + 1.6), jobs }] : [],
    runs: [
      ...seriesOf(jobs[0], "main", 0),
      ...(hasRelease ? seriesOf(jobs[1], "release-1", hasBackport ? 8 : Infinity) : []),
    ],
  };
}

const worlds = NOUNS.map(worldOf);
const textOf = async (address) => (await callApi(address)).text();
const plain = (markup) => markup.replace(/<[^>]*>|[\\*]/g, "").replace(/&#x27;|&#39;|&apos;/g, "'");
const countsOf = ({ answer, before, after }) => ({ answer, before, after });

beforeAll(async () => {
  await freshDatabase();
  setConfig({ changes: worlds.map(({ change }) => change), outages: worlds.flatMap(({ outages }) => outages) });
  const all = worlds.flatMap((world) => world.runs);
  for (const isLate of [false, true]) {
    await storeRuns(all.filter(({ at }) => at > Date.parse(iso(MERGE)) === isLate));
    await lookForNews(currentContext(), false);
  }
  return () => vi.unstubAllEnvs();
});

test("the worlds have most of the answers, and each is stored", async () => {
  const answers = new Set();
  for (const { id } of worlds) answers.add((await getJson(`/changes/${id}`)).overall.answer);
  expect([...answers]).toEqual(expect.arrayContaining(["gone", "came-back", "replaced", "still-happening"]));
  expect(await (await database()).judgement.count({ where: { question: "verdict" } })).toBe(worlds.length);
});

test.each(worlds)("every report gives $id one answer and one set of counts", async ({ id, pull, errorId, jobs }) => {
  const { overall } = await getJson(`/changes/${id}`);
  const [verdict, words, states] = MEANING[overall.answer];
  expect([overall.verdict, overall.headline]).toEqual([verdict, expect.stringMatching(words)]);
  expect(countsOf((await getJson(`/changes/${id}?asOf=${iso(1)}`)).overall)).toEqual(countsOf(overall));
  expect(countsOf((await getJson("/changes")).items.find((item) => item.id === id).overall)).toEqual(countsOf(overall));

  const listed = { before: { hit: 0, clean: 0, unreached: 0 }, after: { hit: 0, clean: 0, unreached: 0 } };
  for (const { job } of overall.jobs)
    for (const { side, countsAs } of (await getJson(`/changes/${id}/runs?job=${job}&limit=200`)).items)
      if (countsAs) listed[side][countsAs]++;
  for (const [side, { hit, clean, unreached }] of Object.entries(listed))
    expect(overall[side]).toEqual({ hits: hit, runs: hit + clean, unreached });

  const [sentence] = overall.summary.split(". ");
  expect((await getJson(`/badges/changes/${id}?format=json`)).message).toMatch(words);
  for (const address of [
    `/changes/${id}/chart.svg`,
    `/changes/${id}?format=markdown`,
    `/pulls/${REPO}/${pull}?format=markdown`,
  ])
    expect(plain(await textOf(address)), address).toContain(sentence);

  const error = await getJson(`/errors/${errorId}`);
  const stateOn = (wanted) => error.branches.find(({ branch }) => branch === wanted).state;
  for (const { branch, hasFix, state } of overall.branches) {
    expect(stateOn(branch)).toBe(state);
    expect(hasFix ? states : ["needs-backport", "quiet"]).toContain(state);
  }
  expect(error.state === "returned").toBe(overall.answer === "came-back");
  if (error.state === "gone") expect(overall.answer).toBe("gone");
  expect(/close the issue/i.test(overall.nextStep ?? "") && error.state !== "gone").toBe(false);
  expect((await getJson(`/errors/${errorId}?asOf=${iso(1)}`)).branches).toEqual(error.branches);

  const board = await getJson("/board");
  expect(board.returned.some((one) => one.id === errorId)).toBe(error.state === "returned");
  for (const row of board.failing.filter(({ job, errorIds }) => jobs.includes(job) && errorIds[0] === errorId))
    expect(row.state).toBe(stateOn(row.branch));

  const digest = await getJson("/digest");
  const feed = parseFeed(await (await getFeed(new Request("http://localhost/feed.xml"))).text()).items;
  for (const news of [digest.news, feed]) {
    const titles = news.map(({ title }) => title);
    expect(titles.includes(`Error gone: ${error.title}`)).toBe(error.state === "gone");
    expect(titles.includes(`Error came back: ${error.title}`)).toBe(error.state === "returned");
  }
  const decided = digest.decided.filter((one) => one.id === id).map(({ answer, summary }) => [answer, summary]);
  expect(decided).toEqual(verdict === "inconclusive" ? [] : [[overall.answer, overall.summary]]);
});

test("the page, the command line and the gate give those too", async () => {
  const server = await startServer();
  for (const { id } of worlds) {
    const { overall } = await getJson(`/changes/${id}`);
    const [sentence] = overall.summary.split(". ");
    const [page, pastPage, command] = await Promise.all([
      fetch(`${server}/changes/${id}`).then((response) => response.text()),
      fetch(`${server}/changes/${id}?asOf=${iso(1)}`).then((response) => response.text()),
      flakeproof(["verdict", id, "--require-overall", "improved"]),
    ]);
    for (const said of [plain(page), plain(pastPage), command.stdout.replace(/\s+/g, " ")])
      expect(said).toContain(sentence);
    expect(command.status).toBe(overall.verdict === "improved" ? 0 : 1);
  }
});
