import { linesOf } from "./lines";
import { namesSubject } from "./vocabulary";

export interface SourcePlace {
  /** The path as the runner printed it. */
  file: string;
  line: number;
}

const EXTENSIONS =
  "go|py|java|kts?|scala|groovy|[cm]?[jt]sx?|vue|rs|rb|php|exs?|sh|bats|cs|fs|swift|[ch](?:c|h|pp|xx)?";
const SOURCE_FILE = String.raw`(?:[A-Z]:)?[^\s:()[\]"',]+\.(?:${EXTENSIONS})`;
const PLACE = String.raw`(?:file://)?(${SOURCE_FILE}):(\d{1,7})`;

/** Code that is not the project's own. Unrelated failures pass through it, so none is placed there. */
const LIBRARY =
  /node_modules|node:internal|[( ]internal\/[\w/]+\.js|(?:site|dist)-packages|\/lib\/python\d|\/gems\/|\/rustc\/|\/\.cargo\/|\b(?:test_?utils?|\w*(?:TestSupport|TestUtils?|Matchers?|Assertions))\.\w+:|\/src\/(?:runtime|testing|reflect)\/\w+\.go|\/(?:onsi|stretchr)\/|^at (?:[\w.@]+\/+)?(?:java|javax|jdk|sun|kotlin|scala|junit|spock|akka\.testkit|org\.(?:junit|testng|scalatest|opentest4j|assertj|hamcrest|mockito|awaitility|gradle|apache\.maven|spockframework|codehaus))\./;

const ASSERTING = /(?:^File .*, in |^at \S*?)(?<![a-zA-Z])(assert\w*)(?:$| ?\()/;

/** Nor is one placed in a project's own `assert_equal`. A helper whose name says what it checks is a place. */
function isShared(frame: string): boolean {
  const helper = ASSERTING.exec(frame)?.[1];
  return LIBRARY.test(frame) || (helper !== undefined && !namesSubject(helper, 1));
}

/** The ways in which runners print a place, surest first. Some print the innermost call first, and some last. */
const WAYS: [pattern: string, which: "first" | "last"][] = [
  [String.raw`^The function passed to \w+ failed at ${PLACE}`, "first"],
  [String.raw`^(?:In \[[^\]]*\] at: |fail \[)${PLACE}`, "first"],
  [String.raw`\bError Trace:\s+${PLACE}`, "first"],
  [String.raw`^thread .* panicked at (?:.*', )?${PLACE}`, "first"],
  [String.raw`\bin test file (\S+), line (\d{1,7})`, "first"],
  [String.raw`^(\S+\.py):(\d{1,7}):(?: in \S+| \w+)?$`, "last"],
  [String.raw`^File "([^"]+)", line (\d{1,7})`, "last"],
  [String.raw`^(?:at|❯) (?:[^(]*[( ])?${PLACE}`, "first"],
  [String.raw`^at .* in (.+):line (\d{1,7})`, "first"],
  [String.raw`^(${SOURCE_FILE}):(\d{1,7}):\d+:? `, "first"],
  [String.raw`^${PLACE} \+0x`, "first"],
  [String.raw`^(\S+\.go):(\d{1,7}):(?: |$)`, "last"],
  // Ginkgo 1 opens with where the test is declared, and ends with where it failed.
  [String.raw`^(\S+\.go):(\d{1,7})$`, "last"],
  [String.raw`^(?:# )?${PLACE}`, "first"],
  [String.raw`^(${SOURCE_FILE})\((\d{1,7})[,)]`, "first"],
  [String.raw`(?:^--> |\[)${PLACE}(?::\d+)?(?:\]|$)`, "first"],
];
const PATTERNS = WAYS.map(([pattern, which]) => ({ pattern: new RegExp(pattern), which }));

export function placeIn(lines: readonly string[]): SourcePlace | null {
  // testify lists the callers below its heading, so a helper's own place gives way to the next.
  const traced = lines.map((line, index) =>
    /Error Trace:/.test(lines[index - 1] ?? "") && /^(?!.*\/pkg\/mod\/)\S+:\d+$/.test(line)
      ? `Error Trace: ${line}`
      : line,
  );
  const own = traced.filter((line) => /[:(]\d|line \d/.test(line) && !isShared(line));
  for (const { pattern, which } of PATTERNS) {
    const isPlace = (line: string) => pattern.test(line);
    const found = which === "first" ? own.find(isPlace) : own.findLast(isPlace);
    const [, file, line] = (found && pattern.exec(found)) || [];
    if (file) return { file, line: Number(line) };
  }
  return null;
}

/** A place as a title gives it. The folder is left out, since it differs between checkouts. */
export function placeInTitle(lines: readonly string[]): string | null {
  const place = placeIn(lines);
  return place && `at ${place.file.split(/[/\\]/).at(-1)}:${place.line}`;
}

/** The file and line where a failure happened, or `null` if its text names none.
 * @example sourcePlaceOf("In [It] at: /src/e2e/dns.go:52 @ 06/01/26") // { file: "/src/e2e/dns.go", line: 52 } */
export const sourcePlaceOf = (message: string): SourcePlace | null => placeIn(linesOf(message));
