/** No pattern sees more than this at once, so the time to read a text grows only with its number of lines. */
const MAX_LINE = 600;
const LINES_AT_EACH_END = 300;
/** These characters stand for values while a title is made. */
const PRIVATE_USE = /[\ue000-\uf8ff]/g;

/** Go puts the cause of an error at the end, so a long line loses its middle. */
export const bounded = (line: string): string =>
  line.length <= MAX_LINE ? line : `${line.slice(0, 400)} … ${line.slice(403 - MAX_LINE)}`;

/** A text's first and last lines, trimmed and bounded. Blank ones are kept, since they end paragraphs. */
export function linesOf(text: string): string[] {
  const lines = text.trim().split(/\r\n?|\n/);
  if (lines.length > 2 * LINES_AT_EACH_END) lines.splice(LINES_AT_EACH_END, lines.length - 2 * LINES_AT_EACH_END);
  return lines.map((line) => bounded(line.trim()).replace(PRIVATE_USE, "").trim());
}
