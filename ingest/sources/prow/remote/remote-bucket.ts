import { MIB } from "@/lib/base/limits";
import { proxyAdvice } from "@/lib/base/outbound";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { textOf, type Bytes } from "@/ingest/parse/bytes";
import type { Bucket, BucketObject } from "../../bucket";
import { BadAnswer, createHttp, HttpError, type Answer, type Get, type HttpOptions } from "../../remote/http";

/** What a proxy that takes no ranges may answer. */
const RANGE_REFUSED = [400, 403, 416, 501];

export interface ListQuery {
  prefix: string;
  delimiter?: "/";
  /** Skips the names that sort before this one. */
  startOffset?: string;
  /** In Google's dialect. A service without globs lists everything. */
  matchGlob?: string;
}

export interface Listing {
  /** `link` is an alias's target, where the service lists it. */
  objects: (BucketObject & { link?: string })[];
  /** Each ends in a slash. */
  folders: string[];
}

export interface Page extends Listing {
  /** Absent on the last page. Any other page may be short, or empty. */
  token?: string;
}

export type Action = "list" | "read";

/** A run can hold tens of thousands of artifacts. This leaves them on the server. */
const RUN_FILES =
  "**/{started.json,finished.json,prowjob.json,podinfo.json,clone-records.json,*build-log.txt,*.xml,*.xml.gz}";
const MAX_PAGE_BYTES = 32 * MIB;
/** A server may answer with an empty page for every thousand names that a glob passes over. */
const MAX_PAGES_WITHOUT_NEWS = 1000;

/** A bucket behind an HTTP API. Each service adds its own requests and refusals. */
export abstract class RemoteBucket implements Bucket {
  abstract readonly storage: Bucket["storage"];
  readonly isCheapToRevisit = false;
  protected readonly get: Get;

  constructor(
    readonly url: string,
    readonly name: string,
    protected readonly endpoint: string,
    protected readonly options: HttpOptions,
  ) {
    this.get = createHttp(options);
  }

  protected abstract fetchPage(query: ListQuery, token?: string): Promise<Page>;
  protected abstract download<T>(object: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T>;
  protected abstract downloadEnd(object: BucketObject, length: number): Promise<Uint8Array | null>;
  /** What to tell the user, if the answer means that trying again will not help. */
  protected abstract refusal(error: HttpError, action: Action): string | undefined;

  async *pages(query: ListQuery): AsyncGenerator<Page> {
    const [tokens, names] = [new Set<string>(), new Set<string>()];
    const isNew = (name: string) => !names.has(name) && Boolean(names.add(name));
    try {
      for (let token: string | undefined, pagesWithoutNews = 0; ;) {
        const page = await this.fetchPage(query, token);
        const [objects, folders] = [page.objects.filter(({ name }) => isNew(name)), page.folders.filter(isNew)];
        token = page.token;
        yield { objects, folders, token };
        if (!token) return;
        if (tokens.has(token)) throw new BadAnswer("repeated a page token, so the listing would never end");
        tokens.add(token);
        pagesWithoutNews = objects.length + folders.length > 0 ? 0 : pagesWithoutNews + 1;
        if (pagesWithoutNews === MAX_PAGES_WITHOUT_NEWS) throw new BadAnswer("kept sending pages with nothing new");
      }
    } catch (error) {
      throw this.explained(error, query.prefix, "list");
    }
  }

  async list(query: ListQuery): Promise<Listing> {
    const pages: Page[] = [];
    for await (const page of this.pages(query)) pages.push(page);
    return { objects: pages.flatMap(({ objects }) => objects), folders: pages.flatMap(({ folders }) => folders) };
  }

  async listRunFiles(path: string): Promise<BucketObject[]> {
    return (await this.list({ prefix: `${path}/`, matchGlob: RUN_FILES })).objects;
  }

  read<T>(object: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    return this.download(object, consume).catch((error) => Promise.reject(this.explained(error, object.name, "read")));
  }

  /** A part of a gzip-encoded object cannot be unpacked, and GCS answers a request for one with the whole. */
  async readEnd(object: BucketObject, length: number): Promise<Uint8Array | null> {
    if (object.isGzipEncoded) return null;
    return this.downloadEnd(object, length).catch((error: unknown) => {
      if (error instanceof HttpError && RANGE_REFUSED.includes(error.status)) return null;
      throw this.explained(error, object.name, "read");
    });
  }

  private explained(cause: unknown, path: string, action: Action): Problem {
    if (isProblem(cause)) return cause;
    const refusal = cause instanceof HttpError ? this.refusal(cause, action) : undefined;
    if (refusal) return new Problem("source-refused", refusal, { cause });
    const { host } = new URL(this.endpoint);
    // undici's own codes say less than its messages, which name a proxy's refusal.
    const code = systemCodeOf(cause)?.replace(/^UND_ERR.*/, "") || messageOf(cause).slice(0, 80);
    const why =
      cause instanceof HttpError || cause instanceof BadAnswer
        ? `${host} ${cause instanceof HttpError ? "answered " : ""}${cause.message}.`
        : `no usable answer from ${host} (${code}). ${proxyAdvice(this.endpoint)}`;
    return new Problem("source-unavailable", `Could not ${action} ${this.url}/${path}: ${why}`, { cause });
  }
}

/** Reads a listing's page with `parse`. What is not a listing, such as a gateway's own page, is worth asking again for. */
export async function readPage(
  { header, body }: Answer,
  parse: (text: AsyncIterable<string>) => Promise<Page>,
): Promise<Page> {
  try {
    return await parse(textOf(body, MAX_PAGE_BYTES));
  } catch (error) {
    const isTransferFault = error instanceof BadAnswer || (!isProblem(error) && systemCodeOf(error));
    if (isTransferFault) throw error;
    const type = /^[\w/+.-]{1,60}/.exec(header("content-type") ?? "")?.[0] ?? "of no type";
    throw new BadAnswer(`sent something that is not a listing (${type})`);
  }
}
