import { expect, test } from "vitest";
import judge from "@/cli/judging-worker";
import { HOUR } from "@/lib/base/time";
import { currentSite } from "@/lib/contracts/site/site";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, START, storeRuns } from "../support/stored-runs";

// This file imports no report, so that only what the thread itself loads is known.
test("the judging thread knows the reports of past tests, variants and runs", async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([runAt("ci-e2e", 0, { tests: { boots: "no quota" } })]);
  const query = { job: "ci-e2e", buildId: "0", label: ["os=linux"], limit: 10, asOf: START + HOUR };
  const ask = async (name, id?) =>
    structuredClone(await judge({ name, now: Date.now(), site: currentSite(), args: [{ ...query, id }] }));
  const [{ id }] = (await ask("tests")).result.items;
  for (const name of ["test", "test runs", "variants", "variant runs", "run"])
    expect(await ask(name, id), name).toHaveProperty("result");
});
