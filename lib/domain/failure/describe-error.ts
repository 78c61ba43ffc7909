import { shortHash } from "@/lib/base/hash";
import { shorten } from "@/lib/base/text";
import { withoutLabels } from "../run/test-identity";
import type { Cause, FailureText } from "./cause";
import { isCompilerError } from "./compiler";
import { replaceDumps } from "./dumps";
import { ENDINGS, SUITE_STOPPED } from "./endings";
import { bounded, linesOf } from "./lines";
import { causeOfRun, causeOfTest } from "./readers";
import { hasFlattenedStepLog } from "./readers/ci-operator";
import { placeInTitle } from "./source-place";
import { isStockPhrase } from "./stock-phrases";
import { fit, startOf } from "./title/fit";
import { hideGenerated } from "./title/generated";
import { maskCompilerLine, maskVarying } from "./title/mask";
import { splitNestedCause, splitRoot, splitWrappers } from "./title/nested-cause";
import { Slots } from "./title/template";
import { unpacked } from "./title/unpack";
import { namesSubject, ownWordsIn, wordsIn } from "./vocabulary";
import { gaveUp, hasNoSubject, onlyCompares, withVaryingLiterals, withWantedPhrase } from "./wording";

/** Raise this when the same text would be grouped differently. Stored failures are then grouped again. */
export const ERROR_RULES_VERSION = 10;

const TITLE_LENGTH = 120;
/** A place gets the room that the words leave, within these bounds. */
const WHERE_LENGTH = { least: 45, most: 80 };
/** Callers that are cut shorter than this no longer say anything. */
const LEAST_CALLERS = 28;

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
 * end of a log. A text whose cause can no longer be read has none, and is left to be found by its words. */
export const ownErrorIds = (text: string): string[] =>
  hasFlattenedStepLog(text)
    ? []
    : [describeEnding(text.trim()), describeError(text), describeLogError(text)].flatMap((label) => label?.id ?? []);

/** The error of a run whose stored text opens with how it ended. */
export function describeEnding(text: string): ErrorLabel | null {
  if (text.startsWith(SUITE_STOPPED)) return describeError(text.slice(SUITE_STOPPED.length).split("\n", 1)[0]!);
  const ending = Object.values(ENDINGS).find((line) => text.startsWith(line));
  return ending ? errorOf(ending) : null;
}

const tidy = (words: string) =>
  unpacked(
    bounded(
      words
        .replace(/\s+/g, " ")
        .replace(/ ([:,]) /g, "$1 ")
        .trim(),
    ),
  ).replace(/[ :;.,]+$/, "");

function labelOf(cause: Cause, failure: FailureText): ErrorLabel | null {
  const whole = tidy(cause.words);
  if (!/\p{L}/u.test(whole))
    return /[1-9]/.test(whole) ? labelOf({ ...cause, words: `Failed with ${whole}`, isBare: true }, failure) : null;
  const slots = new Slots();
  if (isCompilerError(whole)) return labelled(startOf(maskCompilerLine(whole, slots), TITLE_LENGTH, slots), slots);

  const [wrappers, said] = splitWrappers(whole);
  const compares = onlyCompares(said);
  const [stated, ending] = compares ? [said, ""] : splitNestedCause(said);
  const [callers, own] = compares ? ["", withVaryingLiterals(said)] : splitRoot(stated);
  const named = withWantedPhrase(own);
  const saysLittle =
    cause.isBare || compares || [hasNoSubject, isStockPhrase, gaveUp, isOnlyDump].some((is) => is(said));
  const words = maskVarying(named, slots);
  const room = Math.min(WHERE_LENGTH.most, Math.max(WHERE_LENGTH.least, TITLE_LENGTH - 3 - slots.width(words)));
  const place = saysLittle && named === own ? whereItFailed(cause, failure, room) : null;
  const suffix = place ? ` (${shorten(place, WHERE_LENGTH.most)})` : "";
  const asides = [ending, tidy(cause.detail ?? "")].map((aside) => aside && slots.hold("", maskVarying(aside, slots)));
  const text = fit(words, TITLE_LENGTH - suffix.length, slots) + asides.join("") + suffix;
  if (!/\p{L}{2}/u.test(slots.masked(text))) return cause.isBare ? null : labelOf({ ...cause, isBare: true }, failure);

  const context = tidy(cause.context ?? "");
  const lead = saysNoMore(context, whole) ? "" : context;
  const called = withLead(callers.replace(/: $/, ""), text, slots);
  const wrapped = wrappers.reduceRight((rest, wrapper) => withWrapper(wrapper, rest, lead, slots), called);
  return labelled(text, slots, withLead(lead, wrapped, slots));
}

