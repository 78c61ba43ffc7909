import { CUT_MARK } from "@/lib/base/text";

/** A time, or the step of an image's build. */
const STAMP =
  /^(?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[IWEF]\d{4} (?=[\d:.]+\]))?\d\d:\d\d:[\d.]+Z?[\]:]?|#\d+ \d+\.\d+|Step #\d+(?: - "[^"]*")?:)(?:\s+|$)/;
/** The name of a process, a container or a machine. */
const SPEAKER = /^(?:(?:[\w.-]{1,40} {1,40})?(?:\[[\w.-]{1,40}\]|\|)|[a-z][\w-]{0,40}:)(?=\s|$)/;
/** Readers know a runner's errors by these. */
const LEVEL = /error|fail|fatal|warn/i;
const MOST_MARGINS = 3;

/** The lines without the margin that all of them have, or `null` if they have none. */
function behindMargin(lines: readonly string[], most: number): string[] | null {
  // The lines on either side of a cut are not whole.
  const cut = lines.indexOf(CUT_MARK.trim());
  const said = lines.filter((line, index) => line && (cut < 0 || Math.abs(index - cut) > 1));
  if (most === 0 || said.length < 2) return null;
  // A CI system's console puts the time before every line, where a runner or a logger puts it before only some.
  if (said.every((line) => STAMP.test(line))) {
    const rest = lines.map((line) => line.replace(STAMP, ""));
    return behindMargin(rest, most - 1) ?? rest;
  }
  const speaker = SPEAKER.exec(said[0]!)?.[0];
  if (!speaker || LEVEL.test(speaker) || !said.every((line) => line.startsWith(speaker))) return null;
  // Messages may open alike too, but only another program's lines are blank or indented behind its name.
  const isRelayed = speaker.endsWith("|") || said.some((line) => /^(?:$|\s\s|\t)/.test(line.slice(speaker.length)));
  const rest = lines.map((line) => (line.startsWith(speaker) ? line.slice(speaker.length).trim() : line));
  return behindMargin(rest, most - 1) ?? (isRelayed ? rest : null);
}

/** Trimmed lines as their runner printed them, without what consoles have put before each. */
export const withoutMargins = (lines: string[]): string[] => behindMargin(lines, MOST_MARGINS) ?? lines;
