import { shorten } from "@/lib/base/text";
import { faultAt, hasNoSubject, soundsWrong, statesFault } from "../wording";

/** Gives a part of a title as it is in the error's ID, with a mask for each value that was taken out. */
type Masked = (text: string) => string;

/** A link that says only that something failed, or by which means. */
const EMPTY_LINK =
  /^(?:(?:rpc |internal |fatal |unexpected |with |got )?err(?:or)?(?: occurred| from server.*| response from daemon)?|failed|connect|read|write|std(?:err|out)|body|(?:dial|read|write) (?:tcp|udp|unix)(?: \S+)?|(?:Get|Post|Put|Patch|Delete|Head|Request) "?(?:<url>|\S*\.svc\b)\S*)$/i;
const EXIT = /^exit status \w+$/;
const STOCK_LEAD = /(?<=: )(?:timed out waiting for the condition[,:] |code = \w+ desc = )/g;
const SENTENCE_END = /(?<=[\w"')\]\ue100-\uf8ff])\. +(?=[A-Z])/;
/** A link that is cut shorter than this no longer says anything. */
export const LEAST_LINK = 28;
const GAP = ": …: ";

/** The start of a text, cut between words where that loses little. */
export function startOf(text: string, length: number, masked: Masked): string {
  if (masked(text).length <= length) return text;
  let start = shorten(text, length);
  while (masked(start).length > length) start = shorten(start, start.length - 1);
  return start.replace(/[\s,;:]+\S{0,15}…$/, "…");
}

/** Shortens one clause. Its asides and long names go first, and then the words between its subject and its fault. */
function squeeze(clause: string, length: number, masked: Masked): string {
  let text = clause;
  for (const [pattern, short] of [
    [/ \((?=[^()]* )[^()]{12,}\)/g, (aside: string) => (statesFault(aside) ? aside : "")],
    [/[^\s"']{40,}/g, (name: string) => shorten(name, 30)],
    [/, [^,]+(?:, [^,]+){2,}/, (list: string) => (statesFault(list) ? list : ", …")],
  ] as const) {
    if (masked(text).length > length) text = text.replace(pattern, short);
  }
  const start = startOf(text, length, masked);
  const at = faultAt(text);
  if (start === text || at < 0 || at + LEAST_LINK / 2 < start.length) return start;
  const fault = startOf(text.slice(at), Math.floor(length * 0.6), masked);
  const subject = startOf(text.slice(0, at).trimEnd(), length - masked(fault).length - 1, masked);
  return `${subject} ${fault}`;
}

/** A message's sentences up to the first that states a fault. Later ones mostly give advice or context. */
function leadingSentences(text: string): string {
  const sentences = text.split(SENTENCE_END);
  const telling = sentences.findIndex(statesFault);
  const count = sentences.findIndex((_, index) => sentences.slice(0, index + 1).join(". ").length > 40);
  return sentences.slice(0, Math.max(telling, count) + 1).join(": ") || text;
}

/** A colon in brackets, or before a value, is no link. */
function linksOf(chain: string, masked: Masked): string[] {
  const links: string[] = [];
  for (const part of chain.split(/(?:[:;]|, err(?:or)?:) (?![^()]*\))/)) {
    const isValue = links.length > 0 && /^["'…]/.test(masked(part));
    links.push(isValue ? `${links.pop()}: ${part}` : part);
  }
  return links;
}

const isList = (link: string) => link.length > 80 && link.split(", ").length > 3 && !statesFault(link.split(", ")[0]!);

/** How much a link tells of the cause. A chain starts with what was being done, and ends with why that failed. */
function worthOf(link: string, isFirst: boolean, isLast: boolean): number {
  const kind = hasNoSubject(link) ? 2 : statesFault(link) ? 4 : soundsWrong(link) ? 1.5 : 1;
  const namesSubject = /"[^"\s]+"/.test(link);
  return kind + Number(namesSubject) + 2.6 * Number(isFirst) + 2 * Number(isLast);
}

/** Shortens a message to `length`. Of a chain such as "a: b: c", it keeps the links that tell the most, in their order. */
export function fit(text: string, length: number, masked: Masked): string {
  if (masked(text).length <= length) return text;
  const short = leadingSentences(text.replace(STOCK_LEAD, "")).replace(
    /\bhttps?:\/\/([\w.-]+)\/[^\s"']*[^\s"':]/g,
    "$1/…",
  );
  if (masked(short).length <= length) return short;
  const all = linksOf(short, masked);
  // A long list ends the chain, since its members differ from run to run.
  const listAt = all.findIndex((link, index) => index > 0 && isList(link));
  const telling = all
    .slice(0, listAt < 0 ? undefined : listAt)
    .filter(
      (link, index, rest) => !EMPTY_LINK.test(masked(link)) && rest.map(masked).lastIndexOf(masked(link)) === index,
    );
  // How a command ended is worth keeping only where nothing says why.
  if (telling.some(statesFault) && EXIT.test(masked(telling.at(-1)!))) telling.pop();
  const links = telling.length > 0 ? telling : all;
  const ranked = links
    .map((link, index) => ({ index, worth: worthOf(masked(link), index === 0, index === links.length - 1) }))
    .sort((a, b) => b.worth - a.worth || b.index - a.index);

  const kept = new Map<number, string>();
  const joined = () =>
    links
      .flatMap((_, index) => kept.get(index) ?? (kept.has(index - 1) && index < Math.max(...kept.keys()) ? "…" : []))
      .join(": ");
  for (const [rank, { index, worth }] of ranked.entries()) {
    const link = links[index]!;
    const used = masked(joined()).length;
    kept.set(index, link);
    // The link that tells most leaves room for the next, so that the title still says what it is about.
    const reserved =
      rank === 0 && ranked[1] ? Math.min(masked(links[ranked[1].index]!).length + GAP.length, length / 3) : 0;
    if (masked(joined()).length + reserved <= length) continue;
    const room = Math.floor(length - reserved - (rank === 0 ? 0 : used + GAP.length));
    if (rank === 0 || (room >= LEAST_LINK && worth > 2)) kept.set(index, squeeze(link, room, masked));
    else kept.delete(index);
  }
  return joined();
}
