import type { Cause } from "../cause";
import { endsInExit, hasNoSubject } from "../wording";
import { lastErrorAt, messageAt, ownLines } from "./log-lines";

const RAN = /\b[Ee]rror running (?:&\{)?(?:\S*\/)?([\w.-]+) (.*)/;
const HIDES_OUTPUT =
  /\b(?:error running|command|executing|ExitError)\b|(?:StdOut>|stderr:)$|: stdout:|^exit status \d+$/i;
const STDERR = /^(?:\W*(?:captured )?(?:std ?err|standard error)(?: \w+){0,3}(?:[:>]| [*-]+)|Command Output:)(?: |$)/i;
const STDERR_FIELD = /^Std[Ee]rr: "(.+?)(?:",)?$/;
const CAPTURED = /^-+ Captured stderr (setup|call|teardown) -+$/;
const END =
  /^(?:error:|(?:: )?exit status \d+|\{|occurred|=== .*|_{3,} .* _+|={4,} .* =+|Stack Trace:|\*\* \/stderr \*\*|\S+\.go:\d+|-+ Captured .*|In \[\w+\] at: .*)$/;

/** Test frameworks report a failed kubectl or oc by its command line, and give its own words lines later. */
export function withCommandOutput(cause: Cause, lines: readonly string[]): Cause {
  if (![HIDES_OUTPUT, STDERR].some((sign) => sign.test(cause.words)) && !endsInExit(cause.words)) return cause;
  const stderr = stderrIn(withOwnCapture(lines)) ?? stderrIn(escapedReport(lines));
  if (!stderr) return cause;
  const own = ownLines(stderr).filter((line) => !hasNoSubject(line));
  const said = own.length > 0 ? messageAt(own, Math.max(lastErrorAt(own), 0)) : "";
  if (said) return { words: said.replace(/^error: /i, ""), where: cause.where };

  const [, program, rest = ""] = lines.map((line) => RAN.exec(line)).find(Boolean) ?? [];
  if (!program) return cause;
  const verb = rest.split(" ").find((word) => /^[a-z][a-z-]*:?$/.test(word)) ?? "";
  const ending =
    stderr.findLast(hasNoSubject) ?? lines.find((line) => line.startsWith("exit status ")) ?? "no error printed";
  return { words: `${program} ${verb.replace(":", "")} failed: ${ending}`, isBare: true, where: cause.where };
}

/** pytest prints what each phase of each failed test wrote, and its last exception is the one that is read. Only that
 * test's failed phase can hold the command's words, and it holds none unless it has an error. */
function withOwnCapture(lines: readonly string[]): readonly string[] {
  if (!lines.some((line) => CAPTURED.test(line))) return lines;
  const raised = lines.findLastIndex((line) => /^E {3}/.test(line));
  const start = Math.max(
    0,
    lines.findLastIndex((line, index) => index < raised && /^_{3,} .* _+$/.test(line)),
  );
  const own = lines.slice(start);
  const phase = /(?:ERROR at|^failed on) (setup|teardown) /.exec(own[0]!)?.[1] ?? "call";
  const at = own.findIndex((line) => CAPTURED.exec(line)?.[1] === phase);
  const end = own.findIndex((line) => CAPTURED.test(line));
  const report = end < 0 ? own : own.slice(0, end);
  const printed = ownLines((at >= 0 && stderrIn(own.slice(at))) || []);
  return lastErrorAt(printed) < 0 ? report : [...report, ...own.slice(at)];
}

/** An error that is printed as a string has its line breaks as escapes. */
const escapedReport = (lines: readonly string[]): string[] =>
  (lines.find((line) => /\\nstderr:/i.test(line)) ?? "")
    .replace(/",?$/, "")
    .split(/\\[nt]/)
    .map((line) => line.trim().replaceAll('\\"', '"'));

function stderrIn(lines: readonly string[]): string[] | undefined {
  const quoted = lines.map((line) => STDERR_FIELD.exec(line)?.[1]).find(Boolean);
  const at = lines.findIndex((line) => STDERR.test(line) && !STDERR_FIELD.test(line));
  if (at < 0) return quoted?.replaceAll('\\"', '"').split("\\n");
  const end = lines.findIndex((line, index) => index > at && END.test(line));
  return [lines[at]!.replace(STDERR, ""), ...lines.slice(at + 1, end < 0 ? undefined : end)];
}
