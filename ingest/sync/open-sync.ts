import { aliasedMatcher, type Config, type SourceConfig } from "@/lib/config";
import { EVERY_JOB, jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { formatDuration } from "@/lib/base/format";
import { log } from "@/lib/base/log";
import { DAY, parseSince, SECOND } from "@/lib/base/time";
import { rememberPrivateSource } from "@/lib/db/published";
import { sourceAt } from "../sources/address";
import type { HttpOptions } from "../sources/remote/http";
import type { Selection } from "../sources/source";
import { SourceSync } from "./source-sync";
import { TimeLimit } from "./time-limit";

interface OpenOptions {
  full?: boolean;
  http?: HttpOptions;
  onWarning(warning: string): void;
  /** Called at once, unlike a warning, which waits for the summary. */
  onSlow?(notice: string): void;
}

/** A configured source, what the config wants from it, and the sync that stores what it finds. Nothing is read yet. */
export function openSync(entry: SourceConfig, config: Config, options: OpenOptions) {
  const { full = false, http, onWarning, onSlow = (notice) => log.warn(notice) } = options;
  const limit = new TimeLimit(entry.url);
  const source = sourceAt(entry.url, config.sources);
  const since = (entry.since && parseSince(entry.since, Date.now())) || undefined;
  const sync = new SourceSync(config, { full, since, signal: limit.signal, onWarning }, () =>
    rememberPrivateSource(entry.url, source.home),
  );
  const reader = source.open(entry, sync, {
    ...http,
    signal: limit.signal,
    onSilence(since) {
      sync.silentSince = since;
      if (!since) return;
      const waited = formatDuration((Date.now() - since.getTime()) / SECOND);
      onSlow(`${entry.url} is slow: no request has been answered for ${waited}. Still trying.`);
    },
  });
  return { source, reader, sync, limit, selection: selectionOf(entry, config) };
}

export function selectionOf({ jobs = [EVERY_JOB] }: SourceConfig, config: Config): Selection {
  const matches = aliasedMatcher(jobs, config);
  // A renamed job's other name need not start as its patterns do.
  const otherNames = Object.entries(config.aliases)
    .flat()
    .filter((name) => matches(name) && !jobMatcher(jobs)(name));
  return {
    patterns: [...jobs, ...otherNames.map(literalGlob)],
    matches,
    pulls: config.changes.flatMap(({ repo, pull, mergedAt = Infinity }) =>
      repo && pull ? { repo, pull, isOver: mergedAt + DAY < Date.now() } : [],
    ),
  };
}
