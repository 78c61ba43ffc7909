import { Tokenizer, TokenParser } from "@streamparser/json";
import { KIB, LIMITS, mebibytes } from "@/lib/base/limits";
import { messageOf, Problem } from "@/lib/base/problem";
import { oneLine } from "@/lib/base/text";
import { peek, textOf, type Bytes } from "../parse/bytes";

/** A row, or why it could not be read. `where` is its line or its place in the array. */
export type JsonRow = { where: string; value: unknown } | { where: string; problem: string };

const ROW_TOO_LARGE = `is over the limit of ${mebibytes(LIMITS.importRowBytes)} for one row`;
const FIRST_ROW = /^[ \t]{0,80}(\[\s{0,80}[{\]]|\{\s{0,80}")/m;

/** Streams the objects of a JSON array, of a file with one on each line, or of several printed one after another. */
export async function* jsonRows(bytes: Bytes): AsyncGenerator<JsonRow> {
  const { head, whole, abandon } = await peek(
    textOf(bytes, Infinity),
    (chunks) => chunks.length >= 16 || FIRST_ROW.test(chunks.join("")),
  );
  const start = head.join("");
  const found = FIRST_ROW.exec(start) ?? /^\s*([[{]|$)/.exec(start);
  if (!found) {
    await abandon();
    const shown = JSON.stringify(
      oneLine(
        start
          .trimStart()
          .split(/[\r\n]/)[0]!
          .slice(0, 40),
      ),
    );
    throw new Problem(
      "broken-file",
      `is not JSON: it starts with ${shown}. Export it as JSON, since CSV cannot hold the tests`,
    );
  }
  const isArray = found[0].includes("[");
  if (!isArray && !/\{\s*[\r\n]/.test(found[0])) return yield* lineRows(whole);
  // Such as the progress that bq prints unless it is told to be quiet.
  yield* lineRows([start.slice(0, found.index)]);
  yield* documentRows(without(found.index, whole), isArray ? "$.*" : "$");
}

async function* without(length: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const chunk of text) {
    if (length < chunk.length) yield chunk.slice(Math.max(length, 0));
    length -= chunk.length;
  }
}

async function* lineRows(text: AsyncIterable<string> | string[]): AsyncGenerator<JsonRow> {
  let [line, number, isTooLarge] = ["", 1, false];
  function* endLine(): Generator<JsonRow> {
    const where = `line ${number++}`;
    try {
      if (isTooLarge) yield { where, problem: ROW_TOO_LARGE };
      else if (line.trim()) yield { where, value: parseKeepingBuildNumber(line.trim()) };
    } catch {
      yield { where, problem: "is not valid JSON, or is cut short" };
    }
    [line, isTooLarge] = ["", false];
  }
  let wasReturn = false;
  for await (const chunk of text) {
    const pieces = chunk.slice(wasReturn && chunk.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    wasReturn = chunk.endsWith("\r");
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) yield* endLine();
      isTooLarge ||= line.length + piece.length > LIMITS.importRowBytes;
      line = isTooLarge ? "" : line + piece;
    }
  }
  yield* endLine();
}

/** Inside a JSON string these quotes would be escaped, so only the key itself can match. */
const parseKeepingBuildNumber = (line: string): unknown =>
  JSON.parse(line.replace(/("number"\s*:\s*)(\d+)(?=\s*[,}])/g, '$1"$2"'));

/** A 19-digit build ID does not fit in a number. */
class BuildIdTokenizer extends Tokenizer {
  protected override parseNumber(digits: string): number {
    // The library documents strings as a result, although its type allows only numbers.
    return (/^\d{16,}$/.test(digits) ? digits : Number(digits)) as number;
  }
}

async function* documentRows(text: AsyncIterable<string>, path: string): AsyncGenerator<JsonRow> {
  const tokenizer = new BuildIdTokenizer({ separator: "", stringBufferSize: 64 * KIB });
  const parser = new TokenParser({ paths: [path], keepStack: false, separator: "" });
  tokenizer.onToken = (token) => parser.write(token);
  tokenizer.onEnd = () => parser.end();
  parser.onError = (error) => tokenizer.error(error);
  const rows: JsonRow[] = [];
  let [count, pending] = [0, 0];
  parser.onValue = ({ value }) => {
    rows.push({ where: `row ${++count}`, value });
    pending = 0;
  };
  const giveUp = (why: string) =>
    rows.push({ where: `row ${count + 1}`, problem: `${why}. Nothing after it could be read` });
  let isBroken = false;
  tokenizer.onError = (error) => {
    if (!isBroken) giveUp(`is not valid JSON, or is cut short (${oneLine(messageOf(error).slice(0, 80))})`);
    isBroken = true;
  };
  for await (const chunk of text) {
    pending += chunk.length;
    if (pending > LIMITS.importRowBytes) giveUp(ROW_TOO_LARGE);
    else tokenizer.write(chunk);
    yield* rows.splice(0);
    if (isBroken || pending > LIMITS.importRowBytes) return;
  }
  tokenizer.end();
  yield* rows;
}
