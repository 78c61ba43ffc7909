/** Kubernetes leaves vowels and look-alike digits out of generated names. */
const DRAWN = "[bcdfghjklmnpqrstvwxz2456789]";
const KUBERNETES = new RegExp(`^(?:${DRAWN}{5,6}|${DRAWN}{8,10})$`);
/** Its storage tests and Google's instance groups draw only four. */
const SHORT_DRAW = /^(?!\d+$)[^aeiouy]{4}$/;
const ABBREVIATION =
  /^(?:http|grpc|html|smtp|sctp|dhcp|snmp|vmss|mgmt|ctrl|mtls|ntfs|nfs\d|jdbc|sshd|kcp\d|pkgs|msgs)$/;
/** Words that look generated or numbered, but that people wrote. */
const REAL_WORDS =
  /^(?:https|s390x|md5(?:sum)?|ppc64le|x509|ec2|oauth2|route53|log4j|v\d+(?:(?:alpha|beta)\d*)?|(?:sha|ipv|amd|arm|aarch|u?int|float|win|rhel|utf|http|tls|base|python|sqlite|urllib)\d+[a-z]{0,2})$/;
/** Cluster API draws six of any letter or digit. Most draws hold letters that no word has in a row. */
const UNPRONOUNCEABLE = /[^aeiouy\d]{4}|q[^ul\d]|[jvxz][^aeiouycmpt\d]|[^aeiounbdr][jxz]/;

/** A UUID or a hash, as a pattern's source. */
export const DRAWN_ID = String.raw`(?<![a-zA-Z\d])(?:[\da-fA-F]{8}(?:[-_][\da-fA-F]{4}){3}[-_][\da-fA-F]{12}|(?=[a-f]*\d)[\da-f]{7,})(?![a-zA-Z\d]|\.\d)`;
/** The drawn end of a name, or a temporary folder, likewise. */
export const DRAWN_PART = String.raw`(?<=[a-z\d]-)(?:${DRAWN}{5,10}|(?=[a-z]*\d+[a-z])[a-z\d]{5,})\b|(?<=[/\\](?:tmp|Temp))[/\\][^\s"':]*[/\\]`;

const WEEKDAY = "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?";
const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?|Oct(?:ober)?|(?:Sept|Nov|Dec)ember|Nov|Dec)";
const CLOCK = String.raw`,? (?:at )?\d\d?(?::\d\d){1,2}(?:\.\d+)?(?: [AP]M\b)?`;

