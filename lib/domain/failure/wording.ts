import { MARKED, unmarked, varying, VALUE_START } from "./cause";
import { DRAWN_ID } from "./title/generated";
import { ANNOUNCING, COMPARING, FILLER, namesSubject, remembered, wordsIn } from "./vocabulary";

/** What loggers and CI systems put before a line's own words. */
const PREFIXES = [
  /^(?:FAILED|ERROR) \S+\.py::\S+ - /,
  /^(?:#\d+ \d+\.\d+ |##\[error\])/,
  /^(?:INFO|WARN|ERRO|FATA|DEBU)\[[^\]]*\]\s*/,
  /^[IWEF]\d{4,8} [\d:.]+\]?\s+(?:(?:\d+ +)?\S+:\d+\]? +|\d+ \S+\] )?/,
  /^(?:\S+\.go:\d+ )?[A-Z][a-z]{2} +\d+ [\d:.]+:(?:\s+|$)(?:(?:FAIL|INFO):\s*)?/,
  // kuttl names the test and its step.
  /^(?:\S+\.go:\d+: )?\d\d:\d\d:\d\d \| [\w./-]+ \| /,
  /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:[\d.,]+(?:Z| ?[+-][\d:]+)?(?: [A-Z]{3,4} m=\S+)?\]?:?\s+/,
];
export const withoutPrefixes = (line: string): string =>
  PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ""), line);

