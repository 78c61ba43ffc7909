import { varying, type Cause, type Reader } from "../cause";
import { opening } from "../opening";
import { placeIn } from "../source-place";
import { onlyCompares, saysLittle } from "../wording";

const MARKED = /^E(?:\s+|$)/;
/** A class may have any name, but a line of source seldom is a bare name that is dotted or has a capital. */
const EXCEPTION = /^(?:(?:[\w<>]+\.)+\w+|_?[A-Z]\w*)(?:: |:?$)/;
/** pytest's message for a fixture that raised. */
const FIXTURE = /^failed on (?:setup|teardown) with "([^]+)/;
const RETRIES = /^(.*?)HTTPS?ConnectionPool\(host='([^']*)', port=(\d+)\): Max retries .*?\(Caused by (.*)\)$/;
const OPERATOR = / (==|!=|<=?|>=?|is not|is|not in|in) /;
/** pytest cuts long values anywhere, so a quote that touches a word on its outside opens or closes nothing. */
const STRING = /(?<!\w)b?(["'])(?:(?!\1)[^\\]|\\.)*\1(?!\w)/g;

/** tenacity's own exception says only that it gave up, and is raised from the one that it last met. */
function beforeGivingUp(lines: readonly string[]): readonly string[] {
  const at = lines.findLastIndex((line) => line.startsWith("The above exception was the direct cause"));
  return at > 0 && lines.slice(at).some((line) => line.includes("RetryError[<Future")) ? lines.slice(0, at) : lines;
}

/** pytest marks the exception with "E". Of a chain of them, the last is the one that failed the test. */
export const readPytest: Reader = (failure) => {
  const lines = beforeGivingUp(failure.lines);
  const end = lines.findLastIndex((line) => /^E\s+\S/.test(line));
  if (end < 0 || !lines.some((line) => /\.py\b|^>|^E {3}/.test(line))) return null;
  const start = lines.findLastIndex((line, index) => index < end && !MARKED.test(line)) + 1;
  const cause = causeOf(lines.slice(start, end + 1).map((line) => line.replace(MARKED, "")));
  // The source names what was compared, where the message has only its values.
  return cause.isBare
    ? { ...cause, context: /^(?:> +(?:assert )?|assert )(.*)/.exec(lines[start - 1] ?? "")?.[1] }
    : cause;
};

export const readTraceback: Reader = (failure) => {
  const lines = beforeGivingUp(failure.lines);
  const frame = lines.findLastIndex((line) => /^File ".*", line \d+/.test(line));
  if (frame < 0) {
    const raised = FIXTURE.exec(lines.join("\n"))?.[1];
    if (raised) return causeOf(raised.replace(/"$/, "").split("\n"));
    // pytest's `--tb=no` and some converters keep the message alone.
    return /^(?:AssertionError: )?(?:assert |Regex pattern)/.test(lines[0] ?? "") ? causeOf(lines) : null;
  }
  const at = lines.findIndex((line, index) => index > frame && EXCEPTION.test(line) && !line.startsWith("self."));
  if (at < 0) return null;
  const cause = causeOf(lines.slice(at));
  const { file, line } = placeIn(lines) ?? {};
  const source = lines[lines.findLastIndex((frame) => frame.startsWith(`File "${file}", line ${line},`)) + 1]!;
  const isQuoted = /^(?:self\.)?assert/.test(source) && (cause.isBare || saysLittle(cause.words));
  return isQuoted ? { ...cause, context: source.replace(/^self\./, "") } : cause;
};

function causeOf([first = "", ...rest]: readonly string[]): Cause {
  const assertion = /^(?:AssertionError: )?assert (.*)/.exec(first)?.[1];
  if (assertion) {
    const found = OPERATOR.exec(assertion.replace(STRING, (text) => "_".repeat(text.length)));
    const [operator, index] = [found?.[1] ?? "", found?.index ?? assertion.length];
    const [left, right] = [assertion.slice(0, index), assertion.slice(index + operator.length + 2)];
    const sought = operator.endsWith("in") ? left : varying(left);
    return { words: `assert ${sought} ${operator} ${varying(right)}`, isBare: true };
  }
  // `pytest.raises` got another error than the one that it was told to match.
  const raised = first.includes("Regex pattern did not match") && rest.find((line) => line.startsWith("Input: "));
  if (raised) return { words: `Regex pattern did not match ${raised.replace("Input: ", "")}` };
  // unittest puts the test's own message after the values that it compared.
  const [, compared, message] = /^AssertionError: (.*?) : (.+)/.exec(first) ?? [];
  if (compared && message) return { words: `AssertionError: ${message}` };
  const words = opening([withoutRetries(first).replace(/^(?:[\w<>]+\.)+(?=[A-Z_]\w*(?::|$))/, ""), ...rest]).replace(
    /Command '[[(](.*)[\])]'/,
    (_, list: string) => `Command '${commandName(list)}'`,
  );
  const isComparison = /^AssertionError: (?:\S.* (?:!=|not found in) |\w+ differ: )/.test(words);
  if (!isComparison || onlyCompares(words)) return { words, isBare: words.includes("DID NOT RAISE") };
  return { words: `AssertionError: ${varying(words.slice(16))}`, isBare: true };
}

/** urllib3 gives the request first, and why it failed last, inside the text of other exceptions. */
function withoutRetries(line: string): string {
  const [, lead, host, port, inner] = RETRIES.exec(line) ?? [];
  if (!inner) return line;
  const reason = /\[(?:Errno|WinError) -?\d+\][^'")]*/.exec(inner)?.[0] ?? inner.replace(/<[^<>]*>[:,] /g, "");
  return `${lead}${host}:${port}: ${reason}`;
}

/** The words of a command up to its first option or generated argument. */
function commandName(list: string): string {
  const words = list.split(", ").map((word) => word.slice(1, -1));
  const end = words.findIndex((word, index) => index > 0 && !/^[a-z][a-z-]*$/.test(word));
  return end < 0 ? words.join(" ") : `${words.slice(0, end).join(" ")} …`;
}
