import { JSONParser } from "@streamparser/json";
import { KIB, LIMITS, mebibytes } from "@/lib/domain/limits";
import { messageOf, Problem } from "@/lib/domain/problem";
import { peek, textOf, type Bytes } from "./bytes";

/** A row, or why it could not be read. `where` is its line or its place in the array. */
export type JsonRow = { where: string; value: unknown } | { where: string; problem: string };

const ROW_TOO_LARGE = `is over the limit of ${mebibytes(LIMITS.importRowBytes)} for one row`;

/** Streams the objects of a JSON array, of a file with one on each line, or of several printed one after another. */
export async function* jsonRows(bytes: Bytes): AsyncGenerator<JsonRow> {
  const { head, whole, abandon } = await peek(
    textOf(bytes, Infinity),
    (chunks) => chunks.length > 64 || chunks.join("").trim().length > 8,
  );
  const start = head.join("").trimStart();
  if (start.startsWith("[")) return yield* documentRows(whole, "$.*");
  if (/^\{\s*\n/.test(start)) return yield* documentRows(whole, "$");
  if (start === "" || start.startsWith("{")) return yield* lineRows(whole);
  await abandon();
  const shown = JSON.stringify(start.split("\n")[0]!.slice(0, 40));
  throw new Problem(
    "broken-file",
    `is not JSON: it starts with ${shown}. Export it as JSON, since CSV cannot hold the tests, and with nothing above the rows`,
  );
}

async function* lineRows(text: AsyncIterable<string>): AsyncGenerator<JsonRow> {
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
  for await (const chunk of text) {
    for (const [index, piece] of chunk.split(/[\n\r](?<!\r(?=\n))/).entries()) {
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

async function* documentRows(text: AsyncIterable<string>, path: string): AsyncGenerator<JsonRow> {
  const parser = new JSONParser({ paths: [path], keepStack: false, separator: "", stringBufferSize: 64 * KIB });
  // The tokenizer offers this hook, and a 19-digit build ID does not fit in a number.
  Object.assign((parser as unknown as { tokenizer: object }).tokenizer, {
    parseNumber: (digits: string) => (/^\d{16,}$/.test(digits) ? digits : Number(digits)),
  });
  const rows: JsonRow[] = [];
  let [count, pending] = [0, 0];
  parser.onValue = ({ value }) => {
    rows.push({ where: `row ${++count}`, value });
    pending = 0;
  };
  const giveUp = (why: string) =>
    rows.push({ where: `row ${count + 1}`, problem: `${why}. Nothing after it could be read` });
  let isBroken = false;
  parser.onError = (error) => {
    if (!isBroken) giveUp(`is not valid JSON, or is cut short (${messageOf(error).slice(0, 80)})`);
    isBroken = true;
  };
  for await (const chunk of text) {
    pending += chunk.length;
    if (pending > LIMITS.importRowBytes) giveUp(ROW_TOO_LARGE);
    else parser.write(chunk);
    yield* rows.splice(0);
    if (isBroken || pending > LIMITS.importRowBytes) return;
  }
  if (!parser.isEnded) parser.end();
  yield* rows;
}
