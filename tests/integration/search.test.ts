import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { combine } from "@/ingest/parse/junit/failure-text";
import { clipFailureText } from "@/lib/base/text";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { forgetRuns } from "@/ingest/store/forget-runs";
import { loadConfig } from "@/lib/config";
import { withQuery } from "@/lib/contracts/links";
import { database } from "@/lib/db/client";
import { gistOf } from "@/lib/domain/failure/gist";
import { callApi, getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { DATA, noData } from "../support/shared-data";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const errorsFor = async (q) => (await getJson(withQuery("/search", { q }))).errors;
const titlesFor = async (q) => (await errorsFor(q)).map(({ title }) => title);

async function given(runs, options) {
  await freshDatabase();
  setConfig({});
  await storeRuns(runs, options);
}

describe("a few words", () => {
  const deep = `lease lost\n${"  at some frame\n".repeat(1500)}  zone Kestrel answered 507 for vm-x7k2p`;
  const manyTests = Object.fromEntries(Array.from({ length: 700 }, (_, index) => [`test ${index}`, "lease lost"]));
  const runs = [
    runAt("ci-old", 0, { tests: { boots: deep } }),
    ...[24, 25, 48].map((hour) => runAt("ci-new", hour, { tests: manyTests })),
    runAt("ci-new", 49, { tests: { boots: "no quota\nin zone Osprey", scales: "lease lost\nheld by Heron" } }),
  ];

  describe.each([
    { state: "stored", tidy: true },
    { state: "not yet stored", tidy: false },
  ])("with errors' words $state", ({ tidy }) => {
    beforeAll(() => given(runs, { tidy }));

    test("are found deep in the oldest of 2,000 failures, with its error's jobs and dates", async () => {
      expect(await errorsFor("answered kestrel LEASE")).toMatchObject([
        {
          title: "lease lost",
          match: "words",
          jobs: ["ci-new", "ci-old"],
          runs: 5,
          firstSeen: "2026-03-01T00:00:00.000Z",
          lastSeen: "2026-03-03T01:00:00.000Z",
          failure: { job: "ci-old", buildId: "0", excerpt: "zone Kestrel answered 507 for vm-x7k2p" },
        },
      ]);
    });

    test.each([
      ["507", ["lease lost"]],
      ["x7k2p", ["lease lost"]],
      ["estre", ["lease lost"]],
      ['"osprey", quota', ["no quota"]],
      ["zone", ["lease lost", "no quota"]],
      // Each is in another failure of one error.
      ["kestrel heron", []],
      ["kestrel quota", []],
    ])("%j finds %j", async (q, titles) => expect((await titlesFor(q)).sort()).toEqual(titles));
  });

  test("follow failures that arrive, are regrouped and are forgotten", async () => {
    await given([runs[0]]);
    await storeRuns([runs[4]], { tidy: false });
    expect(await titlesFor("heron")).toEqual(["lease lost"]);

    setConfig({ errors: [{ name: "A zone is down", pattern: "Kestrel" }] });
    await tidyDatabase(loadConfig());
    expect([await titlesFor("kestrel down"), await titlesFor("heron")]).toEqual([["A zone is down"], ["lease lost"]]);

    await forgetRuns({ job: "ci-old" }, loadConfig());
    expect(await titlesFor("kestrel")).toEqual([]);
    expect(JSON.stringify(await (await database()).errorWords.findMany())).not.toContain("kestrel");
  });

  test("past the limit are refused by name", async () => {
    const response = await callApi(`/search?q=${"a".repeat(65_537)}`);
    expect([response.status, (await response.json()).detail]).toEqual([
      400,
      "q is over the limit of 65536 characters.",
    ]);
  });
});

describe("a search with no word in it", () => {
  const many = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`test ${index}`, "lease lost"]));
  const runs = [
    runAt("ci", 0, { tests: { boots: "no quota\nthe zone answered 507", scales: "the pool is at 100% => full" } }),
    runAt("ci", 24, { tests: { ...many(4997), drains: "no route\nthe gateway answered 507" } }),
  ];
  const answerTo = async (q) => {
    const { errors, searchedSince } = await getJson(withQuery("/search", { q }));
    return [errors.map(({ title }) => title).sort(), searchedSince];
  };

  test("reads every title and the latest 5,000 failures, and says when there are more", async () => {
    await given(runs);
    expect(await answerTo("507")).toEqual([["no quota", "no route"], null]);

    await storeRuns([runAt("ci", 48, { tests: many(2) })]);
    expect(await answerTo("507")).toEqual([["no route"], "2026-03-02T00:00:00.000Z"]);
    expect((await answerTo("=>"))[0]).toEqual([expect.stringContaining("=> full")]);
    expect(await answerTo("answered 507")).toEqual([["no quota", "no route"], null]);
  });
});

describe.skipIf(noData)("a real failure's whole text", () => {
  let stored;
  beforeAll(async () => {
    const rows = readFileSync(path.join(DATA, "failures.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
    await given(
      rows.map(({ test, message, text }, hour) =>
        runAt("ci", hour, { tests: { [test]: clipFailureText(combine(message, text)) } }),
      ),
    );
    stored = (await (await database()).failure.findMany()).filter(({ message }) => message.trim());
    expect(stored.length).toBeGreaterThan(140);
  });

  test.each([
    { how: "as it is", paste: (text) => text },
    { how: "as the box shortens it", paste: gistOf },
    { how: "with its line breaks lost", paste: (text) => text.replaceAll("\n", " ") },
  ])("finds its error $how", async ({ paste }) => {
    const missed = [];
    for (const { message, errorId } of stored)
      if (!(await errorsFor(paste(message))).some(({ id }) => id === errorId)) missed.push(message.slice(0, 200));
    expect(missed).toEqual([]);
  });

  test("is shortened to fit any proxy's limit on an address", () => {
    const lengths = stored.map(({ message }) => encodeURIComponent(gistOf(message)).length);
    expect(Math.max(...stored.map(({ message }) => message.length))).toBeGreaterThan(30_000);
    expect(Math.max(...lengths)).toBeLessThan(8000);
  });
});

test("a message that was never stored finds the error whose title it holds", async () => {
  await given([runAt("ci", 0, { tests: { audits: "ledger replica lags" } })]);
  const { errors } = await getJson(withQuery("/search", { q: "weekly report: ledger replica lags" }));
  expect(errors).toMatchObject([{ title: "ledger replica lags", match: "similar" }]);
});

test("a paste that is new but for its error's words is told apart from one that was seen", async () => {
  await given([runAt("ci", 0, { tests: { boots: "the gateway refused our lease" } })]);
  const noise = "alpha bravo charlie delta echo foxtrot golf hotel india juliett kilo lima mike";
  expect(await errorsFor(`${noise} the gateway refused our lease`)).toMatchObject([{ match: "similar", runs: 1 }]);
  expect(await errorsFor(`the gateway refused our lease\n\n${noise}`)).toMatchObject([{ match: "error" }]);
  expect(await errorsFor(noise)).toEqual([]);
});

test("a job's former name finds it", async () => {
  await given([runAt("ci-e2e-old", 0), runAt("ci-e2e-gold", 0)]);
  setConfig({ aliases: { "ci-e2e-old": "upgrade" } });
  await tidyDatabase(loadConfig());
  expect((await getJson("/search?q=ci-e2e-old")).jobs).toEqual(["upgrade"]);
});
