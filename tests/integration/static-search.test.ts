import { beforeAll, expect, test } from "vitest";
import { searchIndex } from "@/app/search/search-index";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { withQuery } from "@/lib/contracts/links";
import { getSiteContents } from "@/lib/reports/site-contents";
import { getJson, setConfig } from "../support/api";
import { freshDatabase, temporaryFolder } from "../support/database";
import { prowBucket } from "../support/prow-bucket";

const ECHO = "[FAILED] SynchronizedBeforeSuite failed on Ginkgo parallel process #1";
const BARE = "timed out waiting for the condition";
/** It is longer than what a static site keeps of a failure, and has its longest words at the end. */
const LONG_BARE = `${BARE}\n${"1 2 3 4 5 6 7 8\n".repeat(40)}uninterruptible housekeeping`;

const report = (...cases) => ({
  "artifacts/junit.xml": `<testsuite name="e2e">${cases
    .map(([name, text]) => `<testcase name="${name}"><failure><![CDATA[${text}]]></failure></testcase>`)
    .join("")}</testsuite>`,
});

let site;
beforeAll(async () => {
  await freshDatabase();
  const bucket = prowBucket(temporaryFolder(), "ci");
  [
    report(["[SynchronizedBeforeSuite]", ECHO], ["[SynchronizedBeforeSuite]", "[FAILED] kind is gone"]),
    report(["scales", LONG_BARE], ["boots", LONG_BARE]),
    { "build-log.txt": BARE },
  ].forEach((files, index) =>
    bucket.addRun({
      job: "synthetic-shop",
      id: `${index + 1}`,
      at: Date.UTC(2026, 2, 1 + index),
      result: "FAILURE",
      files,
    }),
  );
  setConfig({ sources: [{ url: bucket.folder }] });
  await syncSources(loadConfig().sources, loadConfig());
  await tidyDatabase(loadConfig());
  site = await getSiteContents({ config: loadConfig(), now: Date.now() }, { runs: 9, pulls: 9 });
});

test.each([
  { name: "a Ginkgo process's echo", q: ECHO, found: ["similar: kind is gone"] },
  {
    name: "a text that is filed by its test",
    q: LONG_BARE,
    found: [`error: ${BARE}`, `words: ${BARE} (in boots)`, `words: ${BARE} (in scales)`],
  },
  { name: "a few words", q: "gone kind", found: ["words: kind is gone"] },
])("the server and a static site find the same for $name", async ({ q, found }) => {
  for (const { errors } of [
    await getJson(withQuery("/search", { q })),
    await searchIndex(site.searchIndex, site.catalog, q),
  ])
    expect(errors.map(({ match, title }) => `${match}: ${title}`).sort()).toEqual(found);
});

test("both find a job by its former name", async () => {
  setConfig({ aliases: { "ci-market": "synthetic-shop" } });
  const { searchIndex: index, catalog } = await getSiteContents(
    { config: loadConfig(), now: Date.now() },
    { runs: 9, pulls: 9 },
  );
  for (const { jobs } of [await getJson("/search?q=ci-market"), await searchIndex(index, catalog, "ci-market")])
    expect(jobs).toEqual(["synthetic-shop"]);
});
