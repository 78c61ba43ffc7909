import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import { lastErrorLine } from "./log-tail";
import { maskVarying } from "./mask";
import { dropNestedCause } from "./nested-cause";
import { informativeWords } from "./unwrap";

/** Raise this when the same text would be grouped differently. Stored failures are then grouped again. */
export const ERROR_RULES_VERSION = 1;

const TITLE_LENGTH = 320;
const ECHO = /failed on Ginkgo parallel process #1|Process #1 disappeared before \w+ could report back/;

export interface ErrorLabel {
  id: string;
  title: string;
}

/** The ID depends on the title alone, so links outlive the database. */
export const errorOf = (title: string): ErrorLabel => ({ id: shortHash(title).slice(0, 12), title });

/** What each other Ginkgo process reports when the first one fails. */
export const isEcho = (text: string): boolean => ECHO.test(text.slice(0, 400));

/** What went wrong according to a failure's text, or `null` if it holds only boilerplate. */
export function describeError(text: string): ErrorLabel | null {
  return labelOf(informativeWords(text));
}

export function describeLogError(tail: string): ErrorLabel | null {
  return labelOf(lastErrorLine(tail));
}

function labelOf(parts: readonly string[]): ErrorLabel | null {
  const title = parts.map((part) => maskVarying(dropNestedCause(part))).join(": ");
  return /\p{L}/u.test(title) ? errorOf(shorten(title, TITLE_LENGTH).toWellFormed()) : null;
}
