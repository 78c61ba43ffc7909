import { formatInterval, formatPercent, formatShare } from "@/lib/base/format";
import type { Context } from "@/lib/config/context";
import type { Variants } from "@/lib/contracts/explore";
import { variantsInWords } from "../words/variant-words";
import { markdownDocument, markdownTable, markdownText, warningsOf } from "./markdown";

type Rated = Omit<NonNullable<Variants["matrix"]>["cells"][number], "row" | "column">;

const rateTable = (head: string, rows: readonly (Rated & { value: string })[]) =>
  markdownTable(
    [markdownText(head), "Passed:", "Rate:", "Likely:"],
    rows.map(({ value, rate, interval, ...counts }) => [
      markdownText(value),
      ...(interval ? [formatShare(counts), formatPercent(rate!), formatInterval(interval)] : ["no runs", "", ""]),
    ]),
  );

export function variantsAsMarkdown(_context: Context, variants: Variants): string {
  const { labels, matrix } = variants;
  return markdownDocument(
    "## Variants",
    warningsOf(variants),
    markdownText(variantsInWords(labels).join(" ")),
    ...labels.map(({ label, unit, values }) => rateTable(`${label} (${unit})`, values)),
    matrix &&
      rateTable(
        `${matrix.rows}, ${matrix.columns} (${matrix.unit})`,
        matrix.cells
          .map((cell) => ({ ...cell, value: `${cell.row}, ${cell.column}` }))
          .sort((a, b) => (a.value < b.value ? -1 : 1)),
      ),
  );
}
