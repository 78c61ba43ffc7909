import { messageInDump, replaceDumps } from "../dumps";
import { hasNoSubject, saysLittle, soundsWrong, statesFault } from "../wording";

const REQUEST = /: (?:(?:Get|Post|Put|Patch|Delete|Head) "?https?:\/\/|client rate limiter Wait|rpc error: )/;
/** Words that describe a state. "Failed to X" only announces a cause, so the cause belongs to it. */
const STATES_WHAT_FAILED = /\b(?:is|are|was|were|did|has|have)(?: not|n't)\b|\bnever\b|\btimed out waiting\b/i;
const API_REFUSED = /(?<=: )[A-Z][a-z]+ "?https:\/\/[^\s/]+\/apis?\/\S+ dial tcp \S+ connect: connection refused$/;
/** An error printed a second time, with `%#v`. */
const GO_DUMP = / \(&\w+\.\w+\{.*\}\)$/;
const ANNOUNCES = /^(?:failed|unable|could ?n[o']t|cannot|(?:encountered |unexpected )?errors?)\b/i;
/** A retry helper's summary, up to the failure that it last met. */
const LAST_FAILURE =
  /^.*\b(?:attempt|retr|tries|time[sd ]|timeout|gave up).*?\blast (?:\w+ )?(?:error|err|failure|exception)(?: message| was)?[:=] /i;
/** The machine has run out of something, which fails whatever asks for it next. */
const RAN_OUT =
  /(?<=: )(?:bind: address already in use|no space left on device|too many open files|cannot allocate memory)$/;
const FIELDS = /(?: [\w.]+=(?:"[^"]*"|[^\s",;)\]]*)){2,}$| err(?:or)?="[^"]*"$/;
const SHORT_CAUSE = 80;
const DIFF = /(?<=\bdiff|\(-\w+,? \+\w+\)): .*/i;
/** These name the component at fault, whoever called it. */
const COMPONENT = /^failed calling (?:admission )?webhook "/;

/** Once a message has said what failed, the request that happened to be under way is a variation, not a new error.
 * @example dropNestedCause('deployment "a" is not ready: Get "https://b": EOF') // 'deployment "a" is not ready' */
export function dropNestedCause(message: string): string {
  const said = STATES_WHAT_FAILED.exec(message);
  if (!said) return message;
  const rest = message.slice(said.index);
  const cut = REQUEST.exec(rest) ?? /: (?:context deadline exceeded|timed out waiting for the condition)$/.exec(rest);
  return cut ? message.slice(0, said.index + cut.index) : message;
}

/** A chain less the links that repeat an earlier one, as when a caller prints an error both in its words and after them. */
const withoutRepeats = (chain: string): string =>
  chain
    .split(": ")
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
  const plain = withDumpsMessages(withoutFields(message).replace(GO_DUMP, "").replace(DIFF, "").replaceAll('\\"', '"'));
  const [, head = "", list = ""] = /^(.*?: )??\[([a-zA-Z]+ .*)\]$/.exec(plain) ?? [];
  if (!list.includes(": ") && !statesFault(list) && !/ (?:for|to) /.test(list)) return withoutRepeats(plain);
  // The errors of one list mostly open alike, and only a comma or a space parts them.
  const [first, second] = list.split(" ").map((word) => word.replace(/\W/g, "."));
  const errors = list
    .split(new RegExp(`, (?=(?:${first}|failed|unable|error) )|(?<![:,]) (?=${first} ${second} )`))
    .sort();
  return withoutRepeats(head + (errors.find((error) => !hasNoSubject(error)) ?? errors[0]!));
}

const standsAlone = (link: string) =>
  /"\S+"/.test(link) && link.split(" ").length >= 4 && !/^["']/.test(link) && !ANNOUNCES.test(link);

/** Parts the callers that only pass an error on from an error that names its own subject, and so stands without them.
 * @example splitCallers('failed to sync: secret "a" not found') // ["failed to sync: ", 'secret "a" not found'] */
export function splitCallers(message: string): [callers: string, cause: string] {
  const at = (index: number): [string, string] => [message.slice(0, index), message.slice(index)];
  const summary = LAST_FAILURE.exec(message)?.[0] ?? "";
  const last = summary.includes("(") ? message.slice(summary.length).replace(/\)$/, "") : message.slice(summary.length);
  if (summary && !saysLittle(last)) return ["", splitCallers(last)[1]];

  const links = message.split(": ");
  const startOf = (link: number) => at(links.slice(0, link).reduce((sum, { length }) => sum + length + 2, 0));
  const component = links.findIndex((link) => COMPONENT.test(link));
  if (component >= 0) return startOf(component);
  // An API server that is down fails whatever any test was doing.
  const refusedAt = message.search(API_REFUSED);
  if (refusedAt >= 0) return at(refusedAt);
  if (RAN_OUT.test(message)) return at(message.search(RAN_OUT));
  const cause = links.findIndex(
    (link, index) => standsAlone(link) && (statesFault(link) || index === links.length - 1),
  );
  // A long cause leaves the title no room for callers that say something.
  const isShort = links.slice(cause).join(": ").length <= SHORT_CAUSE;
  const areCallers = links.slice(0, cause).every((link) => ANNOUNCES.test(link) || (isShort && !statesFault(link)));
  if (cause > 0 && areCallers) return startOf(cause);
  const onlyAnnounces = /^unexpected error$/i.test(links[0]!) && !saysLittle(links.slice(1).join(": "));
  return onlyAnnounces ? startOf(1) : at(0);
}
