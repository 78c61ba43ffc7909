import { groupBy } from "@/lib/base/collections";
import { ISSUE_REASONS, isLinking, type ErrorLink, type IssueReason, type Numbered } from "./issue";

/** One way in which an issue points at an error. */
export type Sign =
  | "config"
  | "page"
  /** A Triage link's patterns match a failure from before the issue was closed. */
  | "triage"
  /** That link also has a pattern for the test; and the error also fails tests that it leaves out. */
  | "triage-test"
  | "other-tests"
  /** A Triage link matches only later failures, or says too little. */
  | "similar-triage"
  | "run"
  | "text"
  | "test";

export interface SignedIssue extends Numbered {
  /** By error ID. */
  signs: Record<string, Sign[]>;
}

/** An alternation can name two or three errors on purpose. A pattern that matches more is a search, not a name. */
const MOST_ERRORS_OF_A_PATTERN = 3;
const MOST_SUGGESTIONS = 5;

/** Decides which errors each issue is linked to, and which it only suggests. Any doubt makes a link a suggestion. */
export function decideLinks(issues: readonly SignedIssue[]): ErrorLink[] {
  const pairsOf = issues.map(({ repo, number, signs: byError }) => {
    const all = Object.entries(byError).map(([errorId, signs]) => ({ repo, number, errorId, signs }));
    const matched = all.filter(({ signs }) => signs.includes("triage")).length;
    const namesItsError = all.some(({ signs }) => signs.includes("config") || signs.includes("page"));
    return all.map((pair) => ({ ...pair, matched, namesItsError }));
  });
  const byTriage = groupBy(
    pairsOf.flat().filter(({ signs }) => signs.includes("triage")),
    ({ errorId }) => errorId,
  );

  function trustsTriage({ errorId, signs, matched, namesItsError }: (typeof pairsOf)[number][number]): boolean {
    // "File an issue" adds a Triage link beside the page's, and it must not draw other errors in.
    if (namesItsError) return false;
    if (matched > MOST_ERRORS_OF_A_PATTERN && !signs.includes("run")) return false;
    // Two issues with one text, of which one also names a test, are two causes.
    const others = byTriage.get(errorId)!.filter((other) => other.signs !== signs);
    if (signs.includes("triage-test")) return !signs.includes("other-tests") || others.length === 0;
    const isTaken = others.some((other) => other.signs.includes("triage-test") && !other.signs.includes("other-tests"));
    return !isTaken || matched === 1;
  }

  return pairsOf.flatMap((pairs) => {
    const links = pairs
      .flatMap((pair) => {
        const { repo, number, errorId, signs } = pair;
        const isDoubted = signs.includes("triage") && !trustsTriage(pair);
        const held = signs.map((sign) => (isDoubted && sign === "triage" ? "similar-triage" : sign));
        const reasons: IssueReason[] = ISSUE_REASONS.filter((reason) => held.includes(reason));
        return reasons[0] ? { link: { repo, number, errorId, reason: reasons[0] }, count: reasons.length } : [];
      })
      .sort((a, b) => b.count - a.count || rankOf(a.link.reason) - rankOf(b.link.reason))
      .map(({ link }) => link);
    const suggestions = links.filter(({ reason }) => !isLinking(reason));
    return [...links.filter(({ reason }) => isLinking(reason)), ...suggestions.slice(0, MOST_SUGGESTIONS)];
  });
}

export const rankOf = (reason: IssueReason): number => ISSUE_REASONS.indexOf(reason);
