import { createServer } from "node:http";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { S3Bucket, s3BucketUrl } from "@/ingest/sources/prow/remote/s3";
import { freshDatabase } from "../support/database";
import { storedRuns } from "../support/database-dump";
import { MINIO_KEYS, noMinio, startMinio } from "../support/minio";
import { addHistory, junit, prowBucket } from "../support/prow-bucket";
import { BUCKETS, noData } from "../support/shared-data";
import { march, syncFixture } from "../support/sync-fixture";

const DECK = "https://prow.example.test";
const contents = async () => (await storedRuns()).map((run) => ({ ...run, bucket: "", fingerprint: "", url: "" }));

// Nothing of this machine's own AWS settings is read, and no metadata server is asked.
beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  for (const name of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(name, "/dev/null");
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  vi.stubEnv("AWS_ENDPOINT_URL", "http://127.0.0.1:1");
});

describe.skipIf(noMinio)("against MinIO", () => {
  let minio;
  beforeAll(async () => void (minio = await startMinio()));
  afterAll(() => minio?.close());
  beforeEach(() => void vi.stubEnv("AWS_ENDPOINT_URL", minio.url));

  async function expectSameAsDirectory(sync, name, folder, runs) {
    expect(await sync({ url: folder })).toMatchObject({ added: runs });
    const expected = await contents();
    await minio.upload(name, folder);
    await freshDatabase();
    expect(await sync({ url: `s3://${name}` })).toMatchObject({ errors: [], added: runs });
    expect(await contents()).toEqual(expected);
    expect(await sync({ url: `s3://${name}` })).toMatchObject({ errors: [], added: 0, updated: 0 });
  }

  test("periodics, presubmits, batches, odd names and gzip are read as from a directory", async () => {
    const { bucket, sync } = await syncFixture();
    addHistory(bucket, 24);
    const files = {
      "artifacts/a b+ü?&'(*)/junit_%231.xml": junit({ odd: null }),
      "artifacts/junit_encoded.xml": gzipSync(junit({ zipped: "no route" })),
    };
    bucket.addRun({ job: "ci-odd", at: march(9), result: "FAILURE", files });
    await expectSameAsDirectory(sync, "forms", bucket.folder, 25);
    expect((await storedRuns()).find(({ job }) => job === "ci-odd").tests).toHaveLength(2);
  });

  test.skipIf(noData)("the real CAPZ runs are read as from a directory", async () => {
    const { sync } = await syncFixture();
    await expectSameAsDirectory(sync, "capz", path.join(BUCKETS, "kubernetes-ci-logs"), 138);
  });

  test("a listing goes on past its first page, and can start at an offset", async () => {
    const { bucket } = await syncFixture();
    for (let index = 1000; index < 2005; index++) bucket.write(`many/${index}`, "");
    await minio.upload("paged", bucket.folder);
    const list = async (startOffset?) => (await new S3Bucket("paged").list({ prefix: "many/", startOffset })).objects;
    expect(await list()).toHaveLength(1005);
    expect((await list("many/2002x")).map(({ name }) => name)).toEqual(["many/2003", "many/2004"]);
  });

  test("a file's end can be read alone", async () => {
    const { bucket } = await syncFixture();
    bucket.write("build-log.txt", "the start, and the end");
    await minio.upload("ends", bucket.folder);
    const remote = new S3Bucket("ends");
    const [log] = (await remote.list({ prefix: "" })).objects;
    expect(String(await remote.readEnd(log, 7))).toBe("the end");
  });

  test("a Deck link is followed, and its runs link back to /view/s3/", async () => {
    const { root, sync } = await syncFixture();
    const bucket = prowBucket(root, "linked");
    const run = bucket.addRun({ job: "pull-e2e", at: march(1), under: "pr-logs/pull/acme_widget/7" });
    bucket.write(`pr-logs/directory/pull-e2e/${run.id}.txt`, `s3://linked/${run.path}`);
    await minio.upload("linked", bucket.folder);
    await sync({ url: `${DECK}/view/s3/linked/pr-logs/directory/pull-e2e/${run.id}` });
    expect(await storedRuns()).toMatchObject([{ pull: 7, url: `${DECK}/view/s3/linked/${run.path}` }]);
  });

  test("a private bucket takes the usual credentials, and each refusal says what to do", async () => {
    const { bucket, sync } = await syncFixture();
    bucket.addRun({
      job: "ci-e2e",
      at: march(1),
      files: { "artifacts/a b+ü&'(*)/junit_%231.xml": junit({ a: null }) },
    });
    await minio.upload("closed", bucket.folder, { isPublic: false });
    const errorOf = async (source) => (await sync({ url: "s3://closed", private: true, ...source })).errors.join();
    expect(await errorOf()).toMatch(/No AWS credentials.*AWS_ACCESS_KEY_ID/);
    vi.stubEnv("AWS_ACCESS_KEY_ID", MINIO_KEYS.accessKeyId);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "wrong");
    expect(await errorOf()).toMatch(/SignatureDoesNotMatch.*Check your AWS credentials/);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", MINIO_KEYS.secretAccessKey);
    expect(await errorOf({ private: false })).toMatch(/AccessDenied.*--private/);
    expect(await errorOf({ url: "s3://typo" })).toMatch(/no such bucket as s3:\/\/typo/);
    expect(await errorOf()).toBe("");
    expect(await storedRuns()).toMatchObject([{ tests: [{ name: "a" }] }]);
  });
});

const LISTING = `<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>a</NextContinuationToken></ListBucketResult>`;

test.each([
  ["in another region", 301, { "x-amz-bucket-region": "eu-west-1" }, "", /region eu-west-1.*AWS_REGION/],
  ["behind a sign-in page", 200, { "content-type": "text/html" }, "<html/>", /not a listing \(text\/html\)/],
  ["that repeats its token", 200, {}, LISTING, /repeated a page token/],
  ["that is down", 503, {}, "", /answered HTTP 503/],
  ["that never answers", null, {}, "", /sent less than 64 KiB/],
])("a bucket %s is explained", async (_, status, headers, body, why) => {
  const { sync } = await syncFixture();
  const server = createServer((_, response) => status && response.writeHead(status, headers).end(body));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("AWS_ENDPOINT_URL_S3", `http://127.0.0.1:${server.address().port}`);
  const { errors } = await sync({ url: "s3://ci/logs", http: { idleTimeout: status ? undefined : 200 } });
  expect(errors).toEqual([expect.stringMatching(why)]);
});

test("without an endpoint, a bucket is looked for on AWS, in the region that is set", () => {
  vi.stubEnv("AWS_ENDPOINT_URL", undefined);
  vi.stubEnv("AWS_REGION", "eu-west-1");
  expect(s3BucketUrl("ci")).toBe("https://ci.s3.eu-west-1.amazonaws.com");
  expect(s3BucketUrl("ci.logs")).toBe("https://s3.eu-west-1.amazonaws.com/ci.logs");
});
