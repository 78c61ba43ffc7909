/** A regular expression from the config, or `null` if it is not one. */
export function parsePattern(typed: string): RegExp | null {
  try {
    // People come from Go, which spells a named group with a P.
    return new RegExp(typed.replaceAll("(?P<", "(?<"));
  } catch {
    return null;
  }
}

/** A pattern that matches this text and nothing else. */
export const literalPattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
