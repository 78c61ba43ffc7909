import { ENDINGS } from "../failure/endings";
import { linesOf } from "../failure/lines";
import { errorInLog, failedMakeTarget } from "../failure/readers/build-log";
import { LOG_FOLLOWS } from "../failure/readers/step-log";

/** What git prints when a merge or a rebase stops. A log may put a time before it. */
const GIT_CONFLICT = /\bCONFLICT \([\w/ -]+\): |\bAutomatic merge failed; fix conflicts/;
/** How git, or the script that called it, then gives up. */
const GIVING_UP = /conflict|merg|rebas|clon|could not apply|\bexit|\bError \d+$/i;
/** Git's hints, and the notes that Prow adds to the log of a clone. */
const ASIDE = /^(?:hint:|#) /;
/** What a runner prints once the job's script is over. Nothing from there on failed the job. */
const SCRIPT_IS_OVER =
  /\b(?:Post job cleanup\.|Running after[_ ]script|Uploading artifacts for failed job|ERROR: (?:No files to upload|Job failed))/;
/** Git went on to merge or commit, or a test ran. */
const GOT_PAST =
  /\bMerge made by |\bSuccessfully rebased |\[(?:detached HEAD|[^\s[\]]+) [\da-f]{7,40}\] |--- (?:FAIL|PASS): |\b(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s\b|\(cached\)|\[\w+ failed\])/;

/** Whether a failure's stored text shows that its run ended on a merge conflict. A test's own text may quote one, so of
 * a test only the log behind it is read. */
export function endsOnConflict(text: string, isOfTest: boolean): boolean {
  if (!isOfTest && text.startsWith(ENDINGS.conflict)) return true;
  if (isOfTest ? !text.includes(LOG_FOLLOWS) : text.startsWith(ENDINGS.timeout)) return false;
  const lines = linesOf(isOfTest ? text.slice(text.indexOf(LOG_FOLLOWS)) : text);
  const last = lines.findLastIndex((line) => GIT_CONFLICT.test(line));
  if (last < 0) return false;
  const end = lines.findIndex((line, index) => index > last && SCRIPT_IS_OVER.test(line));
  const after = lines.slice(last + 1, end < 0 ? undefined : end).filter((line) => !ASIDE.test(line));
  if (after.some((line) => GOT_PAST.test(line))) return false;
  // A script may get past a conflict, and fail later for another reason. A line that merely comes last is no reason.
  const later = errorInLog(after)?.words ?? failedMakeTarget(after);
  return !later || GIVING_UP.test(later);
}
