import { varying, type Reader } from "../cause";
import { isCompilerError } from "../compiler";
import { opening, withComparedValues } from "../opening";
import { isSpecific, namesSubject } from "../vocabulary";
import { statesFault, withoutPrefixes } from "../wording";

/** A compiler's first error, since the later ones often follow from it. */
export const readCompiler: Reader = ({ lines }) => {
  const plain = lines.map(withoutPrefixes);
  const at = plain.findIndex(isCompilerError);
  if (at < 0) return null;
  const rustPlace = /^--> (\S+)$/.exec(plain[at + 1] ?? "")?.[1];
  return { words: rustPlace ? `${rustPlace}: ${plain[at]}` : plain[at]! };
};

/** A panic's first line names the thread, which is the test. Before Rust 1.73 it also quoted the message. */
export const readRust: Reader = ({ lines }) => {
  const isPanic = (line: string) => /^(?:test \S+ \.\.\. )?thread '.*' (?:\(\d+\) )?panicked at /.test(line);
  const at = lines.findLastIndex(isPanic);
  if (at < 0) return null;
  // A test that returns an error prints it, and older runners then panic in words of their own.
  const returned =
    lines.some((line) => line.includes("test returned a termination value")) &&
    lines.find((line) => line.startsWith("Error: "));
  if (returned) return { words: returned, isBare: !isSpecific(returned) };
  const quoted = /panicked at '(.*?)(?:', \S+:\d+)?$/.exec(lines[at]!)?.[1];
  const [first = "", ...rest] = [quoted ?? "", ...lines.slice(at + 1, at + 9)]
    .filter((line) => line && !/^(?:note: |stack backtrace)/.test(line))
    .map((line) => line.replace(/', \S+:\d+$/, ""));
  const message = /^assertion `.*` failed: (.+)|^called `Result::unwrap\(\)` on an `Err` value: (.+)/.exec(first);
  const words = message?.[1] ?? message?.[2]?.replace(/^\w+ \{.*message: "(.*)"(?: \})+$/, "$1");
  const causes = rest[0] === "Caused by:" ? rest.slice(1).filter((line, index) => !index || /^\d+: /.test(line)) : [];
  if (causes.length > 0)
    return { words: [words ?? first, ...causes.map((line) => line.replace(/^\d+: /, ""))].join(": ") };
  // An error's bare name, such as `Elapsed(())`, is the same wherever it is unwrapped.
  if (words && /\p{L}/u.test(words)) return { words, isBare: !words.includes(" ") && !namesSubject(words) };
  return {
    words: withComparedValues(first, rest),
    isBare: /^(?:called `|explicit panic)/.test(first) || (first.startsWith("assertion") && !namesSubject(first)),
  };
};

const WHAT = /^what\(\): +(?:(?:\[[\d:]+\] )?(?:\S*\/)?([^\s/]+\.(?:cc?|cpp|cxx|cuh?|h|hpp):\d+): )*(.+)/;

/** The C++ runtime names the class of an exception that nothing caught, and then gives its message. */
export const readUncaught: Reader = ({ lines }) => {
  const at = lines.findIndex((line) => line.startsWith("terminate called after throwing an instance of "));
  const [, place, words] = (at >= 0 && WHAT.exec(lines[at + 1] ?? "")) || [];
  if (!words) return null;
  // A class with no message of its own has its base's.
  if (words === "std::exception") return { words: lines[at]! };
  const isTold = namesSubject(words) || (statesFault(words) && isSpecific(words, 2));
  return { words, isBare: !isTold, where: place && `at ${place}` };
};

const BOOST = /^\S+\(\d+\): (?:fatal )?error: in "[^"]*": (?:critical (?=check ))?(.+)/;

/** Boost.Test gives a check's place, its test and its source on one line, with the values in brackets. */
export const readBoostTest: Reader = ({ lines }) => {
  const said = lines.map((line) => BOOST.exec(line)?.[1]).find(Boolean);
  if (!said) return null;
  const [, check = said, values] = /^(.* has failed) (\[.*\])$/.exec(said) ?? [];
  return { words: values ? `${check} ${varying(values)}` : check, isBare: !namesSubject(check) };
};

const GOOGLE_PLACE = /^(?:what\(\): +)?(?:\S+\.(?:cc?|cpp|cxx|h|hpp|mm)(?::\d+|\(\d+\))|unknown file)(?:: Failure)?$/;
/** A status that should be OK is an error, with its own words. A dump of its bytes holds addresses. */
const STATUS = /^Actual: (?:.*which has status )?(?!\d+-byte object)(.+ .+)/;
const AFTER_FAILURE = /^\[ +[A-Z]+ +\]|^Google Test trace|^Stack trace:/;

export const readGoogleTest: Reader = ({ lines }) => {
  const at = lines.findIndex((line) => GOOGLE_PLACE.test(line));
  if (at < 0) return null;
  const following = lines.slice(at + 1, at + 12);
  const end = following.findIndex((line) => GOOGLE_PLACE.test(line) || AFTER_FAILURE.test(line));
  const [first = "", ...rest] = following.slice(0, end < 0 ? undefined : end).filter(Boolean);
  if (first === "Failed") return { words: opening(rest) };
  if (first.startsWith("Expected equality")) {
    const [left, right, message] = rest.filter((line) => !line.startsWith("Which is: "));
    const valueOf = (operand = "") => {
      const value = /^Which is: (.*)/.exec(rest[rest.indexOf(operand) + 1] ?? "")?.[1];
      return value ? `${operand} (${varying(value)})` : operand;
    };
    if (message && !message.startsWith("With diff")) return { words: message };
    return { words: `Expected equality of ${valueOf(left)} and ${valueOf(right)}`, isBare: true };
  }
  const call = /^Function call: ([^(]+)/.exec(rest[0] ?? "")?.[1];
  if (call) return { words: `${first.replace(/ - returning .*/, "")}: ${call}` };
  const thrown = /^C\+\+ exception with description "(.*)" thrown/.exec(first)?.[1];
  if (thrown) return { words: thrown };
  const status = rest[0] === "Expected: is OK" && STATUS.exec(rest[1]?.replace(/ +\(of type .*/, "") ?? "")?.[1];
  if (status) return { words: status, isBare: !isSpecific(status) };
  const message = first.startsWith("Value of") ? rest.find((line) => !/^(?:Actual|Expected):/.test(line)) : undefined;
  // A predicate's own reason follows its value, in brackets.
  const reason = message ?? /^Actual: (?:true|false) \((.+)\)$/.exec(rest[0] ?? "")?.[1];
  if (reason) return { words: reason };
  return {
    words: first.startsWith("Value of") ? withComparedValues(first, rest) : first,
    isBare: !first.includes("EXPECT_CALL"),
  };
};
