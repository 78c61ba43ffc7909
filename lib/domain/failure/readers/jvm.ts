import type { Reader } from "../cause";
import { opening } from "../opening";
import { gaveUp, hasNoSubject, isStackFrame, onlyCompares } from "../wording";

const FRAME = /^at [\w$./@<>`[\], -]+\(.*\)(?: in .*:line \d+| ~?\[.*\])?$/;
const CLASS = String.raw`(?:[\w$]+\.)+([A-Z][\w$]*(?:Exception|Error|Failure|Throwable|Fault)\w*)`;
const THROWN = new RegExp(
  String.raw`^(?:\d> |\[\w+\] +)?(?:Caused by: |Exception in thread "[^"]*" |-+>? ?)?${CLASS}(?: \(\w+\))?(?: ?: ?|$)`,
);
/** Awaitility puts these words around an assertion's own. */
const AWAITED = /^Assertion condition defined as a (?:[Ll]ambda expression in )?\S+(?: that uses [^:]*:| null)?/;

/** JUnit, TestNG and the .NET runners, whose exceptions wrap one another. The innermost that says anything is the cause. */
export const readException: Reader = ({ lines }) => {
  const starts = lines.flatMap((line, index) => (THROWN.test(line) ? [index] : []));
  if (starts.length === 0 && !lines.some((line) => FRAME.test(line))) return null;
  if (starts.length === 0) return { words: opening(lines.filter((line) => !FRAME.test(line))) };

  const chain = starts.filter((at, index) => index === 0 || /^(?:Caused by|-)/.test(lines[at]!));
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
    const end = following.findIndex((next) => isStackFrame(next) || THROWN.test(next));
    const said = [line.slice(whole.length), ...following.slice(0, end < 0 ? undefined : end)];
    const message = opening(said.map((text) => text.replace(AWAITED, "").trim()));
    // JUnit puts the test's own message before the values that it compared.
    const own = /^(.+?) (?:==> )?expected: ?<.*> but was/.exec(message)?.[1];
    // Awaitility names the class or lambda that holds a condition, which the place does better.
    return [name, own ?? message.replace(/^Condition with .* (?=was not fulfilled)/, "Condition ")]
      .filter(Boolean)
      .join(": ");
  });
  const saysWhy = (message: string) =>
    !hasNoSubject(message) && !onlyCompares(message) && !gaveUp(message.replace(/^\w+: /, ""));
  const words = messages.findLast(saysWhy) ?? messages.at(-1)!;
  return { words, isBare: /^NullReferenceException/.test(words) };
};
