import { KIB, LIMITS } from "@/lib/base/limits";
import { Problem } from "@/lib/base/problem";

interface Arrival {
  size: number;
  refuse(why: Problem): void;
}

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofBodies?: { arriving: Set<Arrival>; size: number } };
const bodies = (shared.flakeproofBodies ??= { arriving: new Set<Arrival>(), size: 0 });

function hungUp(cause: unknown): never {
  throw new Problem("bad-input", "The body stopped before its end. Send it again.", { cause });
}

/** A request's body as text. Reading stops as soon as it is known to be over the limit.
 *
 * A webhook's signature can only be checked at its end, so anyone can make the server hold a body. When they hold too
 * much in all, the largest is refused, which leaves room for GitHub's small ones. */
export async function readBody({ headers, body }: Request, limit: number): Promise<string> {
  const tooLarge = () => new Problem("over-limit", `The body is over the limit of ${limit / KIB} KiB.`);
  if (Number(headers.get("content-length")) > limit) throw tooLarge();
  if (!body) return "";
  const reader = body.getReader();
  const chunks: Uint8Array[] = [];
  let refusal: Problem | undefined;
  const forget = () => bodies.arriving.delete(arrival) && (bodies.size -= arrival.size);
  const arrival: Arrival = {
    size: 0,
    refuse(why) {
      refusal = why;
      forget();
      // Cancelling ends a read that is waiting for a silent client.
      reader.cancel().catch(() => {});
    },
  };
  bodies.arriving.add(arrival);
  try {
    for (let next; !(next = await reader.read().catch(hungUp)).done && !refusal;) {
      chunks.push(next.value);
      arrival.size += next.value.length;
      bodies.size += next.value.length;
      if (arrival.size > limit) arrival.refuse(tooLarge());
      while (bodies.size > LIMITS.bufferedBodyBytes) {
        const largest = [...bodies.arriving].reduce((a, b) => (b.size > a.size ? b : a));
        largest.refuse(new Problem("busy", "The server is receiving too many large requests. Try again shortly."));
      }
    }
    if (refusal) throw refusal;
    return new TextDecoder().decode(Buffer.concat(chunks));
  } finally {
    forget();
  }
}
