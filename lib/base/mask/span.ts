/** Where a secret starts in a text, and where it ends. */
export type Span = readonly [start: number, end: number];

/** A global pattern's matches. matchAll would copy the pattern, which costs more than searching a test's name. */
export function* matchesOf(text: string, pattern: RegExp): Generator<RegExpExecArray> {
  // A search that threw has left its place behind, and the next text would be read only from there.
  pattern.lastIndex = 0;
  for (let found; (found = pattern.exec(text));) yield found;
}

/** The places of a global pattern's matches, less those that `isSecret` turns down. */
export function spansOf(text: string, pattern: RegExp, isSecret: (found: string) => boolean = () => true): Span[] {
  const spans: Span[] = [];
  for (const found of matchesOf(text, pattern)) if (isSecret(found[0])) spans.push([found.index, pattern.lastIndex]);
  return spans;
}

/** A value that stands for a secret and is none: stars, a variable, a template, or a word for nothing. */
export const isPlaceholder = (value: string): boolean =>
  /^(?:[*x.•…-]*$|\*\*\*|\$[{(]|\$[A-Z_]+$|\{\{|%(?:[svq]|\w+%)$|<[\w -]+>$|\[?(?:hidden|redacted|masked|filtered|censored)\b|(?:null|nil|none|undefined|true|false|(?:en|dis)abled|empty|missing|unset|required|invalid|expired|string)$)/i.test(
    value,
  );

/** Letters mixed with digits, or many changes of case, as no word or identifier has. */
export const looksRandom = (value: string): boolean =>
  /\d[a-z]|[a-z]\d{3}|\d{8}/i.test(value) || (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5;
