import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Presence } from "@/ingest/work/queue/presence";
import { openPool, openQueue } from "@/ingest/work/queue/queue";
import { withSyncLock } from "@/ingest/work/queue/sync-lock";
import { database, disconnect } from "@/lib/db/client";
import { openConnection } from "@/lib/db/connection";
import { postgresOptions } from "@/lib/db/postgres-options";
import { flakeproof } from "../support/cli";
import { temporaryFolder } from "../support/database";
import { BINARIES, startPostgres, WHY_NO_POSTGRES } from "../support/own-postgres";

const IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
const HBA = `hostssl all postgres 127.0.0.1/32 trust
host all either 127.0.0.1/32 trust
hostnossl all clear 127.0.0.1/32 trust
hostssl all holder 127.0.0.1/32 cert
`;

if (WHY_NO_POSTGRES) console.warn(`The tests of TLS are skipped: ${WHY_NO_POSTGRES}.`);

// No connection is made: the driver says how it would make one.
test.each([
  ["postgres://u@db.example/db", {}, true],
  ["postgres://u:p%40ss@10.0.0.7/db?application_name=a%20b", {}, true],
  ["postgres://u@localhost/db?host=db.example", {}, true],
  ["postgres://u@127.0.0.1.example/db", {}, true],
  ["postgres:///db", { PGHOST: "db.example" }, true],
  ["postgres://u@db.example/db", { PGSSLMODE: "disable" }, true],
  ["postgres://u@db.example/db?sslmode=prefer", {}, true],
  ["postgres://u@db.example/db?sslmode=allow", {}, true],
  ["postgres://u@db.example/db?sslmode=&ssl=", {}, true],
  ["postgres://u@db.example/db?sslmode=disable", {}, false],
  ["postgres://u@db.example/db?ssl=false", {}, false],
  ["postgres://u@localhost/db", {}, false],
  ["postgres://u@[::1]:5432/db", {}, false],
  ["postgres://u@/db?host=/run/postgresql", {}, false],
])("%s with %j has TLS: %s", async (url, env, hasTls) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { ssl } = new pg.Client(await postgresOptions(url));
  vi.unstubAllEnvs();
  expect(Boolean(ssl)).toBe(hasTls);
});

