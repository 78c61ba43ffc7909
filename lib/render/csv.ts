import { stringify } from "csv-stringify/sync";
import type { Breakdown } from "@/lib/contracts/breakdown";
import type { Rate } from "@/lib/contracts/common";
import type { Comparison } from "@/lib/contracts/comparison";

/** A spreadsheet holds 32,767 characters in a cell. */
const MAX_CELL = 32_000;
/** What a spreadsheet would run as a formula, or turn into a number or a date: a build ID, a commit like 1234e56, 12-2. */
const NOT_KEPT_AS_TEXT = /^\s*[=+\-@＝＋－＠]|^[\t\r]|^\s*[\d.,:/-]+(?:e\d+)?\s*$/i;

const isNested = (value: unknown): value is object =>
  Array.isArray(value) ? value.some(isNested) : typeof value === "object" && value !== null;

/** A field within a field is named by its path, as in `before.hits=2`. */
const pairsOf = (fields: object, path = ""): string[] =>
  Object.entries(fields).flatMap(([key, value]) =>
    isNested(value) ? pairsOf(value, `${path}${key}.`) : `${path}${key}=${value ?? ""}`,
  );

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(typeof value[0] === "object" ? "; " : " ");
  if (typeof value !== "object" || value === null) return String(value);
  return pairsOf(value).join(" ");
}

function cellOf(value: unknown): string | number | null {
  if (value === null || value === undefined || typeof value === "number") return value ?? null;
  const text = textOf(value);
  return (NOT_KEPT_AS_TEXT.test(text) ? `'${text}` : text).slice(0, MAX_CELL).replace(/\p{Surrogate}$/u, "");
}

/** One line for each row, under the rows' keys. The byte-order mark tells Excel that it is UTF-8. */
export function toCsv(rows: readonly object[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = rows.map((row) => columns.map((column) => cellOf((row as Record<string, unknown>)[column])));
  // All text is quoted, so that a spreadsheet which splits at semicolons cannot start a cell inside it.
  return stringify([columns, ...lines], { bom: true, record_delimiter: "windows", quoted_string: true });
}

function sideColumns(side: string, { passed, failed, rate, interval }: Rate) {
  const figures = { Passed: passed, Failed: failed, Rate: rate, Low: interval?.[0], High: interval?.[1] };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [side + name, value]));
}

export function comparisonRow({
  job,
  synthetic,
  verdict,
  before,
  after,
  evidence,
  greensNeeded,
  summary,
}: Comparison & { job?: string; synthetic?: boolean }): object {
  return {
    job,
    verdict,
    ...sideColumns("before", before),
    ...sideColumns("after", after),
    ...evidence,
    greensNeeded,
    summary,
    synthetic,
  };
}

export function breakdownRows({ job, errors, tests }: Breakdown): object[] {
  return Object.entries({ error: errors, test: tests }).flatMap(([kind, rows]) =>
    rows.map(({ id, title, before, after, trend }) => ({
      job,
      kind,
      id,
      title,
      trend,
      beforeHit: before.hit,
      beforeRuns: before.runs,
      afterHit: after.hit,
      afterRuns: after.runs,
    })),
  );
}
