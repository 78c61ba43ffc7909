import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { examine } from "@/ingest/doctor/examine";
import { openConnection } from "@/lib/db/connection";
import { databaseLocation } from "@/lib/db/location";
import { callApi, setConfig } from "../support/api";
import { flakeproof, spawnFlakeproof } from "../support/cli";
import { freshDatabase, newDatabaseUrl, POSTGRES_SERVER, ROOT, temporaryFolder } from "../support/database";
import { dumpDatabase } from "../support/database-dump";
import { startGcs } from "../support/gcs-stand-in";
import { sha, startGitHub } from "../support/github-stand-in";
import { MINIO_KEYS, noMinio, startMinio } from "../support/minio";
import { junit, prowBucket } from "../support/prow-bucket";

const root = temporaryFolder();
const bucket = prowBucket(root, "ci");
const files = {
  "artifacts/junit_encoded.xml": gzipSync(junit({ boots: null, scales: "timed out" })),
  "artifacts/cluster/dump.yaml": "kind: List",
  "build-log.txt": "FAIL",
  "prowjob.json": { spec: { type: "periodic", extra_refs: [{ org: "acme", repo: "widget", base_ref: "main" }] } },
};
bucket.addRun({ job: "ci-e2e", at: "2026-03-01", result: "FAILURE", files });
bucket.addRun({ job: "ci-e2e", at: "2026-03-02", result: null });
const plainRun = bucket.addRun({ job: "pull-e2e", at: "2026-03-01", under: "pr-logs/pull/acme_widget/7" });

const HEALTHY = {
  sources: [{ url: "gs://ci", jobs: ["ci-*", "pull-*"] }],
  changes: [{ repo: "acme/widget", pull: 7, jobs: ["ci-*"] }],
};
let gcs, github;

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections?.());
  return `127.0.0.1:${server.address().port}`;
}

/** Each check's status and words, as in `{ paging: "ok: 4 names…" }`. */
async function doctor(config = {}) {
  setConfig({ ...HEALTHY, ...config });
  const findings = (
    await examine({ timeLimit: 120_000, prismaFolder: path.join(ROOT, "prisma"), sourcesOf: ({ sources }) => sources })
  ).flatMap(({ findings }) => findings);
  return Object.fromEntries(findings.map(({ check, status, detail }) => [check, `${status}: ${detail}`]));
}
const saying = (patterns) =>
  Object.fromEntries(Object.entries(patterns).map(([check, pattern]) => [check, expect.stringMatching(pattern)]));
const [OK, UNTRIED] = [/^ok/, /^not tried/];

beforeAll(async () => void (await freshDatabase()));
beforeEach(async () => {
  gcs = await startGcs({ root, isGzipEncoded: (name) => name.includes("encoded") });
  github = await startGitHub("acme/widget");
  github.addHistory("fix");
  github.pulls.set(7, { mergedAt: "2026-03-01T00:00:00Z", mergeCommit: sha("fix") });
  vi.stubEnv("STORAGE_EMULATOR_HOST", gcs.url);
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", "personal");
});
afterEach(async () => {
  vi.unstubAllEnvs();
  github.close();
  await gcs.close();
});

test("healthy services pass, what was not tried is not called ok, and nothing is written", async () => {
  setConfig({ ...HEALTHY, comments: ["acme/widget"] });
  const before = await dumpDatabase();
  const env = { GITHUB_TOKEN: "personal", FLAKEPROOF_SLACK_WEBHOOK: `${gcs.url}/slack` };
  const { status, stdout } = await flakeproof(["doctor", "--timeout", "120"], { env });
  const checksThat = (word) =>
    Array.from(stdout.matchAll(new RegExp(`^  ${word} +(.+?)  `, "gm")), ([, check]) => check);
  expect(checksThat("ok").join()).toBe(
    "file,listing,jobs,runs,paging,globs,gzip,one run,limit,issues,PRs,commits,connection,tables,writing",
  );
  expect(checksThat("not tried")).toEqual(["commenting", "dashboard", "webhook"]);
  expect(stdout).toMatch(/ci-e2e build \d+ of 1 Mar 2026: failed, with 2 tests in 1 JUnit file/);
  expect([status, github.writes(), await dumpDatabase()]).toEqual([0, [], before]);
  expect(gcs.requests.filter((request) => request.bucket !== "ci")).toEqual([]);
});