describe.skipIf(WHY_NO_POSTGRES)("PostgreSQL with a private CA", () => {
  const folder = temporaryFolder();
  const file = (name) => path.join(folder, name);
  let secure, plain;
  const urlOf = (query, { user = "postgres", host = "127.0.0.1", server = secure } = {}) =>
    `postgres://${user}@${host}:${server.port}/postgres?${query.replaceAll("@", `${folder}/`)}`;

  function certify(name, subject, ...more) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-out", `${name}.crt`, "-subj", `/CN=${subject}`, ...more];
    execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
    chmodSync(file(`${name}.key`), 0o600);
  }

  beforeAll(async () => {
    const byCa = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
    certify("ca", "Private CA");
    certify("other", "Another CA");
    certify("server", "localhost", ...byCa, "-addext", "subjectAltName=DNS:localhost");
    certify("client", "holder", ...byCa);
    const copies = ["ca.crt", "server.crt", "server.key"].map((name) => [name, readFileSync(file(name))]);
    [secure, plain] = await Promise.all([
      startPostgres({
        settings: ["ssl = on", "ssl_ca_file = 'ca.crt'"],
        files: { ...Object.fromEntries(copies), "pg_hba.conf": HBA },
      }),
      startPostgres(),
    ]);
    const connection = await openConnection({ dialect: "postgresql", url: urlOf("sslmode=require") });
    await connection.run("CREATE USER either; CREATE USER clear; CREATE USER holder");
    await connection.run("CREATE DATABASE copy");
    await connection.close();
  });
  afterAll(() => Promise.all([secure?.remove(), plain?.remove()]));

  async function ours(url) {
    const connection = await openConnection({ dialect: "postgresql", url }).catch(() => null);
    if (!connection) return "refused";
    const [{ ssl }] = await connection.rows(IS_ENCRYPTED).finally(() => connection.close());
    return ssl ? "encrypted" : "clear";
  }

  function psqls(url) {
    const { stdout } = spawnSync(path.join(BINARIES, "psql"), ["-XAtwc", IS_ENCRYPTED, url], { encoding: "utf8" });
    return { t: "encrypted", f: "clear" }[stdout.trim()] ?? "refused";
  }

  test.each([
    ["sslmode=disable", {}, "refused"],
    ["sslmode=disable", { user: "either" }, "clear"],
    ["sslmode=prefer", { user: "either" }, "encrypted"],
    ["sslmode=require", {}, "encrypted"],
    ["sslmode=require", { user: "clear" }, "refused"],
    ["sslmode=require&sslrootcert=@ca.crt", {}, "encrypted"],
    ["sslmode=require&sslrootcert=@other.crt", {}, "refused"],
    ["sslmode=verify-ca", {}, "refused"],
    ["sslmode=verify-ca&sslrootcert=@ca.crt", {}, "encrypted"],
    ["sslmode=verify-ca&sslrootcert=@other.crt", {}, "refused"],
    ["sslmode=verify-full", { host: "localhost" }, "refused"],
    ["sslmode=verify-full&sslrootcert=@ca.crt", {}, "refused"],
    ["sslmode=verify-full&sslrootcert=@ca.crt", { host: "localhost" }, "encrypted"],
    ["sslmode=require", { user: "holder" }, "refused"],
    ["sslmode=require&sslcert=@client.crt&sslkey=@client.key", { user: "holder" }, "encrypted"],
    ["sslmode=requir", { user: "either" }, "refused"],
  ])("%s for %j is %s, as with psql", async (query, where, outcome) => {
    vi.stubEnv("HOME", folder);
    const url = urlOf(query, where);
    expect([await ours(url), psqls(url)]).toEqual([outcome, outcome]);
  });

  test.each([
    ["", "clear"],
    ["sslmode=require", "refused"],
    ["ssl=true", "refused"],
  ])("%s on a server without TLS is %s, as with psql", async (query, outcome) => {
    const url = urlOf(query, { server: plain });
    expect([await ours(url), psqls(url)]).toEqual([outcome, outcome]);
  });

  test("the variables count, and the URL goes before them", async () => {
    vi.stubEnv("PGSSLMODE", "require");
    vi.stubEnv("PGSSLROOTCERT", file("other.crt"));
    const both = async (query) => [
      await ours(urlOf(query, { user: "either" })),
      psqls(urlOf(query, { user: "either" })),
    ];
    expect(await both("")).toEqual(["refused", "refused"]);
    expect(await both("sslmode=disable")).toEqual(["clear", "clear"]);
    vi.stubEnv("PGSSLROOTCERT", file("ca.crt"));
    expect(await both("")).toEqual(["encrypted", "encrypted"]);
    vi.unstubAllEnvs();
  });

  test("every kind of connection gets in with sslmode=require, where the server takes only TLS", async () => {
    const url = urlOf("sslmode=require");
    const env = { DATABASE_URL: url };
    const backup = file("backup.gz");
    const upload = ["upload", "--job", "e2e", "--build", "1", "--result", "passed"];
    expect(await flakeproof(upload, { env })).toMatchObject({ status: 0 });
    expect(await flakeproof(["backup", backup], { env })).toMatchObject({ status: 0 });
    const copy = url.replace("/postgres?", "/copy?");
    expect(await flakeproof(["restore", backup], { env: { DATABASE_URL: copy } })).toMatchObject({ status: 0 });

    vi.stubEnv("DATABASE_URL", copy);
    expect(await (await database()).run.count()).toBe(1);
    await disconnect();
    expect(await withSyncLock(url, "all jobs", async () => "held")).toBe("held");
    const pool = await openPool(url);
    const queue = await openQueue(pool);
    const presence = new Presence(await postgresOptions(url), "worker");
    presence.lost.catch(() => {});
    await presence.announce();
    await presence.freeAbandonedWork(queue);
    await presence["client"].end();
    await queue.release();
    await pool.end();
  });

  test("a process that met a stopped server connects once it is back", async () => {
    vi.stubEnv("DATABASE_URL", urlOf("sslmode=require"));
    await secure.stop();
    await expect((await database()).$queryRawUnsafe(IS_ENCRYPTED)).rejects.toThrow();
    await secure.start();
    expect(await (await database()).$queryRawUnsafe(IS_ENCRYPTED)).toEqual([{ ssl: true }]);
  });

  test.each([
    ["sslmode=verify-full", 1, /certificate.*sslrootcert=FILE/],
    ["sslmode=verify-full&sslrootcert=@ca.crt", 1, /host name that the server's certificate has/],
    ["sslmode=verify-ca&sslrootcert=@missing.crt", 2, /ENOENT.*sslrootcert.*must be the path of a file/],
    ["sslmode=disable", 1, /set sslmode=require/],
  ])("a refusal of %s says what to do", async (query, status, advice) => {
    const result = await flakeproof(["digest"], { env: { DATABASE_URL: urlOf(query) } });
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(advice) });
  });
});
