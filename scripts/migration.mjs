// With a name, writes the migration that takes both databases to prisma/schema.prisma. Without, fails if one is due.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as glue from "@prisma/schema-engine-wasm/schema_engine_bg";
import Sqlite from "libsql";
import pg from "pg";
import { derivePostgresSchema, SCHEMAS } from "./generate.mjs";

/** The adapter cannot read the catalog's "char", name and name[] columns, so they are passed off as text. */
const CATALOG_TYPES = { 18: 25, 19: 25, 1003: 1009 };

const scratchDatabases = {
  async sqlite(scripts, compare) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "flakeproof-"));
    const file = path.join(folder, "scratch.db");
    const database = new Sqlite(file);
    for (const script of scripts) database.exec(script);
    database.close();
    return compare(new PrismaLibSql({ url: `file:${file}` })).finally(() => fs.rmSync(folder, { recursive: true }));
  },
  async postgresql(scripts, compare) {
    const db = await PGlite.create();
    for (const script of scripts) await db.exec(script);
    const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0, maxConnections: 4 });
    await server.start();
    const pool = new pg.Pool({ connectionString: `postgres://postgres@${server.getServerConn()}/postgres`, max: 1 });
    const query = pool.query.bind(pool);
    pool.query = async (...args) => {
      const result = await query(...args);
      for (const field of result.fields ?? []) field.dataTypeID = CATALOG_TYPES[field.dataTypeID] ?? field.dataTypeID;
      return result;
    };
    return compare(new PrismaPg(pool));
  },
};

async function loadEngine() {
  const bytes = fs.readFileSync(new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm")));
  const { instance } = await WebAssembly.instantiate(bytes, { "./schema_engine_bg.js": glue });
  glue.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
}

async function missingSql(content, adapter) {
  const files = [{ path: "schema.prisma", content }];
  const datamodels = [["schema.prisma", content]];
  const engine = await glue.SchemaEngine.new({ datamodels }, () => {}, bindMigrationAwareSqlAdapterFactory(adapter));
  const { exitCode, stdout } = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: "." },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return exitCode === 0 ? null : stdout;
}

const name = process.argv[2];
const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
let drifted = false;
derivePostgresSchema();
await loadEngine();
for (const [dialect, schema] of Object.entries(SCHEMAS)) {
  const folder = path.join(path.dirname(schema), "migrations");
  const applied = fs.existsSync(folder) ? fs.readdirSync(folder).sort() : [];
  const scripts = applied.map((migration) => fs.readFileSync(path.join(folder, migration, "migration.sql"), "utf8"));
  const sql = await scratchDatabases[dialect](scripts, (adapter) =>
    missingSql(fs.readFileSync(schema, "utf8"), adapter),
  );
  if (sql === null) {
    console.log(`${dialect}: the migrations match the schema.`);
  } else if (name) {
    const file = path.join(folder, `${stamp}_${name}`, "migration.sql");
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, sql);
    console.log(`${dialect}: wrote ${path.relative(".", file)}`);
  } else {
    drifted = true;
    console.error(`${dialect}: the schema needs a migration. Run "npm run migration -- NAME".\n${sql}`);
  }
}
process.exit(drifted ? 1 : 0);
