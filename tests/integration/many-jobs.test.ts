import { beforeAll, describe, expect, test } from "vitest";
import { GET as getFeed } from "@/app/feed.xml/route";
import { lookForNews } from "@/ingest/notify/look";
import { HOUR } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { callApi, getJson, setConfig } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase } from "../support/database";
import { runAt, START, storeRuns } from "../support/stored-runs";

const iso = (hour) => new Date(START + hour * HOUR).toISOString();
/** Two runs a day for three weeks. */
const job = (name, describe) => Array.from({ length: 42 }, (_, run) => runAt(name, 12 * run, describe(run)));
const namesIn = ({ items }) => items.map(({ name, title }) => name ?? title);
const textOf = async (address) => (await callApi(address)).text();
const DNS = "[sig-network] resolves names";

describe("a release", () => {
  const groups = [
    { name: "blocking", jobs: ["gate-*"], blocking: true },
    { name: "informing", jobs: ["info-*"] },
  ];
  const feedOf = (query) => getFeed(new Request(`http://localhost/feed.xml?${query}`));

  beforeAll(async () => {
    await freshDatabase();
    setConfig({ groups });
    const dns = (run) => (run >= 34 ? "the resolver is down" : null);
    const runs = [
      ...job("gate-red", (run) => ({ tests: { [DNS]: null, boots: run === 41 ? "the disk is full" : null } })),
      ...job("gate-green", () => ({ result: "passed", tests: { [DNS]: null, watches: "an event was seen" } })),
      ...job("info-dead", () => ({ tests: { "[sig-node] drains": "the node is stuck", Overall: "see the steps" } })),
      ...job("info-dns", (run) => ({
        tests: { [DNS]: dns(run), "serves pages": dns(run), boots: run === 41 ? "a stray timeout" : null },
      })),
      ...job("info-mute", (run) => (run === 41 ? { result: "failed", failureKind: "outside", failureText: "" } : {})),
    ];
    await storeRuns(runs.filter(({ at }) => at < START + 400 * HOUR));
    await lookForNews(currentContext(), false);
    await storeRuns(runs.filter(({ at }) => at >= START + 400 * HOUR));
    await lookForNews(currentContext(), false);
  }, 60_000);

  test("what blocks leads, and what has long been red comes last", async () => {
    const { failing, summary } = await getJson("/board");
    expect(failing.map(({ job, blocking, longRed }) => [job, blocking, longRed])).toEqual([
      ["gate-red", true, false],
      ["info-dns", false, false],
      ["info-mute", false, false],
      ["info-dead", false, true],
    ]);
    expect(summary).toMatch(/^1 of 2 blocking jobs is failing\. 3 other jobs are failing/);
  });

  test("a row's error is that of its streak, and not a stray one of its last run", async () => {
    const [row] = (await getJson("/board?job=info-dns")).failing;
    expect((await getJson(`/errors/${row.errorIds[0]}`)).title).toBe("the resolver is down");
  });

  test("every list narrows by group, and refuses one that does not exist", async () => {
    expect((await getJson("/board?group=blocking")).failing).toMatchObject([{ job: "gate-red" }]);
    expect(namesIn(await getJson("/jobs?group=blocking")).sort()).toEqual(["gate-green", "gate-red"]);
    expect(namesIn(await getJson("/errors?group=blocking"))).toEqual(["the disk is full", "an event was seen"]);
    expect(namesIn(await getJson("/tests?group=blocking"))).toEqual(["boots", "watches"]);
    expect((await getJson("/regressions?group=blocking")).items).toEqual([]);
    expect(await textOf("/digest?group=blocking&format=markdown")).not.toContain("info-");
    expect(await (await feedOf("group=blocking")).text()).toMatch(/^(?!.*info-).*gate-red is failing/s);
    expect([(await callApi("/board?group=blockin")).status, (await feedOf("group=x")).status]).toEqual([404, 404]);
  });

  test("tests that got worse in the same runs are one item, which is news", async () => {
    const { items } = await getJson("/regressions");
    expect(items).toMatchObject([
      { owner: "sig-network", before: { failed: 0, runs: 28 }, recent: { failed: 8, runs: 14 }, jobs: ["info-dns"] },
    ]);
    expect(items[0].tests.map(({ name }) => name).sort()).toEqual([DNS, "serves pages"]);
    expect((await getJson("/board")).regressions).toEqual(items);
    expect((await getJson(`/regressions?asOf=${iso(400)}`)).items).toEqual([]);
    expect(await textOf("/digest?format=markdown")).toContain("### Tests that got worse");
    expect((await (await feedOf("")).text()).match(/Test got worse/g)).toHaveLength(1);
  });

  test("tests filter by name and owner, add up by owner, and leave out wrappers", async () => {
    const all = await getJson("/tests");
    expect(namesIn(all)).not.toContain("Overall");
    expect(all.owners).toEqual([
      { owner: "sig-node", tests: 1, failures: 42, failedRuns: 42 },
      { owner: "sig-network", tests: 1, failures: 8, failedRuns: 8 },
    ]);
    expect((await getJson("/tests?q=NAMES+resolves")).items).toMatchObject([{ name: DNS, kind: "broken-in-job" }]);
    expect((await getJson("/tests?owner=sig-node")).items).toMatchObject([{ kind: "broken" }]);
  });

  test("failures that nothing explains are counted, and are no error", async () => {
    const errors = await getJson("/errors");
    expect([errors.unexplainedRuns, namesIn(errors).join()]).toEqual([1, expect.not.stringContaining("no log")]);
    expect((await getJson("/board?job=info-mute")).failing).toMatchObject([{ state: null }]);
    expect(namesIn(await getJson("/errors?state=new&q=resolver"))).toEqual(["the resolver is down"]);
    expect(namesIn(await getJson("/errors?state=gone"))).toEqual([]);
  });

  test.each(["/board?jobs=x", "/errors?kind=flaky", "/health?q=1", "/jobs/gate-red?job=x", "/tests?job=a&job=b"])(
    "%s is refused",
    async (address) => expect((await callApi(address)).status).toBe(400),
  );

  test("a comparison takes a build ID", async () => {
    expect(await getJson("/compare?job=info-dns&at=408")).toEqual(
      await getJson(`/compare?job=info-dns&at=${iso(408)}`),
    );
  });

  test.each(["/board", "/regressions", "/errors", "/tests", "/jobs", "/jobs/info-dns/runs/408", "/search?q=resolver"])(
    "%s has Markdown",
    async (address) => {
      const text = await textOf(`${address}${address.includes("?") ? "&" : "?"}format=markdown`);
      expect(text).toMatch(/^#.*(resolve|info-dns)/s);
    },
  );

  test("show prints what the API gives, finds by text, and refuses a filter that does not apply", async () => {
    const [board, error, refused] = await Promise.all([
      flakeproof(["show", "board", "--group", "blocking", "--json"]),
      flakeproof(["show", "the disk is full"]),
      flakeproof(["show", "board", "--owner", "sig-node"]),
    ]);
    expect(JSON.parse(board.stdout)).toEqual(await getJson("/board?group=blocking"));
    expect(error.stdout).toMatch(/^### the disk is full.*gate-red/s);
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining("owner")]);
  }, 60_000);

  test("show takes a page's path with its query, as a copied link has it", async () => {
    const shown = async (...words) => JSON.parse((await flakeproof(["show", ...words, "--json"])).stdout);
    expect(await shown(`/jobs/gate-red?to=${iso(100)}`)).toEqual(await getJson(`/jobs/gate-red?to=${iso(100)}`));
    expect(await shown("/?group=informing", "--group", "blocking")).toEqual(await getJson("/board?group=blocking"));
    const twice = await flakeproof(["show", "/board?group=blocking&group=informing"]);
    expect([twice.status, twice.stderr]).toEqual([2, expect.stringContaining("several times")]);
  }, 60_000);
});

