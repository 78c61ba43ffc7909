import { varying, type Cause } from "./cause";
import { withoutDumpLines } from "./dumps";
import { isProgress, isStackFrame, onlyCompares, saysLittle, soundsWrong, statesFault } from "./wording";

/** A line of a comparison, such as "Actual: 3", or "to contain:" above its value. */
const LABELLED =
  /^((?:expect(?:ed|ing)|actual|received|got|want(?:ed)?|obtained|found|but|left|right|(?:not )?to)\b[\w ,()]{0,50}?) *(?:(:| =)(?: +(?!.* but was)(\S.*))?)?$/i;
const DIFF_FOLLOWS = /\(-\w+,? \+\w+\):?$|\bdiff(?:erence)?:(?: .*[({])?$/i;
/** go-cmp's diff opens with the type that it compared, behind two blanks of a kind that it draws for each build. */
const DIFFED_VALUE = /(?<=:)\s{2,}[&(*[\]\w.)]+[({]$/;
const CHANGE = /^[-+](?![-+]| (?:actual|expected)\b).*\w/;
/** A line of a diff, a dump's field, or advice on what to try. */
export const NO_DETAIL =
  /^(?:[-+?@>|{}\]"'<]|\[(?![^\]]+\] ?\w)|[\w"]+: .*[,{[]$|(?:If|To|Try|See|Use|Add|Note|Hint|Please|Ensure|Make sure|For more|Learn more|Expected command)\b)/;
/** A logger writes on whether or not a test fails, and is known by its time or level. */
export const LOGGERS = /^(?!Date:).{0,50}(?<![\d:])\d\d:\d\d:\d\d|^\W?(?:level=|DEBUG|INFO|WARN)/;
const HTTP_ERROR =
  /\bHTTP\/[\d.]+ [45]\d\d\b[ A-Za-z]*|\b(?:HTTP|[Ss]tatus(?: ?[Cc]ode)?)(?::? +|=|": ?)(?:<int>: )?[45]\d\d\b|\b[45]\d\d (?:Service|Bad|Gateway|Internal|Not|Too|Forbidden|Unauthorized|Conflict)[ A-Za-z]*/;
/** A server that is down answers so whatever is asked of it. */
const OUTAGE =
  /Bad Gateway|Service Unavailable|Gateway Time|(?:HTTP\S*|status|code)\W+50[234]\b|conn(?:ection )?re(?:fused|set)/i;
/** The heading of Go's multierror, whose items may be lists in turn. */
const COUNTS_ERRORS = /\b\d+ error(?:s|\(s\))? occurred:$/;
const MESSAGE_LINES = 20;
const NEARBY = 5;
/** A longer value is a log that was searched, whose errors need have nothing to do with the test. */
const SHORT_VALUE = 6;

function labelled(line: string): { label: string; value?: string } | null {
  const [, label, colon, value] = LABELLED.exec(line) ?? [];
  if (!label) return null;
  return (colon && !value) || (onlyCompares(label) && (colon || !/\d|true|false|nil|null|empty/.test(label)))
    ? { label, value }
    : null;
}

export const isSentence = (line: string) =>
  /\p{L}\S* \S*\p{L}/u.test(line) &&
  !NO_DETAIL.test(line) &&
  !labelled(line) &&
  !LOGGERS.test(line) &&
  !isStackFrame(line);

/** The first of these lines that says what went wrong, before any logger's. */
export function detailIn(lines: readonly string[]): string | undefined {
  const end = lines.findIndex((line) => LOGGERS.test(line));
  return withoutDumpLines(end < 0 ? lines : lines.slice(0, end))
    .map((line) => line.replace(/^(?:[*-] (?=\w)|(?:Command )?(?:Output|std(?:err|out)): )/i, ""))
    .find(
      (line) => isSentence(line) && (soundsWrong(line) || statesFault(line)) && !saysLittle(line) && !isProgress(line),
    );
}

/** The error that an assertion got in place of the value that it wanted, such as a response with a status of 503. */
export function errorInValue(value: readonly string[]): string | undefined {
  const lines = value.flatMap((line) => line.split(/(?:\\r)?\\n/)).map((line) => line.trim());
  const status = lines.map((line) => HTTP_ERROR.exec(line)?.[0].replace("<int>: ", "")).find(Boolean);
  const words = lines.map((line) =>
    line.replace(/^(?:\w+: +)?<[^<>]*>: "?|",?$|^[{}]$|\{$/g, "").replaceAll('\\"', '"'),
  );
  const detail = status || lines.length <= SHORT_VALUE ? detailIn(words) : undefined;
  if (!status) return detail && detail.split(" ").length > 3 ? detail : undefined;
  return detail?.includes(/[45]\d\d/.exec(status)![0]) ? detail : [status.trim(), detail].filter(Boolean).join(": ");
}

/** Unrelated tests get the same error page, and many ask for an error and only find it worded otherwise. */
export const foundInText = (error: string): Cause => ({ words: error, isBare: !OUTAGE.test(error) });

/** An assertion's first line, with the first two values that are labelled in it or below it. */
export function withComparedValues(assertion: string, below: readonly string[]): string {
  const lines = [assertion, ...below.slice(0, 8)];
  const said = lines.flatMap((line, index) => {
    const next = lines[index + 1] ?? "";
    const { label, value = labelled(next) || isStackFrame(next) ? "" : next } = labelled(line) ?? {};
    const isValue = onlyCompares(label ?? "") || !/^\w+:/.test(value);
    return label
      ? [
          `${index ? label[0]!.toLowerCase() + label.slice(1) : label} ${isValue ? varying(value.replace(/,$/, "")) : ""}`.trim(),
        ]
      : [];
  });
  const compared = said
    .slice(0, 2)
    .join(", ")
    .replace(/, (?=(?:not )?to |but )/, " ");
  if (!compared) return assertion;
  return labelled(assertion) ? compared : `${assertion.replace(/[:.;]$/, "")}: ${compared}`;
}

/** A stock phrase gives way to a fault just below it, and takes in any other sentence that follows it. */
function withDetail(phrase: string, below: readonly string[]): string {
  const [next = ""] = below;
  const goesOn = isSentence(next) && !saysLittle(next) && !isProgress(next) && !/[:=(]/.test(next);
  return detailIn(below.slice(0, NEARBY)) ?? (goesOn ? `${phrase.replace(/\.$/, "")}: ${next}` : phrase);
}

/** The first two lines in which a diff's sides differ. Bare values come with the line above, which says what they are. */
function changeIn(lines: readonly string[]): string {
  const marked = lines.filter((line) => CHANGE.test(line));
  const unmoved = marked.filter((line) => !marked.includes((line[0] === "+" ? "-" : "+") + line.slice(1)));
  const changes = unmoved.length > 0 ? unmoved : marked;
  const at = lines.indexOf(changes[0]!);
  const change = changes.slice(0, 2).join(" ");
  return varying(
    at > 0 && !/\p{L}/u.test(change) && isSentence(lines[at - 1]!) ? `${lines[at - 1]} ${change}` : change,
  );
}

/** What a message says: its first line, with those below if it only leads up to them. */
export function opening(lines: readonly string[]): string {
  const [first = "", ...rest] = withoutDumpLines(
    lines.filter((line, index) => line && !(index && isStackFrame(line))),
  ).slice(0, MESSAGE_LINES);
  const change = () => changeIn(lines.slice(1));
  if (DIFF_FOLLOWS.test(first)) return `${first.replace(/(?<=diff:) .*/i, "")} ${change()}`.trim();
  const diffed = DIFFED_VALUE.test(first) && change();
  if (diffed) return `${first.replace(DIFFED_VALUE, "")} ${diffed}`;
  const leadsToError = first.endsWith(":") && soundsWrong(rest[0] ?? "");
  const isOpen = onlyCompares(first)
    ? !leadsToError && !detailIn(rest.slice(0, 1))
    : !statesFault(first) && !soundsWrong(first) && labelled(rest[0] ?? "");
  const compared = isOpen ? withComparedValues(first, rest) : first;
  if (compared !== first || !rest[0]) return compared;
  if (isOpen && rest.some((line) => /^(?:@@ |\+ actual|- expected)/i.test(line))) return `${first} ${change()}`;
  if (!first.endsWith(":")) return saysLittle(first) ? withDetail(first, rest) : first;
  // A helper that lists each of its attempts gave up on the last.
  const attempts = /\battempts\b/i.test(first) ? rest.flatMap((line) => /^#\d+: (.+)/.exec(line)?.[1] ?? []) : [];
  if (attempts.length > 0) return attempts.at(-1)!;
  // The items of a list may come in any order, and their count is no part of the cause.
  if (/^[*-] /.test(rest[0])) {
    const items = rest.filter((line) => line.startsWith(rest[0]!.slice(0, 2))).map((line) => line.slice(2));
    const [item] = [...items.filter((line) => !COUNTS_ERRORS.test(line)).sort(), ...items];
    return `${first.replace(COUNTS_ERRORS, "")} ${item}`.trim();
  }
  if (onlyCompares(first) && /\bexpect|equal/i.test(first) && !leadsToError) return `${first} ${varying(rest[0])}`;
  const [next = ""] = rest;
  return `${first} ${next.endsWith(":") || saysLittle(next) ? opening(rest) : next}`;
}
