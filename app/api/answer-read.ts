import { hash } from "node:crypto";

/** Answers a read with its text, or with 304 if the client has it already. Next compresses it on its way out. */
export function answerRead(asked: Headers, text: string, type: string, extra: Record<string, string> = {}): Response {
  const tag = `"${hash("sha1", text, "base64url")}"`;
  // The tag is weak, so that it holds for every encoding.
  const caching = { "cache-control": "no-cache", vary: "Accept-Encoding", etag: `W/${tag}` };
  const held = asked.get("if-none-match");
  return held === "*" || held?.includes(tag)
    ? new Response(null, { status: 304, headers: caching })
    : new Response(text, { headers: { ...caching, ...extra, "content-type": type } });
}
