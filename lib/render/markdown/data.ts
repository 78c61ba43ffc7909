import { distinct } from "@/lib/base/collections";
import { formatCount, formatShare } from "@/lib/base/format";
import { shorten, webUrl } from "@/lib/base/text";
import { markdownDocument, markdownLink, markdownTable, markdownText, warningsOf } from "./markdown";

const MOST = { rows: 50, columns: 10, characters: 160, listed: 5 };

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const headOf = (key: string) =>
  key[0]!.toUpperCase() + key.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** A value that fits one cell, or nothing. */
function cellOf(value: unknown, key = ""): string {
  const isUrl = /^(url|testgrid|\w+Url)$/.test(key);
  if (typeof value === "string")
    return isUrl ? markdownLink("link", webUrl(value) ?? null) : markdownText(shorten(value, MOST.characters));
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) {
    if (value.some((one) => typeof one === "object")) return "";
    const rest = value.length > MOST.listed ? `, and ${formatCount(value.length - MOST.listed)} more` : "";
    return (
      value
        .slice(0, MOST.listed)
        .map((one) => cellOf(one))
        .join(", ") + rest
    );
  }
  if (!isFields(value)) return "";
  if (typeof value.passed === "number" && typeof value.failed === "number")
    return `${formatShare({ passed: value.passed, failed: value.failed })} passed`;
  const pairs = Object.entries(value).filter(([, one]) => typeof one !== "object");
  return pairs.map(([key, one]) => `${markdownText(key)} ${cellOf(one, key)}`).join(", ");
}

function tableOf(rows: readonly Fields[]): string {
  const shown = rows.slice(0, MOST.rows);
  const keys = distinct(shown.flatMap(Object.keys))
    .filter((key) => shown.some((row) => cellOf(row[key])))
    .slice(0, MOST.columns);
  const cells = shown.map((row) => keys.map((key) => cellOf(row[key], key)));
  const rest = rows.length > shown.length && `And ${formatCount(rows.length - shown.length)} more.`;
  return markdownDocument(markdownTable(keys.map(headOf), cells), rest);
}

/** Any report, for those that have no Markdown of their own: its summary, its plain fields, and a table for each list. */
export function dataAsMarkdown(title: string, body: object): string {
  const { summary, synthetic, complete, nextCursor, ...fields } = body as Fields;
  const entries = Object.entries(fields);
  const lists = entries.flatMap(([key, rows]) =>
    Array.isArray(rows) && isFields(rows[0]) ? { key, rows: rows as Fields[] } : [],
  );
  const isSynthetic = synthetic === true || lists.some(({ rows }) => rows.some((row) => row.synthetic === true));
  const blocks = [
    typeof summary === "string" && markdownText(summary),
    entries.flatMap(([key, value]) => (cellOf(value) ? `- ${headOf(key)}: ${cellOf(value, key)}` : [])).join("\n"),
    ...lists.map(({ key, rows }) => (key === "items" ? "" : `### ${headOf(key)}\n\n`) + tableOf(rows)),
  ];
  return markdownDocument(
    `## ${markdownText(title)}`,
    warningsOf({ synthetic: isSynthetic, complete: complete !== false }),
    ...(blocks.some(Boolean) ? blocks : ["None."]),
    typeof nextCursor === "string" && moreInWords(nextCursor),
  );
}

export const moreInWords = (cursor: string): string => `There are more, from the cursor \`${cursor}\`.`;
