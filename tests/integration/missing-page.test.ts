import { expect, test } from "vitest";
import RunPage from "@/app/jobs/[job]/runs/[buildId]/page";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const linksIn = (node) =>
  [node].flat().flatMap((one) => (one?.props ? (one.props.href ?? linksIn(one.props.children)) : []));

test("the page of a missing run links to its job only if that is stored", async () => {
  await freshDatabase();
  setConfig({});
  await storeRuns([runAt("e2e", 0)]);
  const linksOf = async (job) =>
    linksIn(await RunPage({ params: Promise.resolve({ job, buildId: "2" }), searchParams: Promise.resolve({}) }));
  expect(await linksOf("e2e")).toEqual(["/jobs/e2e", "/jobs"]);
  expect(await linksOf("unknown")).toEqual(["/jobs"]);
});
