import { messageInDump, replaceDumps } from "./dumps";
import { withoutMargins } from "./margin";

/** No pattern sees more than this at once, so the time to read a text grows only with its number of lines. */
const MAX_LINE = 600;
const LINES_AT_EACH_END = 300;
/** These characters stand for values while a title is made. */
const PRIVATE_USE = /[\ue000-\uf8ff]/g;

/** Some runners write a message's line breaks as escapes. In quotes, those belong to a value. */
const QUOTED_OR_ESCAPE = /"(?:[^"\\\n]|\\.)*"?|(?<!\w)'(?:[^'\\\n]|\\.)*'?|((?:\\r)?\\n(?: ?\\t)*)(?=[ A-Z])/g;
/** A reason stays on its message's line, since a later line may tell no errors apart. */
const REASON = /^ *(?:Error|ERROR|Reason): /;

function unescaped(text: string): string {
  if (!text.includes("\\n")) return text;
  return text.replace(QUOTED_OR_ESCAPE, (whole, escape: string | undefined, at: number) => {
    if (!escape) return whole;
    return /[^:]/.test(text[at - 1] ?? "") && REASON.test(text.slice(at + whole.length)) ? ": " : "\n";
  });
}

/** What some runners put before each line of a report. A table's row has more bars. */
const GUTTER = /^(?:[|│] +(?!.*[|│])|\.\.\. |##\[error\] +|[\w.-]+[-_]\d+ +\| +(?!.*\|))(?=\p{L})/u;
const LONG_DUMP = 100;

/** A long line loses its dumps first, and then its middle, since Go puts the cause of an error at the end. */
export function bounded(line: string): string {
  if (line.length <= MAX_LINE) return line;
  const short = replaceDumps(line, (dump) => {
    const message = dump.length > LONG_DUMP && messageInDump(dump.slice(0, 4 * MAX_LINE));
    return message === false
      ? dump
      : `{${dump[1] === '"' ? '"message"' : "message"}: ${JSON.stringify(message ?? "…")}}`;
  });
  return short.length <= MAX_LINE ? short : `${short.slice(0, 350)} … ${short.slice(353 - MAX_LINE)}`;
}

/** Prow's page shows a failure as `{message type text}`, which is how people then paste it, or its start. */
const fromProwPage = (text: string) =>
  /^\{(?:(?!\s*["}\n])[^]*\}$|\p{L}+ [^{}\n]*\n)/u.test(text)
    ? text
        .replace(/^\{|\}$/g, "")
        .replace(/^[^]*? (?:failed|panicked|timedout|interrupted|aborted) (?=\[[A-Z]+\] )/, "")
        .trim()
    : text;

const SPEC_HEADING = /^(?:• (?:Failure|Panic)\b|.{0,2}(?:Failure|Panic)\b.*\[[\d.]+ seconds\]$)/;
const SPEC_NODE = /\[(?:It|(?:Just)?(?:Before|After)(?:Each|Suite))\]/;
/** A node that is named further down belongs to the output below the message. */
const TREE_LINES = 30;
const GO_PLACE = /^\S+\.go:\d+$/;

/** Ginkgo 1's console names the spec and each container around it, each above its place. Its JUnit has only the last place. */
function withoutSpecTree(lines: string[]): string[] {
  const hasHeading = SPEC_HEADING.test(lines[0] ?? "");
  const node = lines.slice(0, TREE_LINES).findIndex((line) => SPEC_NODE.test(line));
  let end = Number(hasHeading);
  while (lines[end] && GO_PLACE.test(lines[end + 1] ?? "")) end += 2;
  if (node >= 0 && node < end && lines[end] === "") return lines.slice(end - 1);
  return hasHeading ? lines.slice(node + 1) : lines;
}

const GOMEGA = /(?:error:|Expected) +<[^<>]{1,200}>: /;
const GOMEGA_BREAK =
  /(?<=\.go:\d{1,7}) | (?=<[^<>]{1,200}>: |(?:Une|E)xpected |(?:not )?to \w+ (?:<|occurred|true|false)|(?<!have )occurred(?!:)|In \[|\S{1,300}\.go:\d+$)/g;

/** Ginkgo's place below a message. Ginkgo 1 has one above it too. */
const GINKGO_BREAK = / (?=In \[\w+\] at: )|(?<=^\S{1,300}\.go:\d{1,7}) (?=[A-Z][a-z]{2} +\d)/;
const LAST_PLACE = / (?=\S{1,300}\.go:\d+$)/;

/** An XML attribute, or a table in an issue, turns Ginkgo's report into one line. */
function withLineBreaks(text: string): string {
  if (text.includes("\n")) return text;
  if (!GOMEGA.test(text)) {
    const apart = text.replace(GINKGO_BREAK, "\n");
    return apart === text ? text : apart.replace(LAST_PLACE, "\n");
  }
  const apart = replaceDumps(text, (dump) => `\n{\ns: ${JSON.stringify(messageInDump(dump) ?? "")},\n}\n`);
  return apart
    .replace(/(?<=>: \d{1,20}) {2,}/g, "\n")
    .replace(/ +/g, " ")
    .replace(GOMEGA_BREAK, "\n");
}

/** The same befalls the frames and inner exceptions of the JVM, .NET and Node, of which some may keep their own lines.
 * A frame stays in its message if Mockito points at it, words follow it, or it ends a sentence above the trace. */
const JOINED_TRACE =
  /(?<=\S)(?<!->)(?!(?<=[a-z]) at [^\s(]+\([^()\n]{0,200}\)\r?\n[ \t]*at )(?: +|\\n *)(?=at (?:[\w$`<>+]+\.){2,}[\w$`<>|]+(?:\[[\w,]+\])?\((?![^()\n]{0,200}\) (?!at |in )[a-z])|at [\w.<>]+ \(\S+:\d+:\d+\)|(?:-{4,}|Caused by:) (?:\w+\.)+[A-Z]\w* ?:|at \w+\.(?:java|kt|scala|groovy):\d+$(?<=\.[A-Z]\w{0,80} at \S+))/gm;

/** A text's first and last lines, trimmed and bounded. Blank ones are kept, since they end paragraphs. */
export function linesOf(text: string): string[] {
  const lines = unescaped(withLineBreaks(fromProwPage(text.trim())))
    .replace(JOINED_TRACE, "\n")
    .split(/\r\n?|\n/);
  if (lines.length > 2 * LINES_AT_EACH_END) lines.splice(LINES_AT_EACH_END, lines.length - 2 * LINES_AT_EACH_END);
  const trimmed = lines.map((line) => line.replace(PRIVATE_USE, "").trim());
  // go-junit-report's message stands above the output, and was never on a console.
  const message = trimmed.splice(0, Number(trimmed[0] === "Failed"));
  return [...message, ...withoutSpecTree(withoutMargins(trimmed))].map((line) =>
    bounded(line).replace(GUTTER, "").trim(),
  );
}
