import { beforeEach, expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { listErrors } from "@/lib/reports/failure/errors";
import { search } from "@/lib/reports/failure/search";
import { freshDatabase } from "../support/database";
import { runAt, setConfig, storeRuns } from "../support/stored-runs";

const errors = async () => (await listErrors(currentContext(), { limit: 10 })).items;
const fail = (hour, message) => storeRuns([runAt("ci-e2e", hour, { tests: { scales: message } })]);

beforeEach(async () => {
  await freshDatabase();
  setConfig({});
});

test("a title keeps a value until a failure differs in it, and the ID never changes", async () => {
  await fail(0, "only 2 of 5 replicas are ready");
  const [first] = await errors();
  expect(first.title).toBe("only 2 of 5 replicas are ready");

  await fail(1, "only 3 of 5 replicas are ready");
  await fail(2, "only 2 of 5 replicas are ready");
  expect(await errors()).toMatchObject([{ id: first.id, title: "only N of 5 replicas are ready", failures: 3 }]);
  expect((await search(currentContext(), { q: "only 7 of 9 replicas are ready" })).errors).toMatchObject([
    { id: first.id },
  ]);
});

test("a title that is pasted into the config names its error", async () => {
  await fail(0, "[FAILED] Expected\n    <int>: 3\nto equal\n    <int>: 5\nIn [It] at: /src/scale.go:88");
  setConfig({ errors: [{ name: "Too few nodes", pattern: (await errors())[0].title }] });
  await storeRuns([]);
  expect(await errors()).toMatchObject([{ title: "Too few nodes" }]);
});
