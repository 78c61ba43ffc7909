import { OWN, type CountedRun } from "./counted-runs";

/** A flake may take one test more than usual. One that takes over twice as many at once is something else. */
const WIDER = 2;

/** How a PR's failure differs from the flake whose words it has. */
export interface OtherTests {
  /** How many tests the error failed here. */
  tests: number;
  /** In how many of the PR's runs in a row it differed so. */
  times: number;
  /** It failed far more tests at once than the flake ever has. */
  isWider: boolean;
}

const testsOf = ({ failures }: CountedRun, id: string) =>
  new Set(failures.flatMap(({ errorId, testId }) => (errorId === id ? (testId ?? []) : [])));

/** A bug can fail tests with the words of a flake. It shows by failing many more at once, or by failing again and again
 * a test that the flake has spared. `inRow` are the PR's failures around this one, and `proofs` the flake's. */
export function findOtherTests(
  id: string,
  failure: CountedRun,
  inRow: readonly CountedRun[],
  proofs: readonly CountedRun[],
): OtherTests | null {
  const tests = testsOf(failure, id);
  const usual = proofs.map((run) => testsOf(run, id));
  const own = inRow.filter(({ owner }) => owner === OWN).map((run) => testsOf(run, id));
  const widest = usual.reduce((most, { size }) => Math.max(most, size), 1);
  const isWider = ({ size }: ReadonlySet<string>) => size > WIDER * widest;
  if (isWider(tests)) return { tests: tests.size, times: own.filter(isWider).length, isWider: true };
  const spared = [...tests].filter((test) => !usual.some((others) => others.has(test)));
  const times = spared.reduce((most, test) => Math.max(most, own.filter((run) => run.has(test)).length), 0);
  return times > 1 ? { tests: tests.size, times, isWider: false } : null;
}
