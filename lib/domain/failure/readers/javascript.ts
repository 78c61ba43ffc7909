import { varying, type Reader } from "../cause";
import { opening } from "../opening";
import { isSpecific, namesSubject } from "../vocabulary";
import { isStackFrame, onlyCompares, soundsWrong } from "../wording";

const FRAME = /^(?:at|❯) .*(?:\.[cm]?[jt]sx?|\.vue|node:[\w/]+):\d+:\d+\)?(?: \{)?$/;
/** Jest, Playwright and TAP open with the test's name. */
const HEADING = /^● |^(?:\[[^\]]*\] › )?\S+:\d+:\d+ |^Test suite failed to run$|^(?:not ok \d|severity: )/;
/** Playwright says first that time ran out, and Mocha may give its diff first. */
const OPENS_REPORT = /^(?:Test timeout|\+ expected - actual)/;
const LISTING = /^(?:> )?\d* *\|/;
const MATCHER = /^(?:Timed out \w+ waiting for )?expect\((?:[^()]|\(\))*\)((?:\.\w+)+)\(/;
const THROWN = /^(?:\w*(?:Error|Exception))(?: \[\w+\])?: /;
const INNER = /^(?:\[?cause\]?|Caused by): (?:Error: |(?=\w+(?:Error|Exception)\b.*: ))(.+)/;

const isBareAssertion = (words: string) => /^AssertionError.*: expected .* to /.test(words) && !namesSubject(words);

/** Jest, Vitest, Mocha, Playwright and Node's own runner. */
export const readJavaScript: Reader = ({ lines }) => {
  if (
    !lines.some(
      (line) =>
        FRAME.test(line) || /^(?:● |(?:Error: )?expect\(.*\)\.\w)|^\S+ › .* ─|^(?:Call log:|=+ logs =+)$/.test(line),
    )
  )
    return null;
  // Node shows an uncaught error below the line that threw it, which it marks with a caret.
  const caretAt = lines.findIndex((line, index) => /^\^+$/.test(line) && THROWN.test(lines[index + 2] ?? ""));
  // Its assertions' own fields follow their frames, and only repeat the message.
  const fieldsAt = lines.findIndex((line) => line.startsWith("generatedMessage: "));
  const own = lines
    .slice(caretAt + 1, fieldsAt > 0 && lines[fieldsAt - 1]!.endsWith("{") ? fieldsAt - 1 : undefined)
    .filter((line) => line && !HEADING.test(line) && !LISTING.test(line) && !isStackFrame(line));
  // Mocha's reporters repeat the message before the error that holds it.
  const thrownAt = own.findIndex((line) => THROWN.test(line));
  const repeats = thrownAt > 0 && (own[thrownAt]!.includes(own[0]!.slice(0, 40)) || OPENS_REPORT.test(own[0]!));
  // What a test printed may come before its message, which is above the first frame.
  const above = lines.slice(0, lines.findIndex(isStackFrame) + 1);
  const messageAt = own.findIndex((line) => above.includes(line) && (soundsWrong(line) || /expect|assert/i.test(line)));
  const [said = "", ...rest] = own.slice(repeats ? thrownAt : Math.max(messageAt, 0));
  const first = said.replace(/^(?:Error: )?(?:thrown: ")?/, "").replace(/ \[ERR_ASSERTION\]/, "");
  const labelled = (label: RegExp) =>
    rest.flatMap((line) =>
      label.test(line) && line.includes(": ") ? line.slice(line.indexOf(": ") + 2).trim() : [],
    )[0];

  // Node reports a child process by its command line, and then gives what it printed.
  const printed =
    first.startsWith("Command failed: ") && rest.find((line) => soundsWrong(line) && !line.includes(first));
  if (printed) return { words: printed.replace(/^(?:\W*error: )+/i, "") };
  // The expression may go on over several lines.
  if (first.endsWith("evaluated to a falsy value:") && rest[0]?.startsWith("assert")) {
    const end = rest.findIndex((line) => above.includes(line) && /\);?$/.test(line));
    return { words: `${first} ${rest.slice(0, Math.max(end, 0) + 1).join(" ")}` };
  }
  const rejection = labelled(/^Rejected to value/);
  if (rejection) return { words: rejection.replace(/^\[(?:Error: )?(.*)\]$/, "$1") };
  const matcher = MATCHER.exec(first)?.[1];
  if (matcher) {
    const actual = labelled(/^Locator:/) ?? varying(labelled(/^Received/) ?? "…");
    const expected = /\(\)(?: failed)?$/.test(first) ? "" : varying(labelled(/^Expected/) ?? "…");
    return { words: `expect(${actual})${matcher}(${expected})`, isBare: !namesSubject(actual) };
  }
  // Words such as "fetch failed" leave the reason to the error's `cause`.
  const inner = rest.map((line) => INNER.exec(line)?.[1]).findLast(Boolean);
  if (inner && !isSpecific(first) && !onlyCompares(first) && !first.includes(inner))
    return { words: `${first.replace(/\.$/, "")}: ${inner}`, isBare: isBareAssertion(inner) };
  return {
    words: opening([first, ...rest]),
    isBare: isBareAssertion(first),
  };
};
