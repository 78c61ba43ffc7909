import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { KIB } from "@/lib/base/limits";
import { DAY, HOUR } from "@/lib/base/time";
import { freshDatabase } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { junit } from "../support/prow-bucket";
import { march, syncFixture } from "../support/sync-fixture";

test("a change's jobs are read first, then every job's newest runs, the board's window, and a red job's past", async () => {
  const { bucket, sync, gcs } = await syncFixture();
  /** Newest first. */
  const addRuns = (job, count, daysAgo, every, more?) =>
    Array.from({ length: count }, (_, index) => {
      const at = Date.parse(march(31)) - daysAgo * DAY - index * every;
      return bucket.addRun({ job, at, ...more?.(index) }).path;
    });
  const busy = addRuns("ci-busy", 20, 0, HOUR);
  const busyLongAgo = addRuns("ci-busy", 2, 40, HOUR);
  const watched = addRuns("ci-watched", 16, 50, HOUR);
  const red = addRuns("ci-red", 16, 60, HOUR, () => ({ result: "FAILURE" }));
  const counted = addRuns("ci-counted", 2, 0, HOUR, (index) => ({ id: String(10 - index) }));
  const changes = [{ id: "fix", mergedAt: march(1), jobs: "ci-watched" }];
  await sync({ config: { changes }, http: { concurrency: 1 } });

  const visited = gcs.requests.filter(({ name }) => /\/\d+\/$/.test(name)).map(({ name }) => name.slice(0, -1));
  expect(visited).toEqual([
    ...watched,
    ...[busy, red, counted].flatMap((runs) => runs.slice(0, 14)),
    ...[busy, red].flatMap((runs) => runs.slice(14)),
    ...busyLongAgo,
  ]);
});

describe("a long log", () => {
  const FILLER = "waiting for the cluster’s nodes\n".repeat(10_000);
  const NOTICE = "Process did not finish before 5m0s timeout\n";
  const FAILED_TEST = { "artifacts/junit.xml": junit({ boots: "not ready" }) };
  const limitOf = (timeout) => ({ "prowjob.json": { spec: { decoration_config: { timeout } } } });
  const TIMED = { ...FAILED_TEST, ...limitOf("2h0m0s") };
  const contents = async () => (await storedRuns()).map(({ failureKind, failures }) => ({ failureKind, failures }));

  async function withLog(log, files, options = {}) {
    const fixture = await syncFixture(options);
    const { bucket, gcs } = fixture;
    bucket.addRun({ job: "ci-e2e", at: march(1), result: "FAILURE", files: { "build-log.txt": log, ...files } });
    return { ...fixture, reads: () => gcs.requests.filter(({ name }) => name.endsWith("build-log.txt")) };
  }

  const noise = Array.from({ length: 40_000 }, (_, line) => `${Math.sin(line)}\n`).join("");
  const [PART, WHOLE] = [206, 200];
  test.each([
    { name: "a failed test", log: FILLER, files: TIMED, kind: "tests", reads: [PART] },
    { name: "a step's time limit", log: FILLER + NOTICE, files: TIMED, kind: "timeout", reads: [PART] },
    {
      name: "Prow's time limit, long before the end",
      log: NOTICE + FILLER,
      files: { ...FAILED_TEST, ...limitOf("5m0s") },
      kind: "timeout",
      reads: [PART],
    },
    { name: "no known time limit", log: NOTICE + FILLER, files: FAILED_TEST, kind: "timeout", reads: [WHOLE] },
    {
      name: "no failed test, and a compiler's error at the top",
      log: `pkg/scale.go:12:3: undefined: replicas\n${FILLER}`,
      files: limitOf("2h0m0s"),
      kind: "outside",
      reads: [WHOLE],
    },
    {
      name: "gzip encoding",
      log: gzipSync(noise + NOTICE),
      files: TIMED,
      options: { isGzipEncoded: (name) => name.endsWith("log.txt") },
      kind: "timeout",
      reads: [WHOLE],
    },
    { name: "unlisted gzip", log: gzipSync(noise + NOTICE), files: TIMED, kind: "timeout", reads: [PART, WHOLE] },
    {
      name: "UTF-16",
      log: Buffer.from(`\ufeff${FILLER}${NOTICE}`, "utf16le"),
      files: TIMED,
      kind: "timeout",
      reads: [PART, WHOLE],
    },
    {
      name: "a proxy that refuses ranges",
      log: FILLER + NOTICE,
      files: TIMED,
      options: { refusesRange: true },
      kind: "timeout",
      reads: [400, WHOLE],
    },
    ...[{ ignoresRange: true }, { recodes: true }].map((options) => ({
      name: `a proxy that ${Object.keys(options)}`,
      log: FILLER + NOTICE,
      files: TIMED,
      options,
      kind: "timeout",
      reads: [WHOLE, WHOLE],
    })),
  ])("with $name gives what the whole log does", async ({ log, files, options, kind, reads: statuses }) => {
    const { bucket, sync, reads } = await withLog(log, files, options);
    expect(await sync()).toMatchObject({ added: 1, errors: [], warnings: [] });
    expect(reads().map(({ status }) => status)).toEqual(statuses);
    if (statuses[0] === PART) expect(reads()[0].bytes).toBe(64 * KIB);
    const stored = await contents();
    expect(stored[0].failureKind).toBe(kind);

    await freshDatabase();
    await sync({ url: bucket.folder });
    expect(stored).toEqual(await contents());
  });

  test.each([503, "cut", "short", "html"])("whose end meets %s is asked for again", async (fault) => {
    const { sync, gcs, reads } = await withLog(FILLER + NOTICE, TIMED);
    gcs.options.faults = ({ name }) => (name.endsWith("log.txt") && reads().length === 1 ? fault : undefined);
    expect(await sync()).toMatchObject({ added: 1, errors: [] });
    expect(reads()).toHaveLength(2);
    expect(await contents()).toMatchObject([{ failureKind: "timeout" }]);
  });

  test("whose end cannot be fetched leaves its run for the next sync", async () => {
    const { sync, gcs } = await withLog(FILLER, TIMED);
    gcs.options.faults = ({ name }) => (name.endsWith("log.txt") ? 503 : undefined);
    expect(await sync()).toMatchObject({ added: 0, failed: 1, errors: [expect.stringContaining("build-log.txt")] });
    expect(await contents()).toEqual([]);
  });
});
