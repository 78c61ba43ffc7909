import type { Bytes } from "../parse/bytes";

export interface BucketObject {
  /** Relative to the bucket. */
  name: string;
  size: number;
  /** Changes whenever the content does. */
  version: string;
  updatedAt: number | null;
  /** Of the stored bytes, in base64. */
  md5?: string;
  isGzipEncoded?: boolean;
}

/** Where runs are kept: a GCS or S3 bucket, or a directory laid out like one. */
export interface Bucket {
  /** `gs://name`, `s3://name`, or the directory's path. */
  readonly url: string;
  /** What Deck calls it, if it is a bucket or a copy of one. */
  readonly name: string | null;
  /** What Deck calls its service. */
  readonly storage: "gs" | "s3";
  /** Whether listing a run costs so little that every sync may look for edits, even of settled runs. */
  readonly isCheapToRevisit: boolean;
  /** At least those files below a run's folder that flakeproof reads. */
  listRunFiles(path: string): Promise<BucketObject[]>;
  /** `consume` starts afresh if a transfer has to be repeated. */
  read<T>(object: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T>;
  /** An object's last `length` bytes as they are stored, or `null` if the service gives only the whole. */
  readEnd?(object: BucketObject, length: number): Promise<Uint8Array | null>;
  /** Reads an object with no chunks left to collect. Gives the part of `memory` that holds it, or `null` if it may not fit. */
  readInto?(object: BucketObject, memory: Uint8Array): Promise<Uint8Array | null>;
}

export interface FoundRun {
  bucket: Bucket;
  job: string;
  buildId: string;
  /** The run's folder, or the alias file that names it. */
  location: string | BucketObject;
}

/** Whether a bucket's `url` is of a bucket that others can reach too, and not of a local copy. */
export const isBucketUrl = (url: string | null): boolean => url?.includes("://") ?? false;

/** Any one of these makes a folder a run. */
export const RUN_MARKERS = ["started.json", "finished.json", "prowjob.json"];

/** The union of what Spyglass and TestGrid take for JUnit, and Bazel's failed attempts, by path within the run. */
export const isJUnitPath = (path: string): boolean =>
  /\.xml(\.gz)?$/.test(path) && /(^|\/)(junit|monitor[^/]*$|(test|test_attempts\/attempt_\d+)\.xml(\.gz)?$)/.test(path);

export const isBuildLogPath = (path: string): boolean => /^([^/]+-)?build-log\.txt$/.test(path);

/** The path in an alias's `gs://bucket/path`. Its bucket is ignored, as Deck ignores it: buckets get renamed. */
export const aliasTarget = (link: string): string =>
  link
    .trim()
    .replace(/^\w+:\/\/[^/]+\//, "")
    .replace(/\/+$/, "");
