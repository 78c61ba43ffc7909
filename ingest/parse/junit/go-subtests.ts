import type { JUnitCase } from "../junit-case";

/** Any line but those that `go test` and its converters write around every test. */
const OWN_LINE = /^[ \t]*(?!=== [A-Z]+ |--- (?:FAIL|PASS|SKIP): |Failed$|FAIL\b)\S/m;

const isSilent = ({ message }: JUnitCase) => !OWN_LINE.test(message ?? "");
const keyOf = ({ classname, name }: JUnitCase) => `${classname}\n${name}`;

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
  const failed = new Set(failures.map(keyOf));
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
      ? (reasons.get(keyOf(test)) ?? panics.get(ancestors.at(-1)!) ?? `${test.name} failed and printed nothing`)
      : test.message!;
    for (const key of [keyOf(test), ...ancestors]) offer(key, reason);
  }
  return new Map(
    failures.flatMap((test) => (isSilent(test) && reasons.has(keyOf(test)) ? [[test, reasons.get(keyOf(test))!]] : [])),
  );
}
