import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { generateClients } from "./generate.mjs";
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

function filesIn(location) {
  if (!fs.existsSync(location)) return [];
  if (!fs.statSync(location).isDirectory()) return [location];
  return fs.readdirSync(location).flatMap((name) => filesIn(path.join(location, name)));
}

function hashInputs() {
  const hash = createHash("sha256");
  for (const file of INPUTS.flatMap(filesIn).sort()) {
    if (!file.startsWith(path.join("lib", "generated"))) hash.update(file).update(fs.readFileSync(file));
  }
  return hash.digest("hex");
}

async function buildCli() {
  fs.rmSync("dist", { recursive: true, force: true });
  await build({
    entryPoints: {
      cli: "cli/main.ts",
      "junit-worker": "ingest/parse/junit-worker.ts",
      renderer: "server/publish/renderer.ts",
    },
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  fs.chmodSync("dist/cli.js", 0o755);
}

/** Turbopack reaches external packages through hashed symlinks, which npm does not pack. */
function restorePackageNames() {
  const links = ".next/node_modules";
  if (!fs.existsSync(links)) return;
  const hashedNames = fs
    .readdirSync(links)
    .flatMap((name) =>
      name.startsWith("@") ? fs.readdirSync(`${links}/${name}`).map((inner) => `${name}/${inner}`) : name,
    );
  for (const file of filesIn(".next/server").filter((name) => name.endsWith(".js"))) {
    const code = fs.readFileSync(file, "utf8");
    const fixed = hashedNames.reduce((text, name) => text.replaceAll(name, name.replace(/-[0-9a-f]{16}$/, "")), code);
    if (fixed !== code) fs.writeFileSync(file, fixed);
  }
  fs.rmSync(links, { recursive: true });
}

process.chdir(ROOT);
const inputs = hashInputs();
const isFresh = fs.existsSync(".next/BUILD_ID") && fs.existsSync(STAMP) && fs.readFileSync(STAMP, "utf8") === inputs;
if (process.argv.includes("--cli")) {
  await buildCli();
} else if (!(isFresh && process.argv.includes("--if-stale"))) {
  generateClients();
  await buildCli();
  runTool("next/dist/bin/next", ["build"], { NEXT_TELEMETRY_DISABLED: "1" });
  restorePackageNames();
  fs.writeFileSync(STAMP, inputs);
}
