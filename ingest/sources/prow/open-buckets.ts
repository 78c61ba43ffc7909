import type { Address } from "./address";
import { DirectorySource } from "./directory";
import { BucketSource } from "./remote/bucket-source";
import { awsCredentials, googleCredentials } from "./remote/credentials";
import { GcsBucket } from "./remote/gcs";
import type { HttpOptions } from "../remote/http";
import { S3Bucket, s3Region } from "./remote/s3";
import type { Lister } from "./lister";

export const SERVICES = {
  gcs: { Bucket: GcsBucket, credentials: googleCredentials },
  s3: { Bucket: S3Bucket, credentials: () => awsCredentials(s3Region()) },
};

/** Nothing is read yet. */
export function openLister(address: Address, source: { private?: boolean }, http: HttpOptions = {}): Lister {
  if (address.kind === "directory") return new DirectorySource(address.path);
  const { Bucket, credentials } = SERVICES[address.kind];
  const authorize = source.private ? (http.authorize ?? credentials()) : undefined;
  return new BucketSource(new Bucket(address.bucket, { ...http, authorize }), address);
}
