import { unmarked, type Cause } from "../cause";
import { isCompilerError } from "../compiler";
import { messageInDump, withoutDumpLines } from "../dumps";
import { errorInValue, foundInText, isSentence, LOGGERS, opening } from "../opening";
import { ANNOUNCES } from "../title/nested-cause";
import { stopReasonIn } from "../victims";
import { isSpecific, namesSubject } from "../vocabulary";
import {
  addsTo,
  hasNoSubject,
  isCleanUp,
  isProgress,
  isStackFrame,
  onlyCompares,
  saysLittle,
  saysWrong,
  soundsWrong,
  statesFault,
} from "../wording";
import { errorMet, withResponseBody } from "./inner-error";
import { IN_TEST, isNoMessage, lineOf, mayTell, rivalsOf, saidIn, weightOf } from "./signs";

/** A logger's line of an error, quoted in the list or the field of a test that checks a log. */
const QUOTED_LOG =
  /(?<=\[|\(\d+, |\w=)(["'])(?:\d{4}-\d\d-\d\d\S+ +(?:ERROR|WARN\w*|FATAL)|(?:ERROR|WARN\w*|FATAL) +\d{4}-\d\d-\d\d[T ]\S+) +(.+?)(?:\\n)?\1\W*$/;
/** Where and in what a logger was when it wrote. */
const LOG_CONTEXT = /^(?:\[[^\]]*\] |\w+\{[^{}]*\}: ?)+|\S+\.\w{1,3}:\d+ - /g;
const LEVEL = /["'](?:\d{4}-\S+ +)?(?:ERR|WARN|FATAL)/;
/** Another section of the report, or another message of the test. */
const NEXT_PART =
  /^[-=_*]{3}|^\S+\.go:\d+:|^E\s|^(?:In \[.*\] at|Test|note):|^(?:\w+ ){0,2}(?:back|stack ?)?trace(?:back)?\b|^File "/i;
/** Words that give a command's line or status, and leave its own words to the lines below. */
const RAN_COMMAND = /\bexit (?:status|code|value):? \d|\b[Cc]ommand:? [^:]{1,100} --?[a-z]/;
/** An assertion that looks for words in a text. */
const SEARCHES =
  /^(?:\w*Error: )?(?:assert .*(?<! not) in |expect\(.*\)\.to(?:Contain(?:Text)?|Match)\(|expected ["'].*["'] to (?:include|contain|match) |Assert\.Contains|Expected:? \ue000?(?:a.)?string.containing)/i;
/** Where a library gives the text that was searched on a line of its own. */
const SEARCHED = /^(?:Received(?: string)?|String|In value|but(?= ?: was)|But was): +(?:was )?(.+)/;
const OPEN = /(?::? ?[{[(]|:<?|\.\.\.|(?<=\bExpected|\bwith)) ?$/;
const CALL_LOG = /^(?:E\s+)?(?:Call log:|=+ logs =+)$/;
const AWAITED = /^(?:E\s+)?(?:- +)*(waiting for .+?)(?: to be visible)?$/;
/** Gomega's path to a field or an element that did not match. */
const FAILED_FIELD = /^[.[].*:$/;
/** A warning that was raised, and so failed the test, has no place or process before it. */
const PRINTED_WARNING = /^\S+[:)] \w+Warning: /;
const REACH = 12;
const STRONG = 3;
const SUBJECT_WORDS = 2;

/** Whether words say what is wrong, or why something failed, and not only that it did. */
function tellsCause(words: string): boolean {
  const links = words.split(": ");
  const givesReason = soundsWrong(links.slice(0, -1).join(" ")) && namesSubject(links.at(-1)!);
  return !saysLittle(words) && (statesFault(words) || givesReason);
}

const isTelling = (line: string) =>
  isSentence(line) && !isProgress(line) && tellsCause(line) && namesSubject(line, SUBJECT_WORDS);

function restOfMessage(lines: readonly string[]): string[] {
  const below = lines.filter(Boolean).slice(0, REACH);
  const end = below.findIndex((line) => LOGGERS.test(line) || NEXT_PART.test(line) || isStackFrame(line));
  return end < 0 ? below : below.slice(0, end);
}

/** The error that an assertion found in a text, in place of the words that it was looking for. */
function errorSearched(words: string, lines: readonly string[]): string | undefined {
  if (!SEARCHES.test(words) && !(saysLittle(words) && lines.includes("to contain:"))) return undefined;
  const inWords = /\ue000.*?\ue001/.exec(words) ?? /(?<=expected |actual: )(?:"[^"]*"|'[^']*')/.exec(words);
  const value =
    lines.map((line) => SEARCHED.exec(line)?.[1]).find(Boolean) ??
    (/string.containing/.test(words) ? "" : inWords?.[0]);
  const text = unmarked(value ?? "").replace(/^b?["']|["']$/g, "");
  return errorInValue([/^[{[]/.test(text) ? (messageInDump(text) ?? "") : text]);
}

/** Whichever reader chose them, words that tell no cause give way to a line that does, or take it in. */
export function withTellingLine(cause: Cause, lines: readonly string[]): Cause {
  const { words } = cause;
  const quoted = LEVEL.test(unmarked(words)) && lines.map((line) => QUOTED_LOG.exec(line)?.[2]).find(Boolean);
  if (quoted) return { words: quoted.replace(LOG_CONTEXT, "") };
  const got = errorSearched(words, lines);
  if (got) return foundInText(got);
  if (lines.length < 2 || stopReasonIn(words) || isCompilerError(words)) return cause;
  const at = lineOf(unmarked(words), lines);
  return (
    errorMet(cause, lines) ??
    withResponseBody(cause, lines.slice(at + 1)) ??
    withReason(cause, lines, at) ??
    withFault(cause, lines, at) ??
    withEarlierFault(cause, lines, at) ??
    completed(cause, lines, at)
  );
}

/** Words that only lead up to a cause give way to the line below that tells it. Unless a colon leads up to that line, it
 * must call itself an error, since a program may remark on much that is amiss. */
function withReason(cause: Cause, lines: readonly string[], at: number): Cause | undefined {
  const { words, isBare } = cause;
  const leadsUp = (ANNOUNCES.test(words) || !namesSubject(words)) && !tellsCause(words);
  const hasRun = RAN_COMMAND.test(words) && !statesFault(words);
  if (isBare || !(leadsUp || hasRun)) return undefined;
  // pytest marks each line of the exception that holds a command's output.
  const below = lines.slice(at + 1).map((line) => (hasRun ? line.replace(/^E\s+/, "") : line));
  const telling = restOfMessage(withoutDumpLines(below)).find(
    (line, index) =>
      !words.includes(line) && isTelling(line) && (soundsWrong(line) || (!index && lines[at]!.endsWith(":"))),
  );
  if (!telling || !(leadsUp || isSpecific(telling))) return undefined;
  // A command cleans up whatever else went wrong in it.
  if (!leadsUp && isCleanUp(telling)) return { words: `${words}; ${telling}` };
  return { ...cause, words: telling, context: words };
}

/** Words that are no message, or only a warning or routine work, give way to a weightier line that states a fault. */
function withFault({ words, isBare }: Cause, lines: readonly string[], at: number): Cause | undefined {
  const isEmpty = !/[\p{L}\d]/u.test(words);
  const isLine = !isBare && lines[at]!.includes(words);
  const isNothing = isEmpty || (isLine && isNoMessage(words));
  const isRoutine =
    isLine &&
    (/^\W?warn/i.test(words) ||
      PRINTED_WARNING.test(lines[at]!) ||
      ((isProgress(words) || /^I\d{4,8} /.test(lines[at]!)) && !/^wait/i.test(words) && !saysWrong(words)));
  if (!isNothing && !isRoutine) return undefined;
  const least = Math.max(isNothing ? 1 : STRONG, weightOf(words, words) + 1);
  const fault = rivalsOf(lines, at).find(({ weight }) => weight >= least);
  if (fault)
    return completed({ words: opening([fault.said, ...restOfMessage(lines.slice(fault.at + 1))]) }, lines, fault.at);
  return isEmpty ? { words: messageInDump(lines.slice(0, REACH).join(" ")) ?? words } : undefined;
}

/** A helper's failed clean-up may be the cause, or only follow from a fault that the test reported. So both count. */
function withEarlierFault({ words }: Cause, lines: readonly string[], at: number): Cause | undefined {
  if (!isCleanUp(words) || IN_TEST.test(lines[at]!)) return undefined;
  const fault = rivalsOf(lines, at).find(({ weight, isEarlier }) => isEarlier && weight > 1);
  return fault && { words: `${fault.said}; ${words}` };
}

/** What a timeout waited for, by a browser driver's log of the call or the rest of its own sentence. */
function awaitedBelow(words: string, below: readonly string[]): string | undefined {
  const log = below.findIndex((line) => CALL_LOG.test(line));
  const own =
    log >= 0
      ? below.slice(log + 1)
      : /timed out(?: after \S+| waiting for the condition)?$/i.test(words)
        ? below.slice(0, 1)
        : [];
  return own.map((line) => AWAITED.exec(line)?.[1]).find(Boolean);
}

/** A timeout takes in what was awaited, and words that end open go on into the lines below. Those tell errors apart if
 * the words name no subject, unless they are only values. */
function completed(cause: Cause, lines: readonly string[], at: number): Cause {
  const words = cause.words.replace(OPEN, "").replace(/\.$/, "");
  if (/time(?:d )?out|deadline|test ended/i.test(words)) {
    const awaited = awaitedBelow(words, lines.slice(at + 1, at + REACH));
    if (awaited && !words.includes(awaited)) return { words: `${words}, ${awaited}` };
    // A wait with any other line after it may have ended well.
    const above = hasNoSubject(words) && !cause.context ? saidIn(lines[at - 1] ?? "") : "";
    if (/^waiting /i.test(above)) cause = { ...cause, context: above };
  }
  const below = OPEN.test(cause.words) ? saidBelow(words, lines, at) : [];
  const fields = below.filter((line) => FAILED_FIELD.test(line)).slice(0, 2);
  const content = fields.join(" ") || below[0];
  if (!content) return withDetail(cause, lines, at);
  const compares = onlyCompares(words);
  const goesOn = fields.length > 0 || isTelling(content) || (!compares && /(?::|\w) ?$/.test(cause.words));
  if (namesSubject(words) || !goesOn) return { ...cause, words, detail: `: ${content}` };
  return { ...cause, words: `${words}: ${content}`, isBare: cause.isBare || (compares && !isTelling(content)) };
}

const saidBelow = (words: string, lines: readonly string[], at: number): string[] =>
  restOfMessage(lines.slice(at + 1))
    .map(saidIn)
    .filter((line) => addsTo(unmarked(words), line));

/** A title also shows another line that is as likely to be the cause, or else the rest of a generic message. */
function withDetail(cause: Cause, lines: readonly string[], at: number): Cause {
  const [{ words, context = "" }, said] = [cause, unmarked(cause.words)];
  const [isPlaced, isTold] = [cause.isBare || saysLittle(words), !cause.isBare && tellsCause(words)];
  const isGeneric = isPlaced || (!isTold && (isNoMessage(words) || (soundsWrong(words) && !isSpecific(words))));
  const least = (other: { at: number; isEarlier: boolean }) => {
    if (other.at > at) return isTold ? Math.max(STRONG, weightOf(lines[at]!, said) + 1) : 2;
    return other.isEarlier ? Math.min(weightOf(lines[at]!, said), STRONG) : STRONG;
  };
  const rival = rivalsOf(lines, at, isGeneric).find(
    (other) =>
      other.weight >= least(other) &&
      !other.said.endsWith(":") &&
      !(isTold && other.said.replaceAll('\\"', '"').includes(said)) &&
      addsTo(`${context} ${said}`, other.said, 2) &&
      (other.at > at || !saysLittle(other.said)),
  );
  // No place tells such words as "Startup failed" apart, so what failed must.
  const onlyFails = !isPlaced && !isTold && /\bfail/i.test(words) && !namesSubject(words);
  const isOwn = rival && rival.at > at && !lines.slice(at, rival.at).some((line) => /^[-=_*]{3}/.test(line));
  if (onlyFails && isOwn && rival.weight > STRONG) return { words: `${words}; ${rival.said}` };
  const more = isGeneric && said === words && !cause.where ? saidBelow(words, lines, at).filter(mayTell) : [];
  return { ...cause, detail: rival ? `; ${rival.said}` : more[0] && `: ${more.slice(0, 2).join(", ")}` };
}
