import { LOGGERS, NO_DETAIL } from "../opening";
import { hasNoSubject, isCleanUp, isProgress, isStackFrame, saysWrong, soundsWrong, statesFault } from "../wording";
import { ownLines } from "./log-lines";

/** What runners put before a message on its line: a mark, a label, a place, a value's type or a class's package. */
const LEAD =
  /^(?:(?:E\s|Caused by:|Messages:|Error:\s\s|\[[A-Z]+\]|\S+\.\w{1,4}:\d+(?::\d+)?:(?!\S)|<[^<>]*>:|\w+: (?=["'])|(?:\w+\.)+(?=\w+(?:Error|Exception)\b))\s*)+/;
const THROWN = /^(?:\w+::)*\w*(?:error|exception|panic|fatal)(?: \[\w+\])? ?[:[]/i;
/** A logger that says so ends its program. */
const FATAL = /^F\d{4,8} |\blevel=fatal\b|^FATA\[/;
export const IN_TEST = /^\S*(?:[_.](?:test|spec)|Tests?)\.\w+:\d+: \S/;
const HEADING =
  /^[-=_*]{3}|^\d+\) |^(?:PASS|ok|not ok|FAIL)\b(?!: )|^(?:FAIL|START|PASS): \S+:\d+: \S+$|^\[gw\d+\] \w+ -- |^Error Trace:|^thread '.*panicked at |\bThread\[\S+ name=.*\]$/;
const SOURCE =
  /^(?:(?:throw|raise|await|let|const|def) .*[(;=]|[>#] |Failure\/Error:|\/\/|\d+ \||[\w.]+ :?= |[a-z][\w.]*\(.*\);?$)/;
/** A frame or a time, with no two words in a row. */
const NO_WORDS = /^(?!.*\p{L}{3} \p{L}{2})(?:.*\w:\d+:\d|.*[/\\]\S+:\d|\P{L}*\d\d:\d\d\P{L}*$)/u;
/** Go's tests word a comparison as an assignment, as in "ok = false, want true". */
const WANTS = /[,;] (?:want|expect)\w*:? /;
const [AROUND, MOST_RIVALS, LINE_START] = [20, 5, 200];

export const saidIn = (line: string): string =>
  (ownLines([line])[0] ?? "").replace(LEAD, "").replace(/^(["'])((?:\\.|(?!\1)[^\\])*)(?:\1,?)?$/, "$2");

/** Whether words are of a kind that is never a cause, whatever they mention. */
export const isNoMessage = (words: string): boolean =>
  ([HEADING, SOURCE, NO_WORDS].some((kind) => kind.test(words)) && !WANTS.test(words)) || isStackFrame(words);

/** Routine work and a clean-up go on whether or not a test fails, so they tell nothing. */
export const mayTell = (words: string): boolean =>
  /\p{L}\S* +\S*\p{L}/u.test(words) &&
  !NO_DETAIL.test(words) &&
  ![isNoMessage, isProgress, isCleanUp].some((is) => is(words));

/** How strongly a line's form and words suggest that it gives a cause, whichever runner printed it. */
export function weightOf(line: string, said: string): number {
  const strong = [statesFault(said), THROWN.test(said) || line.startsWith("Caused by")];
  const weak = [soundsWrong(said), /\b(?:expect|want|should|must|assert)/i.test(said), IN_TEST.test(line)];
  const count = (signs: boolean[]) => signs.filter(Boolean).length;
  const byLogger = FATAL.test(line) ? 2 : LOGGERS.test(line) ? -2 : 0;
  return 2 * count(strong) + count(weak) + byLogger - Number(hasNoSubject(said));
}

/** The first of the lines that hold the most of some words, which a reader may have rearranged. */
export function lineOf(words: string, lines: readonly string[]): number {
  const exact = lines.findIndex((line) => line.includes(words));
  if (exact >= 0) return exact;
  const pieces = words.match(/\p{L}{2,}/gu)?.slice(0, 12) ?? [];
  const counts = lines.map((line) => pieces.filter((piece) => line.includes(piece)).length);
  return counts.indexOf(Math.max(...counts));
}

/** The lines around the chosen one that state another fault: the weightiest first, and of equals the nearest. The chosen
 * line may only follow from one that the test itself reported earlier. */
export function rivalsOf(lines: readonly string[], chosen: number, takesAnyAbove = true) {
  const rivals = [];
  for (let step = 0, seen = 0; step < 2 * AROUND && seen < MOST_RIVALS; step++) {
    const at = chosen + (step % 2 ? -(step + 1) / 2 : step / 2 + 1);
    const line = lines[at] ?? "";
    const isEarlier = at < chosen && IN_TEST.test(line);
    if (!line.includes(" ") || !(at > chosen || isEarlier || takesAnyAbove)) continue;
    if (lines[at - 1]?.startsWith('File "') || isStackFrame(line) || !saysWrong(line.slice(0, LINE_START))) continue;
    seen++;
    const said = saidIn(line);
    if (mayTell(said)) rivals.push({ at, said, isEarlier, weight: weightOf(line, said) });
  }
  return rivals.sort((a, b) => b.weight - a.weight);
}
