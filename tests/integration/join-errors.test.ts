import fc from "fast-check";
import { expect, test } from "vitest";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { loadConfig } from "@/lib/config";
import { withQuery } from "@/lib/contracts/links";
import { database } from "@/lib/db/client";
import { findJobsStamp } from "@/lib/db/jobs";
import { readSetting } from "@/lib/db/settings";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { lifeFixture, triageLink } from "../support/life-fixture";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";
import { idOf, REPO } from "../support/stories";

const PLAIN = "ledger replica lags behind its primary by 40 rows";
const CALLED = `nightly audit: ${PLAIN}`;
const failing = (hour, text, job = "ci-e2e") => runAt(job, hour, { tests: { [`audits ${hour % 3}`]: text } });

async function given(...syncs) {
  await freshDatabase();
  setConfig({});
  for (const runs of syncs) await storeRuns(runs);
}

/** Each failure's error and its title, oldest first. */
async function stored() {
  const select = { error: { select: { id: true, title: true } } };
  const failures = await (await database()).failure.findMany({ orderBy: { at: "asc" }, select });
  return failures.map(({ error }) => [error.id, error.title]);
}

async function storedWords() {
  const db = await database();
  return JSON.stringify([
    await db.errorGroup.findMany(),
    await db.errorSample.findMany(),
    await db.errorKey.findMany(),
  ]);
}

test("a later wording joins the older error, which its link, its text and its words then find", async () => {
  await given([failing(0, CALLED)], [failing(1, `${PLAIN}\nin zone Kestrel`)]);
  const joined = { id: idOf(CALLED), title: PLAIN };
  expect(await getJson(`/errors/${idOf(PLAIN)}`)).toMatchObject(joined);
  for (const q of [PLAIN, CALLED, "kestrel"])
    expect((await getJson(withQuery("/search", { q }))).errors).toMatchObject([{ ...joined, runs: 2 }]);
});

test("a wording that was never stored finds the error whose title it holds", async () => {
  await given([failing(0, "ledger replica lags")]);
  const { errors } = await getJson(withQuery("/search", { q: "weekly report: ledger replica lags" }));
  expect(errors).toMatchObject([{ title: "ledger replica lags", match: "similar" }]);
});

test("the title keeps a value only while every joined failure has it, and does not change before a tidy", async () => {
  await given([failing(0, CALLED), failing(1, PLAIN)]);
  await storeRuns([failing(2, CALLED.replace("40", "7"))], { tidy: false });
  expect((await stored())[0]).toEqual([idOf(CALLED), PLAIN]);
  await storeRuns([failing(3, PLAIN)]);
  expect(await stored()).toEqual(Array(4).fill([idOf(CALLED), PLAIN.replace("40", "N")]));
});

test("a run from before them both gives the error its ID, and the former link follows", async () => {
  await given([failing(5, CALLED), failing(6, PLAIN)], [failing(0, PLAIN)]);
  expect(await stored()).toEqual(Array(3).fill([idOf(PLAIN), PLAIN]));
  expect((await getJson(`/errors/${idOf(CALLED)}`)).id).toBe(idOf(PLAIN));
});

test("naming one of them in the config parts them", async () => {
  await given([failing(0, CALLED), failing(1, PLAIN)]);
  setConfig({ errors: [{ name: "Replica lag", pattern: "^ledger" }] });
  await tidyDatabase(loadConfig());
  expect((await stored()).map(([, title]) => title)).toEqual([CALLED, "Replica lag"]);
});

test("forgetting the older one leaves none of its words", async () => {
  await given([failing(0, CALLED, "ci-old"), failing(1, PLAIN)]);
  await forgetRuns({ job: "ci-old" }, loadConfig());
  await tidyDatabase(loadConfig());
  expect(await stored()).toEqual([[idOf(PLAIN), PLAIN]]);
  expect((await getJson(`/errors/${idOf(CALLED)}`)).id).toBe(idOf(PLAIN));
  expect(await storedWords()).not.toContain("nightly");
});

test("forgetting the later one leaves none of its words", async () => {
  await given([failing(0, PLAIN), failing(1, CALLED, "ci-later")]);
  await forgetRuns({ job: "ci-later" }, loadConfig());
  expect(await storedWords()).not.toContain("nightly");
});

test("a run that is corrected no longer gives the error its ID or its title", async () => {
  const imported = (outcome) => runAt("ci-e2e", 0, { origin: "import", tests: { audits: outcome } });
  await given([imported(PLAIN), failing(1, CALLED)], [imported(null)]);
  expect(await stored()).toEqual([[idOf(CALLED), CALLED]]);
  expect((await getJson(`/errors/${idOf(PLAIN)}`)).id).toBe(idOf(CALLED));
});

test("an issue stays linked when an older run gives its error another ID", async () => {
  const { addRuns, addIssue, askGitHub } = await lifeFixture({ token: "personal", issues: [REPO] });
  await addRuns("fpfpf", { from: 15, error: CALLED });
  addIssue(1, triageLink({ text: "nightly audit: ledger replica" }));
  await askGitHub();
  await addRuns("f", { from: 0, error: PLAIN });
  await askGitHub();
  expect(await getJson(`/errors/${idOf(CALLED)}`)).toMatchObject({ id: idOf(PLAIN), issues: [{ number: 1 }] });
});

test("two assertions of one test stay two errors, and a tidy that finds nothing alike is not repeated", async () => {
  const assertion = (line, got, want) => `cart_test.go:${line}: got ${got}, want ${want}`;
  await given([failing(0, assertion(4, 0, 1))]);
  expect(await readSetting(await database(), "editsFollowedAt")).toBe(await findJobsStamp());
  await storeRuns([failing(3, assertion(9, 1, 0)), failing(6, assertion(12, 2, 0))]);
  expect((await stored()).map(([, title]) => /:(\d+)\)/.exec(title)[1])).toEqual(["4", "9", "9"]);
});

test("runs give the same errors in any order and in any number of syncs", async () => {
  const stuck = "ledger migration is still pending on shard";
  const texts = [
    CALLED,
    `${stuck}, schema lock held`,
    PLAIN,
    stuck,
    `${stuck}, checksum drift`,
    `${stuck}, schema lock held 5s`,
  ];
  const runs = [...texts, ...texts].map((text, hour) => failing(hour, text.replace("40", String(hour + 2))));
  await given(runs);
  const atOnce = await stored();
  expect(atOnce.slice(0, 6).map(([id]) => id)).toEqual([0, 1, 0, 1, 4, 1].map((index) => idOf(texts[index])));
  const orders = fc.shuffledSubarray(runs, { minLength: runs.length });
  const property = fc.asyncProperty(orders, fc.integer({ min: 1, max: 4 }), async (order, size) => {
    await given(...Array.from({ length: Math.ceil(12 / size) }, (_, at) => order.slice(at * size, (at + 1) * size)));
    expect(await stored()).toEqual(atOnce);
  });
  await fc.assert(property, { seed: 26, numRuns: 4, endOnFailure: true });
});