const RULES: [RegExp, string][] = [
  [/[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/gi, "<uuid>"],
  [new RegExp(String.raw`\b(?:${WEEKDAY},? )?${MONTH} \d\d?, \d{4}\b(?:${CLOCK})?`, "g"), "<time>"],
  [
    /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::[\d.]+(?:,\d{3}\b)?)?(?:Z| ?[+-]\d\d:?\d\d)?(?: (?:UTC|GMT|[A-Z]{1,2}[ESD]T|[+-]\d\d)\b)?(?: m=[+-][\d.]+)?)?|(?<!\d)\d{8}T\d{6}Z?/g,
    "<time>",
  ],
  [
    /(?<![\w:])(?:\d\d\/\d\d\/\d\d |(?:[A-Z][a-z]{2},? +){1,2}\d+ (?:[A-Z][a-z]{2} \d{4} )?)?\d\d:\d\d:\d\d(?:\.\d+)?\b(?!:\w)/g,
    "<time>",
  ],
  // Of a path through a temporary folder, only a file's own name is the same in the next run.
  [
    /(?<![\w.:/\\-])(?:[A-Z]:)?(?:[/\\]+[\w.~-]+){0,8}?[/\\]+(?:_?te?mp|Temp|T)(?:[/\\]+[\w.~+<>-]+)+?(?=[/\\]+[A-Za-z._-]+(?![\w/\\.<-])|(?![\w/\\.~+<>-]))/g,
    "/tmp/<name>",
  ],
  [/(?<=\/tmp\/<name>)\\+/g, "/"],
  [/(?<![a-zA-Z])\.?te?mp[._-]?(?=[a-z_]*[A-Z\d])\w{6,10}\b/g, "tmp*"],
  [/(?<=\b(?:request|trace|correlation|session)[ _-]?id["']?[:=] ?["']?)(?=[\w=+/-]*[\d<)])[\w<][\w<>=+/-]{5,}/gi, "*"],
  // An ID that opens with a date, a time and a counter is drawn to its end. A migration's name is not.
  [/(?<![A-Za-z\d])\d{6,}(?:_\d+){2,}_[a-z\d]+\b/g, "*"],
  // These runners give each test a namespace of two drawn words.
  [/\b((?:kuttl|kudo)-test|chainsaw)-[a-z]+-[a-z]+\b/g, "$1-*"],
  [/\b0x[0-9a-f]+\b|(?<=\w@)[0-9a-f]{6,8}\b|(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}(?![a-z\d])/gi, "<hex>"],
  [/\b(cap[a-z]+-e2e-)[a-z0-9]{6}\b/g, "$1*"],
  [/\bci-op-[a-z0-9]{8}(?:-[0-9a-f]{5})?\b/g, "ci-op-*"],
  // A `generateName` with no dash at its end has the draw glued on.
  [
    new RegExp(String.raw`\b(?=[a-z]{0,3}[aeiou])([a-z]{6,})${DRAWN}{5}(?<!ctl|ths|sql|https?|grpc|\d{5})\b`, "g"),
    "$1*",
  ],
  [/(?<=\b(?:ID|[Ii]d)[:= ]{1,2}["']?)(?=[\w-]*[A-Z])(?=[\w-]*[a-z])[\w-]{20,}/g, "*"],
  [/(?<![A-Za-z\d-])(?=(?:[a-z]*\d+[a-z]+){2})[a-z\d]{6,}(?<![\d.](?:ms|s|m|h))(?![A-Za-z\d])/g, "*"],
  // A token in mixed case with digits throughout is a key or a request's ID, and so is a ULID.
  [/\b(?=\d*(?:[A-Za-z]+\d+){3})[A-Za-z\d]{12,}\b|\b0[\dA-HJKMNP-TV-Z]{25}\b/g, "*"],
];

export const isRealWord = (word: string): boolean => REAL_WORDS.test(word);

/** Real names of other lengths often join two words, so such letters are weaker evidence in them. */
export const mayBeDrawn = (part: string): boolean => UNPRONOUNCEABLE.test(part) && !isRealWord(part);

function isGenerated(part: string): boolean {
  if (isRealWord(part) || ABBREVIATION.test(part)) return false;
  if (SHORT_DRAW.test(part)) return true;
  const isMixed = /\d/.test(part) && /[a-z]/.test(part) && !/^[a-z]{4,}\d$|^\d+[a-z]{1,2}$/.test(part);
  return (
    (part.length === 6 && UNPRONOUNCEABLE.test(part)) ||
    (part.length >= 5 && isMixed) ||
    KUBERNETES.test(part) ||
    /^\d{5,}$/.test(part)
  );
}

/** A name in camel case is mostly syllables. A drawn ID changes case too often to have many. */
function isDrawnId(token: string): boolean {
  const changes = token.match(/[a-z](?=[A-Z])|[A-Z](?=[a-z])/g)?.length ?? 0;
  const syllables = (token.match(/[A-Z]?[a-z]{2,}/g) ?? []).filter((run) => /[aeiouy]/i.test(run));
  return changes >= 5 && syllables.join("").length < 0.4 * token.length;
}

/** Replaces what is drawn anew in every run, and so would tell a reader nothing even if only one failure had it. */
export const hideGenerated = (text: string): string =>
  RULES.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text)
    .replace(/(?<![\w-])((?:[a-z]{3,}[_-])*)([\w-]{16,})/g, (whole, prefix: string, token: string) =>
      isDrawnId(token) ? `${prefix}*` : whole,
    )
    .replace(/(?<=[a-z0-9>*]--?)[a-z0-9]+\b/g, (part) => (isGenerated(part) ? "*" : part))
    .replace(/(?<=[a-z\d]_)[a-z\d]{5,}(?![A-Za-z\d])/g, (part) =>
      /\d[a-z]/.test(part) && isGenerated(part) ? "*" : part,
    )
    .replace(/-(?:\*|<hex>)(?:-(?:\*|<hex>|\d+\b))*/g, "-*");
