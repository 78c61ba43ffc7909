import { distinct } from "@/lib/base/collections";
import { isSpecific, namesSubject } from "../vocabulary";
import { faultsIn, hasNoSubject, onlyAnnounces, statesFault } from "../wording";
import { hideGenerated } from "./generated";

const UNDER_WAY =
  /: (?:[Ee]rr(?:or)?: )?(?:(?:Get|Post|Put|Patch|Delete|Head) "?https?:\/\/|client rate limiter Wait|rpc error: |(?:context deadline exceeded|\d\S*s timeout expired)$|timed out waiting for the condition(?:, |$))/;
const RAN_OUT_OF_TIME =
  /[:,] (?:err(?:or)?[:=] ?)?(?:context deadline exceeded|timed out(?: waiting for the condition)?|(?:\d\S*s )?timeout(?: exceeded| reached| expired)?)$/i;
/** Words that describe a state. "Failed to X" only announces a cause, so the cause belongs to it. */
const STATES_WHAT_FAILED = /\b(?:is|are|was|were|did|has|have)(?: not|n't)\b|\bnever\b|\btimed out waiting\b/i;
export const ANNOUNCES = /^(?:failed|unable|could ?n[o']t|cannot|(?:encountered |unexpected )?errors?)\b/i;
/** A retry helper's summary, up to the failure that it last met. */
const LAST_FAILURE =
  /^.*\b(?:attempt|retr|tries|time[sd ]|timeout|gave up).*?\blast (?:\w+ )?(?:error|err|failure|exception)(?: message| was)?[:=] /i;
/** An API server that is down, or a machine that has run out of something, fails whatever asks for it next. */
const FAILS_ANY_CALLER =
  /(?<=: )[a-z]+ "?https:\/\/[^\s/]+\/apis?\/\S+ dial tcp \S+ connect: connection refused$|(?<=[:\]] )(?:no space left on device|too many open files|cannot allocate memory)$/i;
const SHORT_CAUSE = 100;
const CODE = /\b(?:[Ee]rror|[Ss]tatus|[Cc]ode|HTTP|RESPONSE|[Rr]eceived)[ :=]+[45]\d\d\b|^[45]\d\d [A-Z][a-z]/;
/** What follows these words is a test's name, which is no message without them. */
export const FAILED_TEST = "Test failed: ";
/** An exception's class, kubectl's heading, or the call of a browser's driver that threw it. */
const CLASS =
  /^(?:(?:\w+(?:[.$]|::))*(?:[A-Z][a-z]*[A-Z]\w*[a-z]|Error)|Error from server|(?:page|frame|locator|browser\w*)\.\w+): $/;
/** Each library has its own class for an error such as "database is locked". */
const WORDS_BEHIND_CLASS = 2;
/** kubectl's heading may be all that says what is wrong. */
const REASON = /^Error from server \(\w+\): $/;
/** Whatever follows a request, or a layer of Go's network stack, is what a network says to any caller. */
const TRANSPORT = /^(?:(?:Get|Post|Put|Patch|Delete|Head) "?https?:\S+ |(?:x509|tls|net\/http|http2?): )$/;
const HAS_NAME = /\w[./=]\w|["'`]\w/;
/** An assertion that there is no error, above the one that there was. */
const GOT_ERROR = /^(?:err(?:or)? (?:is|was) not nil|expected (?:no error|nil(?: error)?),? (?:but )?got): $/i;
const ONLY_FIELDS = /^\[\w+=[^\]]*\]+$/;
const PLACE = /^\S+\.[a-z]{1,5}:\d+$/;
/** These name the component at fault, whoever called it. */
const COMPONENT = /^(?:failed calling (?:admission )?webhook "|(?:etcdserver|pq|toomanyrequests): $)/;

/** Once a message has said what failed, the request or the wait that happened to be under way is a variation, not a new
 * error.
 * @example splitNestedCause('pod "a" is not ready: Get "https://b": EOF') // ['pod "a" is not ready', ": EOF"] */
export function splitNestedCause(message: string): [said: string, ending: string] {
  const from = message.search(STATES_WHAT_FAILED);
  const waited = message.search(RAN_OUT_OF_TIME);
  const awaited = message.slice(0, Math.max(waited, 0));
  // Which of these two ends a wait depends on the version of the library that waited.
  if ((from < 0 || from > waited) && namesSubject(awaited) && !UNDER_WAY.test(`: ${awaited}`))
    return [awaited, message.slice(waited)];
  const cut = from < 0 ? null : UNDER_WAY.exec(message.slice(from));
  if (!cut) return splitRemarks(message);
  const at = from + cut.index;
  const ending = cut[0].endsWith(", ") ? message.slice(at + cut[0].length) : message.split(": ").at(-1);
  return [message.slice(0, at), `: ${ending}`];
}

/** The sentences after one that says what is wrong with what give context, which differs between its failures. */
function splitRemarks(message: string): [said: string, remarks: string] {
  const [first = ""] = message.split(/(?<=[a-z]{2}|[\d"')\]])\. (?=[A-Z])/, 1);
  return statesFault(first) && namesSubject(first) ? [first, message.slice(first.length)] : [message, ""];
}

/** Parts a message from the wrappers before it, such as "AssertionError: Timed out retrying after 4s", which say nothing
 * of their own and differ with the way that it was run or reported. */
export function splitWrappers(message: string): [wrappers: string[], rest: string] {
  const summary = LAST_FAILURE.exec(message)?.[0] ?? "";
  const last = summary.includes("(") ? message.slice(summary.length).replace(/\)$/, "") : message.slice(summary.length);
  const awaited = summary.replace(/\W+(?:the )?last .*/i, "");
  const isNamed = namesSubject(awaited, WORDS_BEHIND_CLASS);
  if (summary && /^\W*(?:nil|null|none)?\W*$/i.test(last)) return splitWrappers(awaited);
  // A summary that says what was awaited tells waits apart, unless the last failure does.
  if (summary && !hasNoSubject(last) && (!isNamed || isSpecific(last))) {
    const [wrappers, rest] = splitWrappers(last);
    return [isNamed ? [`${awaited}: `, ...wrappers.slice(-1)] : wrappers, rest];
  }
  const links = message.split(/(?<=[:.] )/);
  const isWrapper = (link: string, index: number) =>
    (onlyAnnounces(link) && link !== FAILED_TEST) ||
    GOT_ERROR.test(link) ||
    PLACE.test(link.slice(0, -2)) ||
    (REASON.test(link) &&
      statesFault(links.slice(index + 1).join("")) &&
      namesSubject(links.slice(index + 1).join(""), WORDS_BEHIND_CLASS)) ||
    (CLASS.test(link) && namesSubject(links.slice(index + 1).join(""), WORDS_BEHIND_CLASS));
  const start = links.findIndex((link, index) => !isWrapper(link, index));
  const rest = links.slice(start).join("");
  if (start <= 0 || !/\p{L}.* |\s.*\p{L}/u.test(rest) || ONLY_FIELDS.test(rest)) return [[], message];
  return [distinct(links.slice(0, start).filter((link) => !PLACE.test(link.slice(0, -2)))), rest];
}

/** Whether a link names what is at fault: by a quoted name, or in several words of its own beside the fault. */
function standsAlone(link: string): boolean {
  if (/^["'<]/.test(link) || ANNOUNCES.test(link)) return false;
  if (/"\S+"/.test(link)) return link.trim().split(" ").length >= 4;
  const [fault] = faultsIn(link);
  return !!fault && isSpecific(`${link.slice(0, fault[0])} ${link.slice(fault[1])}`);
}

/** Whether a place in a text is within brackets or quotes. A text that was cut may open some that it never closes. */
export function isEnclosed(text: string, at: number): boolean {
  const [before, after] = [text.slice(0, at), text.slice(at)].map((part) => {
    const count = (marks: RegExp) => part.match(marks)?.length ?? 0;
    return { open: count(/[([{]/g) - count(/[)\]}]/g), quotes: count(/"/g) % 2 };
  });
  return (before!.open > 0 && after!.open < 0) || before!.quotes + after!.quotes === 2;
}

/** Parts the callers that only pass an error on from an error that names its own subject, and so stands without them.
 * A step that fails with no reason keeps its callers, since they tell what it was taken for.
 * @example splitCallers('failed to sync: secret "a" not found') // ["failed to sync: ", 'secret "a" not found'] */
export function splitCallers(message: string): [callers: string, cause: string] {
  const at = (index: number): [string, string] => [message.slice(0, index), message.slice(index)];
  const links = message.split(/(?<=: )/);
  const startOf = (link: number) => links.slice(0, link).join("").length;
  const component = links.findIndex((link) => COMPONENT.test(link));
  if (component >= 0) return at(startOf(component));
  const everywhere = message.search(FAILS_ANY_CALLER);
  if (everywhere >= 0) return at(everywhere);

  const network = links.findIndex((link) => TRANSPORT.test(link));
  const said = network < 0 ? links : links.slice(0, network);
  const cause = said.findIndex((link, index) => standsAlone(link) && (statesFault(link) || index === links.length - 1));
  // A name just before the cause is its subject, as in `exec: "kind": executable file not found`.
  const isNamedBefore = links[cause - 1]?.endsWith('": ') && !links[cause]!.includes('"');
  // A long link is more likely an item of what the words before it report.
  const isShort = hideGenerated(links[cause] ?? "").length <= SHORT_CAUSE;
  const passesOn = (link: string) => ANNOUNCES.test(link) || onlyAnnounces(link) || (isShort && !statesFault(link));
  // Failing that, the innermost step with a subject and a reason stands for those around it, unless they name one too.
  const step = said.findLastIndex((link) => /\bfailed to .*: $/.test(link) && isSpecific(link));
  const isCommon = !HAS_NAME.test(links[step] ?? "") && !isSpecific(said.slice(step + 1).join(""));
  const namesOwn = (link: string) =>
    statesFault(link) || link.includes('"') || (isCommon && namesSubject(link, WORDS_BEHIND_CLASS));
  const isStep = !hasNoSubject(links.at(-1)!) && !links.slice(0, step).some(namesOwn);
  const own = cause > 0 && links.slice(0, cause).every(passesOn) && !isNamedBefore ? cause : isStep ? step : 0;
  // A code tells errors apart, whatever follows it.
  const start = startOf(links.findIndex((link, index) => index >= own || CODE.test(link)));
  return at(isEnclosed(message, start) ? 0 : start);
}
