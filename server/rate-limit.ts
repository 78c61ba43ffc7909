import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import proxyAddr from "proxy-addr";
import { RateLimiterMemory, RateLimiterRes } from "rate-limiter-flexible";
import { Problem } from "@/lib/base/problem";
import { MINUTE, SECOND } from "@/lib/base/time";

/** Ten a second: well above what a person browsing makes, even with colleagues behind the same address. */
const DEFAULT_LIMIT = 600;

export interface Refusal {
  limit: number;
  retryAfterSeconds: number;
}

/** Counts each client's requests in this process, and says when one is too many. */
export function rateLimiter(env: Partial<NodeJS.ProcessEnv>): (request: IncomingMessage) => Promise<Refusal | null> {
  const typed = env.FLAKEPROOF_RATE_LIMIT?.trim();
  if (typed && !/^\d{1,9}$/.test(typed))
    throw new Problem("bad-config", "FLAKEPROOF_RATE_LIMIT must be a number of requests a minute, or 0 for no limit.");
  const limit = typed ? Number(typed) : DEFAULT_LIMIT;
  const isTrusted = parseTrust(env.FLAKEPROOF_TRUST_PROXY?.trim().toLowerCase() || "0");
  const counts = new RateLimiterMemory({ points: limit, duration: MINUTE / SECOND });

  return async (request) => {
    if (limit === 0) return null;
    const address = parseAddress(proxyAddr(request, isTrusted)) ?? parseAddress(request.socket.remoteAddress);
    if (!address || (!typed && address.range() === "loopback")) return null;
    // One IPv6 client has a whole /64 to choose from.
    const client = address.toByteArray().slice(0, 8).join(".");
    try {
      await counts.consume(client);
      return null;
    } catch (refusal) {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      return { limit, retryAfterSeconds: Math.max(1, Math.ceil(refusal.msBeforeNext / SECOND)) };
    }
  };
}

/** Some proxies add the client's port. */
function parseAddress(text = "") {
  const bare = /^\[(.+)\](?::\d+)?$/.exec(text)?.[1] ?? /^([\d.]+):\d+$/.exec(text)?.[1] ?? text;
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : null;
}

/** `true` is one proxy and not all of them, as a client can write what it likes at the start of X-Forwarded-For. */
function parseTrust(typed: string): (address: string, hop: number) => boolean {
  const proxies = typed === "true" ? 1 : typed === "false" ? 0 : /^\d+$/.test(typed) ? Number(typed) : null;
  if (proxies !== null) return (_, hop) => hop < proxies;
  try {
    return proxyAddr.compile(typed.split(/[\s,]+/));
  } catch (cause) {
    throw new Problem(
      "bad-config",
      "FLAKEPROOF_TRUST_PROXY must be the number of proxies before the server, or their addresses, as in 10.0.0.0/8.",
      { cause },
    );
  }
}
