import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ROOT, runTool } from "./tools.mjs";

export const SCHEMAS = {
  sqlite: path.join(ROOT, "prisma/schema.prisma"),
  postgresql: path.join(ROOT, "prisma/postgresql/schema.prisma"),
};

export function derivePostgresSchema() {
  const schema = readFileSync(SCHEMAS.sqlite, "utf8")
    .replace('provider = "sqlite"', 'provider = "postgresql"')
    .replace("../lib/generated/sqlite", "../../lib/generated/postgresql");
  mkdirSync(path.dirname(SCHEMAS.postgresql), { recursive: true });
  writeFileSync(SCHEMAS.postgresql, schema);
}

export function generateClients() {
  derivePostgresSchema();
  for (const schema of Object.values(SCHEMAS)) {
    runTool("prisma/build/index.js", ["generate", "--no-hints", "--schema", schema], {
      // Generating never uses the schema engine, and naming any existing file stops Prisma from downloading it.
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: "1",
    });
  }
}
