import { text as readAll } from "node:stream/consumers";
import { z } from "zod";
import { formatDuration } from "@/lib/base/format";
import { LIMITS } from "@/lib/base/limits";
import { proxyAdvice } from "@/lib/base/outbound";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { oneLine, shorten, webUrl } from "@/lib/base/text";
import { isStorableTime, MINUTE, SECOND } from "@/lib/base/time";
import { textOf } from "../../parse/bytes";
import { BadAnswer, createHttp, HttpError, type Answer, type Get, type HttpOptions } from "../remote/http";
import type { Page } from "./pipeline";

export const PAGE_SIZE = 100;
/** GitHub refuses a client that asks much faster. */
const REQUESTS_AT_ONCE = 4;
/** Of one pipeline's jobs or artifacts. */
const MOST_PAGES = 200;
/** A limit by the minute is waited out. Any other waits for the next sync. */
const LONGEST_WAIT = MINUTE;
const REDIRECTS = [301, 302, 303, 307, 308];
const GONE = [404, 410];

export const apiTime = z
  .string()
  .transform((text) => Date.parse(text))
  .refine(isStorableTime);

/** No more may be asked for now. The next sync goes on from here. */
export class OutOfRequests extends Problem {
  constructor(message: string) {
    super("source-unavailable", `${message} The next sync goes on from there.`);
  }
}

/** The HTTP status behind a failed request. */
export const statusOf = (error: unknown): number | undefined =>
  isProblem(error) && error.cause instanceof HttpError ? error.cause.status : undefined;

/** For `catch`: gives `null` for what is gone, or is refused with one of these statuses. */
export const unlessGone =
  (...statuses: number[]) =>
  (error: unknown): null => {
    if ([...GONE, ...statuses].includes(statusOf(error) ?? 0)) return null;
    throw error;
  };

interface Service {
  name: string;
  base: string;
  headers?: Record<string, string>;
  token(): Promise<string | undefined>;
  /** To follow a refusal, and a rate limit. */
  advice: { refused: string; limited: string };
  /** It may throw `OutOfRequests`. */
  beforeRequest?(): void;
  onAnswer?(header: Answer["header"]): void;
}

type Query = Record<string, string | number | boolean | undefined>;

/** A CI system's REST API. Every address is made here, so no answer can lead the token elsewhere. */
export class Api {
  private readonly signed: Get;
  private readonly open: Get;
  private refusal: OutOfRequests | undefined;

  constructor(
    private readonly service: Service,
    http: HttpOptions,
  ) {
    this.open = createHttp({ ...http, concurrency: REQUESTS_AT_ONCE });
    this.signed = createHttp({
      ...http,
      concurrency: REQUESTS_AT_ONCE,
      followsRedirects: false,
      authorize: async () => {
        if (this.refusal) throw this.refusal;
        service.beforeRequest?.();
        const token = await service.token();
        // The library would refuse it too, but with the token in its message.
        if (token && /[^ -~]/.test(token))
          throw new Problem("unauthorized", `The token for ${service.name} must be one line of plain ASCII.`);
        return new Headers(token ? { authorization: `Bearer ${token}` } : {});
      },
      onAnswer: (status, header) => {
        service.onAnswer?.(header);
        const wait = waitAskedBy(header);
        if ((status === 403 && wait !== undefined) || (status === 429 && wait! > LONGEST_WAIT)) throw this.usedUp(wait);
      },
    });
  }

  /** A redirect is followed without the token, wherever it leads. */
  async download<T>(path: string, read: (answer: Answer) => Promise<T>, query: Query = {}): Promise<T> {
    const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
    const url = this.service.base + path + (given.length > 0 ? `?${new URLSearchParams(given)}` : "");
    try {
      return await this.signed(url, this.service.headers ?? {}, read).catch((error: unknown) => {
        const location = error instanceof HttpError && REDIRECTS.includes(error.status) && error.header("location");
        const target = location && webUrl(URL.parse(location, url)?.href);
        if (!target) throw error;
        // These links last a minute, so a refusal says nothing about what they lead to.
        return this.open(target, {}, read).catch((cause: unknown) => {
          const hasLapsed = cause instanceof HttpError && [401, 403].includes(cause.status);
          throw hasLapsed ? new BadAnswer(`gave a link that was refused with HTTP ${cause.status}`) : cause;
        });
      });
    } catch (error) {
      throw this.explained(error, path);
    }
  }

