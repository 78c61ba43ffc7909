import { plural } from "@/lib/base/format";
import type { Pattern } from "@/lib/contracts/explore";

type Rows = Pattern["errors"];

export const sharedBy = ({ inRuns }: Rows[number]) => inRuns.filter(Boolean).length;

export function patternInWords(runs: number, errors: Rows, tests: Rows): string {
  const inAll = (rows: Rows) => rows.filter((row) => sharedBy(row) === runs).length;
  const all = runs === 2 ? "both runs" : `all ${runs} runs`;
  const sharedTests = inAll(tests) > 0 ? plural(inAll(tests), "failed test") : "no failed test";
  if (errors.length === 0) return "Nothing to compare: these runs record no failed test, and no log says why.";
  if (inAll(errors) > 0) return `A pattern: ${all} share ${plural(inAll(errors), "error")} and ${sharedTests}.`;
  if (sharedBy(errors[0]!) > 1)
    return `Partly: ${sharedBy(errors[0]!)} of the ${runs} runs share an error, but none is in all of them.`;
  return inAll(tests) > 0
    ? `Perhaps: ${all} share ${sharedTests}, but with different errors.`
    : "No pattern: no two of these runs share an error.";
}