describe("figures", () => {
  beforeAll(async () => {
    await freshDatabase();
    setConfig({ outages: [{ from: iso(120), to: iso(150), text: "The cloud was down", jobs: ["cloud"] }] });
    const failsIf = (isHit, message) => ({ tests: { [message]: isHit ? message : null } });
    await storeRuns([
      ...job("noisy", (run) => ({ result: run % 7 ? "passed" : "failed", tests: { watches: "an event was seen" } })),
      ...job("cloud", (run) => failsIf(run === 2 || (run >= 10 && run <= 12), "no quota is left")),
      ...job("matrix", (run) => ({
        ...failsIf(run % 2 === 0 && run >= 22, "kubeadm did not start"),
        labels: { bootstrap: run % 2 ? "rke2" : "kubeadm" },
      })),
      ...job("old", (run) => ({ ...failsIf(run < 20, "a bad week"), labels: { os: "old" } })),
      ...job("new", () => ({ ...failsIf(false, "a bad week"), labels: { os: "new" } })).slice(22),
    ]);
  }, 60_000);

  test("an error that its job usually passes with costs no runs", async () => {
    expect((await getJson("/errors?job=noisy")).items).toMatchObject([{ runs: 42, failedRuns: 0 }]);
  });

  test("a declared outage is left out of errors and tests", async () => {
    expect((await getJson("/errors?job=cloud")).items).toMatchObject([{ runs: 1, failedRuns: 1 }]);
    expect((await getJson("/tests?job=cloud")).items).toMatchObject([{ failed: 1, passed: 38 }]);
  });

  test("a leg has its own shifts and grid, and the other shows none of its error", async () => {
    expect((await getJson("/jobs/matrix/changepoints")).items).toMatchObject([
      { labels: { bootstrap: "kubeadm" }, buildId: "264", before: { passed: 11, failed: 0 }, after: { failed: 10 } },
    ]);
    expect((await getJson("/jobs/matrix/grid?leg=bootstrap=kubeadm")).tests).toMatchObject([{ cells: "p11f10" }]);
    const [{ id }] = (await getJson("/errors?job=matrix")).items;
    expect((await getJson(`/errors/${id}`)).variants).toEqual([
      { label: "bootstrap", value: "kubeadm", hit: 10, runs: 21 },
      { label: "bootstrap", value: "rke2", hit: 0, runs: 21 },
    ]);
  });

  test("a variant is not blamed for a time at which the other did not run", async () => {
    const { values } = (await getJson("/variants")).labels.find(({ label }) => label === "os");
    expect(values).toMatchObject([{ value: "old", failed: 20, standsApart: null }, { standsApart: null }]);
  });
});

