import { varying, VALUE_END, VALUE_START } from "./cause";

/** What loggers and CI systems put before a line's own words. */
const PREFIXES = [
  /^(?:#\d+ \d+\.\d+ |##\[error\])/,
  /^(?:INFO|WARN|ERRO|FATA|DEBU)\[[^\]]*\]\s*/,
  /^[IWEF]\d{4} [\d:.]+\]?\s+(?:\d+ \S+\] )?/,
  /^[A-Z][a-z]{2} +\d+ [\d:.]+:\s+(?:(?:FAIL|INFO):\s*)?/,
  /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:[\d.,]+(?:Z|[+-][\d:]+)?\]?:?\s+/,
];
export const withoutPrefixes = (line: string): string =>
  PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ""), line);

const WRONG =
  /\b(?:\w*(?:error|exception)|fatal|panic|fail(?:s|ed|ure)?|can(?:no|')t|could(?: no|n')t|unable|denied|refused|forbidden|unauthorized|not found|no such|no space|undefined reference|exceeded|timed out|(?:i\/o|handshake) timeout|connection reset|bad gateway|service unavailable|gateway time-?out|too many requests|invalid|unexpected|mismatch|out of (?:date|memory)|segmentation fault|killed|what(?=\(\):))\b(?![-_/=]|\.\w)/i;
export const soundsWrong = (line: string): boolean => WRONG.test(line);

const PROGRESS =
  /^(?:(?:Start|Load|Open|Read|Writ|Initializ|Stopp|Creat|Delet|Clean|Wait|Runn|Us|Sett|Tear|Shutt|Remov|Clos|Connect|Check|Dump|Collect|Destroy|Restor)(?:ing|ed)\b(?!.*: )|clean ?up|tear ?down|done\b|finished|successfully|observed |- |\[?(?:debug|info|warn)|\w+: Setting )|\b(?:retrying|will retry|(?:during|to) (?:clean|tear) ?(?:up|down))\b/i;
export const isProgress = (line: string): boolean => PROGRESS.test(line);

/** The words that assertion libraries use about any value. */
const ASSERTION_WORDS = new Set(
  `a actual an and are as assert asserting assertion be but condition contain contains deep deeply did differ does empty equal
  equals error evaluated expect expectation expected expecting expression failed failure false falsy get got greater
  has have instead is it item left length less match matches met mismatch nil no none not null occurred of ok received result right s same
  satisfied should size strictly test than that the to true truthy undefined unexpected value values want wanted was
  were with`.split(/\s+/),
);
const ASSERTION_NAME = /\b\w*(?:Assert|Comparison|Expectation)\w*(?:\.\w+)?(?: \[\w+\])?/g;
const MARKED = new RegExp(`${VALUE_START}[^${VALUE_END}]*${VALUE_END}`, "g");
const LITERAL = /(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`)|<[^<>]*>|\[[^[\]]*\]|\{[^{}]*\}|(?<!\w)-?\d[\w.]*/g;
const QUOTED_MESSAGE = /^(?:\w*(?:error|failed):? )?["'`[{<](?:[^"'`\]}>]* ){2}[^"'`\]}>]*.$/i;
/** Whole messages that say how a test stopped, but not what it was doing. */
const NO_SUBJECT = new RegExp(
  `^(?:\\w*(?:Error|Exception): )?(?:${[
    "context (?:deadline exceeded|canceled)|timed out waiting for the condition|(?:unexpected )?EOF",
    "(?:see )?details in (?:the )?[a-z ]*logs?",
    "client rate limiter Wait returned an error: .*",
    String.raw`(?:exit (?:status|code)|(?:exited|command terminated) with (?:error |exit )?code) \d+`,
    String.raw`(?:test )?timed out(?: after [\w. ]+| in \w+)?|(?:test )?timeout of \w+ exceeded|exceeded timeout of [\w ]+`,
    String.raw`condition (?:never|not) satisfied(?: after [\w. ]+)?|(?:: )?timeout - async callback .*|\w+(?:Error|Exception)`,
  ].join("|")})[.:]?$`,
  "i",
);

export const hasNoSubject = (words: string): boolean => NO_SUBJECT.test(words);

/** What a language or a test library says of any mistake of one kind, wherever it is made. */
const STOCK_PHRASE = new RegExp(
  [
    String.raw`'NoneType'|\bindex out of range|\bout of bounds for length|(?:division|divide|/) by zero|\bNo value present`,
    String.raw`Cannot (?:read|set|destructure) propert.* (?:undefined|null)|\b(?:undefined|null) is not |for nil\b`,
    String.raw`^Failed: Timeout \(?>|\bwas not fulfilled within|^Expected \w+ to be in "\w+"$`,
  ].join("|"),
);

export const isStockPhrase = (words: string): boolean => STOCK_PHRASE.test(words);

/** Whether the words only compare values, as "expected: <3> but was: <4>" does. */
export function onlyCompares(words: string): boolean {
  if (QUOTED_MESSAGE.test(words)) return false;
  const own = words
    .replace(MARKED, " ")
    .replace(ASSERTION_NAME, " ")
    .replace(LITERAL, " ")
    .toLowerCase()
    .replace("but found", "");
  return (own.match(/\p{L}+/gu) ?? []).every((word) => ASSERTION_WORDS.has(word));
}

export const withVaryingLiterals = (words: string): string =>
  words.includes(VALUE_START) ? words : words.replace(LITERAL, (value) => varying(value));

const COMPARED = /^(expected|actual|received|got|want|but was|but|left|right) *: +(?!.* but was)(\S.*)/i;

/** An assertion's first line, with the values that the next lines label as "expected", "actual" and the like. */
export function withComparedValues(assertion: string, lines: readonly string[]): string {
  const values = [assertion, ...lines.slice(0, 8)].map((line) => COMPARED.exec(line));
  const said = values
    .flatMap((match) => (match ? [`${match[1]!.toLowerCase()} ${varying(match[2]!.replace(/,$/, ""))}`] : []))
    .slice(0, 2);
  if (said.length === 0) return assertion;
  return values[0] ? said.join(", ") : `${assertion.replace(/[:.]$/, "")}: ${said.join(", ")}`;
}

/** The first line of a message, with the next if it only leads up to that. */
export function opening(lines: readonly string[]): string {
  const [first = "", ...rest] = lines.filter(Boolean).slice(0, 10);
  const compared = onlyCompares(first) ? withComparedValues(first, rest) : first;
  if (compared !== first || !first.endsWith(":") || !rest[0]) return compared;
  if (/\(-\w+,? \+\w+\):$|\bdiff:$/i.test(first)) return first;
  const items = rest.filter((line) => /^[*-] /.test(line)).map((line) => line.slice(2));
  // The items of a list may come in any order, and their count is no part of the cause.
  if (/^[*-] /.test(rest[0])) return `${first.replace(/\d+ errors? occurred:$/, "")} ${items.sort()[0]}`.trim();
  return `${first} ${onlyCompares(first) && /expect|equal/i.test(first) && !soundsWrong(rest[0]) ? varying(rest[0]) : rest[0]}`;
}

export const isStackFrame = (line: string): boolean =>
  /^(?:at \S.*[\d)]$|at \S+$|❯ |\.\.\. \d+ more|goroutine \d+ |(?:# |from )?\S+:\d+(?::in .*| \+0x\w+)?$)/.test(line);
