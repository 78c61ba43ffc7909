const STAMP = /^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:[\d.]+Z?[\]:]?(?:\s+|$)/;
/** A few words that end as the name of a process, a container or a machine does. A file's line is a message's own. */
const SPEAKER = /^(?!\S+\.\w+:\d)(?:\S{1,40} +){0,3}?\S{0,40}[|\]:](?=\s|$)/;
/** Readers know a runner's errors by these. */
const LEVEL = /error|fail|fatal|warn/i;
const MOST_MARGINS = 3;

/** The lines without the margin that all of them have, or `null` if they have none. */
function behindMargin(lines: readonly string[], most: number): string[] | null {
  const said = lines.filter(Boolean);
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
  const rest = lines.map((line) => line.slice(speaker.length).trim());
  return behindMargin(rest, most - 1) ?? (isRelayed ? rest : null);
}

/** Trimmed lines as their runner printed them, without what consoles have put before each. */
export const withoutMargins = (lines: string[]): string[] => behindMargin(lines, MOST_MARGINS) ?? lines;
