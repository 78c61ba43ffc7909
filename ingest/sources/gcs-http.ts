import pLimit from "p-limit";
import pRetry from "p-retry";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import type { Bytes } from "../parse/bytes";

export interface HttpOptions {
  /** Gives the credentials for a private bucket. */
  authorize?: () => Promise<Headers>;
  concurrency?: number;
  /** How long a request may go without receiving anything. */
  idleTimeout?: number;
  firstRetryDelay?: number;
}

const RETRIES = 5;
const MAX_RETRY_DELAY = 64 * SECOND;
const RETRY_STATUSES = [408, 429, 500, 502, 503, 504];
/** Nobody is there. Waiting would only delay saying so. */
const UNREACHABLE = ["ECONNREFUSED", "ENOTFOUND", "ENETUNREACH", "EHOSTUNREACH"];
/** Each of these has already cost a long wait, or usually means that the machine is offline. */
const SLOW_FAULTS = ["EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT", "ETIMEDOUT"];
const SLOW_RETRIES = 2;

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly body: string,
    readonly retryAfter: number,
  ) {
    super(`HTTP ${status}`);
  }
}

/** Follows Go's client: the scheme is optional, and the path is always /storage/v1. */
export function storageBaseUrl(host = process.env.STORAGE_EMULATOR_HOST): string {
  if (!host) return "https://storage.googleapis.com/storage/v1";
  const url = URL.parse(host.includes("://") ? host : `http://${host}`);
  if (!url)
    throw new Problem("bad-config", "STORAGE_EMULATOR_HOST is not an address. Write it as http://127.0.0.1:4443.");
  return `${url.origin}/storage/v1`;
}

function isTransient(error: Error, retriesSoFar: number): boolean {
  if (error instanceof HttpError) return RETRY_STATUSES.includes(error.status);
  const code = systemCodeOf(error) ?? "";
  if (isProblem(error) || UNREACHABLE.includes(code) || messageOf(error.cause) === "bad port") return false;
  return !SLOW_FAULTS.includes(code) || retriesSoFar < SLOW_RETRIES;
}

/** GET requests with a bound on how many run at once, time-outs, and retries that back off with jitter. */
export function createHttp({
  authorize,
  concurrency = 64,
  idleTimeout = 30 * SECOND,
  firstRetryDelay = 150,
}: HttpOptions) {
  const limit = pLimit(concurrency);

  async function attempt<T>(url: string, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    const headers = await authorize?.();
    const controller = new AbortController();
    const silence = Object.assign(new Error(`no answer for ${idleTimeout / SECOND} s`), { code: "ETIMEDOUT" });
    const timer = setTimeout(() => controller.abort(silence), idleTimeout);
    try {
      const response = await fetch(url, { headers, signal: controller.signal });
      if (!response.ok) {
        throw new HttpError(
          response.status,
          await response.text(),
          Number(response.headers.get("retry-after")) * SECOND || 0,
        );
      }
      const body = async function* () {
        for await (const chunk of (response.body ?? []) as Bytes) {
          timer.refresh();
          yield chunk;
        }
      };
      // The body is read inside the attempt, because a connection cut half-way only shows here.
      return await consume(body());
    } catch (error) {
      // p-retry takes most TypeErrors for bugs, but fetch reports every network fault as one.
      throw error instanceof TypeError ? new Error(error.message, { cause: error.cause }) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  return <T>(url: string, consume: (bytes: Bytes) => Promise<T>): Promise<T> =>
    pRetry(() => limit(attempt<T>, url, consume), {
      retries: RETRIES,
      minTimeout: firstRetryDelay,
      maxTimeout: MAX_RETRY_DELAY,
      randomize: true,
      async shouldRetry({ error, retriesConsumed }) {
        if (!isTransient(error, retriesConsumed)) return false;
        const asked = error instanceof HttpError ? Math.min(error.retryAfter, MAX_RETRY_DELAY) : 0;
        await new Promise((resolve) => setTimeout(resolve, asked));
        return true;
      },
    });
}
