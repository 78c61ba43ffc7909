import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import { withoutLabels } from "../run/test-identity";
import type { Cause, FailureText } from "./cause";
import { isCompilerError } from "./compiler";
import { replaceDumps } from "./dumps";
import { ENDINGS, SUITE_STOPPED } from "./endings";
import { bounded, linesOf } from "./lines";
import { causeOfRun, causeOfTest } from "./readers";
import { placeInTitle } from "./source-place";
import { fit, LEAST_LINK, startOf } from "./title/fit";
import { hideGenerated } from "./title/generated";
import { maskCompilerLine, maskVarying } from "./title/mask";
import { dropNestedCause, splitCallers, unpacked } from "./title/nested-cause";
import { Slots } from "./title/template";
import { gaveUp, hasNoSubject, isStockPhrase, onlyCompares, withVaryingLiterals } from "./wording";

/** Raise this when the same text would be grouped differently. Stored failures are then grouped again. */
export const ERROR_RULES_VERSION = 3;

const TITLE_LENGTH = 120;
const WHERE_LENGTH = 80;

export interface ErrorLabel {
  id: string;
  /** The title with every varying value masked, which is the same for all of the error's failures. */
  title: string;
  /** The title with this failure's own values. The stored title keeps those that all failures share. */
  wording?: string;
}

/** The ID depends on the masked title alone, so links outlive the database. */
export const errorOf = (title: string): ErrorLabel => ({ id: shortHash(title).slice(0, 12), title });

/** What went wrong according to a test's failure. It is `null` only if there is neither a reason nor a test to name. */
export function describeError(text: string, testName: string | null = null): ErrorLabel | null {
  const failure = { lines: linesOf(text), testName };
  const label = labelOf(causeOfTest(failure), failure);
  return label ?? (testName === null ? null : errorOf(`No reason given: ${nameInTitle(testName, TITLE_LENGTH - 17)}`));
}

export function describeLogError(tail: string): ErrorLabel | null {
  const failure = { lines: linesOf(tail), testName: null };
  return labelOf(causeOfRun(failure), failure);
}

/** The errors that a searched text would be filed under: as the way a run ended, as a test's failure, and then as the
 * end of a log. */
export const ownErrorIds = (text: string): string[] =>
  [describeEnding(text.trim()), describeError(text), describeLogError(text)].flatMap((label) => label?.id ?? []);

/** The error of a run whose stored text opens with how it ended. */
export function describeEnding(text: string): ErrorLabel | null {
  if (text.startsWith(SUITE_STOPPED)) return describeError(text.slice(SUITE_STOPPED.length).split("\n", 1)[0]!);
  const ending = Object.values(ENDINGS).find((line) => text.startsWith(line));
  return ending ? errorOf(ending) : null;
}

function labelOf(cause: Cause, failure: FailureText): ErrorLabel | null {
  const said = unpacked(bounded(cause.words.replace(/\s+/g, " ").trim())).replace(/[ :.,]+$/, "");
  if (!/\p{L}/u.test(said))
    return /[1-9]/.test(said) ? labelOf({ ...cause, words: `Failed with ${said}`, isBare: true }, failure) : null;
  const compares = onlyCompares(said);
  const needsPlace =
    cause.isBare || compares || hasNoSubject(said) || isStockPhrase(said) || gaveUp(said) || isOnlyDump(said);
  const place = needsPlace ? (cause.where ?? whereItFailed(failure)) : null;
  const suffix = place ? ` (${shorten(place, WHERE_LENGTH)})` : "";

  const slots = new Slots();
  const masked = (part: string) => slots.masked(part);
  const isCompilers = isCompilerError(said);
  const [callers, words] = compares || isCompilers ? ["", said] : splitCallers(dropNestedCause(said));
  const text = isCompilers
    ? startOf(maskCompilerLine(said, slots), TITLE_LENGTH, masked)
    : fit(maskVarying(compares ? withVaryingLiterals(said) : words, slots), TITLE_LENGTH - suffix.length, masked) +
      suffix;
  if (!/\p{L}{2}/u.test(masked(text))) return cause.isBare ? null : labelOf({ ...cause, isBare: true }, failure);
  const room = TITLE_LENGTH - masked(text).length - ": ".length;
  const lead = maskVarying(callers.replace(/: $/, ""), slots);
  const isShown = lead && room >= Math.min(masked(lead).length, LEAST_LINK);
  const wording = slots.filled(isShown ? `${fit(lead, room, masked)}: ${text}` : text, TITLE_LENGTH);
  return { ...errorOf(slots.masked(text).toWellFormed()), wording: wording.toWellFormed() };
}

/** Whether a type's name is all that stays of the words once their dumps are masked. */
const isOnlyDump = (words: string) => words.includes("{") && !/\p{L}\S* +\S*\p{L}/u.test(replaceDumps(words, () => ""));

function whereItFailed({ lines, testName }: FailureText): string | null {
  return placeInTitle(lines) ?? (testName === null ? null : `in ${nameInTitle(testName, WHERE_LENGTH - 3)}`);
}

/** Long names often differ only in their middle, so one that is cut ends in a hash that keeps them apart. */
function nameInTitle(testName: string, length: number): string {
  const name = hideGenerated(linesOf(withoutLabels(testName)).join(" ")) || "unnamed test";
  if (name.length <= length) return name.toWellFormed();
  const words = name.replace(/\[[^[\]]*\] ?/g, "").trim();
  return `…${words.slice(7 - length).replace(/^\S{0,40} /, "")} #${shortHash(name).slice(0, 4)}`.toWellFormed();
}
