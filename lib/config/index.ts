import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { decodeBuffer } from "encoding-sniffer";
import { jobMatcher } from "@/lib/base/job-pattern";
import { Problem } from "@/lib/base/problem";
import { isSameRepo } from "@/lib/domain/run/run";
import { DEFAULT_CONFIG } from "./default";
import { parseConfig } from "./parse";
import type { Change, Config } from "./schema";

export type { Change, Config, SourceConfig } from "./schema";

export const CONFIG_FILE = "flakeproof.yaml";

let cached: { stamp: string; config: Config } | undefined;

/** The config in force: `FLAKEPROOF_CONFIG`, else flakeproof.yaml here, else the built-in one. Edits apply at once. */
export function loadConfig(): Config {
  const named = process.env.FLAKEPROOF_CONFIG;
  const file = path.resolve(/* turbopackIgnore: true */ named || CONFIG_FILE);
  const stats = statSync(/* turbopackIgnore: true */ file, { throwIfNoEntry: false });
  if ((named || stats) && !stats?.isFile()) {
    throw new Problem("bad-config", `The config ${file} is not a file. Check FLAKEPROOF_CONFIG, or unset it.`);
  }
  const stamp = stats ? `${file} ${stats.mtimeMs} ${stats.size}` : "built-in";
  if (cached?.stamp !== stamp)
    cached = { stamp, config: stats ? readConfig(file) : parseConfig(DEFAULT_CONFIG, stamp) };
  return cached.config;
}

function readConfig(file: string): Config {
  const yaml = decodeBuffer(readFileSync(/* turbopackIgnore: true */ file), { defaultEncoding: "utf-8" });
  const config = parseConfig(yaml, file);
  for (const source of config.sources) {
    if (!source.url.includes("://"))
      source.url = path.resolve(/* turbopackIgnore: true */ path.dirname(file), source.url);
  }
  return config;
}

/** The name that a job's runs are filed under. */
export function currentName(job: string, { aliases }: Pick<Config, "aliases">): string {
  return Object.hasOwn(aliases, job) ? aliases[job]! : job;
}

/** Matches a job by its current name or any former one. */
export function aliasedMatcher(patterns: readonly string[], config: Pick<Config, "aliases">): (job: string) => boolean {
  const matches = jobMatcher(patterns);
  const renamed = new Set(
    Object.keys(config.aliases)
      .filter(matches)
      .map((former) => currentName(former, config)),
  );
  return (job) => matches(job) || matches(currentName(job, config)) || renamed.has(currentName(job, config));
}

export function changesOfJob(job: string, config: Config): Change[] {
  return config.changes.filter((change) => aliasedMatcher(change.jobs, config)(job));
}

export const wantsComments = (repo: string, { comments }: Config): boolean =>
  comments.some((listed) => isSameRepo(listed, repo));

export const testgridOf = (job: string, { testgrid }: Config): string | null =>
  Object.hasOwn(testgrid, job) ? testgrid[job]! : null;
