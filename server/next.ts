import fs from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import type createNext from "next";
import { PACKAGE_ROOT } from "@/lib/base/package-root";
import { currentResponse } from "@/lib/base/page-status";
import { Problem } from "@/lib/base/problem";
import { databaseLocation } from "@/lib/db/location";

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Next's standalone output: the pages, with the part of Next and React that serves them. */
const PAGES = path.join(PACKAGE_ROOT, ".next/standalone");
export const BUILD_ID = path.join(PAGES, ".next/BUILD_ID");

/** The files of a build that hold the address of its scripts and styles. */
const NAMES_ASSETS = /client-reference-manifest\.js$|^turbopack-.*\.js$|^required-server-files\.js(on)?$/;

/** Refuses a package that is not built, and sets the environment that Next and the pages read. */
export function prepareForNext(): void {
  if (!fs.existsSync(BUILD_ID))
    throw new Problem("bad-config", `The dashboard is not built. Run "npm run build" in ${PACKAGE_ROOT}.`);
  const location = databaseLocation();
  if (location.dialect === "sqlite") process.env.DATABASE_URL = `file:${location.file}`;
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
}

/** A folder from which Next serves the build with its assets under `base`. It lasts as long as this process.
 *
 * Next fixes that path when it builds, and an installed package can be neither built again nor changed. So the few
 * files that name it are copied with the path put in, and the rest are linked. */
export function buildUnder(base: string): string {
  if (!base) return PAGES;
  const folder = fs.mkdtempSync(path.join(tmpdir(), "flakeproof-build-"));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  const build = path.join(PAGES, ".next");
  for (const entry of fs.readdirSync(build, { recursive: true, withFileTypes: true })) {
    const from = path.join(entry.parentPath, entry.name);
    if (!entry.isFile()) continue;
    const to = path.join(folder, path.relative(PAGES, from));
    fs.mkdirSync(path.dirname(to), { recursive: true });
    if (NAMES_ASSETS.test(entry.name)) fs.writeFileSync(to, withAssetsUnder(base, fs.readFileSync(from, "utf8")));
    else fs.symlinkSync(from, to);
  }
  const config = JSON.stringify(pathToFileURL(path.join(PAGES, "next.config.js")));
  fs.writeFileSync(
    path.join(folder, "next.config.mjs"),
    `import config from ${config};\nexport default (phase) => ({ ...config(phase), assetPrefix: "${base}" });\n`,
  );
  return folder;
}

const withAssetsUnder = (base: string, code: string) =>
  code.replaceAll('"/_next/', `"${base}/_next/`).replace(/"assetPrefix": ?""/, `"assetPrefix": "${base}"`);

export async function startNext(dir: string, hostname: string, port: number): Promise<Handler> {
  // The build carries its own Next.js, and its pages load that same copy.
  const next = createRequire(BUILD_ID)("next") as typeof createNext;
  const app = next({ dir, dev: false, hostname, port });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => currentResponse.run(response, handle, request, response);
}