test.each([
  { errored: "gate-new", ready: false },
  { errored: "info-new", ready: true },
])("a branch on which the only run of $errored has no result is ready: $ready", async ({ errored, ready }) => {
  await freshDatabase();
  setConfig({ groups: [{ name: "blocking", jobs: ["gate-*"], blocking: true }] });
  await storeRuns([
    ...job("gate-green", () => ({ branch: "main" })),
    runAt(errored, 490, { branch: "main", result: "error" }),
  ]);
  expect(await getJson("/branches/main")).toMatchObject({
    ready,
    summary: expect.stringContaining("1 job has no result yet."),
  });
});

const onWindows = (hour, more) => runAt("matrix", hour, { branch: "main", labels: { os: "windows" }, ...more });

test.each([
  {
    others: [onWindows(481, { result: "error" })],
    summary: "The one job with a result on main passed its latest run. 1 job has a leg with no result yet.",
  },
  {
    others: [runAt("other", 481, { branch: "main", result: "error" })],
    summary: "The one job with a result on main passed its latest run. 1 job has no result yet.",
  },
  {
    others: [1, 13, 25].map((hour) => onWindows(hour, {})),
    summary: "The one job on main passed its latest run. 1 job has a leg that stopped running.",
  },
  {
    others: [1, 13, 25].map((hour) => onWindows(hour, { result: "failed" })),
    summary: "The one job on main passed its latest run. 1 job has a leg that stopped running while failing.",
  },
])("a branch's summary gives each job one standing: $summary", async ({ others, summary }) => {
  await freshDatabase();
  setConfig({});
  await storeRuns([...job("matrix", () => ({ branch: "main", labels: { os: "linux" } })), ...others]);
  expect((await getJson("/branches/main")).summary).toBe(summary);
});

test("a PR is not green while one leg of a matrix has no result", async () => {
  await freshDatabase();
  setConfig({});
  const leg = (hour, os, result) =>
    runAt("matrix", hour, { repo: "acme/widget", pull: 7, head: "a", labels: { os }, result });
  await storeRuns([leg(0, "windows", "error"), leg(1, "linux", "passed")]);
  expect((await getJson("/pulls/acme/widget/7")).summary).toBe("Rerun: 1 job ended with no result.");
});

test("a declared outage is no shift, and its runs are in no stretch", async () => {
  await freshDatabase();
  setConfig({ outages: [{ from: iso(120), to: iso(228), text: "The cloud was down", jobs: ["cloud", "later"] }] });
  const down = (run) => (run >= 10 && run < 20 ? "no quota" : null);
  await storeRuns([
    ...["cloud", "undeclared"].flatMap((name) => job(name, (run) => ({ tests: { boots: down(run) } }))),
    ...job("later", (run) => ({ tests: { boots: run >= 32 ? "no quota" : down(run) } })),
  ]);
  const shiftsOf = async (name) => (await getJson(`/jobs/${name}/changepoints`)).items;
  expect(await shiftsOf("cloud")).toEqual([]);
  expect(await shiftsOf("undeclared")).toMatchObject([{ at: iso(120) }, { at: iso(240) }]);
  expect(await shiftsOf("later")).toMatchObject([
    {
      at: iso(384),
      before: { passed: 22, failed: 0, excluded: { aborted: 0 } },
      after: { passed: 0, failed: 10 },
      errors: [{ runsBefore: 0, runsAfter: 10 }],
    },
  ]);
  const { shifts } = await getJson(`/digest?days=30&asOf=${iso(360)}`);
  expect(shifts.map(({ job }) => job)).toEqual(["undeclared", "undeclared"]);
});

test("the board's Markdown tells of a job that stopped while it was failing", async () => {
  await freshDatabase();
  setConfig({});
  const dropped = job("dropped", (run) => ({ tests: { boots: run >= 7 ? "no quota" : null } })).slice(0, 10);
  await storeRuns([...job("steady", () => ({})), ...dropped]);
  expect(await textOf("/board?format=markdown")).toMatch(
    /### Stopped running while failing\n\n- .*dropped.*: On 5 Mar, after 3 failures\./,
  );
});