describe("a source", () => {
  const onRead = (fault) => ({ faults: ({ kind }) => (kind === "read" ? fault : undefined) });
  const misreading = (key, value) => ({
    misreads(query) {
      if (value === undefined) delete query[key];
      else if (key in query) query[key] = value;
    },
  });

  test.each([
    [
      "is private",
      { access: { ci: { token: "t" } } },
      { listing: /^failed.*private: true/, jobs: UNTRIED, paging: UNTRIED },
    ],
    [
      "may be listed but not read",
      { access: { ci: { denies: "read" } } },
      { listing: OK, "one run": /^failed.*to read/ },
    ],
    ["is requester-pays", { access: { ci: { requesterPays: true } } }, { listing: /^failed.*requester-pays/ }],
    ["is failing", { faults: () => 503 }, { listing: /^failed.*HTTP 503/ }],
    ["is behind a sign-in page", { faults: () => "html" }, { listing: /^failed.*not a listing \(text\/html\)/ }],
    ["repeats a page token", { faults: () => "same token" }, { listing: /^failed.*never end/ }],
    ["garbles files", onRead("garbled"), { gzip: /^failed.*MD5/, "one run": /^failed.*MD5/ }],
    ["sends short and empty pages", { pageSize: 1, emptyPages: true }, { paging: OK, globs: OK, "one run": OK }],
    ["loses its later pages", misreading("pageToken", btoa('{"after":"~"}')), { paging: /^failed.*small pages/ }],
    ["ignores the size of a page", misreading("maxResults"), { paging: UNTRIED }],
    ["ignores offsets", misreading("startOffset"), { paging: /^warning.*offset/ }],
    ["ignores globs", misreading("matchGlob"), { globs: /^warning.*ignores globs/, "one run": OK }],
    ["has another dialect of globs", misreading("matchGlob", "**.json"), { globs: /^failed.*leaves out/ }],
    ["is behind a proxy that unpacks", { recodes: true }, { gzip: /^warning.*unpacked on the way/, "one run": OK }],
  ])("that %s", async (_, options, expected) => {
    Object.assign(gcs.options, options);
    expect(await doctor()).toMatchObject(saying(expected));
  });

  test.each([
    [{ url: "gs://cj" }, { listing: /^failed.*no such bucket/ }],
    [{ url: "https://example.org/" }, { listing: /^failed.*is not a source/ }],
    [
      { url: "gs://ci", jobs: ["ci-*", "pul-*"] },
      { jobs: /^warning.*none matches pul-\*/, "one run": OK },
    ],
    [
      { url: "gs://ci", jobs: ["cj-*"] },
      { jobs: /^failed: No job matches cj-\*/, "one run": UNTRIED },
    ],
    [
      { url: "gs://ci", jobs: ["pull-*"] },
      { gzip: UNTRIED, "one run": /^ok: pull-e2e.*passed/ },
    ],
    [{ url: `gs://ci/${plainRun.path}` }, { "one run": /^ok: pull-e2e/ }],
    [{ url: "gs://ci/pr-logs/pull/acme_widget/7" }, { "one run": /^ok: pull-e2e/ }],
    [{ url: "gs://ci/pr-logs/pull" }, { listing: OK, "one run": UNTRIED }],
    [{ url: "missing" }, { listing: /^failed: There is no directory/, "one run": UNTRIED }],
  ])("given as %j", async (source, expected) => {
    expect(await doctor({ sources: [source] })).toMatchObject(saying(expected));
  });

  test("that is a directory has no checks of a bucket", async () => {
    const found = await doctor({ sources: [{ url: bucket.folder }] });
    expect([found["one run"], found.paging, found.globs]).toEqual([expect.stringMatching(OK), undefined, undefined]);
  });

  test.skipIf(noMinio)("on S3 is tried with its credentials, and has no globs", async () => {
    const minio = await startMinio();
    onTestFinished(minio.close);
    await minio.upload("prow", bucket.folder, { isPublic: false });
    vi.stubEnv("AWS_ENDPOINT_URL", minio.url);
    vi.stubEnv("AWS_ACCESS_KEY_ID", MINIO_KEYS.accessKeyId);
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", MINIO_KEYS.secretAccessKey);
    expect((await doctor({ sources: [{ url: "s3://prow" }] })).listing).toMatch(/^failed.*private: true/);
    const found = await doctor({ sources: [{ url: "s3://prow", private: true }] });
    expect(found).toMatchObject(saying({ listing: OK, paging: OK, gzip: OK, "one run": OK }));
    expect(found.globs).toBeUndefined();
  });
});

