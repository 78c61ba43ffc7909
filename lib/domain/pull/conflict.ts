import { describeLogError } from "../failure/describe-error";
import { ENDINGS } from "../failure/endings";
import { linesOf } from "../failure/lines";
import { LOG_FOLLOWS } from "../failure/readers/step-log";

/** What git prints when a merge or a rebase stops. A log may put a time before it. */
const GIT_CONFLICT = /\bCONFLICT \([\w/ -]+\): |\bAutomatic merge failed; fix conflicts/;
/** How git, or the script that called it, then gives up. */
const GIVING_UP = /conflict|merg|rebas|clon|could not apply|\bexit|\bError \d+$/i;
/** Git's hints, and the notes that Prow adds to the log of a clone. */
const ASIDE = /^(?:hint:|#) /;

/** Whether a failure's stored text shows that its run ended on a merge conflict. A test's own text may quote one, so of
 * a test only the log behind it is read. */
export function endsOnConflict(text: string, isOfTest: boolean): boolean {
  if (!isOfTest && text.startsWith(ENDINGS.conflict)) return true;
  if (isOfTest ? !text.includes(LOG_FOLLOWS) : text.startsWith(ENDINGS.timeout)) return false;
  const lines = linesOf(isOfTest ? text.slice(text.indexOf(LOG_FOLLOWS)) : text);
  const last = lines.findLastIndex((line) => GIT_CONFLICT.test(line));
  if (last < 0) return false;
  // A script may get past a conflict, and fail later for another reason.
  const later = describeLogError(
    lines
      .slice(last + 1)
      .filter((line) => !ASIDE.test(line))
      .join("\n"),
  );
  return !later || GIVING_UP.test(later.wording ?? later.title);
}
