import type { SourceConfig } from "@/lib/config";
import type { BucketAddress } from "../address";
import { SERVICES } from "../open-buckets";
import { GcsBucket } from "../remote/gcs";
import { createHttp, type Get } from "../../remote/http";
import type { RemoteBucket } from "../remote/remote-bucket";
import { S3Bucket } from "../remote/s3";

/** So that a service that keeps failing is reported in its own words, and not as silent. */
const FIRST_RETRY_DELAY = 10;

/** The bucket as a sync reads it. With `pageSize`, it is only for listings, whose pages it keeps that small. */
export function openBucket({ kind, bucket }: BucketAddress, source: SourceConfig, pageSize?: number): RemoteBucket {
  const { Bucket, credentials } = SERVICES[kind];
  const options = { firstRetryDelay: FIRST_RETRY_DELAY, authorize: source.private ? credentials() : undefined };
  if (pageSize === undefined) return new Bucket(bucket, options);
  const get = createHttp(options);
  const adding =
    (parameter: string): Get =>
    (url, headers, read) =>
      get(`${url}&${parameter}=${pageSize}`, headers, read);
  class SmallGcsPages extends GcsBucket {
    protected override readonly get = adding("maxResults");
  }
  class SmallS3Pages extends S3Bucket {
    protected override readonly get = adding("max-keys");
  }
  return new (kind === "gcs" ? SmallGcsPages : SmallS3Pages)(bucket, options);
}