describe("GitHub", () => {
  const refusing = (part, status, message) => () =>
    github.faults.push({ when: ({ path }) => path.includes(part), status, message });
  const DENIED = "Resource not accessible by personal access token";
  const withToken = (token) => () => vi.stubEnv("GITHUB_TOKEN", token);

  test.each([
    ["no token", withToken(""), { limit: /^ok.*60 of 60/, commits: OK, commenting: /^failed.*need GITHUB_TOKEN/ }],
    ["a wrong token", withToken("expired"), { limit: /^failed.*401.*GITHUB_TOKEN/, permissions: UNTRIED }],
    ["no requests left", () => (github.quota.remaining = 0), { limit: /^failed.*0 of 5,000.*renewed/ }],
    ["few requests left", () => (github.quota.remaining = 9), { limit: /^warning/, PRs: OK }],
    ["no rate limit", refusing("rate_limit", 404, "Rate limiting is not enabled."), { limit: OK, PRs: OK }],
    ["a token without scopes", () => (github.quota.scopes = "gist"), { commenting: /^failed.*public_repo/ }],
    ["no right to issues", refusing("/issues", 403, DENIED), { issues: /^failed.*Issues: read/, PRs: OK }],
    ["no right to contents", refusing("/compare", 403, DENIED), { commits: /^failed.*Contents: read/ }],
    ["no such PR", () => github.pulls.clear(), { PRs: /^failed.*no acme\/widget#7/, commits: UNTRIED }],
    ["an outage", refusing("rate_limit", 503), { limit: /^failed/ }],
    ["a wrong base", () => vi.stubEnv("GITHUB_API_URL", new URL(github.url).origin), { limit: /^failed.*\/api\/v3/ }],
    ["no server", () => github.close(), { limit: /^failed.*ECONNREFUSED.*proxy/ }],
  ])("with %s", async (_, arrange, expected) => {
    arrange();
    expect(await doctor({ sources: [], comments: ["acme/widget"] })).toMatchObject(saying(expected));
  });

  test("is asked about the repo of a run, if the config names none", async () => {
    expect(await doctor({ changes: [] })).toMatchObject(saying({ issues: /^ok.*acme\/widget/, PRs: UNTRIED }));
  });
});

describe("the database", () => {
  async function onDatabase(sql) {
    const connection = await openConnection(databaseLocation());
    return connection.rows(sql).finally(() => connection.close());
  }
  async function migrated() {
    vi.stubEnv("DATABASE_URL", "");
    await freshDatabase();
  }

  test("is not created", async () => {
    const folder = temporaryFolder();
    vi.stubEnv("DATABASE_URL", `file:${folder}/data/new.db`);
    expect(await doctor()).toMatchObject(saying({ connection: /^not tried.*does not exist yet/, writing: UNTRIED }));
    expect(readdirSync(folder)).toEqual([]);
  });

  test("is given no tables", async () => {
    vi.stubEnv("DATABASE_URL", await newDatabaseUrl());
    await onDatabase("CREATE TABLE other (id INTEGER)");
    expect(await doctor()).toMatchObject(saying({ connection: OK, tables: UNTRIED, writing: OK }));
    await expect(onDatabase("SELECT * FROM _prisma_migrations")).rejects.toThrow();
  });

  test("of an older release is not migrated, and one of a newer release fails", async () => {
    await migrated();
    await onDatabase("DELETE FROM _prisma_migrations WHERE migration_name LIKE '%notices'");
    expect((await doctor()).tables).toMatch(/^warning.*apply 1 migration/);
    expect(await onDatabase("SELECT id FROM _prisma_migrations WHERE migration_name LIKE '%notices'")).toEqual([]);
    await onDatabase("UPDATE _prisma_migrations SET migration_name = '3000_later' WHERE migration_name LIKE '%init'");
    expect(await doctor()).toMatchObject(saying({ tables: /^failed.*newer flakeproof/, writing: UNTRIED }));
  });

  test("that is damaged, or cannot be created, fails and stays as it was", async () => {
    const file = path.join(temporaryFolder(), "notes.db");
    writeFileSync(file, "not a database ".repeat(100));
    vi.stubEnv("DATABASE_URL", `file:${file}`);
    expect((await doctor()).connection).toMatch(/^failed.*damaged/);
    expect([readFileSync(file, "utf8"), existsSync(`${file}-wal`)]).toEqual(["not a database ".repeat(100), false]);
    vi.stubEnv("DATABASE_URL", `file:${file}/new.db`);
    expect((await doctor()).connection).toMatch(/^failed.*not a writable folder/);
  });

  test.skipIf(!POSTGRES_SERVER).each([
    ["read-only", (url) => `${url}?options=-c%20default_transaction_read_only%3Don`, { writing: /^failed.*read-only/ }],
    ["open to a reader", (url) => `${url}?options=-c%20role%3Dpg_read_all_data`, { writing: /^failed.*may not store/ }],
    ["misnamed", (url) => `${url}x`, { connection: /^failed.*does not exist\. Create it/ }],
  ])("on PostgreSQL that is %s", async (_, change, expected) => {
    await migrated();
    vi.stubEnv("DATABASE_URL", change(process.env.DATABASE_URL));
    expect(await doctor()).toMatchObject(saying(expected));
  });
});

describe("publicUrl", () => {
  const own = async (address) => (await callApi(address.replace("/base/api/v1", ""))).text();

  test.each([
    ["a server", false, 200, own, /^warning.*is a flakeproof server, but links to it work only on this machine/],
    ["a published site", true, 200, own, /^warning.*is a flakeproof site/],
    ["another site", false, 200, () => "<html>", /^failed.*not as flakeproof does/],
    ["a site that is not published", true, 404, () => "", /^failed.*HTTP 404.*published/],
    ["a sign-in", false, 401, () => "", /^warning.*sign in/],
    ["a broken gateway", false, 502, () => "", /^failed.*HTTP 502/],
  ])("that is %s", async (_, staticSite, status, bodyOf, expected) => {
    const host = await listen(
      createServer(async ({ url }, response) => response.writeHead(status).end(await bodyOf(url))),
    );
    expect((await doctor({ sources: [], publicUrl: `http://${host}/base`, staticSite })).dashboard).toMatch(expected);
  });
});

test("services that never answer each fail, and the command ends", async () => {
  const silent = await listen(createSocketServer((socket) => socket.on("error", () => {})));
  setConfig({ ...HEALTHY, publicUrl: `http://${silent}` });
  const env = {
    STORAGE_EMULATOR_HOST: silent,
    GITHUB_API_URL: `http://${silent}`,
    DATABASE_URL: `postgres://u@${silent}/d`,
  };
  const { status, stdout } = await spawnFlakeproof(["doctor", "--timeout", "1", "--json"], { env });
  const failures = JSON.parse(stdout).sections.flatMap(({ findings }) =>
    findings.filter((one) => one.status === "failed"),
  );
  const timedOut = (check) => ({ check, detail: expect.stringMatching(/^No answer in 1 s/) });
  expect([status, failures]).toMatchObject([1, ["listing", "limit", "connection", "dashboard"].map(timedOut)]);
});

test("a broken config fails, and the rest is still tried", async () => {
  expect(await doctor({ target: "most" })).toMatchObject(
    saying({ file: /^failed.*target/, sources: UNTRIED, limit: OK, tables: OK }),
  );
});

test("no secret is printed, though errors quote them", async () => {
  const refusing = await listen(createSocketServer((socket) => socket.destroy()));
  const env = {
    GITHUB_TOKEN: "ghp_SECRET1\nSECRET2",
    DATABASE_URL: `postgres://u:SECRET%203@${refusing}/d?sslpassword=SECRET4`,
    HTTP_PROXY: `SECRET5:SECRET6@${refusing}`,
    no_proxy: "",
    FLAKEPROOF_TOKEN: "SECRET7",
    FLAKEPROOF_SLACK_WEBHOOK: `http://${refusing}/services/SECRET8`,
  };
  setConfig({
    sources: [{ url: `http://u:SECRET9@${refusing}/view/gs/ci/logs/ci-e2e?token=SECRET10` }],
    publicUrl: `http://u:SECRET11@${refusing}/SECRET7`,
  });
  for (const form of [[], ["--json"]]) {
    const { status, stdout, stderr } = await spawnFlakeproof(["doctor", "--timeout", "120", ...form], { env });
    expect([status, stdout]).toEqual([1, expect.stringContaining("[hidden]")]);
    expect(stdout + stderr).not.toMatch(/SECRET/);
  }
});

test.each([
  ["a source", ["sync", "gs://cj"], {}],
  ["GitHub", ["sync"], { GITHUB_TOKEN: "expired" }],
  ["the database", ["digest"], { DATABASE_URL: `file:${root}` }],
])("an error about %s points to it", async (_, args, env) => {
  setConfig(HEALTHY);
  const { stderr } = await flakeproof(args, { env: { DATABASE_URL: await newDatabaseUrl(), ...env } });
  expect(stderr).toContain('"flakeproof doctor" tries each service');
});
