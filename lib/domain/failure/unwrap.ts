/** The cause comes early, and bounding the text bounds the time that any pattern can take. */
const MAX_LINES = 200;
export const MAX_LINE = 600;

const SOURCE_FILE = String.raw`[^\s:]+\.(?:go|py|java|kt|ts|js|rs|rb|sh)`;
const PREFIXES = [
  /^\[(?:FAILED|FAIL|PANICKED!?|TIMEDOUT|INTERRUPTED|ABORTED)\]\s*/,
  /^fail \[[^\]]*\]:\s*/,
  /^[A-Z][a-z]{2} +\d+ [\d:.]+:\s*(?:(?:FAIL|INFO):\s*)?/,
  /^[IWEF]\d{4} [\d:.]+\s+(?:\d+ \S+\] )?/,
  /^\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]?:?\s*/,
  new RegExp(String.raw`^${SOURCE_FILE}:\d+:(?:\d+:)?\s*`),
  /^(?:Timed out|Failed) after [\d.]+m?s\.\s*/,
];
const BOILERPLATE = [
  /^(?:Failed|Failure|Error|FAIL|Test Panicked|Traceback \(most recent call last\):)$/i,
  /^(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:FAIL|PASS|SKIP)|FAIL\s|goroutine \d+ )/,
  /^The function passed to (?:Eventually|Consistently) (?:failed at|returned)/,
  /^In \[\w+[^\]]*\] at: /,
  new RegExp(String.raw`^${SOURCE_FILE}:\d+(?: \+0x\w+)?$`),
];
/** Gomega's ways to say that a Go error follows. */
const ERROR_FOLLOWS =
  /^(?:Unexpected (?:non-nil\/non-zero .*|error:?)|Expected (?:error|success, but got an error):?|The function passed to \w+ returned the following error:|Told to stop trying.*)$/;
const TYPE_TAG = /^<[^<>]*>:\s*/;
const END_OF_MESSAGE = /^(?:In \[\w+[^\]]*\] at: |There were additional failures|Full Stack Trace)/;
const PLACE = new RegExp(String.raw`(${SOURCE_FILE}):\d+`);
/** These say nothing of what was being done, so they keep the words before them. */
const VAGUE =
  /^(?:context (?:deadline exceeded|canceled)|timed out waiting for the condition|exit status \d+|(?:unexpected )?EOF|client rate limiter .*|(?:Get|Post|Put|Patch|Delete) ".*)$/;

export function withoutPrefixes(line: string): string {
  return PREFIXES.reduce((rest, prefix) => rest.replace(prefix, ""), line.slice(0, MAX_LINE).trim()).trim();
}

/** The first words of a failure that say what went wrong, past the test framework's wrapping. Empty if there are none. */
export function informativeWords(text: string): string[] {
  const raw = text.split("\n", MAX_LINES).map((line) => line.slice(0, MAX_LINE));
  const all = withAzureResponse(raw.map(withoutPrefixes).filter(Boolean));
  // Ginkgo gives a panic's value after its place, where any other message has ended.
  const end = all.findIndex((line, index) => END_OF_MESSAGE.test(line) && all[index - 1] !== "Test Panicked");
  const lines = end < 0 ? all : all.slice(0, end);
  const marked = markedByFramework(lines);
  if (marked) return [marked];

  const errorAt = lines.findIndex((line) => ERROR_FOLLOWS.test(line));
  const matcherAt = lines.indexOf("Expected");
  const wrapperAt = Math.min(...[errorAt, matcherAt, lines.length].filter((index) => index >= 0));
  const [first, second] = lines.slice(0, wrapperAt).filter((line) => !BOILERPLATE.some((noise) => noise.test(line)));
  const description = first?.endsWith(":") && second ? `${first} ${second}` : first;
  const file = PLACE.exec(raw.join("\n"))?.[1]?.split("/").at(-1);
  const inFile = (words: string) => (file ? `${words} (in ${file})` : words);

  const cause = wrapperAt === errorAt ? goErrorText(lines.slice(errorAt + 1)) : undefined;
  if (cause) return !VAGUE.test(cause) ? [cause] : description ? [description, cause] : [inFile(cause)];
  if (description) return [description];
  // A bare "Expected false to be true" differs from the next one only in where it stands.
  return wrapperAt === matcherAt ? [inFile(matcherText(lines.slice(matcherAt)))] : [];
}

/** Azure's SDK opens with the request, whose path names a test's own resources, and gives the reason lines later. */
function withAzureResponse(lines: readonly string[]): string[] {
  return lines.map((line, index) => {
    const status = /^RESPONSE \d+/.exec(lines[index + 2] ?? "")?.[0];
    return status ? line.replace(/ https:\/\/\S+$/, () => `: ${status}, ${lines[index + 3] ?? ""}`) : line;
  });
}

/** Some frameworks point at the line that matters, wherever it stands in the output. */
function markedByFramework(lines: readonly string[]): string | undefined {
  const trace = lines.findIndex((line) => line.startsWith("Error Trace:"));
  const testify = trace < 0 ? -1 : lines.findIndex((line, index) => index > trace && line.startsWith("Error:"));
  if (testify >= 0) {
    const [said = "", next = ""] = [lines[testify]!.replace(/^Error:\s*/, ""), lines[testify + 1]];
    if (said.startsWith("Received unexpected error")) return next;
    return said.endsWith(":") ? `${said} ${lines.slice(testify + 1, testify + 3).join(" ")}` : said;
  }
  const python = lines.some((line) => line.startsWith("Traceback (most"))
    ? lines.findLast((line) => /^[\w.]+(?:Error|Exception)\b/.test(line))
    : undefined;
  return (
    lines.find((line) => /^panic: /.test(line))?.replace(/ \[recovered\]$/, "") ??
    lines.map((line) => /(?:^| )E {3,}(\S.*)/.exec(line)?.[1]).find(Boolean) ??
    python
  );
}

/** The text of a Go error that Gomega printed with its type and its fields. Older versions put the fields first. */
function goErrorText(lines: readonly string[]): string | undefined {
  let depth = 0;
  for (const line of lines) {
    const text = line.replace(TYPE_TAG, "");
    const isDump = depth > 0 || /^[{[]$|^\{\}$/.test(text);
    if (!isDump && text) return /^(?:occurred|not to have occurred)$/.test(text) ? undefined : text;
    depth += Number(/[{[]$/.test(text)) - Number(/^[}\]],?$/.test(text));
  }
  // The dump was cut short, but its fields repeat the message.
  return lines.map((line) => /^(?:s|msg|Message): "(.+)",$/.exec(line)?.[1]?.replaceAll('\\"', '"')).find(Boolean);
}

/** "Expected", the actual value's first line, and the matcher with its own value's. */
function matcherText([expected, ...lines]: readonly string[]): string {
  const verbAt = lines.findIndex((line) => /^(?:not )?to \w/.test(line));
  const valueOf = (part: readonly string[]) => goErrorText(part) ?? (part.length > 0 ? "…" : "");
  if (verbAt < 0) return `${expected} ${valueOf(lines)}`;
  const wanted = TYPE_TAG.test(lines[verbAt + 1] ?? "") ? valueOf(lines.slice(verbAt + 1)) : "";
  return `${expected} ${valueOf(lines.slice(0, verbAt))} ${lines[verbAt]} ${wanted}`.trim();
}
