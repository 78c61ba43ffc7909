import path from "node:path";
import { expect, test } from "vitest";
import { sourceAt } from "@/ingest/sources/address";
import { parseAddress } from "@/ingest/sources/prow/address";
import { storageBaseUrl } from "@/ingest/sources/prow/remote/gcs";

const ID = "2061535087366770688";
const DECK = "https://prow.k8s.io";
const RUN = { area: "logs", job: "e2e", buildId: ID, path: `logs/e2e/${ID}` };

test.each([
  ["gs://ci", { area: "bucket", root: "" }, undefined],
  [" gs://ci/ \n", { area: "bucket", root: "" }, undefined],
  ["gs://ci/team/logs/e2e/", { area: "logs", root: "team/", job: "e2e" }, undefined],
  [`gs://ci/logs/e2e/${ID}`, RUN, undefined],
  [`${DECK}/view/gs/ci/logs/e2e/${ID}`, RUN, DECK],
  [`${DECK}/view/gcs/ci/logs/e2e/${ID}/#1:build-log.txt%3A12`, RUN, DECK],
  [`https://example.test/prow/view/gs/ci/logs/e2e/${ID}`, RUN, "https://example.test/prow"],
  [`${DECK}/view/gs/ci/pr-logs/pull/o_r/7/e2e/${ID}`, { segment: "o_r", pull: 7, job: "e2e", buildId: ID }, DECK],
  [`${DECK}/view/gs/ci/pr-logs/pull/7/e2e/${ID}`, { pull: 7, job: "e2e", buildId: ID }, DECK],
  [`${DECK}/view/gs/ci/pr-logs/pull/batch/e2e/${ID}`, { area: "batch", job: "e2e", buildId: ID }, DECK],
  [`${DECK}/view/gs/ci/pr-logs/directory/e2e/${ID}`, { area: "directory", job: "e2e", buildId: ID }, DECK],
  [`${DECK}/job-history/gs/ci/logs/e2e?buildId=${ID}`, { job: "e2e", path: "logs/e2e" }, DECK],
  [`${DECK}/job-history/ci/pr-logs/directory/e2e`, { area: "directory", job: "e2e" }, DECK],
  [`https://gcsweb.k8s.io/gcs/ci/logs/e2e/${ID}/artifacts/junit.xml`, RUN, undefined],
  [`https://storage.googleapis.com/ci/logs/e2e/${ID}/build-log.txt`, RUN, undefined],
  [`https://storage.cloud.google.com/ci/logs/e2e/${ID}/build-log.txt`, RUN, undefined],
  [`https://console.cloud.google.com/storage/browser/ci/logs/e2e/${ID};tab=objects?project=p`, RUN, undefined],
  [`https://console.cloud.google.com/storage/browser/_details/ci/logs/e2e/${ID}/started.json`, RUN, undefined],
])("%j is a place in a bucket", (text, place, deck) => {
  expect(parseAddress(text)).toMatchObject({ kind: "gcs", bucket: "ci", place, deck });
});

test("a PR's history takes its bucket from a well-known or configured Deck", () => {
  const query = "/pr-history/?org=o&repo=r&pr=7";
  const onlyPull = { repo: "o/r", pull: 7 };
  expect(parseAddress(DECK + query)).toMatchObject({ bucket: "kubernetes-ci-logs", onlyPull });
  const configured = [{ url: "gs://ours/team", deck: "https://prow.example.test" }];
  expect(parseAddress(`https://prow.example.test${query}`, configured)).toMatchObject({
    bucket: "ours",
    place: { root: "team/" },
    onlyPull,
  });
});

test.each([`s3://ci/logs/e2e/${ID}`, `${DECK}/view/s3/ci/logs/e2e/${ID}`, `${DECK}/job-history/s3/ci/logs/e2e`])(
  "%s is in S3",
  (text) => {
    expect(parseAddress(text)).toMatchObject({ kind: "s3", bucket: "ci", place: { job: "e2e" } });
  },
);

test("text without a scheme is a directory", () => {
  expect(parseAddress("copy/logs")).toEqual({ kind: "directory", path: path.join(process.cwd(), "copy", "logs") });
});

test.each([
  ["gs://", /names no bucket/],
  ["s3://", /names no bucket/],
  ["ftp://ci/logs", /is not a source/],
  [`${DECK}/`, /is not a source/],
  [`${DECK}/view/prowjob/e2e/${ID}`, /names no bucket. Open it/],
  [`${DECK}/pr-history?org=o&repo=r`, /needs org, repo and pr/],
  ["https://prow.example.test/pr-history?org=o&repo=r&pr=7", /deck: https:\/\/prow.example.test/],
])("%s is refused with a reason", (text, reason) => {
  expect(() => sourceAt(text)).toThrow(reason);
});

test.each([
  ["", "https://storage.googleapis.com/storage/v1"],
  ["localhost:4443", "http://localhost:4443/storage/v1"],
  ["https://127.0.0.1:4443/", "https://127.0.0.1:4443/storage/v1"],
  ["http://127.0.0.1:4443/storage/v1", "http://127.0.0.1:4443/storage/v1"],
])("STORAGE_EMULATOR_HOST=%s means %s", (host, base) => {
  expect(storageBaseUrl(host)).toBe(base);
});
