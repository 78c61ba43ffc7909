import { hash } from "node:crypto";
import { toIso } from "@/lib/base/time";
import { FEED_PATH, withQuery } from "@/lib/contracts/links";
import { titleOf } from "../words/news-words";
import type { Feed } from "@/lib/reports/news/feed";
import { xmlText } from "../xml";

/** A UUID of version 8 (RFC 9562), so that an ID outlives a move to another address. */
function urnOf(...names: unknown[]): string {
  const hex = hash("sha256", JSON.stringify(names));
  return `urn:uuid:${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 30)}`;
}

/** The feed as RFC 4287 has it. Without `base`, its links are relative to the feed's own address. */
export function feedAsAtom({ startedAt, notices, group }: Feed, base = "."): string {
  const link = (rel: string, path: string) => `<link rel="${rel}" href="${xmlText(base + path)}"/>`;
  const entries = notices.flatMap(({ id, toldAt, news }) => [
    "<entry>",
    `  <id>${urnOf("entry", id)}</id>`,
    `  <title>${xmlText(titleOf(news))}</title>`,
    `  <updated>${toIso(toldAt)}</updated>`,
    `  <category term="${news.kind}"/>`,
    `  ${link("alternate", news.path)}`,
    `  <content type="text">${xmlText(news.detail)}</content>`,
    "</entry>",
  ]);
  return [
    '<?xml version="1.0" encoding="utf-8"?>',
    '<feed xmlns="http://www.w3.org/2005/Atom">',
    `<id>${urnOf("feed", startedAt, ...(group ? [group] : []))}</id>`,
    `<title>flakeproof${group ? `: ${xmlText(group)}` : ""}</title>`,
    "<subtitle>Jobs that start failing or recover, outages, tests that get worse, and errors that are new, gone or back</subtitle>",
    `<updated>${toIso(notices[0]?.toldAt ?? startedAt)}</updated>`,
    "<author><name>flakeproof</name></author>",
    link("self", withQuery(FEED_PATH, { group })),
    link("alternate", withQuery("/", { group })),
    ...entries,
    "</feed>\n",
  ].join("\n");
}
