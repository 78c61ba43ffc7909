/** Kubernetes leaves vowels and look-alike digits out of generated names. */
const KUBERNETES = /^(?:[bcdfghjklmnpqrstvwxz2456789]{5,6}|[bcdfghjklmnpqrstvwxz2456789]{8,10})$/;
/** Words that look generated or numbered, but that people wrote. */
const REAL_WORDS =
  /^(?:https|s390x|md5(?:sum)?|ppc64le|x509|ec2|oauth2|route53|log4j|v\d+(?:(?:alpha|beta)\d*)?|(?:sha|ipv|amd|arm|aarch|u?int|float|win|rhel|utf|http|tls|base|python|sqlite|urllib)\d+[a-z]{0,2})$/;
/** Cluster API draws six of any letter or digit. Most draws hold letters that no word has in a row. */
const UNPRONOUNCEABLE = /^(?=.{6}$).*(?:[^aeiouy\d]{4}|q[^ul\d]|[jvxz][^aeiouycmpt\d]|[^aeiounbdr][jxz])/;

const RULES: [RegExp, string][] = [
  [/[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}/gi, "<uuid>"],
  [
    /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: UTC)?(?: m=[+-][\d.]+)?)?/g,
    "<time>",
  ],
  [/(?<![\w:])(?:\d\d\/\d\d\/\d\d |(?:[A-Z][a-z]{2},? +){1,2}\d+ )?\d\d:\d\d:\d\d(?:\.\d+)?\b(?!:\w)/g, "<time>"],
  [/(?:\/private)?\/var\/folders\/\S+?\/T\/[\w.-]+|\/tmp\/(?:pytest-of-\w+\/[\w-]+\/)?[\w.-]+/g, "/tmp/<name>"],
  [/\b0x[0-9a-f]+\b|(?<=\w@)[0-9a-f]{6,8}\b|(?<![a-z\d])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}(?![a-z\d])/gi, "<hex>"],
  [/\b(cap[a-z]+-e2e-)[a-z0-9]{6}\b/g, "$1*"],
  [/\bci-op-[a-z0-9]{8}(?:-[0-9a-f]{5})?\b/g, "ci-op-*"],
  // A token in mixed case with digits throughout is a key or a request's ID.
  [/\b(?=(?:[A-Za-z]+\d+){3})[A-Za-z\d]{12,}\b/g, "*"],
];

export const isRealWord = (word: string): boolean => REAL_WORDS.test(word);

function isGenerated(part: string): boolean {
  if (isRealWord(part)) return false;
  const isMixed = /\d/.test(part) && /[a-z]/.test(part) && !/^[a-z]{4,}\d$|^\d+[a-z]{1,2}$/.test(part);
  return UNPRONOUNCEABLE.test(part) || (part.length >= 5 && isMixed) || KUBERNETES.test(part) || /^\d{5,}$/.test(part);
}

/** Replaces what is drawn anew in every run, and so would tell a reader nothing even if only one failure had it. */
export const hideGenerated = (text: string): string =>
  RULES.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text)
    .replace(/(?<=[a-z0-9>*]--?)[a-z0-9]+\b/g, (part) => (isGenerated(part) ? "*" : part))
    .replace(/-(?:\*|<hex>)(?:-(?:\*|<hex>|\d+\b))*/g, "-*");