const WRONG =
  /\b(?:\w*(?:error|exception)|fatal|panic|fail(?:s|ed|ure)?|can(?:no|')t|could(?: no|n')t|unable|denied|refused|forbidden|unauthorized|not found|no such|no space|undefined reference|exceeded|timed out|(?:i\/o|handshake) timeout|connection reset|bad gateway|service unavailable|gateway time-?out|too many requests|invalid|unexpected|mismatch(?:ed)?|out of (?:date|memory)|segmentation fault|leak(?:s|ed)|(?<!["'])e(?:conn[a-z]+|noent|acces|perm|busy|pipe|nospc|addrinuse|timedout|notfound)|killed|what(?=\(\):))\b(?![-_/=]|\.\w)/i;
export const soundsWrong = remembered((line) => WRONG.test(line));

/** Words that say what is wrong, where "failed" or "error" say only that something is. */
const FAULT =
  /\b(?:(?:(?:is|are|was|were|did|does|do|has|have|could|is still)(?: not|n't)|not) (?!to\b)\w+|never|still \w+|already \w+|no (?:such \w+|space|route|longer \w+|match\w*|\w+ (?:found|available|left|matched|received))|(?<=\w )unable|missing|denied|refused|rejected|forbidden|unauthorized|unavailable|unreachable|unknown|unsupported|unhealthy|invalid|expired|exceed(?:ed|s)|exhausted|insufficient|too (?:many|large|long)|timed out|time-?out(?![=\w])|reset by|broken pipe|out of \w+|mismatch|conflict|deadlock|crash\w*|killed|evicted|has been modified|failed calling|(?:got|status(?: code)?:?) [45]\d\d)\b/i;
const FAULTS = new RegExp(FAULT, "gi");
export const faultsIn = (words: string): [start: number, end: number][] =>
  [...words.matchAll(FAULTS)].map(({ 0: fault, index }) => [index, index + fault.length]);
export const statesFault = remembered((words) => FAULT.test(words));

export const saysWrong = (words: string): boolean => statesFault(words) || soundsWrong(words);

/** Whether a text has a fault, or so many words of its own, that the known text lacks. */
export function addsTo(known: string, text: string, least = 1): boolean {
  const seen = new Set(wordsIn(known));
  const added = wordsIn(text)
    .filter((word) => !seen.has(word))
    .join(" ");
  return namesSubject(added, least) || (statesFault(text) && statesFault(added));
}

const PROGRESS =
  /^(?:(?:Start|Load|Open|Read|Writ|Initializ|Stopp|Creat|Delet|Clean|Wait|Runn|Us|Sett|Tear|Shutt|Remov|Clos|Connect|Check|Dump|Collect|Destroy|Restor)(?:ing|ed)\b(?!.*: )|clean ?up|tear ?down|done\b|finished|successfully|observed |- |\[?(?:debug|info|warn)|\w+: Setting )|\b(?:retrying|will retry|(?:during|to) (?:clean|tear) ?(?:up|down))\b/i;
export const isProgress = (line: string): boolean => PROGRESS.test(line);

const CLEAN_UP =
  /^(?:error: )?[^:]*\b(?:error|failed|unable|could ?n[o']t|can(?:no|')t)(?: to| while| when| in)? (?:clos|stop|clean|tear|remov|delet|shut|kill|destroy)/i;
export const isCleanUp = (line: string): boolean => CLEAN_UP.test(line);

const ASSERTION_NAME =
  /\b\w*(?:Assert|Comparison|Expectation|ConditionTimeout|EqualException)\w*(?:\.\w+)?(?: \[\w+\])?/g;
const ENCLOSED = /(?<!\w)(?:"(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)|<[^<>]*>|\[[^[\]]*\]|\{[^{}]*\}/;
const LITERAL = new RegExp(String.raw`${ENCLOSED.source}|${DRAWN_ID}|(?<!\w)-?\d[\w.]*`, "g");
const QUOTED_MESSAGE = /^(?:\w*(?:error|failed):? )?["'`[{<](?:[^"'`\]}>]* ){2}[^"'`\]}>]*.$/i;
/** Whole messages that say how a test stopped, but not what it was doing. */
const NO_SUBJECT = new RegExp(
  `^(?:\\w*(?:Error|Exception): )?(?:${[
    "context canceled|(?:the operation|a task) (?:(?:has )?timed out|was canceled)|(?:unexpected )?EOF",
    "(?:see )?details in (?:the )?[a-z ]*logs?",
    "client rate limiter Wait returned an error: .*",
    String.raw`(?:rpc error: )?code = \w+ desc = (?:context \w+(?: exceeded)?|(?:unexpected )?EOF)|condition not \w+ (?:within|after)(?: [\w.]+){1,3}`,
    String.raw`(?:exit (?:status|code)|(?:exited|command terminated) with (?:error |exit )?code) \d+`,
    String.raw`exceeded timeout of [\w ]+|(?:\S+ )?RetryError\[<Future.*`,
    String.raw`condition (?:never|not) satisfied(?: after [\w. ]+)?|(?:: )?timeout - async callback .*|\w+(?:Error|Exception)`,
  ].join("|")})[.:]?$`,
  "i",
);

export const hasCode = (words: string): boolean => /\b(?:error|code|received)[ :=]+\d/i.test(words);

/** Whether the words say only that something failed, ran out of time or was tried again. A code says more. */
export function onlyAnnounces(words: string): boolean {
  const own = wordsIn(words).filter((word) => !FILLER.has(word));
  return own.length > 0 && own.every((word) => ANNOUNCING.has(word)) && !hasCode(words) && !words.includes(VALUE_START);
}

export const hasNoSubject = remembered((words) => NO_SUBJECT.test(words) || onlyAnnounces(words));

/** What a helper that tries again says when it gives up. */
const GAVE_UP =
  /^(?!.*: )(?:.*\b(?:after|in) \d+ (?:\w+ )?(?:attempts?|retries|tries)\b|.*\b(?:max(?:imum)?|all) (?:number of |\d+ )?(?:retries|attempts)\b|.*\b(?:retries|attempts|retry (?:limit|count)) (?:exhausted|exceeded|hit|reached)|.*\b(?:failed|tried|retrying) \d+ times)/i;
export const gaveUp = (words: string): boolean => GAVE_UP.test(words);

const ENDS_IN_EXIT = /\bexit(?:ed with)? (?:status|code):? \d+(?: \([\d.]+m?s\)|\))?\.?$/;
export const endsInExit = (words: string): boolean => ENDS_IN_EXIT.test(words);

/** Whether the words leave the cause to whatever else the failure's text holds. */
export const saysLittle = (words: string): boolean =>
  hasNoSubject(words) || onlyCompares(words) || gaveUp(words) || endsInExit(words);

/** Whether the words only compare values, as "expected: <3> but was: <4>" does. */
export function onlyCompares(words: string): boolean {
  if (QUOTED_MESSAGE.test(words)) return false;
  const own = words.replace(MARKED, " ").replace(ASSERTION_NAME, " ").replace(LITERAL, " ");
  return !/not found/i.test(own) && wordsIn(own).every((word) => COMPARING.has(word) || FILLER.has(word));
}

export const withVaryingLiterals = (words: string): string =>
  words.includes(VALUE_START) ? words : words.replace(LITERAL, (value) => varying(value));

const WANTED =
  /(?<=\bto(?: \w+){1,3}:? |\.to\w+\(|\b(?:want|wanted|expected):? ?(?=\S+ (?:but|got|actual|received)\b))\ue000["'<[]*[a-z]+(?:[,:'.]?\ue002[a-z]+){2,9}[.!?]*["'>\]]*\ue001/i;

/** A comparison with the phrase that it wanted unmarked, if it wanted one. That is written in the test, so it names the
 * assertion better than a line, which moves. */
export const withWantedPhrase = (words: string): string => words.replace(WANTED, unmarked);

export const isStackFrame = (line: string): boolean =>
  /^(?:(?:-> )?at \S.*[\d)]$|[\w.-]+(?:\/[\w.-]+)+\.[\w(][\w.()*]*\)[\w.]+$|\w+\.\w+(?:\/[\w.-]+){2,}\/\w+\.[A-Z][\w.]*$|at \S+$|❯ |\.\.\. \d+ more|goroutine \d+ |(?:# |from )?\S+:\d+(?::in .*| \+0x\w+)?$)/.test(
    line,
  );
