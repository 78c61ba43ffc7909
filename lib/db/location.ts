import path from "node:path";
import { fileURLToPath } from "node:url";
import { Problem } from "@/lib/base/problem";

export type DatabaseLocation = { dialect: "sqlite"; file: string } | { dialect: "postgresql"; url: string };

const DEFAULT_URL = "file:.flakeproof/flakeproof.db";

export function databaseLocation(url = process.env.DATABASE_URL || DEFAULT_URL): DatabaseLocation {
  if (/^postgres(ql)?:\/\//.test(url)) return { dialect: "postgresql", url };
  if (url.startsWith("file:///")) return { dialect: "sqlite", file: fileURLToPath(url) };
  if (/^file:[^?]/.test(url)) {
    return {
      dialect: "sqlite",
      file: path.resolve(/* turbopackIgnore: true */ url.slice("file:".length).split("?")[0]!),
    };
  }
  // The value is not repeated, since it may hold a password.
  throw new Problem("bad-config", "DATABASE_URL must be file:PATH for SQLite, or start with postgres://.");
}
