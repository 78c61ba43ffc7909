import { withQuery } from "@/lib/contracts/links";
import { literalPattern } from "@/lib/base/pattern";
import { withoutLabels } from "../run/test-identity";

/** The only bucket that Kettle copies to BigQuery, and so the only one that Triage shows, under either of its names. */
export const KETTLE_BUCKET = /\bkubernetes-(ci-logs|jenkins)\b/;

const TRIAGE = "https://storage.googleapis.com/k8s-triage/index.html";

export const triageTestUrl = (test: string): string =>
  withQuery(TRIAGE, { pr: 1, test: literalPattern(withoutLabels(test)) });

/** Searches for the title's longest piece that is in the message word for word. */
export function triageErrorUrl(title: string, message: string): string | null {
  const pieces = title.split(/<\w+>|\*|\bN\b|…|: | \(in /).map((piece) => piece.trim());
  const [longest] = pieces
    .filter((piece) => piece.length > 8 && message.includes(piece))
    .sort((a, b) => b.length - a.length);
  return longest ? withQuery(TRIAGE, { pr: 1, text: literalPattern(longest) }) : null;
}

/** TestGrid keeps its options after the # too. */
export const testgridTestUrl = (tab: string, test: string): string =>
  `${tab}&include-filter-by-regex=${encodeURIComponent(literalPattern(withoutLabels(test)))}`;
