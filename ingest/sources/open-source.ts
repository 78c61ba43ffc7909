import type { SourceConfig } from "@/lib/config";
import { parseAddress } from "./address";
import { DirectorySource } from "./directory";
import { BucketSource } from "./remote/bucket-source";
import { GcsBucket } from "./remote/gcs";
import { googleCredentials } from "./remote/google-credentials";
import type { HttpOptions } from "./remote/http";
import type { Source } from "./source";

/** Chooses the kind of source by its address. Nothing is read yet. `configured` helps to place a link to a PR. */
export function openSource(
  source: { url: string; private?: boolean },
  configured: readonly SourceConfig[] = [],
  http: HttpOptions = {},
): Source {
  const address = parseAddress(source.url, configured);
  if (address.kind === "directory") return new DirectorySource(address.path);
  const authorize = source.private ? (http.authorize ?? googleCredentials()) : undefined;
  return new BucketSource(new GcsBucket(address.bucket, { ...http, authorize }), address);
}
