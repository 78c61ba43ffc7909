import { varying } from "./cause";
import { withoutDumpLines } from "./dumps";
import { isProgress, isStackFrame, onlyCompares, saysLittle, soundsWrong, statesFault } from "./wording";

const COMPARED = /^(expected|actual|received|got|want|but was|but|left|right) *: +(?!.* but was)(\S.*)/i;
/** A line of a diff, a dump's field, or advice on what to try. */
const NO_DETAIL =
  /^(?:[-+?@>|{}[\]"'<]|[\w"]+: .*[,{[]$|(?:If|To|Try|See|Use|Add|Note|Hint|Please|Ensure|Make sure|For more|Learn more|Expected command)\b)/;
/** A logger writes on whether or not a test fails, and is known by its time or level. */
const LOGGERS = /^(?!Date:).{0,50}(?<![\d:])\d\d:\d\d:\d\d|^\W?(?:level=|DEBUG|INFO|WARN)/;
const HTTP_ERROR =
  /\bHTTP\/[\d.]+ [45]\d\d\b[ A-Za-z]*|\b(?:HTTP|[Ss]tatus(?: ?[Cc]ode)?)(?::? +|=|": ?)(?:<int>: )?[45]\d\d\b|\b[45]\d\d (?:Service|Bad|Gateway|Internal|Not|Too|Forbidden|Unauthorized|Conflict)[ A-Za-z]*/;
const MESSAGE_LINES = 20;
const NEARBY = 5;
/** A longer value is a log that was searched, whose errors need have nothing to do with the test. */
const SHORT_VALUE = 6;

const isSentence = (line: string) =>
  /\p{L}\S* \S*\p{L}/u.test(line) &&
  !NO_DETAIL.test(line) &&
  !COMPARED.test(line) &&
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

/** An assertion's first line, with the values that the next lines label as "expected", "actual" and the like. */
export function withComparedValues(assertion: string, lines: readonly string[]): string {
  const values = [assertion, ...lines.slice(0, 8)].map((line) => COMPARED.exec(line));
  const said = values
    .flatMap((match) => (match ? [`${match[1]!.toLowerCase()} ${varying(match[2]!.replace(/,$/, ""))}`] : []))
    .slice(0, 2);
  if (said.length === 0) return assertion;
  return values[0] ? said.join(", ") : `${assertion.replace(/[:.]$/, "")}: ${said.join(", ")}`;
}

/** A stock phrase gives way to a fault just below it, and takes in any other sentence that follows it. */
function withDetail(phrase: string, below: readonly string[]): string {
  const [next = ""] = below;
  const goesOn = isSentence(next) && !saysLittle(next) && !isProgress(next) && !/[:=(]/.test(next);
  return detailIn(below.slice(0, NEARBY)) ?? (goesOn ? `${phrase.replace(/\.$/, "")}: ${next}` : phrase);
}

/** What a message says: its first line, with the next if it only leads up to that. */
export function opening(lines: readonly string[]): string {
  const [first = "", ...rest] = withoutDumpLines(lines.filter(Boolean)).slice(0, MESSAGE_LINES);
  const compared = onlyCompares(first) ? withComparedValues(first, rest) : first;
  if (compared !== first || !rest[0]) return compared;
  if (!first.endsWith(":")) return saysLittle(first) ? withDetail(first, rest) : first;
  if (/\(-\w+,? \+\w+\):$|\bdiff:$/i.test(first)) return first;
  // The items of a list may come in any order, and their count is no part of the cause.
  if (/^[*-] /.test(rest[0])) {
    const items = rest.filter((line) => line.startsWith(rest[0]!.slice(0, 2))).map((line) => line.slice(2));
    return `${first.replace(/\d+ errors? occurred:$/, "")} ${items.sort()[0]}`.trim();
  }
  if (onlyCompares(first) && /expect|equal/i.test(first) && !soundsWrong(rest[0])) {
    const verb = rest.find((line) => /^(?:not )?to \w/.test(line) && onlyCompares(line)) ?? "";
    return `${first} ${varying(rest[0])} ${verb} ${verb && varying(rest[rest.indexOf(verb) + 1] ?? "")}`.trim();
  }
  const [next = ""] = rest;
  return `${first} ${next.endsWith(":") || saysLittle(next) ? opening(rest) : next}`;
}
