import { groupBy } from "@/lib/base/collections";

/** A title holds a place where its words alone say too little: a line of a file, or else a test's name. */
const PLACE = / \(at ([^:]+):\d+\)$| \(in .*\)$|(?<=^No reason given): .*$/;

/** What the titles of one error have in common before and after an edit of its test. `null` if it names no place. */
export function placeKeyOf(title: string): string | null {
  const place = PLACE.exec(title);
  return place && (place[1] ?? "");
}

/** The value that an assertion wanted, where libraries put it first and where they put it last. */
const WANTED =
  /\b(?:expected|want(?:ed)?):? ?(\S+?),? (?:but|got|actual|received|found)\b|(?:\bto (?:\w+ ){1,3}| == |\b(?:want(?:ed)?|expected):? )(\S+)$/i;
/** A value that was masked or cut, or that was measured and not written in the test. */
const UNFIXED = /…|\*|\bN\b|<[a-z]+>|\d{4}|\d\.\d/;

export interface Titles {
  /** With every value masked. */
  masked: string;
  /** With the values that all of the error's failures share. */
  shared: string;
}

/** Whether two errors may be one assertion before and after an edit. Their words must be the same but for the place, and
 * so must the value that they want, since a test's bare assertions differ in little else. */
export function areOneAssertion(one: Titles, other: Titles): boolean {
  const [wanted, otherWanted] = [one, other].map(({ shared }) => {
    const [, first, value = first] = WANTED.exec(shared.replace(PLACE, "")) ?? [];
    return value === undefined || UNFIXED.test(value) ? null : value;
  });
  return (
    one.masked.replace(PLACE, " $1") === other.masked.replace(PLACE, " $1") &&
    (wanted === null || otherWanted === null || wanted === otherWanted)
  );
}

export interface PlacedFailure {
  /** The error that its text alone gives. */
  errorId: string;
  /** That of its test's newest name. */
  testId: string;
  branch: string;
  pull: number | null;
  at: number;
}

/** When an error had reached a branch. A PR shows its own edit before the branch has it, so one PR's runs do not say. */
function arrivalOf(failures: readonly PlacedFailure[]): number {
  const { pull } = failures[0]!;
  return (failures.find((one) => one.pull === null || one.pull !== pull) ?? failures.at(-1)!).at;
}

/** The pairs of errors in which the second followed the first in one test, and the first was not seen again on any branch
 * that the second has reached. If they are one assertion, they are one error. The likeliest pairs come first. */
export function findSuccessions(failures: readonly PlacedFailure[]): [former: string, later: string][] {
  const oldestFirst = failures.toSorted((a, b) => a.at - b.at);
  const errors = new Map(
    [...groupBy(oldestFirst, ({ errorId }) => errorId)].map(([id, own]) => [
      id,
      { id, firstAt: own[0]!.at, lastAt: own.at(-1)!.at, onBranches: groupBy(own, ({ branch }) => branch) },
    ]),
  );
  const pairs = [...groupBy(oldestFirst, ({ testId }) => testId).values()].flatMap((ofTest) => {
    const own = [...new Set(ofTest.map(({ errorId }) => errors.get(errorId)!))];
    return own.flatMap((later) => own.flatMap((former) => (former.firstAt < later.firstAt ? { former, later } : [])));
  });
  return pairs
    .filter(({ former, later }) => {
      const shared = [...later.onBranches].filter(([branch]) => former.onBranches.has(branch));
      return (
        shared.length > 0 && shared.every(([branch, own]) => former.onBranches.get(branch)!.at(-1)!.at < arrivalOf(own))
      );
    })
    .sort((a, b) => b.former.lastAt - a.former.lastAt)
    .map(({ former, later }) => [former.id, later.id]);
}

/** For each error that followed another, the first of their line. */
export function rootsOf(successions: readonly (readonly [former: string, later: string])[]): Map<string, string> {
  const formerOf = new Map(successions.toReversed().map(([former, later]) => [later, former]));
  const rootOf = (id: string): string => (formerOf.has(id) ? rootOf(formerOf.get(id)!) : id);
  return new Map([...formerOf.keys()].map((id) => [id, rootOf(id)]));
}
