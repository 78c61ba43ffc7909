import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { filesIn, readJson } from "./files.mjs";
import { generateClients } from "./generate.mjs";
import { writeLicences } from "./licences.mjs";

import { importedPackages } from "./packages.mjs";
import { ROOT, runTool } from "./tools.mjs";

const INPUTS = [
  "app",
  "cli",
  "server",
  "ingest",
  "lib",
  "scripts",
  "prisma/schema.prisma",
  "next.config.js",
  "package-lock.json",
];
const STAMP = "dist/inputs.sha256";
const PAGES = ".next/standalone";

function hashInputs() {
  const hash = createHash("sha256");
  for (const file of INPUTS.flatMap(filesIn).sort()) {
    if (!file.startsWith(path.join("lib", "generated"))) hash.update(file).update(fs.readFileSync(file));
  }
  return hash.digest("hex");
}

async function buildCli() {
  fs.rmSync("dist", { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: {
      cli: "cli/main.ts",
      "junit-worker": "ingest/parse/junit-worker.ts",
      "judging-worker": "cli/judging-worker.ts",
      renderer: "server/publish/renderer.ts",
    },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    metafile: true,
  });
  const { dependencies } = readJson("package.json");
  const missing = importedPackages(metafile).filter((name) => !Object.hasOwn(dependencies, name));
  if (missing.length > 0)
    throw new Error(`The command line imports ${missing.join(", ")}, which package.json must list in "dependencies".`);
  fs.chmodSync("dist/cli.js", 0o755);
}

process.chdir(ROOT);
const inputs = hashInputs();
const isFresh = fs.existsSync(PAGES) && fs.existsSync(STAMP) && fs.readFileSync(STAMP, "utf8") === inputs;
if (process.argv.includes("--cli")) {
  await buildCli();
} else if (!(isFresh && process.argv.includes("--if-stale"))) {
  generateClients();
  await buildCli();
  runTool("next/dist/bin/next", ["build"], { NEXT_TELEMETRY_DISABLED: "1" });
  fs.cpSync(".next/static", `${PAGES}/.next/static`, { recursive: true });
  // Next copies these from the checkout, and they may hold secrets.
  for (const name of [".env", ".env.production"]) fs.rmSync(`${PAGES}/${name}`, { force: true });
  await writeLicences(`${PAGES}/THIRD-PARTY-LICENSES.txt`);
  fs.writeFileSync(STAMP, inputs);
}
