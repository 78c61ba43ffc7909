import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";

const SNOWFLAKE_EPOCH = 1288834974657n;
const RUN_SECONDS = 600;

/** The ID that Prow would draw at a time. */
export const buildIdAt = (time: string | number) => String((BigInt(new Date(time).getTime()) - SNOWFLAKE_EPOCH) << 22n);

/** A JUnit file from test names and, for those that failed, their text: `{ boots: null, scales: "timed out" }`. */
export function junit(tests: Record<string, string | null>) {
  const cases = Object.entries(tests).map(
    ([name, failure]) =>
      `<testcase classname="e2e" name="${name}" time="1.5">${failure ? `<failure>${failure}</failure>` : ""}</testcase>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="suite">${cases.join("\n")}</testsuite>\n`;
}

interface NewRun {
  job: string;
  at: string | number;
  id?: string;
  under?: string;
  result?: string | null;
  alias?: boolean;
  files?: Record<string, unknown>;
}

/** Writes runs into the folder `root/name`, as Prow lays out a bucket. */
export function prowBucket(root: string, name: string) {
  const folder = path.join(root, name);
  let lastWrite = 0;
  mkdirSync(folder, { recursive: true });

  function write(object: string, content: unknown) {
    const file = path.join(folder, object);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    // File times are coarse, but every write to a bucket makes a new generation.
    lastWrite = Math.max(lastWrite + 1, Date.now());
    utimesSync(file, new Date(lastWrite), new Date(lastWrite));
  }

  /**
   * `under` is the folder above the job's: `logs`, `pr-logs/pull/org_repo/12` or `pr-logs/pull/batch`.
   * A `result` of `null` leaves the run unfinished, and a file given as `null` is left out.
   */
  function addRun({
    job,
    at,
    id = buildIdAt(at),
    under = "logs",
    result = "SUCCESS",
    alias = true,
    files = {},
  }: NewRun) {
    const location = `${under}/${job}/${id}`;
    const timestamp = Math.floor(new Date(at).getTime() / 1000);
    const contents = {
      "started.json": { timestamp },
      "finished.json": result && { timestamp: timestamp + RUN_SECONDS, passed: result === "SUCCESS", result },
      ...files,
    };
    for (const [file, content] of Object.entries(contents)) if (content !== null) write(`${location}/${file}`, content);
    if (alias && /pr-logs\/pull\/(?!batch$)/.test(under)) {
      write(`pr-logs/directory/${job}/${id}.txt`, `gs://${name}/${location}`);
      write(`pr-logs/directory/${job}/latest-build.txt`, id);
    } else if (under.endsWith("logs")) write(`${under}/${job}/latest-build.txt`, id);
    return { job, id, path: location };
  }

  const remove = (object: string) => rmSync(path.join(folder, object), { recursive: true });
  return { name, url: `gs://${name}`, folder, write, remove, addRun };
}

/** Fills a bucket with periodics, presubmits and batches of every outcome, some of them without an alias. */
export function addHistory(bucket: ReturnType<typeof prowBucket>, count: number) {
  const results = ["SUCCESS", "FAILURE", "SUCCESS", "SUCCESS", "FAILURE", "ABORTED", null];
  for (let index = 0; index < count; index++) {
    const result = results[index % results.length];
    const failure = result === "FAILURE" ? `pod-${index} ${index % 2 ? "was evicted" : "is not ready"}` : null;
    const pull = `pr-logs/pull/acme_widget/${index % 5}1`;
    bucket.addRun({
      ...[
        { job: "ci-e2e" },
        { job: "ci-counted", id: String(index) },
        { job: "pull-e2e", under: pull, alias: index % 12 !== 2 },
        { job: "pull-e2e", under: index % 8 === 3 ? "pr-logs/pull/batch" : pull },
      ][index % 4]!,
      at: Date.UTC(2026, 2, 1, index),
      result,
      files: { "artifacts/junit.xml": junit({ boots: null, [`scales to ${index % 9}`]: failure }) },
    });
  }
}
