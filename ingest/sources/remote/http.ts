import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import pRetry from "p-retry";
import { KIB } from "@/lib/base/limits";
import { outboundDispatcher } from "@/lib/base/outbound";
import { isProblem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import type { Bytes } from "../../parse/bytes";
import { watchSilence } from "./silence";

/** Gives the headers that sign a request in. */
export type Authorize = (url: string) => Promise<Headers>;

export interface HttpOptions {
  authorize?: Authorize;
  concurrency?: number;
  /** How long a request may take to end, or to bring its next `LEAST_PROGRESS` bytes. */
  idleTimeout?: number;
  firstRetryDelay?: number;
  /** Ends the requests under way, and refuses later ones. */
  signal?: AbortSignal;
  /** If this is false, a redirect is an `HttpError`. */
  followsRedirects?: boolean;
  /** Sees every answer before its body. A Problem that it throws ends the request. */
  onAnswer?(status: number, header: Answer["header"]): void;
  /** Called once requests have gone unanswered for a third of `idleTimeout`, and with `null` when answers resume. */
  onSilence?(since: Date | null): void;
}

/** An answer's body is as the server sent it, still gzipped if it came so. */
export interface Answer {
  header(name: string): string | undefined;
  body: Bytes;
}

export type Get = <T>(url: string, headers: Record<string, string>, read: (answer: Answer) => Promise<T>) => Promise<T>;

const RETRIES = 5;
const MAX_RETRY_DELAY = 64 * SECOND;
const RETRY_STATUSES = [408, 429, 500, 502, 503, 504];
/** Nobody is there. Waiting would only delay saying so. */
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "ENETUNREACH", "EHOSTUNREACH"];
/** Each of these has already cost a long wait, or usually means that the machine is offline. */
const SLOW_FAULTS = ["EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT", "ETIMEDOUT"];
const SLOW_RETRIES = 1;
/** A transfer that only drips is given up on like one that has stopped. */
const LEAST_PROGRESS = 64 * KIB;
/** Once this many more requests have timed out than others have made up for, the server is left for the next sync. */
const MAX_STALLS = 32;
const SUCCESSES_FOR_A_STALL = 16;
const MAX_ERROR_BODY = 4 * KIB;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly header: Answer["header"],
    readonly body: string,
  ) {
    super(`HTTP ${status}`);
  }
}

/** An answer that came, but cannot be used. Its message follows the server's name, as in "host sent nothing". */
export class BadAnswer extends Error {}

class TooSlow extends BadAnswer {
  readonly code = "ETIMEDOUT";
}

export const isSlowFault = (error: unknown): boolean => SLOW_FAULTS.includes(systemCodeOf(error) ?? "");

function isTransient(error: Error, retriesSoFar: number): boolean {
  if (error instanceof HttpError) return RETRY_STATUSES.includes(error.status);
  if (isProblem(error) || UNREACHABLE.includes(systemCodeOf(error) ?? "")) return false;
  return !isSlowFault(error) || retriesSoFar < SLOW_RETRIES;
}

async function startOf(body: Bytes): Promise<string> {
  let text = "";
  for await (const chunk of body) if ((text += Buffer.from(chunk).toString()).length > MAX_ERROR_BODY) break;
  return text;
}

/** GET requests with a bound on how many run at once, time-outs, and retries that back off with jitter. */
export function createHttp(options: HttpOptions): Get {
  const { authorize, concurrency = 64, idleTimeout = 30 * SECOND, firstRetryDelay = 150, signal } = options;
  const limit = pLimit(concurrency);
  const silence = watchSilence(idleTimeout / 3, (since) => options.onSilence?.(since));
  let stalls = 0;

  const attempt: Get = async (url, headers, read) => {
    if (stalls >= MAX_STALLS) throw new TooSlow("has let too many requests time out, and was not asked again");
    const [dispatcher, credentials = []] = await Promise.all([outboundDispatcher(), authorize?.(url)]);
    signal?.throwIfAborted();
    const controller = new AbortController();
    const stop = () => controller.abort(signal?.reason);
    signal?.addEventListener("abort", stop);
    const giveUp = () => {
      stalls++;
      controller.abort(new TooSlow(`sent less than ${LEAST_PROGRESS / KIB} KiB in ${idleTimeout / SECOND} s`));
    };
    const timer = setTimeout(giveUp, idleTimeout);
    async function* watched(body: Bytes): Bytes {
      let progress = 0;
      for await (const chunk of body) {
        if ((progress += chunk.length) >= LEAST_PROGRESS) {
          progress = 0;
          timer.refresh();
          silence.heard();
        }
        yield chunk;
      }
      clearTimeout(timer);
      silence.heard();
    }
    try {
      const { origin, pathname, search } = new URL(url);
      const response = await dispatcher.request({
        origin,
        path: pathname + search,
        method: "GET",
        headers: { "user-agent": "flakeproof", ...headers, ...Object.fromEntries(credentials) },
        signal: controller.signal,
        ...(options.followsRedirects === false && { maxRedirections: 0 }),
      });
      const header = (name: string) => response.headers[name]?.toString();
      try {
        options.onAnswer?.(response.statusCode, header);
        const body = watched(response.body);
        const isPart = response.statusCode === 206 && "range" in headers;
        if (response.statusCode !== 200 && !isPart)
          throw new HttpError(response.statusCode, header, await startOf(body));
        // The body is read inside the attempt, because a connection that is cut half-way only shows there.
        const result = await read({ header, body });
        stalls = Math.max(0, stalls - 1 / SUCCESSES_FOR_A_STALL);
        return result;
      } finally {
        response.body.on("error", () => {}).destroy();
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    }
  };

  return (url, headers, read) =>
    pRetry(() => limit(() => silence.during(() => attempt(url, headers, read))), {
      retries: RETRIES,
      minTimeout: firstRetryDelay,
      maxTimeout: MAX_RETRY_DELAY,
      randomize: true,
      signal,
      async shouldRetry({ error, retriesConsumed }) {
        if (!isTransient(error, retriesConsumed)) return false;
        const asked = error instanceof HttpError ? Number(error.header("retry-after")) * SECOND : 0;
        if (asked > 0) await sleep(Math.min(asked, MAX_RETRY_DELAY), undefined, { signal });
        return true;
      },
    });
}
