/** What git prints when a merge or a rebase stops. A log may put a time before it. */
export const GIT_CONFLICT = /\bCONFLICT \([\w/ -]+\): |\bAutomatic merge failed; fix conflicts/;
/** What git adds to that. */
const ADVICE = /^hint: |\b[Cc]ould not apply [\da-f]{7}|\bFailed to merge in the changes|^Patch failed at /;
/** Git went on to merge or commit, or a test passed. */
export const GOT_PAST =
  /\bMerge made by |\bSuccessfully rebased |\[(?:detached HEAD|[^\s[\]]+) [\da-f]{7,40}\] |--- PASS: |\bok\s+\S+\s+(?:[\d.]+s\b|\(cached\))/;

/** A log without git's reports of the conflicts that the job got past. */
export function withoutResolvedConflicts(log: readonly string[]): readonly string[] {
  if (!log.some((line) => GIT_CONFLICT.test(line))) return log;
  const past = log.findLastIndex((line) => GOT_PAST.test(line));
  return log.filter((line, index) => index >= past || !(GIT_CONFLICT.test(line) || ADVICE.test(line)));
}
