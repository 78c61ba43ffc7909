import { linesOf } from "./lines";
import { ownFrames } from "./shared-frames";

export interface SourcePlace {
  /** The path as the runner printed it. */
  file: string;
  line: number;
}

const EXTENSIONS =
  "go|py|java|kts?|scala|groovy|[cm]?[jt]sx?|vue|rs|rb|php|exs?|sh|bats|cs|fs|swift|[ch](?:c|h|pp|xx)?";
const SOURCE_FILE = String.raw`(?:[A-Z]:)?[^\s:()[\]"',]+\.(?:${EXTENSIONS})`;
const PLACE = String.raw`(?:file://)?(${SOURCE_FILE}):(\d{1,7})`;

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

/** Each frame as a line that can be judged alone. */
function wholeFrames(lines: readonly string[]): string[] {
  let [isTraced, defined] = [false, ""];
  return lines.map((line) => {
    // testify lists the callers below its heading.
    const isCaller = isTraced && /^(?!.*\/pkg\/mod\/)\S+:\d+$/.test(line);
    isTraced = isCaller || line.includes("Error Trace:");
    if (isCaller) return `Error Trace: ${line}`;
    // pytest lists a function's source above its place.
    defined ||= /^(?:async )?def (\w+)/.exec(line)?.[1] ?? "";
    const place = /^\S+\.py:\d+:(?=(?: \w+)?$)/.exec(line)?.[0];
    const frame = place && defined ? `${place} in ${defined}` : line;
    if (place) defined = "";
    return frame;
  });
}

export function placeIn(lines: readonly string[]): SourcePlace | null {
  const own = ownFrames(wholeFrames(lines));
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
