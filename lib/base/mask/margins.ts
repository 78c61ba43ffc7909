import { BREAK, CODE, ENDING, isSecret, matchAt, SAMPLE } from "./named-values";
import { isPlaceholder, matchesOf, type Span } from "./span";

/** What follows a key whose value is below it. */
const OPENING = String.raw`: {0,9}(?:!!\w{1,9} )?(?<block>[|>][\d+-]{0,2} {0,9})?(?:# [^\r\n\\]{0,99})?`;
/** A name's ending that ends its line: as a key, or as the `name` of a pod's variable. */
const NAMED = new RegExp(
  String.raw`(?<ending>${ENDING})(?:[_-]?(?:b64|base64))?(?:\\{0,3}["'])?(?<opening>${OPENING})?(?=${BREAK})`,
  "gi",
);
const VALUE_KEY = new RegExp(String.raw`^value(?:${OPENING}$|: +(?=\S))`);
const STEM = /(?<=(\w[\w.-]{0,59}))/y;
const NAME_KEY = /\bname: +$/;
const LONE_VALUE =
  /^(?:(?<quote>\\{0,3}["'])(?<quoted>(?:(?!\k<quote>)(?:\\.|[^\\]))+)\k<quote>,?|(?<bare>[^\s"']\S*(?<![,:;])))(?: +#|$)/;
const BREAKS = new RegExp(BREAK, "g");

/** Blanks, and the marks of a diff or a list, which take a blank's place. */
const FILL = " \t\u00a0+<>-";
/** A margin is compared by these. A number may change from line to line, unless it is part of a name, as in `web_1`. */
const PIECE = new RegExp(String.raw`[${FILL}]{0,80}(?:\d[\d.]{0,40}|(?<text>[a-z]{2}[_-]?\d{1,9}|.))`, "y");
/** Go's tests and klog put this before a message's first line only. */
const GO_PREFIX = String.raw`(?:[IWEF]\d{4} [\d:.]{8,20} +\d+ )?(?<![\w.-])[\w.-]{1,80}\.go:\d+[:\]]`;
const [ENDS_IN_GO, STARTS_IN_GO] = [new RegExp(`${GO_PREFIX}$`), new RegExp(`^${GO_PREFIX}`)];

/** These two bound the work for each name. */
const WIDEST_MARGIN = 300;
const MOST_SKIPPED = 20;

/** A key's margin, and how far from that it is indented. */
interface Place {
  margin: string;
  column: number;
}

/** A line without its margin and its indentation. */
interface Line {
  start: number;
  content: string;
  indent: number;
  /** A diff's. */
  mark: string;
  end: number;
}

function withoutEnd(text: string, signs: string): string {
  let end = text.length;
  while (end > 0 && signs.includes(text[end - 1]!)) end--;
  return text.slice(0, end);
}

function placeAfter(lead: string): Place {
  const margin = withoutEnd(lead, FILL);
  return { margin, column: lead.length - margin.length };
}

/** Where a margin ends in a line that repeats it. */
function endOfMargin(line: string, margin: string): number | undefined {
  let end = 0;
  for (let at = 0; at < margin.length;) {
    const [wanted, found] = [matchAt(PIECE, margin, at), matchAt(PIECE, line, end)];
    if (!wanted || !found || wanted.groups!.text !== found.groups!.text) return undefined;
    at += wanted[0].length;
    end += found[0].length;
  }
  return end;
}

/** The lines after a break that repeat a margin and are not blank. Another container's may come between them. */
function* linesAfter(text: string, end: number, { margin, column }: Place, mostSkipped = MOST_SKIPPED) {
  for (let skipped = 0; end < text.length && skipped <= mostSkipped; skipped++) {
    const from = end + matchAt(BREAKS, text, end)![0].length;
    end = matchAt(BREAKS, text, from)?.index ?? text.length;
    const line = text.slice(from, end);
    const left = endOfMargin(line, margin);
    if (left === undefined) continue;
    let at = left;
    while (at < line.length && (at < left + column ? FILL : " \t").includes(line[at]!)) at++;
    const content = line.slice(at).trimEnd();
    if (!content) continue;
    skipped = -1;
    yield { start: from + at, content, indent: at - left, mark: line.slice(left, at).trim(), end } satisfies Line;
  }
}

const isUnder = (line: Line | void, { column }: Place) =>
  line !== undefined && line.indent > column && !STARTS_IN_GO.test(line.content.slice(0, SAMPLE));

/** The place that the lines below a key are measured from, since a logger may give only the first line its prefix. */
function placeBelow(text: string, end: number, key: Place, isBlock: boolean): Place {
  const nextIn = (place: Place) => linesAfter(text, end, place, 0).next().value;
  if (nextIn(key)) return key;
  const prefix = ENDS_IN_GO.exec(key.margin);
  const outer = prefix && placeAfter(key.margin.slice(0, prefix.index));
  const others = [
    ...(outer ? [{ margin: outer.margin, column: outer.column + key.column }] : []),
    ...(outer || isBlock ? [{ margin: "", column: key.column }] : []),
  ];
  return others.find((place) => isUnder(nextIn(place), place)) ?? key;
}

function loneSecret(name: string, { start, content }: Pick<Line, "start" | "content">): Span[] | undefined {
  const isLong = content.length > SAMPLE;
  const sample = content.slice(0, SAMPLE);
  const found = LONE_VALUE.exec(isLong ? sample.replace(/^\\{0,3}["']/, "") : sample);
  const { quote = "", quoted, bare } = found?.groups ?? {};
  const value = quoted ?? bare;
  if (!value || (bare && CODE.test(bare))) return undefined;
  if (!isSecret(name, value, true)) return [];
  const from = start + quote.length;
  return [[from, isLong && !found![0].endsWith("#") ? start + content.length : from + value.length]];
}

/** A diff has an old value and a new one, so each of its sides is judged by its own first line. */
function findBelow(text: string, end: number, key: Place, name: string, isBlock: boolean): Span[] {
  const place = placeBelow(text, end, key, isBlock);
  const spans: Span[] = [];
  const indents = new Map<string, number>();
  const judged = new Set<string>();
  let [isHidden, passed] = [false, 0];
  for (const line of linesAfter(text, end, place)) {
    const { start, content, indent, mark } = line;
    const first = indents.get(mark);
    if (!isUnder(line, place) || indent < (first ?? 0)) break;
    indents.set(mark, first ?? indent);
    if (!isBlock) {
      const found = first === undefined && loneSecret(name, line);
      if (!found) break;
      spans.push(...found);
      continue;
    }
    const sample = content.slice(0, SAMPLE);
    if (!isHidden && !judged.has(mark) && !isPlaceholder(sample)) {
      judged.add(mark);
      isHidden = isSecret(name, sample, true);
    }
    if (isHidden) spans.push([start, start + content.length]);
    else if (++passed > MOST_SKIPPED) break;
  }
  return spans;
}

/** The `value` that follows a pod variable's `name`. */
function findValueOf(text: string, end: number, key: Place, name: string): Span[] {
  const found: Span[][] = [];
  const marks = new Set<string>();
  for (const { start, content, indent, mark, end: lineEnd } of linesAfter(text, end, key)) {
    const opening = indent === key.column && !marks.has(mark) && VALUE_KEY.exec(content);
    if (!opening) break;
    marks.add(mark);
    const { length } = opening[0];
    found.push(
      length < content.length
        ? (loneSecret(name, { start: start + length, content: content.slice(length) }) ?? [])
        : findBelow(text, lineEnd, key, name, opening.groups!.block !== undefined),
    );
  }
  return found.flat();
}

/** Values below their YAML names, where a console or a diff puts a margin before each line. The margin is whatever
 * stands before the name and again on the lines below, so no console's form has to be known. */
export function findValuesPastMargins(text: string): Span[] {
  const found: Span[][] = [];
  const hidden = new Set<number>();
  for (const match of matchesOf(text, NAMED)) {
    const { ending, opening, block } = match.groups as { ending: string; opening?: string; block?: string };
    const end = match.index + match[0].length;
    if (hidden.has(match.index + match[0].trimEnd().length)) continue;
    const before = text.slice(Math.max(0, match.index - WIDEST_MARGIN), match.index);
    const escaped = before.lastIndexOf("\\n");
    const from = Math.max(before.lastIndexOf("\n") + 1, escaped < 0 ? 0 : escaped + 2);
    // The end of a longer line is no margin, so it gets a sign that no line repeats.
    const line = from === 0 && match.index > WIDEST_MARGIN ? `\n${before}` : before.slice(from);
    const name = (matchAt(STEM, line, line.length)?.[1] ?? "") + ending;
    const lead = withoutEnd(line.slice(0, line.length + ending.length - name.length), `\\"'{`);
    const nameKey = opening ? null : NAME_KEY.exec(lead);
    if (!opening && !nameKey) continue;
    const spans = nameKey
      ? findValueOf(text, end, placeAfter(lead.slice(0, nameKey.index)), name)
      : findBelow(text, end, placeAfter(lead), name, block !== undefined);
    for (const [, to] of spans) hidden.add(to);
    found.push(spans);
  }
  return found.flat();
}
