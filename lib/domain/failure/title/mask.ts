import { distinct } from "@/lib/base/collections";
import { MARKED, unmarked, VALUE_END, VALUE_SPACE, VALUE_START } from "../cause";
import { replaceDumps } from "../dumps";
import { namesSubject } from "../vocabulary";
import { soundsWrong, statesFault } from "../wording";
import { hideGenerated, isRealWord, mayBeDrawn } from "./generated";
import { withRemarksAside } from "./remarks";
import type { Slots } from "./template";

type Rule = [pattern: RegExp, replace: (slots: Slots, match: string, ...groups: string[]) => string];

const NAME = String.raw`(?:[\w.*-]|<(?:hex|uuid)>)*(?:[\w*]|<(?:hex|uuid)>)`;
const CLUSTER_KINDS = String.raw`\w{0,20}(?:Cluster|Machine(?:Pool|Deployment|Set)?|ControlPlane)|cluster`;
const OWN_KINDS = `${CLUSTER_KINDS}|object|resource`;
/** Machines are interchangeable, whatever their names look like. */
const MACHINES = "[Nn]odes?|[Ii]nstance|[Hh]ost|machine|VM";
const NAMED_KINDS = String.raw`${OWN_KINDS}|${MACHINES}|[Nn]amespaces?|ns|[Pp]roject|[Ss]ervice|[Ss]erver|[Bb]roker|[Ww]orker|[Tt]opic|[Tt]able|[Ii]ndex|[Bb]ucket|\w{0,10}[Vv]olume(?:Claim)?|[Dd]isk|[Dd]atabase|[Qq]ueue|[Uu]ser`;
const CLOUD = String.raw`internal|cloudapp\.azure\.com|amazonaws\.com|azmk8s\.io`;
const COMPASS = "(?:north|south|east|west|central){1,2}";
/** The regions and zones of AWS, Google Cloud and Azure. */
const REGIONS = [
  String.raw`(?:us|eu|ap|sa|ca|me|af|il|cn)(?:-gov)?-${COMPASS}-\d[a-f]?`,
  String.raw`(?:us|europe|asia|australia|(?:north|south)america|me|africa)-${COMPASS}\d\d?(?:-[a-f])?`,
  String.raw`${COMPASS}(?:us|europe|asia|india)\d?`,
  `(?:uk|uae|canada|brazil|australia|japan|korea|france|germany|switzerland|norway|sweden|poland|italy|spain|southafrica)${COMPASS}`,
];
/** Words in brackets that are a phrase, as in "[Errno 98]", and no list. */
const PHRASE = /^HTTP\/|^[A-Z][a-z]\w* (?:[a-z]|\d+$)|(?:^| )(?:no|not|to|of|is|in|for|the|again|failed|-\w+)(?: |$)/;
const ITEM = String.raw`["']?[\w*<\ue100-\uf8ff][\w./*<>\ue100-\uf8ff-]*["']?`;
/** Words in brackets that give the run's own values, or a last remark, which one failure has and the next may not. */
const ASIDE =
  /(?<=[\p{L}\ue100-\uf8ff]) \((?=[^()]*[\ue100-\uf8ff])(?=[^()]* )[^()"'=]+\)|(?<=\p{L}) \(\p{L}+ [\p{L}. ]+\)$/gu;
const STATUS = /^(?:101|20[0-6]|30[1-8]|40\d|41[0-8]|42[2-9]|50[0-4])$/;
const SPELLED_DURATION =
  /(?<![\w.,-])(?:\d+ (?:hour|minute)s?,? ){0,2}\d+(?:[.,]\d+|[ \u00a0\u202f]000)* (?:(?:milli)?sec(?:ond)?s?|minutes?|hours?|m?s)\b|\bPT(?:[\d.]+[HMS])+\b/g;
/** A number that ends such a clause is what the server answered. After any other it may be a count. */
const FETCHED = /\b(?:download|upload|fetch|pull|push|request|GET|POST|PUT|https?)(?:ing)?\b(?:[^:,;]|:\S)*: $/i;
/** A browser test's options for finding an element are written in the test, and say which one it wanted. */
const LOCATOR = /\b(?:getBy\w+|locator|filter)\((?:'[^']*', |"[^"]*", )?$/;
/** A list longer than this seldom has the same members twice. */
const SHORT_LIST = 3;

const looksGenerated = (name: string) => /\*|<|[-_][a-z]*\d(?!s)/.test(name);
/** A short name without digits, such as github.com, is a service. Any other is one run's machine or cluster. */
const isService = (host: string) =>
  /^(?:[a-z-]+\.){1,2}[a-z]+$/.test(host.replace(/k8s|\.cluster\.local$/g, "k")) &&
  !new RegExp(`(?:${CLOUD})$`).test(host);
const host = (slots: Slots, name: string) => (isService(name) ? name : slots.hold("<host>", name));

function list(slots: Slots, items: string, separator: string): string {
  if (separator === " " && PHRASE.test(items)) return items;
  const sorted = distinct(items.split(separator)).sort();
  // Each run has its own members, and its own number of them.
  if (sorted.every((item) => /[*\d<\ue100-\uf8ff]/.test(item))) return slots.hold("…", sorted.join(separator));
  return sorted.length > SHORT_LIST ? slots.hold("…", sorted.join(separator)) : sorted.join(separator);
}

function url(slots: Slots, _: string, scheme: string, authority: string, path: string): string {
  const name = authority.replace(/^.*@|:\d+$/g, "");
  // A bucket or an image is named where a host would be, but an address is one run's under any scheme.
  if (scheme.startsWith("http") ? !isService(name) : /^(?:\[|localhost$|[\d.]+$)/.test(name))
    return slots.hold("<url>", `${scheme}://${authority.replace(/^.*@/, "")}${path}`);
  const [, start = "", rest] = /^((?:\/[^/]*){0,2})(?:\/(.+))?/.exec(path) ?? [];
  return `${scheme}://${name}${start}${rest ? `/${slots.hold("…", rest)}` : ""}`;
}

/** From a command's first option to the end of its line, which is a quote, a colon or what is said of the command. */
const ARGUMENTS = /(?<=[\w>] )--?[a-zA-Z].*?(?=["'`\]]+(?:[ :,]|$)(?!-)|: | (?:failed|exited|returned|timed out)\b|$)/g;

/** One option may be part of a sentence. With more it is a command line, of which only the verb tells anything. */
function commandArguments(slots: Slots, line: string): string {
  if (!/ --?[a-zA-Z]/.test(line)) return line;
  const [, verb = "", rest = line] = /^(?:--\S+=\S+ )+([a-z]+ )(.*)/.exec(line) ?? [];
  return verb + slots.hold("…", rest);
}

/** The context of a run, in the order in which it is taken out. */
const RULES: Rule[] = [
  // A deadline may pass before a request, during it, or while the client waits its turn.
  [
    /client rate limiter Wait returned an error: (?:rate: Wait\(n=\d+\) would exceed context deadline|context deadline exceeded)|(?<=^|: )context deadline exceeded$/g,
    (slots, ending) => slots.hold("context deadline exceeded", ending),
  ],
  // A server that cannot be reached fails every method alike.
  [
    /\b(?:Get|Post|Put|Patch|Delete|Head)(?= "?https?:\S+ (?:dial|read|write) tcp)/g,
    (slots, method) => slots.hold("Request", method),
  ],
  // So does a resolver every name.
  [
    /(?<=\blookup )\S+(?= on \S+ \w+ udp \S+ (?:\w+: connection refused|i\/o timeout))/g,
    (slots, name) => slots.hold("<host>", name),
  ],
  [
    /\bmap\[.*\]|\[\[.*\]\]|\[\w+=[^\]]*\]+|(?<=\w)\(\w+=[^()]*, \w+=[^()]*\)|(?<=#<[\w:]+ )id: (?:<\w+>|[^<>])+|(?<=\bbacktrace: )<hex>.*/g,
    (slots, dump) => slots.hold("…", dump),
  ],
  [ARGUMENTS, commandArguments],
  // A quotation of several lines is a page or an output that was searched.
  [/(?<= )"(?=[^"]*\\n)[^"]*"/g, (slots, text) => (statesFault(text) ? text : slots.hold("…", text))],
  // What was got in place of the right value is new each time, unless it is an error. A lone "Unknown" is a state.
  [
    /(?<=\b(?:[Gg]ot|[Aa]ctual(?:ly)?|but was|but found|[Rr]eceived)[:=]? ?|\btext "[^"]*" in )(?:"[^"]*"|'[^']*'|<(?!\w+>)[^<>]*>|\[[^[\]]*\]|(?<= )(?!not)[A-Za-z][\w-]*(?=$|[,;)]| instead| want))|(?<=\b(?:got|found) \d+: )\[.*/g,
    (slots, value) =>
      soundsWrong(value) || (PHRASE.test(value) && statesFault(value)) ? value : slots.hold("…", value),
  ],
  [
    /\b([a-z][a-z0-9+]*):\/\/([^\s"'/?]*(?:[^\s"'/?:,.)\]]|\](?=\/)))((?:\/(?:[^\s"'?]*[^\s"'?:,.)\]])?)?)(?:\?[^\s"']*[^\s"':,.)])?/g,
    url,
  ],
  [
    /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+|\/\d+)?\b|\[[0-9a-f]*:[0-9a-f:]+\](?::\d+)?|\blocalhost:\d+|(?<= ):::\d+|(?<=\b(?:tcp|udp)[46]? ):\d+|(?<![\w:])::1(?::\d+)?\b|(?<=\bendpoint )[a-z][\w*-]*:\d+|\b(?:[0-9a-f]{1,4}:){1,7}(?::[0-9a-f]{1,4}){1,7}\b|\b(?:[0-9a-f]{1,4}:){5,7}[0-9a-f]{1,4}\b/gi,
    (slots, address) => slots.hold("<address>", address),
  ],
  [new RegExp(String.raw`(?<![\w.*-])[\w*-]+(?:\.[\w*-]+)*\.(?:${CLOUD})\b(?!\.\w)`, "g"), host],
  [
    /(?<=\blookup )[\w*-]+(?:\.[\w*-]+)+|(?<![\w./*-])[\w*-]+(?:\.[\w*-]+){2,}(?<!\.(?:go|py|[jt]sx?|rb|cc))(?=:\d{2,5}\b)/g,
    host,
  ],
  // An address of one plain word is a role's, as admin's is.
  [
    /(?<![\w.+*-])[a-z-]*[\d._+*][\w.+*-]*(?=@[a-z]+\.[a-z]{2,3}(?![\w.:/]))/g,
    (slots, user) => slots.hold("<name>", user),
  ],
  // Where a file lies depends on the machine, and its own name does not.
  [
    /(?<![\w:/.>…-])\/(?:(?:home|tmp|Users|root|workspace)(?:\/[\w.*<>@+-]+)*|[\w.-]+(?:\/[\w.*<>@+-]+){3,})(?=\/[\w.*<])/g,
    (slots, folder) => slots.hold("<path>", folder),
  ],
  [/\b[A-Z]:(?:\\+[\w.*<>~-]+)+(?=\\+[\w.*<])/g, (slots, folder) => slots.hold("<path>", folder)],
  // A test's own cluster, node and namespace are named anew in every run.
  [
    new RegExp(String.raw`(?<=\b(?:${OWN_KINDS}) "?)${NAME}/${NAME}|\b([a-z][a-z-]*)-(?:\*|\w{6})/\1-${NAME}`, "g"),
    (slots, name) => slots.hold("<name>", name),
  ],
  [
    new RegExp(String.raw`(?<=\b(?:${NAMED_KINDS})(?:[ /=]|: )["'(]?)${NAME}|(?<=\b[Pp]od "?)${NAME}(?=/)`, "g"),
    (slots, name) => (looksGenerated(name) ? slots.hold("<name>", name) : name),
  ],
  [
    new RegExp(
      String.raw`(?<=\b(?:${MACHINES}) ["']?)\w+(?:-\w+){2,}|\bip(?:-\d+){4}\b|(?<![\w-])[\w-]+-minion-[\w*-]+|(?<=["' ])projects/[^\s"',]+|(?<![\w.-])[\w.-]*[a-z-]<uuid>[\w*-]*`,
      "g",
    ),
    (slots, name) => slots.hold("<name>", name),
  ],
  // Tests draw the names of the data that they make, which Java's messages put in brackets.
  [
    new RegExp(
      String.raw`(?<=\b(?:${MACHINES}|[Ii]ndex|[Tt]opic|[Tt]able) \[)[\w*-]+(?=\])|(?<= \[)${NAME}(?=\]\[\d+\])`,
      "g",
    ),
    (slots, name) => slots.hold("<name>", name),
  ],
  // Which machines were hit, and how many, differs between runs.
  [
    /(?<=\b(?:[Nn]odes|[Hh]osts|machines): )(?:\[[^[\]]*\]|"[^"]*")$/g,
    (slots, all) => (statesFault(all) ? all : slots.hold("…", all)),
  ],
  // Whichever object two writers raced for, the race is the same.
  [/(?<=cannot be fulfilled on \S+ ")[^"]+/g, (slots, name) => slots.hold("…", name)],
  // Six drawn letters can look like a word, so a cluster's name is known by its place in the sentence.
  [
    new RegExp(
      String.raw`(?<=\b(?:${CLUSTER_KINDS}) (?:with (?:the )?name |named )?["']?)[a-z][\w-]*-(?:\*|[a-z]{6}\b)[\w*-]*|\be2e-tests?-[\w-]+\*|(?<=\b(?:[Nn]amespace|ns:) "?)e2e-[\w-]+`,
      "g",
    ),
    (slots, name) => slots.hold("<name>", name),
  ],
  // A name's last part may be drawn although it has no digit. If it is a word after all, the title still shows it.
  [/(?<=[a-z\d*]-)[a-z]{5,12}(?![\w-])/g, (slots, part) => (mayBeDrawn(part) ? slots.hold("*", part) : part)],
  // A size is printed in whichever unit suits it.
  [/(?<![\w.-])\d+(?:\.\d+)? [kKMGT]i?B\b/g, (slots, size) => slots.hold("N", size)],
  // A count of one is the same error as any other count.
  [
    /(?<=(?<![\w.-])1 (?:[a-z]+ ){0,2})(?:pod|node|machine|replica|container|thread|goroutine|error|failure|event|item|element|row|message|connection|attempt|time|file|record|request|task)\b(?![-/(]| [a-z]+s\b)/g,
    (slots, noun) => slots.hold(`${noun}s`, noun),
  ],
  // kind numbers its nodes from the second on.
  [/(?<=[\w*]-)(worker|control-plane)\d*\b/g, (slots, node, role) => slots.hold(role, node)],
  [new RegExp(String.raw`\b(?:${REGIONS.join("|")})\b`, "gi"), (slots, region) => slots.hold("<region>", region)],
  [
    /(?<![a-z\d.])(?:v\d+\.\d+(?:\.\d+)?|\d+\.\d+\.\d+)(?:-(?:alpha|beta|rc|ec|\d)(?:[\w.*+-]|<\w+>)*[\w*>])?/gi,
    (slots, version) => slots.hold("<version>", version),
  ],
  [
    new RegExp(String.raw`(?<=\[)${ITEM}(?:,? ${ITEM})*(?=\])`, "g"),
    (slots, items) => (/^\d+$/.test(items) ? items : list(slots, items, items.includes(", ") ? ", " : " ")),
  ],
  [
    new RegExp(String.raw`(?<=[s:] )${ITEM}(?:, ${ITEM})+(?= (?:are|were|have|did)\b|\)|$)`, "g"),
    // Replicas of one name are the same error as one of them.
    (slots, items) =>
      new Set(items.split(", ")).size === 1 && items.includes("*") ? items.split(", ")[0]! : list(slots, items, ", "),
  ],
];

/** The time that was allowed is round and says which wait it was, where no words do. A time that was measured is not. */
const ALLOWS = /(?:(?<!failed )after|within|timeout(?: of)?)[ :=]+$/i;
const isAllowance = (duration: string, before: string) =>
  /^(?:\d+h)?(?:\d+m)?0s$|^(?:[1235]|\d*[05])(?:ms|s|m|h)$/.test(duration) && ALLOWS.test(before);

/** A code names what happened, where other numbers count or measure. */
function isCode(number: string, before: string, after: string): boolean {
  const isStatus =
    /\b(?:got|want|expected|returned|received|response|responded with|answered)[ :=]+$/i.test(before) ||
    (/^[45]/.test(number) && !after && FETCHED.test(before)) ||
    /^:? \(?(?:OK|[A-Z][a-z]+)\b/.test(after);
  if (STATUS.test(number) && isStatus && !/^ [a-z]+(?<![su])s\b/.test(after)) return true;
  return (
    number.length <= 5 &&
    /(?:code|status|HTTP(?!\S*\.[a-z]+:$)\S*|exit(?:ed)?(?: with| value)?|errno|signal|SQLSTATE|error)[ :=]+$/i.test(
      before,
    )
  );
}

function maskNumbers(text: string, slots: Slots): string {
  const needsAllowance = !namesSubject(text);
  const before = (whole: string, at: number) => whole.slice(Math.max(0, at - 80), at);
  return text
    .replace(SPELLED_DURATION, (duration, at: number) =>
      needsAllowance && ALLOWS.test(before(text, at)) ? duration : slots.hold("<duration>", duration),
    )
    .replace(/(?<![\w.])(?:\d+(?:\.\d+)?(?:h|ms|µs|us|ns|m|s))+\b/g, (duration, at: number, whole: string) =>
      slots.hold(needsAllowance && isAllowance(duration, before(whole, at)) ? duration : "<duration>", duration),
    )
    .replace(
      /(?:(?<=[ (=:[<])-)?(?<![a-zA-Z\d]|(?<![a-z]{3})\.|HTTP\/)\d+(?:[.,]\d+|[ \u00a0\u202f]000\b)*(?:e[-+]\d+|(?:st|nd|rd|th)\b|(?<!-\d+)(?:[kKMGT]i?B|[KMGT]i|B)\b)?(?![\d]|[a-z]\w{3})/g,
      (number, at: number, whole: string) =>
        isCode(number, before(whole, at), whole.slice(at + number.length, at + number.length + 20))
          ? number
          : slots.hold("N", number),
    )
    .replace(
      /(?<![A-Za-z\d])([a-z]{2,}|[A-Za-z]*[a-z](?=\d{3}))(\d+)(?![A-Za-z\d])/g,
      (word, stem: string, number: string) => (isRealWord(word) ? word : stem + slots.hold("N", number)),
    );
}

/** Takes out what differs between two failures of one error, and keeps what tells errors apart. */
export function maskVarying(words: string, slots: Slots): string {
  const plain = hideGenerated(
    words
      .replaceAll(`${VALUE_END} ${VALUE_START}`, VALUE_SPACE)
      .replace(MARKED, (value) => slots.hold("…", hideGenerated(unmarked(value)))),
  );
  const masked = RULES.reduce(
    (text, [pattern, replace]) =>
      text.replace(pattern, (match, ...groups: string[]) => replace(slots, match, ...groups)),
    replaceDumps(plain, (dump, at) => (LOCATOR.test(plain.slice(0, at)) ? dump : slots.hold("…", dump))),
  );
  return withRemarksAside(maskNumbers(masked, slots), slots)
    .replace(ASIDE, (aside) =>
      statesFault(aside) && !masked.includes(`${aside.slice(2, -1)} (`) ? aside : slots.hold("", aside),
    )
    .replaceAll(VALUE_END, "")
    .replaceAll(VALUE_SPACE, " ");
}

/** A compiler's words are the same in every run, but the line moves and the checkout's folder differs. */
export const maskCompilerLine = (words: string, slots: Slots): string =>
  words.replace(
    /^((?:\[ERROR\] |vet: |e: )?)(\S+?)([:(][\d:,[\]() ]*\d)/,
    (_, lead: string, path: string, place: string) => {
      const file = /^(?:\/|file:)/.test(path) || path.length > 50 ? path.split("/").slice(-2).join("/") : path;
      return lead + file.replace(/^\.\//, "") + place.replace(/\d+/g, (number) => slots.hold("N", number));
    },
  );