const neat = (title: string) => title.replaceAll("……", "…").toWellFormed();
const saysNoMore = (context: string, words: string) =>
  hasNoSubject(context) || words.includes(context) || context.includes(words);

/** The ID is made of `text` alone, whatever is shown around it. */
function labelled(text: string, slots: Slots, shown = text): ErrorLabel {
  return { ...errorOf(neat(slots.masked(text))), wording: neat(slots.filled(shown, TITLE_LENGTH)) };
}

/** What led up to a text gets the room that the text leaves. */
function withLead(words: string, text: string, slots: Slots): string {
  if (!words) return text;
  const [lead, room] = [maskVarying(words, slots), TITLE_LENGTH - slots.width(text) - ": ".length];
  if (room < Math.min(slots.width(lead), LEAST_CALLERS)) return text;
  return `${fit(lead, room, slots)}: ${text}`;
}

/** A wrapper gets only the room that no value needs. One with a word of its own comes before any other clause. */
function withWrapper(words: string, text: string, lead: string, slots: Slots): string {
  const wrapper = maskVarying(words, slots);
  const needed = slots.filled(
    namesSubject(words, 1) ? slots.withoutAsides(text) : `${lead && `${lead}: `}${text}`,
    TITLE_LENGTH,
  );
  return slots.width(wrapper) + needed.length <= TITLE_LENGTH ? wrapper + text : text;
}

/** Whether a type's name is all that stays of the words once their dumps are masked. */
const isOnlyDump = (words: string) => words.includes("{") && !/\p{L}\S* +\S*\p{L}/u.test(replaceDumps(words, () => ""));

function whereItFailed({ where }: Cause, { lines, testName }: FailureText, length: number): string | null {
  const place = where === undefined ? placeInTitle(lines) : where;
  return place ?? (testName === null ? null : `in ${nameInTitle(functionOf(testName), length - 3)}`);
}

/** A function's name, between the class or module that ran it and the parameters that it was given. */
const FUNCTION = /^([\w./:-]+::|(?:[\w$]+(?:[.#]| > ))*)(\w+)(?:\(.*\))?(?:\[.*\]| \{.*\})?$/;

/** The cases and subclasses of a test would fail at one line, so they are one place. Unrelated classes each have a
 * `testCreateSuccess`, so only a name with several words of its own stands without its class. */
function functionOf(testName: string): string {
  const [, owner = "", name = ""] = FUNCTION.exec(bounded(testName)) ?? [];
  if (wordsIn(name).filter((word) => word !== "test").length < 2) return testName;
  return namesSubject(ownWordsIn(name).join(" ")) ? name : owner.replace(/^(?:[a-z]\w*\.)+(?=[A-Z])/, "") + name;
}

/** Long names often differ only in their middle, so one that is cut ends in a hash that keeps them apart. */
function nameInTitle(testName: string, length: number): string {
  const name = hideGenerated(linesOf(withoutLabels(testName)).join(" ")) || "unnamed test";
  if (name.length <= length) return name.toWellFormed();
  const words = name.replace(/\[[^[\]]*\] ?/g, "").trim();
  return `…${words.slice(7 - length).replace(/^\S{0,40} /, "")} #${shortHash(name).slice(0, 4)}`.toWellFormed();
}
