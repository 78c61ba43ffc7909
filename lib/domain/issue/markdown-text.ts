import { distinct } from "@/lib/base/collections";

/** Templates carry examples in HTML comments, which nobody sees and GitHub does not act on. */
export const visibleText = (markdown: string): string => markdown.replace(/<!--[^]*?(?:-->|$)/g, "");

/** Parts the fenced blocks, also those inside a quotation, from the rest. */
export function splitFences(markdown: string): { prose: string; blocks: string[] } {
  const prose: string[] = [];
  const blocks: string[][] = [];
  let open: { fence: string; isQuoted: boolean } | null = null;
  for (const line of markdown.split(/\r\n?|\n/)) {
    const unquoted = line.replace(/^(?: ?>)+ ?/, "");
    const [, fence, rest = ""] = /^\s*(`{3,}|~{3,})([^]*)/.exec(unquoted) ?? [];
    if (open && fence?.startsWith(open.fence)) {
      open = null;
    } else if (open) {
      blocks.at(-1)!.push(open.isQuoted ? unquoted : line);
    } else if (fence && !rest.includes("`")) {
      open = { fence, isQuoted: unquoted !== line };
      blocks.push([]);
    } else {
      prose.push(line);
    }
  }
  return { prose: prose.join("\n"), blocks: blocks.map((lines) => lines.join("\n")) };
}

export function linksIn(text: string): URL[] {
  const typed = [...text.matchAll(/https?:\/\/(?:(?!\]\()[^\s<>"`])+/g)].map(([link]) => withoutPunctuation(link));
  return distinct(typed).flatMap((link) => URL.parse(link.replaceAll("&amp;", "&")) ?? []);
}

/** A link ends before the bracket that closes around it, and before the punctuation of its sentence. */
function withoutPunctuation(link: string): string {
  let [end, depth] = [0, 0];
  for (; end < link.length; end++) {
    if (link[end] === "(") depth++;
    if (link[end] === ")" && --depth < 0) return link.slice(0, end);
  }
  while (".,;:!".includes(link[end - 1]!)) end--;
  return link.slice(0, end);
}

/** An error's ID is the same on every flakeproof site, so the link's host does not matter. */
export const errorIdsIn = (links: readonly URL[]): string[] =>
  distinct(links.flatMap(({ pathname }) => /\/errors\/([0-9a-f]{12})(?:\/|$)/.exec(pathname)?.[1] ?? []));
