import { saysWrong } from "./wording";

/** A shorter pair of braces is more likely a placeholder, as in "{name}". */
const SHORTEST_DUMP = 12;
const MESSAGE_FIELD =
  /(?<!\w)\\?["']?(?:\w*[mM]essage|msg|error|detail|description|s)\\?["']? ?[:=] ?(?:"((?:[^"\\]|\\.)+)"|'([^']+)'|([A-Za-z][^,{}"]+))/;
const REASON_FIELD = /\breason"?[:=] ?"?((?:\w+ ){2}[^,{}":]+?)(?= \w+:|[,}"])|"reason": ?"([^"\\ ]+ [^"\\]+)"/i;

/** Replaces each outermost pair of braces, and what it holds. A dump that was cut short runs to the end of the text. */
export function replaceDumps(text: string, replace: (dump: string, at: number) => string): string {
  if (!text.includes("{")) return text;
  let [result, done, start, depth] = ["", 0, 0, 0];
  const close = (end: number) => {
    if (end - start < SHORTEST_DUMP) return;
    result += text.slice(done, start) + replace(text.slice(start, end), start);
    done = end;
  };
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    if (brace === "{" && depth++ === 0) start = index;
    if (brace === "}" && depth > 0 && --depth === 0) close(index + 1);
  }
  if (depth > 0) close(text.length);
  return result + text.slice(done);
}

/** The sentence in a dump's message field, or else a fault in its reason.
 * @example messageInDump('{"code":7,"message":"quota is used up"}') // "quota is used up" */
export function messageInDump(dump: string): string | undefined {
  const [, double, single, bare] = MESSAGE_FIELD.exec(dump) ?? [];
  const message = double?.replaceAll('\\"', '"') ?? single ?? bare?.replace(/ \w+:\S*(?: .*)?$/, "");
  return message?.includes(" ")
    ? message
    : REASON_FIELD.exec(dump)
        ?.slice(1)
        .find((reason) => reason && saysWrong(reason));
}

/** Leaves out the dumps that take several lines, or a whole one. */
export function withoutDumpLines(lines: readonly string[]): string[] {
  let depth = 0;
  return lines.filter((line) => {
    const isDump = depth > 0 || /^(?:<[^<>]*>: )?(?:&?[\w.]*\{|\[)$|^(?:\{\}|\[\])$/.test(line);
    if (isDump) depth += Number(/[{[]$/.test(line)) - Number(/^[}\]]/.test(line));
    return !isDump;
  });
}