  async get<T>(path: string, schema: z.ZodType<T>, query?: Query): Promise<T> {
    return (await this.page(path, schema, query)).items;
  }

  page<T>(path: string, schema: z.ZodType<T>, query?: Query): Promise<{ items: T; hasMore: boolean }> {
    async function read({ header, body }: Answer) {
      const text = await readAll(textOf(body, LIMITS.apiAnswerBytes)).catch((error: unknown) => {
        throw isProblem(error, "over-limit")
          ? new Problem("over-limit", `The answer for ${path} ${error.message}.`)
          : error;
      });
      const hasMore = /rel="next"/.test(header("link") ?? "") || Boolean(header("x-next-page"));
      try {
        return { items: schema.parse(JSON.parse(text)), hasMore };
      } catch (error) {
        const where = error instanceof z.ZodError ? `at "${error.issues[0]!.path.join(".")}"` : "that is not JSON";
        throw new BadAnswer(`sent an answer ${error instanceof z.ZodError ? `that cannot be read ${where}` : where}`);
      }
    }
    return this.download(path, read, query);
  }

  /** Every page of a list. An item that moves from one page to the next is given once. */
  async all<T>(path: string, schema: z.ZodType<T[]>, query: Query = {}): Promise<T[]> {
    const found = new Map<unknown, T>();
    for (let page = 1; page <= MOST_PAGES; page++) {
      const { items, hasMore }: Page<T> = await this.page(path, schema, { ...query, per_page: PAGE_SIZE, page });
      const before = found.size;
      for (const item of items) found.set((item as { id?: number }).id ?? JSON.stringify(item), item);
      if (!hasMore || items.length === 0) return [...found.values()];
      if (found.size === before) break;
    }
    throw this.explained(new BadAnswer("sent a list that does not end"), path);
  }

  private usedUp(wait?: number): OutOfRequests {
    const { name, advice } = this.service;
    const time = wait && wait > 0 ? ` for ${formatDuration(wait / SECOND)}` : "";
    return (this.refusal ??= new OutOfRequests(`${name}'s rate limit is used up${time}. ${advice.limited}`.trim()));
  }

  private explained(cause: unknown, path: string): Problem {
    if (isProblem(cause)) return cause;
    const { name, base, advice } = this.service;
    const { host } = new URL(base);
    const start = `Could not read ${decodeURIComponent(path)} from ${name}:`;
    if (cause instanceof HttpError) {
      if (cause.status === 429 || (cause.status === 403 && /rate limit/i.test(cause.body))) return this.usedUp();
      const said = /"(?:message|error)": ?"([^"]+)"/.exec(cause.body)?.[1];
      const answer = `${start} ${host} answered ${cause.message}${said ? ` (${shorten(oneLine(said), 200)})` : ""}.`;
      return cause.status < 500
        ? new Problem("source-refused", `${answer} ${advice.refused}`, { cause })
        : new Problem("source-unavailable", answer, { cause });
    }
    const code = systemCodeOf(cause)?.replace(/^UND_ERR.*/, "") || messageOf(cause).slice(0, 80);
    const why =
      cause instanceof BadAnswer
        ? `${host} ${cause.message}.`
        : `no usable answer from ${host} (${code}). ${proxyAdvice(base)}`;
    return new Problem("source-unavailable", `${start} ${why}`, { cause });
  }
}

/** In milliseconds. GitHub's headers start with `x-`, and GitLab's do not. */
function waitAskedBy(header: Answer["header"]): number | undefined {
  const limit = (name: string) => header(`x-ratelimit-${name}`) ?? header(`ratelimit-${name}`);
  if (Number(header("retry-after")) >= 0) return Number(header("retry-after")) * SECOND;
  return limit("remaining") === "0" ? Number(limit("reset")) * SECOND - Date.now() || 0 : undefined;
}
