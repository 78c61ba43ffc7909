import { oneLine } from "@/lib/base/text";
import { INCOMPLETE_WARNING, SYNTHETIC_WARNING } from "../words/sync-words";

/** Text that stays text in a GitHub comment: on one line, inside its cell, linking nothing and mentioning nobody. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/@|(?<!&)#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|\bwww(?=\.)/gi, "$&\u200b");
}

export const markdownLink = (text: string, url: string | null): string =>
  url
    ? `[${markdownText(text)}](${url.replace(/[()<>|\s]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`)})`
    : markdownText(text);

export const markdownCode = (text: string): string => `<code>${markdownText(text)}</code>`;

/** `cells` are Markdown already. A head that ends in a colon is that of a column of numbers. */
export function markdownTable(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  const rule = heads.map((head) => (head.endsWith(":") ? "--:" : "---"));
  return [heads.map((head) => head.replace(/:$/, "")), rule, ...rows].map(line).join("\n");
}

/** Joins the blocks that are there. Prow obeys a line that starts with a slash even inside a code fence, so none may. */
export function markdownDocument(...blocks: (string | false | null | undefined)[]): string {
  return blocks.filter(Boolean).join("\n\n").replace(/^\//gm, " /");
}

export const warningsOf = ({ synthetic, complete }: { synthetic?: boolean; complete?: boolean }): string =>
  markdownDocument(synthetic && `**${SYNTHETIC_WARNING}**`, complete === false && `**${INCOMPLETE_WARNING}**`);

/** Makes links to our own pages, or plain text where no address is known for them. */
export const linkerFor =
  (base: string | undefined) =>
  (text: string, path: string): string =>
    markdownLink(text, base ? base + path : null);

/** A summary that opens with its headline, if it has one. */
export const markdownSentence = ({ headline, summary }: { headline: string; summary: string }): string =>
  (headline && `**${markdownText(headline)}**`) + markdownText(summary.slice(headline.length));

/** Changes the paths of a document's links that start at `base`. Text from jobs cannot pass for a link, since its
 * brackets are escaped. */
export function mapLinks(markdown: string, base: string, change: (path: string) => string): string {
  const [first, ...rest] = markdown.split(`](${base}/`);
  return [first, ...rest.map((text) => `/${text}`.replace(/^[^)]*/, change))].join(`](${base}`);
}
