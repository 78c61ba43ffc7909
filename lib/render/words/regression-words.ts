import { formatPart, formatPercent, plural } from "@/lib/base/format";
import type { Regression } from "@/lib/contracts/regressions";

const countTests = ({ tests, moreTests }: Regression) => tests.length + moreTests;

/** `hasBefore` is whether any run is old enough to compare the last week with. */
export function regressionsInWords(items: readonly Regression[], hasBefore: boolean): string {
  if (!hasBefore) return "It takes more than 7 days of runs to tell whether a test got worse.";
  const tests = items.reduce((sum, item) => sum + countTests(item), 0);
  if (tests === 0) return "No test is shown to have got worse in the last 7 days.";
  const sets =
    tests === items.length
      ? ""
      : items.length === 1
        ? ", in the same runs"
        : `, in ${items.length} sets that fail together`;
  return `${plural(tests, "test")} got worse in the last 7 days${sets}.`;
}

const shareInWords = ({ failed, runs }: Regression["recent"]) =>
  `${formatPart(failed, runs)} (${formatPercent(failed / runs)})`;

export const riseInWords = ({ before, recent }: Regression): string =>
  `It failed ${shareInWords(recent)} in the last 7 days, and ${shareInWords(before)} in the 14 before.`;

export const companyInWords = (item: Regression): string =>
  countTests(item) > 1
    ? `${plural(countTests(item) - 1, "other test fails", "other tests fail")} in the same runs.`
    : "";
