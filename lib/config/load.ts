import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { decodeBuffer } from "encoding-sniffer";
import { KIB } from "@/lib/base/limits";
import { isProblem, Problem, systemCodeOf } from "@/lib/base/problem";
import { currentSite } from "@/lib/contracts/site/site";
import { DEFAULT_CONFIG } from "./default";
import { parseConfig } from "./parse";
import type { Config } from "./schema";

export const CONFIG_FILE = "flakeproof.yaml";

const INHERITED = "FLAKEPROOF_LAST_GOOD_CONFIG";
/** Linux refuses to start a process with a variable of over 128 KiB. */
const MAX_INHERITED = 120 * KIB;
const NO_FILE = "none";
/** It is a variable so that child processes, such as those that render a site, follow their parent. */
const NO_BUILT_IN = "FLAKEPROOF_NO_BUILT_IN";
const BLANK_CONFIG = "{} # There is no file, and the built-in config does not apply.";

interface Loaded {
  file: string;
  /** Tells whether the file has changed since it was last read, well or not. */
  stamp: string;
  yaml: string;
  config: Config;
  configError: string | null;
}

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofConfig?: Loaded };

/** The config in force: `FLAKEPROOF_CONFIG`, else flakeproof.yaml here, else the built-in one. Edits apply at once. */
export const loadConfig = (): Config => refresh().config;

/** A mistake in the file is thrown at first. Once it has been read well, that version stays, and the mistake is given
 * beside it, without the file's folder, since visitors see it. */
export function configInForce(): Pick<Loaded, "config" | "configError"> {
  const { config, configError } = refresh();
  return { config, configError };
}

/** The variable that lets a child process start with the last good config while the file has a mistake. */
export function configForChild(): Record<string, string> {
  const packed = deflateSync(refresh().yaml).toString("base64");
  return packed.length <= MAX_INHERITED ? { [INHERITED]: packed } : {};
}

/** Chooses what stands in for a missing file: the built-in config, or one with no source and no change. */
export function allowBuiltIn(isAllowed: boolean): void {
  process.env[NO_BUILT_IN] = isAllowed ? "" : "true";
}

function refresh(): Loaded {
  const named = process.env.FLAKEPROOF_CONFIG;
  const file = path.resolve(/* turbopackIgnore: true */ named || CONFIG_FILE);
  const stamp = stampOf(file);
  const last = shared.flakeproofConfig?.file === file ? shared.flakeproofConfig : inherited(file);
  // A file that goes missing must not turn a project's dashboard into the built-in one.
  const isBuiltIn = stamp === NO_FILE && !named && (!last || [DEFAULT_CONFIG, BLANK_CONFIG].includes(last.yaml));
  const builtIn = process.env[NO_BUILT_IN] ? BLANK_CONFIG : DEFAULT_CONFIG;
  if (last?.stamp === stamp && (!isBuiltIn || last.yaml === builtIn)) return last;
  try {
    return (shared.flakeproofConfig = parse(file, stamp, isBuiltIn ? builtIn : read(file)));
  } catch (error) {
    if (!last || !isProblem(error)) throw error;
    console.warn(`${error.message}\nThe last good config stays in force.`);
    const configError = error.message.replaceAll(file, () => path.basename(file));
    return (shared.flakeproofConfig = { ...last, stamp, configError });
  }
}

function stampOf(file: string): string {
  try {
    const stats = statSync(/* turbopackIgnore: true */ file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.ctimeMs} ${stats.size}` : NO_FILE;
  } catch (error) {
    return String(systemCodeOf(error));
  }
}

function inherited(file: string): Loaded | undefined {
  const packed = process.env[INHERITED];
  return packed ? parse(file, "inherited", inflateSync(Buffer.from(packed, "base64")).toString()) : undefined;
}

function read(file: string): string {
  try {
    return decodeBuffer(readFileSync(/* turbopackIgnore: true */ file), { defaultEncoding: "utf-8" });
  } catch (cause) {
    const code = systemCodeOf(cause);
    const what = code === "ENOENT" || code === "EISDIR" ? "is not a file" : `cannot be read (${code})`;
    const remedy = process.env.FLAKEPROOF_CONFIG ? " Check FLAKEPROOF_CONFIG, or unset it." : "";
    throw new Problem("bad-config", `The config ${file} ${what}.${remedy}`, { cause });
  }
}

function parse(file: string, stamp: string, yaml: string): Loaded {
  const config = parseConfig(yaml, file);
  for (const source of config.sources) {
    if (!source.url.includes("://"))
      source.url = path.resolve(/* turbopackIgnore: true */ path.dirname(file), source.url);
  }
  if (stamp === NO_FILE) config.isBuiltIn = true;
  const { publishing } = currentSite();
  if (publishing) Object.assign(config, { publicUrl: publishing.url, staticSite: true });
  return { file, stamp, yaml, config, configError: null };
}
