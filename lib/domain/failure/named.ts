import { parsePattern } from "@/lib/base/pattern";
import { errorOf, type ErrorLabel } from "./describe-error";

export interface NamedError {
  name: string;
  pattern: string;
  issue?: string;
}

/** Files a failure under the first of the config's errors that its text or its own title matches. */
export function errorNamer(named: readonly NamedError[]): (message: string, own: ErrorLabel) => ErrorLabel {
  const rules = named.map(({ name, pattern }) => ({
    label: errorOf(name),
    pattern,
    expression: parsePattern(pattern)!,
  }));
  // Words pasted from a message match as they are, even where they hold a pattern's special characters.
  return (message, own) =>
    rules.find(({ pattern, expression }) =>
      [own.title, own.wording ?? own.title, message].some((text) => text.includes(pattern) || expression.test(text)),
    )?.label ?? own;
}
