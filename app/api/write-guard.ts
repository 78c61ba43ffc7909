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
