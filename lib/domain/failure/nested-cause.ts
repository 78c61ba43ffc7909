const REQUEST = /: (?:(?:Get|Post|Put|Patch|Delete|Head) "?https?:\/\/|client rate limiter Wait|rpc error: )/;
/** Words that describe a state. "Failed to X" only announces a cause, so the cause belongs to it. */
const STATES_WHAT_FAILED = /\b(?:is|are|was|were|did|has|have)(?: not|n't)\b|\bnever\b|\btimed out waiting\b/i;

/** Once a message has said what failed, the request that happened to be under way is a variation, not a new error.
 * @example dropNestedCause('deployment "a" is not ready: Get "https://b": EOF') // 'deployment "a" is not ready' */
export function dropNestedCause(message: string): string {
  const said = STATES_WHAT_FAILED.exec(message);
  if (!said) return message;
  const rest = message.slice(said.index);
  const cut = REQUEST.exec(rest) ?? /: (?:context deadline exceeded|timed out waiting for the condition)$/.exec(rest);
  return cut ? message.slice(0, said.index + cut.index) : message;
}
