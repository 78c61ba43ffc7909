import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { readReports } from "@/ingest/parse/junit";
import { groupBy } from "@/lib/base/collections";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { holdsTerms } from "@/lib/domain/failure/matching";
import { sharedTitle } from "@/lib/domain/failure/title/template";
import { nameHashOf } from "@/lib/domain/run/test-identity";
import { areOneAssertion, findSuccessions, placeKeyOf, rootsOf, type Titles } from "@/lib/judge/life/edits";

/** A real failure, with the issue that it belongs in and the words that a good title holds, if any would name it. */
export interface LabelledFailure {
  /** Where it was published, starting with the repository. */
  source: string;
  test: string;
  message: string;
  text: string;
  group: string;
  keyword: string | null;
}

export interface FiledFailure extends Pick<LabelledFailure, "group" | "keyword"> {
  errorId: string;
  title: string;
}

export const GROUPING_TARGETS = { precision: 0.95, recall: 0.9, titles: 0.9 };

export const readLabelled = (file: string): LabelledFailure[] =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as LabelledFailure);

const escaped = (text: string) => text.replace(/[&<>"\n\t]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Passes each failure through the JUnit parser and the rules, as an upload does, and then follows edits of its test.
 * The failures of one repository count as one branch's, in the order given. */
export async function fileFailures(failures: readonly LabelledFailure[], followsEdits = true): Promise<FiledFailure[]> {
  const titles = new Map<string, Titles>();
  const filed = [];
  for (const [at, { source, test, message, text, group, keyword }] of failures.entries()) {
    const xml = `<testsuite><testcase name="${escaped(test)}"><failure message="${escaped(message)}">${escaped(text)}</failure></testcase></testsuite>`;
    const bytes = Buffer.from(xml);
    const [report] = await readReports([
      { path: "junit.xml", size: bytes.length, read: (consume) => consume(Readable.from([bytes])) },
    ]);
    const [stored] = report!.cases;
    const label = labelFailure(stored!.message ?? "", stored!.name);
    const place = { testId: nameHashOf(stored!.name), branch: source.split(/[#@]/)[0]!, pull: null, at };
    titles.set(label.id, { masked: label.title, shared: sharedTitle(titles.get(label.id)?.shared, label) });
    filed.push({ group, keyword, errorId: label.id, placeKey: placeKeyOf(label.title), ...place });
  }
  const placed = groupBy(
    followsEdits ? filed.filter(({ placeKey }) => placeKey !== null) : [],
    ({ placeKey }) => placeKey,
  );
  const successions = [...placed.values()].flatMap(findSuccessions);
  const roots = rootsOf(successions.filter(([one, other]) => areOneAssertion(titles.get(one)!, titles.get(other)!)));
  return filed.map(({ group, keyword, errorId: own }) => {
    const errorId = roots.get(own) ?? own;
    return { group, keyword, errorId, title: titles.get(errorId)!.shared };
  });
}

/** B-cubed precision and recall (Bagga and Baldwin 1998): for each failure, the share of its error that belongs with it,
 * and the share of what belongs with it that is in its error. `titles` is the share of failures with a keyword whose
 * title holds all of it. */
export function scoreGrouping(filed: readonly FiledFailure[]): typeof GROUPING_TARGETS {
  const [errors, groups] = [groupBy(filed, ({ errorId }) => errorId), groupBy(filed, ({ group }) => group)];
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const together = ({ errorId, group }: FiledFailure) =>
    errors.get(errorId)!.filter((other) => other.group === group).length;
  const named = filed.flatMap(({ keyword, title }) => (keyword ? [Number(holdsTerms(title, keyword.split(" ")))] : []));
  return {
    precision: mean(filed.map((failure) => together(failure) / errors.get(failure.errorId)!.length)),
    recall: mean(filed.map((failure) => together(failure) / groups.get(failure.group)!.length)),
    titles: mean(named),
  };
}
