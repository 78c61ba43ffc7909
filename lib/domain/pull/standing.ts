import { errorOf } from "../failure/describe-error";
import { ENDINGS } from "../failure/endings";
import { isOngoingOutage } from "./advice";
import { NO_TRACE, type Blame, type Finding, type Surroundings } from "./blame";
import { isBefore, isSameCode, type CountedRun } from "./counted-runs";

/** A run that ends so, or in an eviction, tells no more of the code than one that was aborted. */
const CUT_SHORT = [errorOf(ENDINGS.clone).id, NO_TRACE];

type BlamedError = Blame["errors"][number];
type IsEviction = Surroundings["isEviction"];

/** The same code fails so every time. */
export const isCertain = (finding: Finding): boolean =>
  finding.cause === "likely-this-pr" && (finding.why === "compiler" || finding.why === "conflict");

/** Two failed clones may be put down to the PR, and must not hide the error before them. */
const isThisPulls = ({ id, finding }: BlamedError) =>
  isCertain(finding) || (finding.cause === "likely-this-pr" && !CUT_SHORT.includes(id));

/** Outside tests nothing shows which of two errors comes first, so a rerun with another may have got further. */
function fellShort(rerun: CountedRun, failure: CountedRun, { id, finding }: BlamedError, isEviction: IsEviction) {
  if (rerun.countsAs(id) !== "unreached") return false;
  // A report may list only failures. Where the rerun ran tests, it may well have passed an outage's.
  if (failure.failures.some(({ errorId, testId }) => errorId === id && testId !== null))
    return finding.cause === "likely-this-pr" || rerun.failures.every(({ testId }) => testId === null);
  if (isCertain(finding) && rerun.commit === failure.commit) return true;
  return rerun.errors.every((one) => CUT_SHORT.includes(one) || isEviction(one));
}

/** The run whose advice holds after a failed rerun: an earlier failure of its revision that would come again, if no run
 * since got as far as that. `own` are the PR's runs in the series, and `blameOf` gives nothing for a pass. */
export function standingFailure<Run extends CountedRun>(
  rerun: Run,
  own: readonly Run[],
  blameOf: (run: Run) => Blame | undefined,
  isEviction: IsEviction,
): Run {
  const same = own.filter((run) => isSameCode(run, rerun) && !isBefore(rerun, run));
  const failures = same.slice(same.findLastIndex((run) => !blameOf(run)) + 1);
  const lastWith = (wouldRecur: (error: BlamedError) => boolean) =>
    failures.findLast((failure, index) =>
      blameOf(failure)!.errors.some(
        (error) =>
          wouldRecur(error) && failures.slice(index + 1).every((later) => fellShort(later, failure, error, isEviction)),
      ),
    );
  return lastWith(isThisPulls) ?? lastWith(({ finding }) => isOngoingOutage(finding)) ?? rerun;
}
