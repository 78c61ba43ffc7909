import { linesOf } from "./lines";
import { causeOfRun, causeOfTest } from "./readers";
import { placeInTitle } from "./source-place";

/** Once encoded. Proxies and static hosts commonly refuse an address of 8 KiB. */
const MAX_IN_ADDRESS = 4000;

const fits = (text: string) => encodeURIComponent(text).length <= MAX_IN_ADDRESS;

/** All that an error's ID is made from. */
function readingOf(text: string): string {
  const failure = { lines: linesOf(text), testName: null };
  return JSON.stringify(
    [causeOfTest(failure), causeOfRun(failure), placeInTitle(failure.lines)],
    ["words", "isBare", "where"],
  );
}

/** Shortens a failure's text to fit in an address, and keeps its error the same. It drops ever smaller blocks of lines,
 * from the end, wherever the readers make the same of what is left. A text with no lines to drop stays whole. */
export function gistOf(typed: string): string {
  const text = typed.toWellFormed();
  if (fits(text)) return text;
  let lines = linesOf(text);
  if (lines.length === 1) return text;
  const reading = readingOf(text);
  for (let size = lines.length >> 1; size > 0; size >>= 1) {
    for (let start = lines.length - size; start >= 0; start -= size) {
      const fewer = lines.toSpliced(start, size);
      const shorter = fewer.join("\n").toWellFormed();
      if (readingOf(shorter) !== reading) continue;
      if (fits(shorter)) return shorter;
      lines = fewer;
    }
  }
  return lines.join("\n").toWellFormed();
}
