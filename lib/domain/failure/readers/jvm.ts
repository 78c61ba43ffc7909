import { varying, type Cause, type Reader } from "../cause";
import { opening } from "../opening";
import { addsTo, gaveUp, hasNoSubject, isStackFrame, onlyCompares, saysWrong, statesFault } from "../wording";
import { gotError, isLabel } from "../stock-phrases";
import { ANNOUNCES } from "../title/nested-cause";
import { isSpecific, namesSubject } from "../vocabulary";

const FRAME = /^at [\w$./@<>`[\], -]+\(.*\)(?: in .*:line \d+| ~?\[.*\])?$/;
const CLASS = String.raw`(?:[\w$]+\.)+((?:[A-Z][\w$]*)?(?:Exception|Error|Failure|Throwable|Fault)\w*|(?<=\.exceptions?\.[\w.]*)[A-Z]\w+)`;
const THROWN = new RegExp(
  String.raw`^(?:\d> |\[\w+\] +)?(?:Caused by: |Exception in thread "[^"]*" |[\w ]+ method \S+ threw exception[.:] |-+>? ?)?${CLASS}(?: \(\w+\))?(?: ?: ?|$)`,
);
/** Awaitility names the class or lambda that holds a condition, which the place does better. */
const HOLDER = String.raw`condition (?:defined as a|with) (?:lambda expression in )?(?!alias )[\w.$]+(?: that uses [\w.$, ]*?(?::|$|(?= (?:was|did) not| expected))| null)?`;
/** A class whose initialiser threw in one test quotes that exception in each later one. */
const FAILED_EARLIER = /^Caused by: \S+InInitializerError: Exception (.+) \[in thread ".*"\]$/;
/** .NET lists the message of each error that it gathered, in brackets. The first stands for them all. */
const AGGREGATE = /AggregateException ?: One or more errors occurred\. \((.+?)(?:\)(?: \(.*)?)?$/;
const NEXT_GATHERED = /\) \(.*/;
/** An exception with fewer words of its own says nothing without the others. */
const OWN_WORDS = 2;
const AWAITED: [RegExp, string][] = [
  [
    new RegExp(
      `^Condition with alias ('.*' didn't complete within \\d+ \\w+) because (?:(?:assertion )?${HOLDER}(?: was not fulfilled)?|[\\w.$]+)\\.?`,
    ),
    "$1:",
  ],
  [new RegExp(`^Assertion (?:${HOLDER}|condition\\b(?! failed))`, "i"), ""],
  [/^Lambda expression in \S+ (?:that uses [^:]*: )?expected .* for input of <(.*)>/, "Expected true but got <$1>"],
  [new RegExp(`^${HOLDER}`, "i"), "Condition"],
];
const withoutClass = (message: string) => message.replace(/^\w+: /, "");
const withoutHolder = (line: string) => AWAITED.reduce((rest, rule) => rest.replace(...rule), line.trim()).trim();

/** JUnit puts the test's own message before the values that it compared. A mere label keeps them, for the title. */
function withoutValues(message: string): string {
  const [, own, wanted = "", got = ""] = /^(.+?) (?:==> )?expected: ?(<.*>) but was:? ?(.*)/.exec(message) ?? [];
  if (!own || !isLabel(own) || onlyCompares(own)) return own ?? message;
  return gotError(message) ? message : `${own} expected:${varying(wanted)} but was:${varying(got)}`;
}

/** Surefire's summary gives a test and its line, the calls from there, and any class but an assertion's, less its suffix. */
const SUMMARY =
  /^(?:\[ERROR\] +)?(?:Run \d+: )?(?:\w+>)?([A-Z]\w*)\.(?![a-z]{1,6}:\d+ [^»])[\w$]+(?::(\d+)(?:->\S+)?|(?= »)) (?:» (\w+) ?)?(.*)/;

function summarised([first = "", ...rest]: readonly string[]): Cause | null {
  const [, file, line, name = "", said = ""] = SUMMARY.exec(first) ?? [];
  if (!file) return null;
  const message = withoutValues(opening([withoutHolder(said), ...rest]));
  const where = line && `at ${file}.java:${line}`;
  if (namesSubject(message, OWN_WORDS)) return { words: message, context: name, where };
  return { words: [name, message].filter(Boolean).join(": "), isBare: !saysWrong(message), where };
}

/** JUnit, TestNG and the .NET runners, whose exceptions wrap one another. The innermost that says anything is the cause. */
export const readException: Reader = (failure) => {
  const earlier = failure.lines.map((line) => FAILED_EARLIER.exec(line)?.[1]).find(Boolean);
  const lines = earlier ? [earlier] : failure.lines;
  const starts = lines.flatMap((line, index) => (THROWN.test(line) ? [index] : []));
  if (starts.length === 0 && !lines.some((line) => FRAME.test(line))) return summarised(lines);
  if (starts.length === 0) return { words: opening(lines.filter((line) => !FRAME.test(line)).map(withoutHolder)) };

  // xUnit marks how deep an exception is, so one with the mark of the line above is beside it, and not its cause.
  const isInner = (at: number) =>
    (/^(?:Caused by|-)/.test(lines[at]!) || lines[at - 1] === "Caused by:") &&
    !/^(-+ ).*\n\1/.test(`${lines[at - 1]}\n${lines[at]}`);
  const chain = starts.filter((at, index) => index === 0 || isInner(at) || lines[at - 1]!.endsWith("exception:"));
  const messages = chain.map((at) => {
    // A wrapper's message is often the whole of the exception inside it.
    const links = lines[at]!.split(" ---> ")
      .at(-1)!
      .replace(/^Caused by: /, "")
      .split(": ");
    const wrappers = links.findIndex((_, index) => !THROWN.test(links[index + 1] ?? ""));
    const line = links.slice(wrappers).join(": ");
    const [whole = "", name = ""] = THROWN.exec(line) ?? [];
    const following = lines.slice(at + 1, at + 12);
    const end = following.findIndex(
      (next) => next.endsWith(" exception:") || (isStackFrame(next) && !next.startsWith("->")) || THROWN.test(next),
    );
    const inner = AGGREGATE.exec(line)?.[1];
    const said = [inner ?? line.slice(whole.length), ...following.slice(0, end < 0 ? undefined : end)];
    const message = opening(said.map((part) => withoutHolder(inner ? part.replace(NEXT_GATHERED, "") : part)));
    return [inner ? "" : name, withoutValues(message)].filter(Boolean).join(": ");
  });
  const saysWhy = (message: string) =>
    !hasNoSubject(message) && !onlyCompares(message) && !gaveUp(withoutClass(message));
  const told = messages.findLast(saysWhy) ?? messages.at(-1)!;
  // Words that say only what was being done take in how it ended, however little that says.
  const ending = withoutClass(messages.at(-1)!);
  const isOpen = !isSpecific(withoutClass(told), OWN_WORDS) && !statesFault(told) && statesFault(ending);
  const words = isOpen ? `${told.replace(/\.$/, "")}: ${ending}` : told;
  const outer = messages
    .slice(0, Math.max(0, messages.lastIndexOf(told)))
    .findLast((message) => saysWhy(message) && addsTo(words, withoutClass(message), OWN_WORDS));
  const context = outer && withoutClass(outer).replace(/\.$/, "");
  const inner = withoutClass(words);
  const isBare = /^Null(?:ReferenceException|PointerException: null$)|^\w+$(?<!Error|Exception)/.test(words);
  // What any program may be told, or a step with no reason, is known only by the exception around it.
  const isCommon = !isSpecific(inner, OWN_WORDS) || (ANNOUNCES.test(inner) && !inner.includes(": "));
  if (!context || !isCommon || words.startsWith("OutOfMemoryError")) return { words, context, isBare };
  // The class may be all that says what is wrong.
  return { words: `${context}: ${saysWrong(inner) ? inner : words}`, isBare };
};
