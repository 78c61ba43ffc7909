import type { SourceConfig } from "@/lib/config";
import { parseAddress } from "./address";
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
  const address = parseAddress(source.url, configured);
  if (address.kind === "directory") return new DirectorySource(address.path);
  const { Bucket, credentials } = SERVICES[address.kind];
  const authorize = source.private ? (http.authorize ?? credentials()) : undefined;
  return new BucketSource(new Bucket(address.bucket, { ...http, authorize }), address);
}
