import { isPlaceholder, looksRandom, matchesOf, type Span } from "./span";

export const ENDING = String.raw`pass(?:word|wd|phrase)?|pwd|secret|token|key(?:[_-]?(?:data|base(?!64)))?|credentials?|auth|dockerconfigjson`;
const QUOTE = String.raw`(?:\\{0,3}["']|&quot;)`;
/** Go's dumps give a value's type, then a pointer's address and a length, each in brackets. */
const DUMPED_TYPE = String.raw`\((?:\*{0,3}string|\*{0,3}\w{1,40}\.\w{1,40}(?=\)[ (]))\)(?:\(0x[\da-fx>-]{1,60}\))?(?:[ (]\(len=\d+\) |\()|<\*?string(?: \| 0x[\da-f]{1,16})?>:? ?`;
/** What a language prints between a sign and a string: its type, a constructor or a prefix. */
const WRAPPER = String.raw`(?:(?:${DUMPED_TYPE}|(?:Some|String|Secret\w{0,9}|\[\]byte)\()?[bru&]?(?=${QUOTE}))?`;
/** A declaration's type, between its name and its sign. Any other word there may be the value itself. */
const DECLARED_TYPE = String.raw`(?:\??: ?| )(?:[a-z.]{1,20}[[<]|&(?:'static )?){0,3}(?:Secret)?(?:str|string|bytes|Final)[\]>?]{0,3}(?: ?\| ?[a-z]{1,9}){0,2} ?= ?`;
/** Headers and a form's fields have a list of values each. Go prints it with no quotes. */
const LIST = String.raw`(?:\[|\[\]string\{|\(\[\]string\) \(len=\d+ cap=\d+\) \{)(?=\s{0,40}${WRAPPER}${QUOTE})|(?<=:)\[(?!\])`;
/** A name that opens a tuple, a list or a call, and that one more string closes. */
const PAIR = String.raw`${QUOTE}(?<=[([]\s{0,40}[bru]?${QUOTE}[\w.-]{1,60}${QUOTE}),(?=\s{0,40}[bru]?${QUOTE}[^\s"']{1,4096}?${QUOTE},?\s{0,40}[)\]])`;
export const BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)`;
/** With the mark of pytest or of a diff. */
const INDENT = String.raw`[E+]?[ \t]{1,40}`;
/** YAML may put a value on the indented line below its name, plainly or as a block. */
const BELOW = String.raw`: {0,9}(?:!!\w{1,9} )?(?:[|>][\d+-]{0,2} {0,9})?(?:# [^\n\\]{0,99})?${BREAK}${INDENT}`;
/** What follows a flag in a list of arguments: in code, in JSON or in YAML. */
const NEXT_ARGUMENT = String.raw`(?<=[\s"'[]--(?!no-)[\w-]{1,40})(?:${QUOTE} (?=${QUOTE})|${QUOTE}?(?:,\s{0,40}|${BREAK} {0,40}- ))(?!\s|${QUOTE}?-)`;
/** A name's ending, and what joins it to its value: a sign, a flag's space or comma, an XML tag, a pod's `value`, or a
 * pair's comma. */
const NAMED = new RegExp(
  String.raw`(?:${ENDING})(?:[_-]?(?:b64|base64))?(?<joint>${DECLARED_TYPE}${WRAPPER}(?=${QUOTE})|(?:${QUOTE})?(?:,?\s{0,40}(?:${QUOTE})?(?<=\W)value(?:${QUOTE})?(?:${BELOW}|: ?)|${BELOW}|(?:\](?= ?=))? ?(?:=>|:=|=(?!=)|:(?!:)) {0,2}(?:(?<list>${LIST})|${WRAPPER}))|(?<=\s--[\w-]{1,40}) |${NEXT_ARGUMENT}|(?<=<\w{1,40})>|(?<pair>${PAIR}))(?<quote>${QUOTE})?`,
  "gi",
);
const NAME_BEFORE = /(?<=(?<name>[\w.-]{1,60}))/y;
const STARTS_LINE = new RegExp(String.raw`(?<=(?:^|\n|\\n|: ?")[E+]?[ \t-]{0,40})`, "y");
const ENDS_LINE = new RegExp(String.raw`(?: {1,9}#| {0,9}(?:${BREAK}|$))`, "y");
const IS_BELOW = new RegExp(`${BREAK}${INDENT}$`);
const OPENS_BLOCK = /: *(?:!!\w+ )?[|>]/;

/** Enough of a value to judge it by. */
export const SAMPLE = 200;
/** No secret is longer, and a pattern that reads megabytes runs out of stack. */
const LONGEST = 2 ** 16;
const BARE = /[^\s"'`<>,;&\\)\]}]+/y;
/** A password may hold any sign. Those at its end are taken for the sentence's. */
const BARE_PASSWORD = /(?:(?![&;,][\w ]{1,30}=)[^\s"'`<\\])*[^\s"'`<\\,:;&)\]}]/y;
const LINE = /(?:[^\r\n\\]|\\(?![rn]))+/y;
/** A block's first line, and those below it that are indented as far. */
const BLOCK = new RegExp(
  String.raw`(?<=${BREAK}(?<indent>${INDENT}))${LINE.source}(?:${BREAK}+\k<indent>${LINE.source})*`,
  "y",
);
/** By a quote's last sign. */
const QUOTED = { '"': /(?:[^"\\\n]|\\[^"\n])+/y, "'": /(?:[^'\\\n]|\\[^'\n])+/y, ";": /(?:(?!&quot;).)+/y };
const ITEM = new RegExp(
  String.raw`\s{0,40}${WRAPPER}(?<quote>${QUOTE})(?<value>(?:(?!\k<quote>).){0,4096})\k<quote>,?|(?<=:\[)(?<bare>[^\s"'[\]]{1,4096})\]`,
  "dy",
);
/** This bounds the work for each name. */
const MOST_ITEMS = 10;

const PASSWORD = /(?:pass(?:word|wd|phrase)|[a-z]_(?:pass|pwd))$/i;
/** These always name a secret's value. A bare "secret" or "token" may be a Kubernetes object, or a parser's word. */
const ALWAYS_SECRET =
  /(?:(?:client|api|app|webhook|shared|signing|jwt|session)[_.-]?secret|(?:access|auth|api|refresh|bearer|private|session|security|bot|id)[_.-]?token|(?:api|secret|access|private|account|master|signing|encryption|license)[_.-]?key|key[_-]?data|secret[_-]?key[_-]?base|dockerconfigjson)$/i;
const VARIABLE = /^[A-Z\d_]*(?:SECRET|TOKEN)$/;
const MAY_BE_SECRET = /(?:secret|token|credentials?|(?<![a-z])auth)$/i;
const KEY_VARIABLE = /^[A-Z\d_]+_KEY$/;

const PATH = /^(?:\.{0,2}|~)\/[a-z\d_./-]*$|^\w+:\/\//;
/** Source code, as a traceback quotes it, or a structure. */
export const CODE = /^(?:[A-Za-z_][\w.]*[([]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[[{(]|[&*][a-z]+\d?\.|0x[\da-f]+$)/;
const WORDS = /^[A-Za-z_-]+[.:!?]?$/;
const OBJECT_NAME = /^(?![\da-f-]{36}$)(?=.*[a-z]{3})[a-z\d]{1,19}(?:[-./:]{1,2}[a-z\d]{1,19})+[.:]?$/;
/** As `password2`, `s3_bucket` and `validation.min8` are. */
const LISTED_NAME = new RegExp(
  String.raw`^(?:[a-z]{0,20}(?:${ENDING})_?\d|[a-z]{1,20}\d{0,2}(?:[_.:-][a-z]{1,20}\d{0,2}){1,9}|0x[\da-f]+)$`,
);
/** A field's rule or its type, with a size: `max:255`, `required,min=8`, `varchar(64)`. */
const SIZED = /^(?:[a-z_,]{1,40}[:=]\d{1,4}(?:,\d{1,4})?|[a-z]{0,3}(?:char|binary|string)\(\d{1,4}\))$/i;
/** What a client sent is told from a field's errors by a header's name, by a form's type, or by being bytes. */
const HEADER = /^x-.*(?:key|token|secret)$/i;
const IN_FORM = /(?<=QueryDict: \{[^}]{0,200}|url\.Values\{(?:[^}]|"\}){0,200})/y;
const BYTES = /^\s*b\\*["']/;
const CAMEL_CASE = /^[A-Za-z][a-z]*(?:[A-Z][a-z]+)*$/;

/** `isLiteral` says that the text around the value shows it to be data, and not prose or code. */
export function isSecret(name: string, value: string, isLiteral: boolean): boolean {
  if (isPlaceholder(value) || PATH.test(value) || name.toLowerCase().endsWith(value.toLowerCase())) return false;
  if (PASSWORD.test(name)) return value.length >= 4 && (isLiteral || !WORDS.test(value) || looksRandom(value));
  if (value.length < 8 || /\s/.test(value)) return false;
  if (ALWAYS_SECRET.test(name) || VARIABLE.test(name)) return isLiteral || !WORDS.test(value) || looksRandom(value);
  const isPossible = MAY_BE_SECRET.test(name) || (KEY_VARIABLE.test(name) && value.length >= 16);
  // A bootstrap token has the form of an object's name.
  const isObject = OBJECT_NAME.test(value) && !/^[a-z\d]{6}\.[a-z\d]{16}$/.test(value);
  return isPossible && !isObject && looksRandom(value);
}

/** A name is also listed with other names, or with what is wrong with its field, so here a secret must look like one. */
const isListedSecret = (name: string, value: string) =>
  /^(?=.*\d)[!-~]{7,}$/.test(value.slice(0, SAMPLE)) &&
  !LISTED_NAME.test(value) &&
  !SIZED.test(value) &&
  isSecret(name, value, false);

/** Neither a name nor a message has a sign such as `@` inside a word, or changes its case at random. */
const isScrambled = (value: string) =>
  /^[!-~]{7,}$/.test(value) &&
  (/[a-z][@#$%^*!~]+[a-z]/i.test(value) || (/^[a-z]+$/i.test(value) && looksRandom(value) && !CAMEL_CASE.test(value)));

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function findListed(text: string, from: number, name: string, isList: boolean): Span[] {
  const spans: Span[] = [];
  const isSent = isList && (HEADER.test(name) || matchAt(IN_FORM, text, from) !== null);
  for (let count = 0, at = from, item; count < MOST_ITEMS && (item = matchAt(ITEM, text, at)); count++) {
    const span = item.indices!.groups!.value ?? item.indices!.groups!.bare!;
    const value = text.slice(...span);
    const isData = isSent || (isList && (BYTES.test(item[0]) || isScrambled(value)));
    if (isData ? isSecret(name, value, true) : isListedSecret(name, value)) spans.push(span);
    at += item[0].length;
  }
  return spans;
}

/** The values of names such as `password`, `API_TOKEN` and `client-key-data`. */
export function findNamedValues(text: string): Span[] {
  const spans: Span[] = [];
  for (const found of matchesOf(text, NAMED)) {
    const { joint = "", quote: opening = "", list, pair } = found.groups!;
    const nameEnd = NAMED.lastIndex - joint.length - opening.length;
    const isBelow = IS_BELOW.test(joint);
    const isBlock = isBelow && OPENS_BLOCK.test(joint);
    // In a block, a quote is part of the value.
    const quote = isBlock ? "" : opening;
    const start = nameEnd + joint.length + quote.length;
    const spelt = matchAt(NAME_BEFORE, text, nameEnd)!.groups!.name!;
    const name = spelt.replace(/[_-]?(?:b64|base64)$/i, "");
    if (list || pair) {
      spans.push(...findListed(text, nameEnd + joint.length, name, !pair));
      continue;
    }
    const bare = isBlock ? LINE : PASSWORD.test(name) ? BARE_PASSWORD : BARE;
    const pattern = quote ? QUOTED[quote.at(-1) as keyof typeof QUOTED] : bare;
    const [value] = matchAt(pattern, text.slice(start, start + SAMPLE), 0) ?? [];
    if (!value || (!quote && !isBlock && CODE.test(value))) continue;
    // A quote that follows the name of a prompt, as in `"Password: " + x`, closes a string and opens none.
    if (quote && /^[\s,;)\]}]/.test(value)) continue;
    const end = start + value.length;
    const endsLine = isBlock || value.length === SAMPLE || matchAt(ENDS_LINE, text, end) !== null;
    const startsLine = matchAt(STARTS_LINE, text, nameEnd - spelt.length) !== null;
    // Below a sentence or a statement comes the rest of it, and below a key there may be another key.
    const isKey = startsLine || !joint.startsWith(":");
    if (isBelow && !(isKey && (quote ? text[end + quote.length] !== ":" : endsLine))) continue;
    const isYaml = (joint === ": " || isBelow) && startsLine && endsLine;
    if (!isSecret(name, value, quote !== "" || isYaml || /^[=>]$|value/i.test(joint))) continue;
    NAMED.lastIndex = start + matchAt(isBlock ? BLOCK : pattern, text.slice(0, start + LONGEST), start)![0].length;
    spans.push([start, NAMED.lastIndex]);
  }
  return spans;
}
