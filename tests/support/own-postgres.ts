import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { disconnect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { POSTGRES_SERVER, ROOT } from "./database";

export const BINARIES =
  process.env.FLAKEPROOF_TEST_POSTGRES_BIN || spawnSync("pg_config", ["--bindir"]).stdout?.toString().trim();

export const WHY_NO_POSTGRES = !POSTGRES_SERVER
  ? "FLAKEPROOF_TEST_POSTGRES is not set"
  : !(BINARIES && existsSync(path.join(BINARIES, "initdb")))
    ? "PostgreSQL's initdb was not found: set FLAKEPROOF_TEST_POSTGRES_BIN to its folder"
    : null;

/** A PostgreSQL server that a test may stop and start. It takes any password. `files` go into its data folder. */
export async function startPostgres({ settings: more = [], files = {} } = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), "flakeproof-postgres-"));
  // PostgreSQL refuses to run as root.
  const asUser = process.getuid() === 0 ? ["runuser", "-u", "postgres", "--"] : [];
  if (asUser.length > 0) spawnSync("chown", ["postgres", folder]);
  function run(tool, ...args) {
    const [program, ...rest] = [...asUser, path.join(BINARIES, tool), "-D", folder, ...args];
    return promisify(execFile)(program, rest, { cwd: folder });
  }
  const port = await freePort();
  await run("initdb", "-U", "postgres", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C");
  const settings = [`port = ${port}`, "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''", "fsync = off"];
  writeFileSync(path.join(folder, "postgresql.conf"), [...settings, ...more].join("\n"));
  for (const [name, content] of Object.entries(files)) writeFileSync(path.join(folder, name), content, { mode: 0o600 });
  if (asUser.length > 0) spawnSync("chown", ["-R", "postgres", folder]);

  let databases = 0;
  const urlOf = (name) => `postgres://postgres:open%20sesame@127.0.0.1:${port}/${name}`;
  const server = {
    port,
    start: () => run("pg_ctl", "start", "-l", path.join(folder, "log")),
    stop: (mode = "fast") => run("pg_ctl", "stop", "-m", mode),
    async query(sql, url = process.env.DATABASE_URL) {
      const client = new pg.Client(url);
      await client.connect();
      return (await client.query(sql).finally(() => client.end())).rows;
    },
    /** Points this process, and any that it starts, at a new migrated database. */
    async freshDatabase() {
      await disconnect();
      await server.query(`CREATE DATABASE test_${++databases}`, urlOf("postgres"));
      process.env.DATABASE_URL = urlOf(`test_${databases}`);
      await migrate(path.join(ROOT, "prisma"));
    },
    async remove() {
      await disconnect();
      await server.stop("immediate").finally(() => rmSync(folder, { recursive: true, force: true }));
    },
  };
  await server.start();
  return server;
}

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
