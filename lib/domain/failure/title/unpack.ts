import { varying } from "../cause";
import { messageInDump, replaceDumps } from "../dumps";
import { isSpecific } from "../vocabulary";
import { hasNoSubject, saysWrong, soundsWrong, statesFault } from "../wording";

/** An error printed a second time, with `%#v`. */
const GO_DUMP = / \(&\w+\.\w+\{.*\}\)$/;
const FIELDS = /(?: [\w.]+=(?:"[^"]*"|[^\s",;)\]]*)){2,}$| err(?:or)?="[^"]*"$/;
const DIFF = /(?<=(?:\bdiff|\(-\w+,? \+\w+\)): ).*/i;
/** Go's plainest errors, whose type says nothing. */
const PLAIN_ERROR = /&?(?:errors|fmt)\.\w+\{(?:s|msg): ?"((?:[^"\\]|\\.)*)"[^{}]*\}?/g;
const ADVICE = /[;,.] (?:please|try again|see https?:|for more (?:info|details)|for async tests)\b.*/i;
/** Python's `repr` of an exception, or its text if it has several arguments: a code, a message, and what is behind it. */
const ARGUMENTS =
  /(?<=^|: )(?:\w+\.)*(?:(?!Assertion)([A-Z]\w*): |([A-Z]\w*))\((?:(-?\d+|'\w+'), )?(["'])((?:(?!\4)[^\\]|\\.)+)\4(?:,|, (.+))?\)$/;
/** An object that lists its fields, of which the last quotes a message. */
const REPR_OF_FIELDS = /["<]?\b([A-Z]\w+)[ (](?:\w+=\S+ )*\w+=(["'])(?:.*\.\w+:\d+\W+ )?(.+ .+?)[: ]*\2[>)]"?$/;
const INNER_CLASS = /(?<=^|: )\((?:\w+\.)+([A-Z]\w+)\) /;
const LIST_OF_ONE = /\b1 error(?:\(s\))? occurred:(?:\\[nt]| ){1,4}\* /g;
/** A leaked thread is known by its name, if it was given one, whichever suite it was noticed after. */
const LEAKED_THREAD = /(leaked from \w+ scope) at \S+ 1\) Thread\[id=\d+, name=(?!Thread-|Timer-|pool-)([^,]+).*/;
/** A gRPC code adds nothing if it is unknown, or if the component at fault names itself. */
const RPC = /\brpc error: code = (?:Unknown desc = |\w+ desc = (?=[a-z]+: ))/g;
/** Of several comparisons in a row, any could have come first, and any number follow. */
const LATER_COMPARISONS = /(?<=(?<!\()\bgot [\d.]+),? .*\bgot [\d.]+.*/;
/** A server that cannot be reached fails all of its webhooks alike. */
const WEBHOOK_DOWN =
  /(?<=failed calling webhook ")([^"]+)": (?:failed to call webhook: )?Post "?https:\/\/([\w-]+)\.[\w-]+\.svc\S* (?:(?:dial|read|write) tcp \S+ (?:(?:connect|read|write): )?)?/;

/** Errors that another quotes whole: one that an API server passes on, the one that an assertion got, or a command's. */
const PASSED_ON =
  /an error on the server \("(.+ .+)"\) has prevented the request.*|^Expecting (?:throwable )?message: <?"(.+?)(?:">?(?:: to .*)?)?$/;
const QUOTED_ERROR = /(?<=\b(?:std)?err(?:or)?: )(["'])(?=\S+ \S+ \S+ )((?:(?!\1).)+)\1?$/i;

/** Ways to pass an error on without a colon before it, or with something after it. */
const LOOSE_LINKS: [RegExp, string][] = [
  [
    /^(\S+\(.*\))(?: error)? = (?:(?:_|<nil>), )*(?!<nil>|_)(.+ .+)[,;] want(?::? (?:_, )*<?nil>?|Err false)$/,
    "$1: $2",
  ],
  [
    /(?<=\b(?:got|returned|with)(?: an| unexpected)? err(?:or)?) (?!code|status|message|page|response|as )(?=\p{L}+:? \S+ \S)/u,
    ": ",
  ],
  [/^((?:failed|unable) to [^:()]+) \(([^()]+: .+)\)$/i, "$1: $2"],
  [/(?<=[\w)]),? (?=rpc error: |(?:Get|Post|Put|Patch|Delete|Head) "https?:)/g, ": "],
];
/** A message that was got in place of other text. */
const GOT_MESSAGE = /^(.*\bexpected .*), got:? \[?"([^"]+?)(?:\\r)?(?:\\n)?"\]?\)*$/;

/** An exception's arguments as the chain that other languages print. */
function withArgumentsAsChain(text: string): string {
  return text.replace(ARGUMENTS, (whole, ...parts: (string | undefined)[]) => {
    const [said, called, code, , message = "", rest = ""] = parts;
    const name = said ?? called!;
    if (!message.includes(" ") && !(called && /Error$|Exception$/.test(called) && !rest)) return whole;
    const own = `${name}: ${message.replace(/\.$/, "")}${code ? ` (code ${code.replaceAll("'", "")})` : ""}`;
    return rest ? `${own}: ${withArgumentsAsChain(rest)}` : own;
  });
}

/** A chain less the links that repeat another, as when a caller prints an error both in its words and after them. */
const withoutRepeats = (chain: string): string =>
  chain
    .split(": ")
    .filter((link, index, links) => !links[index + 1]?.startsWith(`${link} `))
    .filter((link, index, links) => link.length < 20 || !links.slice(0, index).some((other) => other.endsWith(link)))
    .join(": ");

/** A dump gives way to its message, if that is an error or the dump is a response. */
function withDumpsMessages(text: string): string {
  return replaceDumps(text, (dump, at) => {
    const message = messageInDump(dump);
    if (!message || !(dump.startsWith('{"') || soundsWrong(message) || statesFault(message))) return dump;
    const status = /status_?code"?[:=] ?([45]\d\d)\b/i.exec(dump)?.[1];
    const followsType = /\w/.test(text[at - 1] ?? "");
    return `${followsType ? ": " : ""}${message}${status && !message.includes(status) ? ` (status ${status})` : ""}`;
  });
}

/** Of a structured log line's fields only the error bears on the cause. The others name the run's own objects. */
const withoutFields = (line: string): string =>
  line.replace(FIELDS, (fields) => {
    const error = / err(?:or)?="([^"]+)"/.exec(fields)?.[1];
    return error ? `: ${error}` : fields;
  });

/** The message inside a dump, and one error of a list that Go has joined in whatever order they came. */
export function unpacked(message: string): string {
  const own = LOOSE_LINKS.reduce((rest, rule) => rest.replace(...rule), withoutFields(message))
    .replace(GO_DUMP, "")
    .replace(PLAIN_ERROR, "$1")
    .replace(DIFF, varying)
    .replace(ADVICE, "")
    .replace(REPR_OF_FIELDS, "$1: $3")
    .replace(INNER_CLASS, "$1: ")
    .replace(LEAKED_THREAD, "$1: $2")
    .replace(RPC, "")
    .replace(LIST_OF_ONE, "")
    .replace(LATER_COMPARISONS, "");
  // A dump's message may quote a name, so it is read before the escapes go. A dump in quotes can be read only after.
  const said = withDumpsMessages(withArgumentsAsChain(own))
    .replaceAll('\\"', '"')
    .replace(PASSED_ON, (whole, passed?: string, got = "") => (isSpecific(passed ?? got) ? (passed ?? got) : whole))
    .replace(QUOTED_ERROR, "$2")
    .replace(GOT_MESSAGE, (whole, before: string, got: string) =>
      saysWrong(got) && isSpecific(got, 2) && !saysWrong(before.replace(/.*expected /, "")) ? got : whole,
    );
  const plain = withDumpsMessages(said).replace(
    WEBHOOK_DOWN,
    (_, name: string, server: string) => `${varying(name)}" of ${server}: `,
  );
  const [, head = "", list = ""] = /^(.*?: )??\[([a-zA-Z]+ .*)\]$/.exec(plain) ?? [];
  if (!list.includes(": ") && !saysWrong(list) && !/ (?:for|to) /.test(list)) return withoutRepeats(plain);
  // The errors of one list mostly open alike, and only a comma or a space parts them.
  const [first, second] = list.split(" ").map((word) => word.replace(/\W/g, "."));
  const errors = list
    .split(new RegExp(`, (?=(?:${first}|failed|unable|error) )|(?<![:,]) (?=${first} ${second} )`))
    .sort();
  return withoutRepeats(head + (errors.find((error) => !hasNoSubject(error)) ?? errors[0]!));
}
