import type { Config, SourceConfig } from "@/lib/config";
import { parseSince } from "@/lib/base/time";
import { log } from "@/lib/base/log";
import { parseAddress, type GcsAddress } from "../sources/address";
import { GcsBucket } from "../sources/gcs";
import { googleCredentials } from "../sources/google-credentials";
import { SourceSync } from "../sync/source-sync";

export const sinceOf = ({ since }: SourceConfig): number | undefined =>
  (since && parseSince(since, Date.now())) || undefined;

/** For reading a part of a source. It records nothing about the source, of which a part can say nothing. */
export function openSource(source: SourceConfig, config: Config) {
  const address = parseAddress(source.url, config.sources);
  const sync = new SourceSync(config, {
    full: false,
    since: sinceOf(source),
    deck: source.deck ?? (address.kind === "gcs" ? address.deck : undefined),
    synthetic: source.synthetic,
    onWarning: (warning) => log.warn(warning),
  });
  return { address, sync };
}

export const openBucket = async (source: SourceConfig, { bucket }: GcsAddress): Promise<GcsBucket> =>
  new GcsBucket(bucket, { authorize: source.private ? await googleCredentials() : undefined });
