import { groupBy } from "@/lib/base/collections";

/** One row for the errors that one issue links, in the place of the first of them. */
export function rowsByIssue<Error extends { id: string; issue: string | null }>(errors: readonly Error[]) {
  return [...groupBy(errors, ({ id, issue }) => issue ?? id).values()].map(([first, ...sameIssue]) => ({
    ...first!,
    sameIssue,
  }));
}
