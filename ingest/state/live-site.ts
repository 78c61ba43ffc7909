import { randomUUID } from "node:crypto";
import { outboundFetch } from "@/lib/base/outbound";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { SECOND } from "@/lib/base/time";
import { retrying, type Patience } from "./requests";

const TIMEOUT = 20 * SECOND;

/** A file of a published site, or `null` if the site answers that it shows none. No answer is an error. */
export function readLiveFile(site: string, file: string, patience: Patience): Promise<string | null> {
  const address = `${site.replace(/\/+$/, "")}/${file}`;
  return retrying(async () => {
    try {
      // The query gets past those caches that heed it.
      const response = await outboundFetch(`${address}?${randomUUID()}`, {
        signal: AbortSignal.timeout(patience.transferTimeout ?? TIMEOUT),
      });
      const text = await response.text();
      if (response.status === 429 || response.status >= 500) throw new Error(`HTTP ${response.status}`);
      return response.ok ? text : null;
    } catch (cause) {
      const why = systemCodeOf(cause) ?? messageOf(cause);
      throw new Problem("source-unavailable", `${address} could not be read (${why}).`, { cause });
    }
  }, patience);
}

/** Every release's site, and its server, describes its API at this path. */
export async function hasDashboard(site: string, patience: Patience): Promise<boolean> {
  return /"title":\s*"[^"]*flakeproof/i.test((await readLiveFile(site, "api/v1/openapi.json", patience)) ?? "");
}
