/** Kubernetes leaves vowels and look-alike digits out of generated names. */
const GENERATED = "[bcdfghjklmnpqrstvwxz2456789]";
/** Words that look generated, but that people wrote. */
const REAL_WORDS =
  /^(?:https|s390x|md5sum|ppc64le|v\d+(?:alpha|beta)\d*|(?:sha|ipv|amd|arm|int|win|rhel|utf|http|tls|base)\d+[a-z]{0,2})$/;
/** Cluster API draws six of any letter or digit. Most draws hold letters that no word has in a row. */
const UNPRONOUNCEABLE = /^(?=.{6}$).*(?:[^aeiouy\d]{4}|q[^ul\d]|[jvxz][^aeiouycmpt\d]|[^aeiounbdr][jxz])/;
const KINDS = "Cluster|Machine|MachinePool|MachineDeployment|MachineSet|object|[Nn]ode|[Nn]amespace";

const RULES: [RegExp, string][] = [
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, "<uuid>"],
  [
    /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z| ?[+-]\d\d:?\d\d)?(?: UTC)?(?: m=[+-][\d.]+)?)?/g,
    "<time>",
  ],
  [/\b(?:\d\d\/\d\d\/\d\d |[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d(?:\.\d+)?\b(?!:)/g, "<time>"],
  [/\b([a-z][a-z0-9+]*):\/\/[^\s"'/]+((?:[^\s"'?]*[^\s"'?:,.)\]])?)(?:\?[^\s"']*)?/g, "$1://<host>$2"],
  [/\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+|\/\d+)?\b|\[[0-9a-f]*:[0-9a-f:]+\](?::\d+)?|\blocalhost:\d+/gi, "<address>"],
  [/\b(?:[0-9a-f]{1,4}:){1,7}(?::[0-9a-f]{1,4}){1,7}\b|\b(?:[0-9a-f]{2,4}:){5,7}[0-9a-f]{2,4}\b/gi, "<address>"],
  [/\b[\w-]+(?:\.[\w-]+)+:\d{2,5}\b(?<!\.(?:go|py|java|ts|js|sh|rs):\d+)/g, "<host>"],
  [/\blookup [\w.-]+/g, "lookup <host>"],
  [/\b[\w-]+(?:\.[\w-]+)*\.(?:internal|cloudapp\.azure\.com|amazonaws\.com|azmk8s\.io)\b/g, "<host>"],
  [/\/tmp\/[\w.-]+/g, "/tmp/<name>"],
  [/\b0x[0-9a-f]+\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b/gi, "<hex>"],
  [/(\.(?:go|py|java|ts|js|sh|rs)):\d+\b(?!:\d)/g, "$1"],
  // A test's own cluster is named anew in every run.
  [/\b(Cluster|Machine\w*|object) [\w.-]+\/[\w.-]*\w/g, "$1 <name>"],
  [new RegExp(String.raw`\b(${KINDS}) ("?)(?=[\w.-]*-[a-z]*\d)[\w.-]*\w\2`, "g"), "$1 <name>"],
  [/\b(cap[a-z]+-e2e-)[a-z0-9]{6}\b/g, "$1*"],
];

function isGenerated(part: string): boolean {
  if (REAL_WORDS.test(part)) return false;
  if (UNPRONOUNCEABLE.test(part)) return true;
  const isMixed = /\d/.test(part) && /[a-z]/.test(part) && !/^[a-z]{4,}\d$|^\d+[a-z]{1,2}$/.test(part);
  return (part.length >= 5 && isMixed) || new RegExp(`^(?:${GENERATED}{5,6}|${GENERATED}{8,10})$`).test(part);
}

/** The time that was allowed is round and says which wait it was. A time that was measured is not. */
const isAllowance = (duration: string) => /^(?:\d+h)?(?:\d+m)?0s$|^(?:[1235]|\d*[05])(?:ms|s|m|h)$/.test(duration);

/** A code names what happened, where other numbers count or measure. */
function isCode(number: string, before: string): boolean {
  if (/^[45]\d\d$/.test(number) && /\b(?:got|returned|received|response|responded with)[ :=]+$/i.test(before))
    return true;
  return (
    number.length <= 5 &&
    /(?:code|status|HTTP\S*|exit(?:ed)?(?: with)?|errno|signal|SQLSTATE|error)[ :=]+$/i.test(before)
  );
}

/** Replaces what differs between two sightings of one error, and keeps what tells errors apart. */
export function maskVarying(message: string): string {
  return RULES.reduce((text, [pattern, mask]) => text.replace(pattern, mask), message)
    .replace(/(?<=[a-z0-9>]--?)[a-z0-9]+\b/g, (part) => (isGenerated(part) ? "*" : part))
    .replace(/(-(?:\*|<hex>))(?:-(?:\*|<hex>|\d+\b))+|-<hex>/g, "-*")
    .replace(/(?<![\w.])(?:[\d.]+(?:h|ms|µs|ns|m|s))+\b/g, (duration) =>
      isAllowance(duration) ? duration : "<duration>",
    )
    .replace(/(?<![\w.])\d+(?:\.\d+)?(?!\w|\.\d)|(?<=[a-z])\d{5,}\b/g, (number, at: number, text: string) =>
      isCode(number, text.slice(Math.max(0, at - 20), at)) ? number : "N",
    )
    .replace(/\s+/g, " ")
    .replace(/[\s:.]+$/, "");
}
