import { expect, test } from "vitest";
import { currentContext } from "@/lib/config/context";
import { getError, listErrors } from "@/lib/reports/failure/errors";
import { getHome } from "@/lib/reports/board/home";
import { getJobView } from "@/lib/reports/job/job-view";
import { getTest, listTests } from "@/lib/reports/failure/tests";
import { search } from "@/lib/reports/failure/search";
import { junit } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

const FAILURES = 500;
const wordOf = (number) => [...String(number)].map((digit) => "abcdefghij"[digit]).join("");

test("failures of 200 kB, all different, leave the pages small", async () => {
  const { bucket, sync } = await syncFixture();
  for (let run = 0; run < FAILURES / 20; run++) {
    const tests = Array.from({ length: 20 }, (_, index) => {
      const line = `the ${wordOf(run * 20 + index)} widget at 10.0.0.${index} broke `;
      return [`test ${index}`, line.repeat(200_000 / line.length)];
    });
    const files = { "artifacts/junit.xml": junit(Object.fromEntries(tests)) };
    bucket.addRun({ job: "ci-e2e", at: march(run + 1), result: "FAILURE", files });
  }
  await sync();

  const page = { limit: 100 };
  const errors = (await listErrors(currentContext(), { limit: 1000 })).items;
  expect(errors).toHaveLength(FAILURES);
  const tests = await listTests(currentContext(), page);
  const pages = {
    home: await getHome(currentContext(), page),
    errors: await listErrors(currentContext(), page),
    error: await getError(currentContext(), { id: errors[0].id }),
    test: await getTest(currentContext(), { id: tests.items[0].id }),
    job: await getJobView(currentContext(), { job: "ci-e2e", ...page }),
    search: await search(currentContext(), { q: "widget" }),
  };
  for (const [name, body] of Object.entries(pages)) expect(JSON.stringify(body).length, name).toBeLessThan(120_000);
});
