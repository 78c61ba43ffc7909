import { pipeline } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { Problem } from "@/lib/base/problem";
import { parseTime } from "@/lib/base/time";
import { MOVED_BUCKETS } from "@/lib/domain/run/prow-path";
import type { Bytes } from "@/ingest/parse/bytes";
import type { BucketObject } from "../../bucket";
import { askForEnd, readChecked, readCheckedEnd } from "./checked-download";
import { BadAnswer, type HttpError, type HttpOptions } from "../../remote/http";
import { readPage, RemoteBucket, type Action, type ListQuery, type Page } from "./remote-bucket";

const FIELDS = "kind,items(name,size,generation,updated,md5Hash,contentEncoding,metadata),prefixes,nextPageToken";
/** Without this, GCS unpacks a gzip-encoded object, which then has neither its listed size nor its hash. */
const ACCEPT_GZIP = { "accept-encoding": "gzip" };

const pageSchema = z.object({
  items: z
    .array(
      z.object({
        name: z.string(),
        size: z.coerce.number().catch(0),
        generation: z.coerce.string().optional(),
        updated: z.string().optional(),
        md5Hash: z.string().nullish(),
        contentEncoding: z.string().nullish(),
        metadata: z.record(z.string(), z.string()).nullish(),
      }),
    )
    .default([]),
  prefixes: z.array(z.string()).default([]),
  nextPageToken: z.string().nullish(),
  // A gateway's JSON error would otherwise pass for an empty listing.
  error: z.never().optional(),
});

/** Follows Go's client: the scheme is optional, and the path is always /storage/v1. */
export function storageBaseUrl(host = process.env.STORAGE_EMULATOR_HOST): string {
  if (!host) return "https://storage.googleapis.com/storage/v1";
  const url = URL.parse(host.includes("://") ? host : `http://${host}`);
  if (!url)
    throw new Problem("bad-config", "STORAGE_EMULATOR_HOST is not an address. Write it as http://127.0.0.1:4443.");
  return `${url.origin}/storage/v1`;
}

/** A bucket read through the GCS JSON API. */
export class GcsBucket extends RemoteBucket {
  readonly storage = "gs";

  constructor(name: string, options: HttpOptions = {}) {
    super(`gs://${name}`, name, `${storageBaseUrl()}/b/${encodeURIComponent(name)}/o`, options);
  }

  protected fetchPage(query: ListQuery, pageToken?: string): Promise<Page> {
    const parameters = new URLSearchParams({ fields: FIELDS });
    for (const [key, value] of Object.entries({ ...query, pageToken }))
      if (value !== undefined) parameters.set(key, value);
    return this.get(`${this.endpoint}?${parameters}`, ACCEPT_GZIP, (answer) => readPage(answer, parsePage));
  }

  /** Asks for the listed generation, since a public object may otherwise come from an hour-old cache. */
  private urlOf(object: BucketObject): string {
    const generation = object.version && `&generation=${encodeURIComponent(object.version)}`;
    return `${this.endpoint}/${encodeURIComponent(object.name)}?alt=media${generation}`;
  }

  protected downloadEnd(object: BucketObject, length: number): Promise<Uint8Array | null> {
    return this.get(this.urlOf(object), askForEnd(object, length), (answer) => readCheckedEnd(object, length, answer));
  }

  protected download<T>(object: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    return this.get(this.urlOf(object), ACCEPT_GZIP, async ({ header, body }) => {
      const cameGzipped = header("content-encoding") === "gzip";
      if (cameGzipped === Boolean(object.isGzipEncoded)) return readChecked(object, body, consume);
      // A proxy has packed or unpacked it on the way. Of unpacked bytes, only GCS's header can say whose they are.
      if (cameGzipped)
        return readChecked(
          object,
          pipeline(body, createGunzip(), () => {}),
          consume,
        );
      if (header("x-goog-stored-content-length") === String(object.size)) return consume(body);
      throw new BadAnswer("sent something other than the gzipped file that it lists");
    });
  }

  protected refusal({ status, body }: HttpError, action: Action): string | undefined {
    const movedTo = MOVED_BUCKETS.get(this.name);
    if (movedTo && !this.options.authorize && (status === 401 || status === 403))
      return `${this.url} is closed (HTTP ${status}), and its runs are now in gs://${movedTo}. Name that bucket instead: the jobs keep their history.`;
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

async function parsePage(text: AsyncIterable<string>): Promise<Page> {
  const { items, prefixes, nextPageToken } = pageSchema.parse(JSON.parse(await readAll(text)));
  const objects = items.map(({ name, size, generation = "", updated = "", md5Hash, contentEncoding, metadata }) => ({
    name,
    size,
    version: generation,
    updatedAt: parseTime(updated),
    md5: md5Hash ?? undefined,
    isGzipEncoded: contentEncoding === "gzip",
    link: metadata?.["x-goog-meta-link"] ?? metadata?.link,
  }));
  return { objects, folders: prefixes, token: nextPageToken ?? undefined };
}
