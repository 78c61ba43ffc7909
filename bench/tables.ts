import type { Row } from "./row";

const tableOf = (headings: string[], lines: string[][]) =>
  [headings, headings.map(() => "---"), ...lines]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

/** The rows as Markdown, and under them the pages' figures, if any were measured. */
export function tablesOf(rows: readonly Row[]): string {
  const results = tableOf(
    ["Work", "Measured", "Baseline", "Target", "Result"],
    rows.map(({ work, measured, baseline, target, met }) => [
      work,
      measured,
      baseline,
      target,
      met ? "met" : "**missed**",
    ]),
  );
  const columns = rows.flatMap(({ column }) => column ?? []);
  if (columns.length === 0) return results;
  const pages = tableOf(
    ["Page, in ms", ...columns.map(({ heading }) => heading)],
    Object.keys(columns[0]!.cells).map((page) => [page, ...columns.map(({ cells }) => cells[page] ?? "")]),
  );
  return `${results}\n\n${pages}`;
}
