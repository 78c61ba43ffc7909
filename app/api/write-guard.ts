import { hash, timingSafeEqual } from "node:crypto";
import { Problem } from "@/lib/base/problem";

export function requireToken(request: Request): void {
  const token = process.env.FLAKEPROOF_TOKEN?.trim();
  if (!token) throw new Problem("writing-off", "Writing is switched off. Start the server with FLAKEPROOF_TOKEN set.");
  const given = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  // Hashed first, since the comparison needs two values of one length.
  if (!timingSafeEqual(hash("sha256", given, "buffer"), hash("sha256", token, "buffer"))) {
    throw new Problem(
      "unauthorized",
      'The token is missing or wrong. Send "Authorization: Bearer" and the server\'s FLAKEPROOF_TOKEN.',
    );
  }
}

/** A request's body as text. Reading stops as soon as it is known to be over the limit. */
export async function readBody({ headers, body }: Request, limit: number): Promise<string> {
  const tooLarge = () => new Problem("over-limit", `The body is over the limit of ${limit / 1024} KiB.`);
  if (Number(headers.get("content-length")) > limit) throw tooLarge();
  let size = 0;
  const capped = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, output) => ((size += chunk.length) > limit ? output.error(tooLarge()) : output.enqueue(chunk)),
  });
  return new Response(body?.pipeThrough(capped)).text();
}
