import type { SourceConfig } from "@/lib/config";
import { MOVED_BUCKETS } from "@/lib/domain/run/prow-path";
import { parseAddress, type Address } from "./address";
import { DirectorySource } from "./directory";
import { BucketSource } from "./remote/bucket-source";
import { awsCredentials, googleCredentials } from "./remote/credentials";
import { GcsBucket } from "./remote/gcs";
import type { HttpOptions } from "./remote/http";
import { S3Bucket, s3Region } from "./remote/s3";
import type { Source } from "./source";

export const SERVICES = {
  gcs: { Bucket: GcsBucket, credentials: googleCredentials },
  s3: { Bucket: S3Bucket, credentials: () => awsCredentials(s3Region()) },
};

/** Chooses the kind of source by its address. Nothing is read yet. `configured` helps to place a link to a PR. */
export function openSource(
  source: { url: string; private?: boolean },
  configured: readonly SourceConfig[] = [],
  http: HttpOptions = {},
): Source {
  return openAddress(parseAddress(source.url, configured), source, http);
}

/** The source to write in a config for a link. A link to a closed bucket leads to the public one. */
export function proposeSource(link: string, options: { private?: boolean; jobs?: string[] }) {
  const address = parseAddress(link);
  if (address.kind === "gcs" && !options.private) address.bucket = MOVED_BUCKETS.get(address.bucket) ?? address.bucket;
  return openAddress(address, options).propose(options.jobs);
}

function openAddress(address: Address, source: { private?: boolean }, http: HttpOptions = {}): Source {
  if (address.kind === "directory") return new DirectorySource(address.path);
  const { Bucket, credentials } = SERVICES[address.kind];
  const authorize = source.private ? (http.authorize ?? credentials()) : undefined;
  return new BucketSource(new Bucket(address.bucket, { ...http, authorize }), address);
}
