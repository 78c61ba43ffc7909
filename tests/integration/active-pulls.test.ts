import { expect, test } from "vitest";
import { findActivePulls } from "@/lib/db/github/pulls";
import { march, syncFixture } from "../support/sync-fixture";

test("the PRs with a run since a time come latest first, by their last finish", async () => {
  const { bucket, sync } = await syncFixture();
  const addRun = (job, pull, day) => bucket.addRun({ job, at: march(day), under: `pr-logs/pull/acme_widget/${pull}` });
  addRun("pull-e2e", 1, 1);
  addRun("pull-e2e", 2, 6);
  addRun("pull-e2e", 3, 7);
  addRun("pull-unit", 2, 8);
  bucket.addRun({ job: "ci-e2e", at: march(9) });
  await sync();
  expect(await findActivePulls(Date.parse(march(5)))).toEqual([
    { repo: "acme/widget", pull: 2, activeAt: Date.parse(march(8, "12:10")) },
    { repo: "acme/widget", pull: 3, activeAt: Date.parse(march(7, "12:10")) },
  ]);
  expect(await findActivePulls(0, [])).toEqual([]);
});
