/** Patterns for the everyday part of XML 1.0, which a regular expression reads several times faster than a parser
 * that steps through each character. What they match is well-formed. They leave out the rest:
 * comments, carriage returns, unusual names, and whatever is broken or cut by the end of a chunk. */

const NAME = String.raw`[A-Za-z_][\w.:-]*`;
const SPACE = "[ \\t\\n]";
const REFERENCE = String.raw`&(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);`;
const textUpTo = (end: string) => `[^${end}<&\\r]*(?:${REFERENCE}[^${end}<&\\r]*)*`;
const VALUE = `(?:"${textUpTo('"')}"|'${textUpTo("'")}')`;

const TAG_NAME = new RegExp(NAME, "y");
const REST_OF_TAG = new RegExp(`(?:${SPACE}+${NAME}=${VALUE}){0,32}${SPACE}*/?>`, "y");
const TEXT = new RegExp(textUpTo(""), "y");
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Each gives where its match from `start` ends, or 0 if there is none. */
const endOf = (pattern: RegExp) => (xml: string, start: number) => {
  pattern.lastIndex = start;
  pattern.test(xml);
  return pattern.lastIndex;
};
export const endOfName = endOf(TAG_NAME);
export const endOfTag = endOf(REST_OF_TAG);
export const endOfText = endOf(TEXT);

export const CDATA = { start: "![CDATA[", end: "]]>" };

/** What a CDATA section holds, if one starts here. */
export function cdataAt(xml: string, start: number): string | null {
  const end = xml.startsWith(CDATA.start, start) ? xml.indexOf(CDATA.end, start) : -1;
  const text = end < 0 ? null : xml.slice(start + CDATA.start.length, end);
  return text?.includes("\r") ? null : text;
}

/** Reads `#27` or `#x1B`. Tools write such characters, although XML 1.0 forbids them. */
export function numberedCharacter(reference: string): string {
  const code = Number(`0${reference.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : "\ufffd";
}

export const unescaped = (text: string): string =>
  text.includes("&")
    ? text.replace(/&([^;]+);/g, (_, name: string) => ENTITIES[name] ?? numberedCharacter(name))
    : text;

/** An attribute's value, from a stretch that `endOfTag` matched. Of two with one name, the later counts. */
export function attributeIn(restOfTag: string, name: string): string | undefined {
  let value: string | undefined;
  for (let equals = restOfTag.indexOf("="); equals > 0;) {
    const end = restOfTag.indexOf(restOfTag[equals + 1]!, equals + 2);
    const start = equals - name.length;
    if (restOfTag[start - 1]! <= " " && restOfTag.startsWith(name, start)) value = restOfTag.slice(equals + 2, end);
    equals = restOfTag.indexOf("=", end);
  }
  return value && unescaped(value.replaceAll("\n", " ").replaceAll("\t", " "));
}
