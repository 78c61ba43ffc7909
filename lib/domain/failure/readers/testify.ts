import type { Cause, Reader } from "../cause";
import { detailIn, errorInValue, foundInText, opening } from "../opening";
import { namesSubject } from "../vocabulary";
import { hasNoSubject, saysLittle, saysWrong, withVaryingLiterals } from "../wording";
import { FRAMING, LOGGED } from "./go-test";
import { unstructured } from "./log-lines";

const FIELD = /(?:^| )(Error Trace|Error|Test|Messages):(?:\s+|$)/;
const ERROR =
  /^(?:Received unexpected error(?::| ")|Expected nil, but got: &[\w.]+\{(?:\w+:\w+, )*(?:s|msg|Message):")\s*/;
/** A value of several lines is a document, which may well speak of errors. */
const COMPARED = /^(?:expected|actual *): "(?!.*\\n)(.*)"$/;
const MOST_ASSERTIONS = 5;

/** testify's first failed assertion. If that is a stock phrase, the next message or a later assertion may say why. */
export const readTestify: Reader = ({ lines }) => {
  const starts = lines.flatMap((line, index) => (line.includes("Error Trace:") ? [index] : []));
  const causes = starts.slice(0, MOST_ASSERTIONS).map((start) => causeOf(fieldsOf(lines.slice(start))));
  const [first] = causes;
  if (!first || !(first.isBare || hasNoSubject(first.words))) return first ?? null;
  const next = lines.find((line, index) => index > starts[0]! && LOGGED.test(line))?.replace(LOGGED, "") ?? "";
  const detail = detailIn([next]);
  if (detail) return { words: detail };
  const later = causes.slice(1).find(({ words, isBare }) => (!isBare || saysWrong(words)) && !saysLittle(words));
  return later ? { words: later.words, isBare: first.isBare && later.isBare } : first;
};

/** Some converters join the fields into one line. */
function fieldsOf(lines: readonly string[]): Map<string, string[]> {
  const block = lines[0]!.includes(" Error: ")
    ? lines[0]!.split(/ (?=(?:Error|Test|Messages|expected|actual ): )/)
    : lines;
  const fields = new Map<string, string[]>();
  let field: string[] = [];
  for (const [index, line] of block.entries()) {
    const match = FIELD.exec(line);
    const name = match && (match.index === 0 || index === 0) && !fields.has(match[1]!) ? match[1] : undefined;
    if (index > 0 && (LOGGED.test(line) || FRAMING.test(line) || line.startsWith("Error Trace:"))) break;
    if (name) fields.set(name, (field = []));
    field.push(name ? line.slice(match!.index + match![0].length) : line);
  }
  return fields;
}

function causeOf(fields: ReadonlyMap<string, string[]>): Cause {
  const [said = "", ...rest] = fields.get("Error") ?? [];
  const message = opening(fields.get("Messages") ?? []);
  const error = ERROR.exec(said);
  if (error) {
    const text = said.slice(error[0].length).replace(error[0].endsWith('"') ? /"[,}].*|"$/ : /"[,}].*/, "");
    const cause = opening([text, ...rest]);
    return message && hasNoSubject(cause) ? { words: `${message}: ${cause}` } : { words: cause, context: message };
  }
  const searched = /^"(.*)" does not contain /.exec(said)?.[1];
  const got = searched && errorInValue([unstructured(searched.replace(/\\(["\\])/g, "$1"))]);
  if (got) return foundInText(got);
  if (message) {
    // The test's message says what was being checked, and would hide an error that took the wanted value's place.
    const [wanted, actual] = rest.slice(0, 2).map((line) => errorInValue([COMPARED.exec(line)?.[1] ?? ""]));
    if (actual && actual !== wanted) return { ...foundInText(actual), context: message };
    return { words: message, isBare: saysLittle(message) || !/\p{L} \p{L}/u.test(message) };
  }
  const words = opening([said, ...rest]);
  return rest.includes(words) || namesSubject(said.replace(/".*"|\[.*\]|\{.*\}/, ""))
    ? { words }
    : { words: withVaryingLiterals(words), isBare: true };
}
