import { hasNoSubject } from "../wording";

const REQUEST = /: (?:(?:Get|Post|Put|Patch|Delete|Head) "?https?:\/\/|client rate limiter Wait|rpc error: )/;
/** Words that describe a state. "Failed to X" only announces a cause, so the cause belongs to it. */
const STATES_WHAT_FAILED = /\b(?:is|are|was|were|did|has|have)(?: not|n't)\b|\bnever\b|\btimed out waiting\b/i;
const API_REFUSED = /(?<=: )[A-Z][a-z]+ "?https:\/\/[^\s/]+\/apis?\/\S+ dial tcp \S+ connect: connection refused$/;
/** An error printed a second time, with `%#v`. */
const GO_DUMP = / \(&\w+\.\w+\{.*\}\)$/;
const ANNOUNCES = /^(?:failed|unable|could ?n[o']t|cannot|(?:encountered |unexpected )?errors?)\b/i;

/** Once a message has said what failed, the request that happened to be under way is a variation, not a new error.
 * @example dropNestedCause('deployment "a" is not ready: Get "https://b": EOF') // 'deployment "a" is not ready' */
export function dropNestedCause(message: string): string {
  const said = STATES_WHAT_FAILED.exec(message);
  if (!said) return message;
  const rest = message.slice(said.index);
  const cut = REQUEST.exec(rest) ?? /: (?:context deadline exceeded|timed out waiting for the condition)$/.exec(rest);
  return cut ? message.slice(0, said.index + cut.index) : message;
}

/** The message inside a JSON response, and one error of a list that Go has joined in whatever order they came. */
export function unpacked(message: string): string {
  const plain = message
    .replace(GO_DUMP, "")
    .replace(/\{(?=").*?"(?:\w*[mM]essage|error|detail)": ?"([^"]+)".*\}/, "$1");
  const [, head = "", list] = /^(.*?: )??\[([a-zA-Z]+ .*: .*)\]$/.exec(plain) ?? [];
  const errors = list?.split(new RegExp(`, (?=(?:${list.split(" ")[0]}|failed|unable|error) )`)).sort();
  return errors ? head + (errors.find((error) => !hasNoSubject(error)) ?? errors[0]!) : plain;
}

/** Parts the callers that only pass an error on from an error that names its own subject, and so stands without them.
 * @example splitCallers('failed to sync: secret "a" not found') // ["failed to sync: ", 'secret "a" not found'] */
export function splitCallers(message: string): [callers: string, cause: string] {
  // An API server that is down fails whatever any test was doing.
  const refusedAt = message.search(API_REFUSED);
  if (refusedAt >= 0) return [message.slice(0, refusedAt), message.slice(refusedAt)];
  const links = message.split(": ");
  const cause = links.pop()!;
  const standsAlone = /"\S+"/.test(cause) && cause.split(" ").length >= 4 && !/^["']/.test(cause);
  return standsAlone && links.every((link) => ANNOUNCES.test(link))
    ? [message.slice(0, -cause.length), cause]
    : ["", message];
}
