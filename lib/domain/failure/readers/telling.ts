import { unmarked, type Cause } from "../cause";
import { messageInDump, withoutDumpLines } from "../dumps";
import { errorInValue, isSentence, LOGGERS } from "../opening";
import { ANNOUNCES } from "../title/nested-cause";
import { stopReasonIn } from "../victims";
import { isSpecific, namesSubject } from "../vocabulary";
import { isProgress, isStackFrame, saysLittle, soundsWrong, statesFault } from "../wording";

/** A logger's line of an error, quoted in the list or the field of a test that checks a log. */
const QUOTED_LOG =
  /(?<=\[|\(\d+, |\w=)(["'])(?:\d{4}-\d\d-\d\d\S+ +(?:ERROR|WARN\w*|FATAL)|(?:ERROR|WARN\w*|FATAL) +\d{4}-\d\d-\d\d[T ]\S+) +(.+?)(?:\\n)?\1\W*$/;
/** Where and in what a logger was when it wrote. */
const LOG_CONTEXT = /^(?:\[[^\]]*\] |\w+\{[^{}]*\}: ?)+|\S+\.\w{1,3}:\d+ - /g;
/** A frame or a time, with no two words in a row. */
const NO_MESSAGE = /^(?!.*\p{L}{3} \p{L}{2})(?:.*[/\\]\S+:\d|\P{L}*\d\d:\d\d\P{L}*$)/u;
const LEVEL = /["'](?:\d{4}-\S+ +)?(?:ERR|WARN|FATAL)/;
/** Another section of the report, or another message of the test. */
const NEXT_PART = /^[-=_*]{3}|^\S+\.go:\d+:|^E\s/;
const EXITS = /\bexit (?:status|code|value):? \d/;
/** An assertion that looks for words in a text. */
const SEARCHES =
  /^(?:\w*Error: )?(?:assert .*(?<! not) in |expect\(.*\)\.to(?:Contain(?:Text)?|Match)\(|expected ["'].*["'] to (?:include|contain|match) |Assert\.Contains|Expected:? \ue000?(?:a.)?string.containing)/i;
/** Where a library gives the text that was searched on a line of its own. */
const SEARCHED = /^(?:Received(?: string)?|String|In value|but(?= ?: was)|But was): +(?:was )?(.+)/;
/** A server that is down answers so whatever is asked of it. */
const OUTAGE =
  /Bad Gateway|Service Unavailable|Gateway Time|(?:HTTP\S*|status|code)\W+50[234]\b|conn(?:ection )?re(?:fused|set)/i;
const REACH = 12;
const SUBJECT_WORDS = 2;

/** Whether words say what is wrong, or why something failed, and not only that it did. */
function tellsCause(words: string): boolean {
  const links = words.split(": ");
  const givesReason = soundsWrong(links.slice(0, -1).join(" ")) && namesSubject(links.at(-1)!);
  return !saysLittle(words) && (statesFault(words) || givesReason);
}

const isTelling = (line: string) =>
  isSentence(line) && !isProgress(line) && tellsCause(line) && namesSubject(line, SUBJECT_WORDS);

/** The line that tells why, below the one with these words and within its message. Unless a colon leads up to it, it must
 * call itself an error, since a program may remark on much that is amiss. */
function reasonBelow(words: string, lines: readonly string[]): string | undefined {
  const start = words.split(/: |\ue000/, 1)[0]!.slice(0, 40);
  const at = lines.findIndex((line) => line.includes(start));
  const below = at < 0 ? [] : withoutDumpLines(lines.slice(at + 1).filter(Boolean)).slice(0, REACH);
  const end = below.findIndex((line) => LOGGERS.test(line) || NEXT_PART.test(line) || isStackFrame(line));
  const isLedUpTo = (index: number) => index === 0 && lines[at]!.endsWith(":");
  return below
    .slice(0, end < 0 ? undefined : end)
    .find((line, index) => !words.includes(line) && isTelling(line) && (isLedUpTo(index) || soundsWrong(line)));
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

/** Whichever reader chose them, words that only lead up to a cause give way to the line that tells it. */
export function withTellingLine(cause: Cause, lines: readonly string[]): Cause {
  const { words, isBare } = cause;
  const quoted = LEVEL.test(unmarked(words)) && lines.map((line) => QUOTED_LOG.exec(line)?.[2]).find(Boolean);
  if (quoted) return { words: quoted.replace(LOG_CONTEXT, "") };
  const got = errorSearched(words, lines);
  // Unrelated tests get the same error page, and many ask for an error and only find it worded otherwise.
  if (got) return { words: got, isBare: !OUTAGE.test(got) };
  if (isBare) return cause;
  if (NO_MESSAGE.test(words)) return { ...cause, words: lines.find(isTelling) ?? words };
  const leadsUp = (ANNOUNCES.test(words) || !namesSubject(words)) && !tellsCause(words) && !stopReasonIn(words);
  const onlyExits = EXITS.test(words) && !statesFault(words);
  const telling = (leadsUp || onlyExits) && reasonBelow(words, lines);
  return telling && (leadsUp || isSpecific(telling)) ? { ...cause, words: telling, context: words } : cause;
}
