import { json } from "node:stream/consumers";
import { z } from "zod";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { parseTime } from "@/lib/base/time";
import type { Bytes } from "../parse/bytes";
import type { Bucket, BucketObject } from "./bucket";
import { createHttp, HttpError, storageBaseUrl, type HttpOptions } from "./gcs-http";

export interface ListQuery {
  prefix: string;
  delimiter?: "/";
  startOffset?: string;
  matchGlob?: string;
}

export interface Listing {
  objects: (BucketObject & { link?: string })[];
  /** Each ends in a slash. */
  folders: string[];
}

const FIELDS = "items(name,size,generation,updated,metadata),prefixes,nextPageToken";
/** A run can hold tens of thousands of artifacts. This leaves them on the server. */
const RUN_FILES =
  "**/{started.json,finished.json,prowjob.json,podinfo.json,clone-records.json,*build-log.txt,*.xml,*.xml.gz}";

const pageSchema = z.object({
  items: z
    .array(
      z.object({
        name: z.string(),
        size: z.coerce.number().catch(0),
        generation: z.coerce.string().optional(),
        updated: z.string().optional(),
        metadata: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .default([]),
  prefixes: z.array(z.string()).default([]),
  nextPageToken: z.string().nullish(),
});

/** A bucket read through the GCS JSON API. */
export class GcsBucket implements Bucket {
  readonly url: string;
  private readonly objectsUrl: string;
  private readonly get: ReturnType<typeof createHttp>;

  constructor(
    readonly name: string,
    private readonly options: HttpOptions = {},
  ) {
    this.url = `gs://${name}`;
    this.objectsUrl = `${storageBaseUrl()}/b/${encodeURIComponent(name)}/o`;
    this.get = createHttp(options);
  }

  async list(query: ListQuery): Promise<Listing> {
    const listing: Listing = { objects: [], folders: [] };
    const parameters = new URLSearchParams({ fields: FIELDS });
    for (const [key, value] of Object.entries(query)) if (value !== undefined) parameters.set(key, value);
    // A page may be short or empty. Only a missing token ends the listing.
    for (;;) {
      const page = await this.get(`${this.objectsUrl}?${parameters}`, async (bytes) =>
        pageSchema.parse(await json(bytes)),
      ).catch((error: unknown) => this.explain(error, query.prefix, "list"));
      listing.folders.push(...page.prefixes);
      for (const { name, size, generation = "", updated = "", metadata } of page.items) {
        const link = metadata?.["x-goog-meta-link"] ?? metadata?.link;
        listing.objects.push({ name, size, version: generation, updatedAt: parseTime(updated), link });
      }
      if (!page.nextPageToken) return listing;
      parameters.set("pageToken", page.nextPageToken);
    }
  }

  async listRunFiles(path: string): Promise<BucketObject[]> {
    return (await this.list({ prefix: `${path}/`, matchGlob: RUN_FILES })).objects;
  }

  /** Asks for the listed generation, since a public object may otherwise come from an hour-old cache. */
  read<T>({ name, version }: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    const url = `${this.objectsUrl}/${encodeURIComponent(name)}?alt=media${version && `&generation=${encodeURIComponent(version)}`}`;
    return this.get(url, consume).catch((error: unknown) => this.explain(error, name, "read"));
  }

  private explain(cause: unknown, path: string, action: "list" | "read"): never {
    if (isProblem(cause)) throw cause;
    const refusal = cause instanceof HttpError ? this.refusal(cause, action) : undefined;
    if (refusal) throw new Problem("source-refused", refusal, { cause });
    const host = new URL(this.objectsUrl).host;
    const why =
      cause instanceof HttpError
        ? `${host} answered ${cause.message}`
        : `no usable answer from ${host} (${systemCodeOf(cause) ?? messageOf(cause).slice(0, 80)})`;
    throw new Problem("source-unavailable", `Could not ${action} ${this.url}/${path}: ${why}.`, { cause });
  }

  private refusal({ status, body }: HttpError, action: "list" | "read"): string | undefined {
    if (status === 401 || status === 403) {
      const advice = this.options.authorize
        ? `Give your Google credentials the storage.objects.${action === "list" ? "list" : "get"} permission on it.`
        : 'If it is private, set "private: true" on its source, or pass --private, to use your Google credentials.';
      return `Access to ${this.url} was denied (HTTP ${status}): no permission to ${action} its objects. ${advice}`;
    }
    if (status === 404 && action === "list")
      return `There is no such bucket as ${this.url} (HTTP 404). Check its name.`;
    if (status === 400 && /requester.?pays/i.test(body)) {
      return `${this.url} is a requester-pays bucket (HTTP 400). Set "private: true" on its source, and GOOGLE_CLOUD_QUOTA_PROJECT.`;
    }
    return undefined;
  }
}
