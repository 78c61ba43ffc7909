import fs from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { shortHash } from "@/lib/base/hash";
import { isProblem, messageOf, Problem } from "@/lib/base/problem";
import { stopSignal } from "@/lib/base/stop-signal";
import type { Context } from "@/lib/config/context";
import { CATALOG_FILE, catalogScript, SEARCH_INDEX_FILE, type Site } from "@/lib/contracts/site/site";
import { getSiteContents, type SiteLimits } from "@/lib/reports/site-contents";
import { buildUnder, prepareForNext } from "../next";
import { crawl, NOT_FOUND } from "./crawl";
import { startRenderer } from "./renderers";
import { SiteFolder } from "./site-folder";
import { SiteSize } from "./site-size";

/** Each takes some 400 MB of memory. */
const MAX_RENDERERS = 4;
/** A renderer takes longer to start than to render this many. */
const PATHS_A_RENDERER = 30;
/** Every other page is found by following links from these, and from what search can lead to. */
const ROOTS = ["/", "/search", "/api/v1/openapi.json"];

export interface PublishOptions extends SiteLimits {
  url: string;
  base: string;
  maxMb: number;
  staleHours: number;
}

export interface Published {
  pages: number;
  files: number;
  bytes: number;
  warnings: string[];
}

/** Writes the dashboard to a folder. If it fails or is told to stop, the folder stays as it was. */
export async function publish(context: Context, destination: string, options: PublishOptions): Promise<Published> {
  prepareForNext();
  const stopped = stopSignal().then(() => Promise.reject(new Problem("conflict", "Publishing was interrupted.")));
  stopped.catch(() => {});
  const folder = new SiteFolder(destination);
  try {
    const { files, bytes, warnings } = await writeDraft(context, folder, options, stopped);
    folder.replaceWith(files);
    return { pages: files.filter((file) => file.endsWith(".html")).length, files: files.length, bytes, warnings };
  } catch (cause) {
    const { code, message } = asProblem(cause);
    throw new Problem(code, `${message}\nNothing was published, and the folder is as it was.`, { cause });
  } finally {
    folder.close();
  }
}

/** A refusal of the file system, such as a full disk, is the user's to mend. Any other error is passed on. */
function asProblem(cause: unknown): Problem {
  if (isProblem(cause)) return cause;
  if (!(cause instanceof Error && "syscall" in cause)) throw cause;
  const advice = "Check that the disk has room for the new site beside the last one, and can be written.";
  return new Problem("conflict", `The site could not be written (${messageOf(cause)}). ${advice}`);
}

async function writeDraft(context: Context, folder: SiteFolder, options: PublishOptions, stopped: Promise<never>) {
  const { url, base, staleHours } = options;
  const { catalog, searchIndex, paths, newestRunAt } = await getSiteContents(context, options);
  const publishing = { url, at: context.now, newestRunAt, staleHours, catalogVersion: shortHash(catalog) };
  const site: Site = { base, catalog, publishing };
  const build = buildUnder(base);
  const [files, size] = [[] as string[], new SiteSize(options.maxMb)];
  function onWritten(file: string, bytes: number) {
    folder.checkFree(file);
    size.add(file, bytes);
    files.push(file);
  }
  function write(file: string, content: string | Buffer) {
    fs.mkdirSync(path.dirname(folder.draft + file), { recursive: true });
    fs.writeFileSync(folder.draft + file, content);
    onWritten(file, Buffer.byteLength(content));
  }

  // The files that someone's own site most often has are checked before any time is spent.
  for (const file of ["/index.html", NOT_FOUND.file]) folder.checkFree(file);
  write(CATALOG_FILE, catalogScript(site));
  write(SEARCH_INDEX_FILE, JSON.stringify(searchIndex));
  // Without this, Pages leaves out _next when it publishes from a branch.
  if (folder.isFree("/.nojekyll")) write("/.nojekyll", "");
  const assets = path.join(build, ".next/static");
  for (const name of fs.readdirSync(assets, { recursive: true, encoding: "utf8" })) {
    const asset = path.join(assets, name);
    if (fs.statSync(asset).isFile()) write(`/_next/static/${name.replaceAll(path.sep, "/")}`, fs.readFileSync(asset));
  }

  const starts = [...ROOTS, ...paths];
  const count = Math.min(availableParallelism(), MAX_RENDERERS, Math.ceil(starts.length / PATHS_A_RENDERER));
  const renderers = Array.from({ length: count }, () => startRenderer({ site, build, folder: folder.draft }));
  try {
    const warnings = await Promise.race([crawl(renderers, catalog, starts, onWritten), stopped]);
    if (newestRunAt === null)
      warnings.push("No runs are stored, so the site is empty. Sync first, or check DATABASE_URL and the directory.");
    return { files, bytes: size.bytes, warnings };
  } finally {
    await Promise.all(renderers.map((renderer) => renderer.stop()));
  }
}
