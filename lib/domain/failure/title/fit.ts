import { shorten } from "@/lib/base/text";

type Measure = (text: string) => number;

const EMPTY_LINK = /^(?:(?:rpc |internal |fatal )?error(?: occurred)?|failed)$/i;
const STOCK_LEAD = /(?<=: )timed out waiting for the condition[,:] /;

/** The start of a text, cut between words where that loses little. */
export function startOf(text: string, length: number, measure: Measure): string {
  if (measure(text) <= length) return text;
  let start = shorten(text, length);
  while (measure(start) > length) start = shorten(start, start.length - 1);
  return start.replace(/[\s,;:]+\S{0,15}…$/, "…");
}

/** A chain's links, less those that say only that something failed. A colon in brackets or before a value is no link. */
function linksOf(text: string): string[] {
  const links = text.split(/: (?![^()]*\))(?!["'\ue100-\uf8ff])/);
  return links.filter((link, index) => index === links.length - 1 || !EMPTY_LINK.test(link));
}

/** Shortens a message to `length`, giving up first what says least: later sentences, URLs' paths, lists and the middle of a chain.
 * A chain such as "a: b: c" starts with what was being done and ends with why it failed. */
export function fit(text: string, length: number, measure: Measure): string {
  if (measure(text) <= length) return text;
  const sentence = /^.{40,}?[a-z"')](?=\. +[A-Z])/.exec(text)?.[0] ?? text;
  const links = linksOf(sentence.replace(STOCK_LEAD, "").replace(/\bhttps?:\/\/([\w.-]+)\/[^\s"']*[^\s"':]/g, "$1/…"));
  const listAt = links.findIndex((link, index) => index > 0 && link.length > 80 && link.split(", ").length > 3);
  const [first = "", ...rest] = listAt < 0 ? links : [...links.slice(0, listAt), "…"];
  const joined = (kept: string[]) => [first, ...(kept.length < rest.length ? ["…"] : []), ...kept].join(": ");
  for (let dropped = 0; dropped < rest.length; dropped++) {
    if (measure(joined(rest.slice(dropped))) <= length) return joined(rest.slice(dropped));
  }
  const last = rest.at(-1);
  if (last === undefined) return startOf(first, length, measure);
  const head = startOf(first, Math.max(length / 2, length - measure(last) - 2) | 0, measure);
  return `${head}: ${startOf(last, length - measure(head) - 2, measure)}`;
}
