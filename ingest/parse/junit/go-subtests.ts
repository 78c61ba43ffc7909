import { goTestLines, hasCrashed, isUnfinished } from "@/lib/domain/failure/victims";
import type { JUnitCase } from "../junit-case";

/** Go's own words for a subtest that failed its parent's `t`, under which the reason is then printed. */
const FAILED_PARENT = /subtest may have called FailNow on a parent test$/;

const textOf = ({ message }: JUnitCase) => message ?? "";
const isSilent = (test: JUnitCase) => goTestLines(textOf(test)).every((line) => FAILED_PARENT.test(line));
const keyOf = ({ classname, name }: JUnitCase) => `${classname}\n${name}`;

/** gotestsum reports a package that died outside any test as `TestMain`. */
export const isCrash = (test: JUnitCase): boolean => test.name === "TestMain" || hasCrashed(textOf(test));

/** The keys of a subtest's parent, its grandparent and so on. */
function* ancestorsOf({ classname, name }: JUnitCase): Generator<string> {
  for (let end = name.lastIndexOf("/"); end > 0; end = name.lastIndexOf("/", end - 1))
    yield `${classname}\n${name.slice(0, end)}`;
}

/** Go fails a test whenever one of its subtests fails, and prints the reason under only one of them: the subtest or,
 * for a panic, the outermost test. Gives the text that each silent failure should have, so that they are one error. */
export function explainSubtests(failures: readonly JUnitCase[]): Map<JUnitCase, string> {
  const subtests = failures.filter(({ name }) => name.includes("/"));
  if (subtests.length === 0) return new Map();
  const failed = new Map(failures.map((test) => [keyOf(test), test]));
  const hasCrash = failures.some(isCrash);
  /** What a subtest that printed no reason has for one, unless it only was under way at a crash. */
  function standInFor(test: JUnitCase, ancestors: string[]): string | undefined {
    if (goTestLines(textOf(test)).some((line) => FAILED_PARENT.test(line)))
      return textOf(ancestors.map((key) => failed.get(key)!).find((parent) => !isSilent(parent)) ?? test);
    return hasCrash && isUnfinished(textOf(test)) ? undefined : `${test.name} failed and printed nothing`;
  }
  const panics = new Map(
    failures.flatMap((test) => (/^panic: /m.test(test.message ?? "") ? [[keyOf(test), test.message!] as const] : [])),
  );
  const reasons = new Map<string, string>();
  const offer = (key: string, reason: string) => reasons.has(key) || reasons.set(key, reason);
  const deepestFirst = (a: JUnitCase, b: JUnitCase) => b.name.length - a.name.length;

  for (const test of [...subtests.filter((test) => !isSilent(test)), ...subtests.filter(isSilent).sort(deepestFirst)]) {
    const ancestors = [...ancestorsOf(test)].filter((key) => failed.has(key));
    if (ancestors.length === 0) continue;
    const reason = isSilent(test)
      ? (reasons.get(keyOf(test)) ?? panics.get(ancestors.at(-1)!) ?? standInFor(test, ancestors))
      : test.message!;
    if (reason) for (const key of [keyOf(test), ...ancestors]) offer(key, reason);
  }
  return new Map(
    failures.flatMap((test) => (isSilent(test) && reasons.has(keyOf(test)) ? [[test, reasons.get(keyOf(test))!]] : [])),
  );
}
