import { ownWordsIn } from "./vocabulary";
import { hasCode, soundsWrong, statesFault, withVaryingLiterals } from "./wording";

/** What a language says of any mistake of one kind, wherever it is made. */
export const MISTAKE = new RegExp(
  [
    String.raw`'NoneType'|\bindex out of range|\bout of bounds for length|(?:division|divide|/) by zero|\bNo value present`,
    String.raw`Cannot (?:read|set|destructure) propert.* (?:undefined|null)|\b(?:undefined|null) is not |for nil\b`,
  ].join("|"),
);
/** What a test library says likewise. */
const STOCK_PHRASE = new RegExp(
  [
    MISTAKE.source,
    String.raw`^Assert\.\w+\(\) Failure|^Failed asserting that two |^Not equal to tolerance|^Tensor-likes are not`,
    String.raw`^Failed: Timeout \(?>|\bwas not fulfilled within|^Expected \w+ to be in "\w+"$`,
    String.raw`\bContainer startup failed$|^Expected process to exit\. It did not$`,
    String.raw`\bnothing was (?:thrown|raised)|^AssertionError: \w+ not raised|^Failed asserting that exception of type \S+ is thrown|^KeyError: \d+$`,
  ].join("|"),
);
const WANTED = /\b(?:expected|want(?:ed)?)\b/i;
const GOT = /\b(?:got|actual|but (?:was|found))\b(.*?)(?=\b(?:expected|want(?:ed)?)\b|$)/i;
/** Words without one of these are a program's own error, however little they say. */
const CHECKS = /\b(?:expect|assert|cond|predicate|wait|true\b|test\b|timer|within)/i;
/** By itself, such a word is a value like any other. */
const STATE = /^\W*(?:failed|failure|error)\W*$/i;
const SUCCESS = /(?<![\w.])20[0-4](?!\.?\w)/;
const TURNED_AWAY = /(?<![\w.])(?:40[13]|429|50[0-4])(?!\.?\w)/;

/** Whether an assertion got an error, or a status that a server gives whoever asks. That is a cause, whoever got it. */
export function gotError(words: string): boolean {
  const got = GOT.exec(words)?.[1] ?? "";
  const isFault = soundsWrong(got) || (statesFault(got) && /\p{L} \p{L}/u.test(got));
  const isMessage = (isFault && !STATE.test(got)) || ownWordsIn(withVaryingLiterals(got)).length > 1;
  return isMessage || (SUCCESS.test(words) && TURNED_AWAY.test(got));
}

/** Whether words are too few to do more than label a value, as "Status" does. What states a fault does more. */
export const isLabel = (words: string): boolean => new Set(ownWordsIn(words)).size <= 1 && !statesFault(words);

/** What was got differs between the failures of one assertion, so it is no part of the label. */
const onlyLabelsValues = (words: string) => WANTED.test(words) && GOT.test(words) && isLabel(words.replace(GOT, " "));
const onlyChecks = (words: string) => CHECKS.test(words) && ownWordsIn(words).length === 0 && !hasCode(words);

/** Whether unrelated tests would fail in the same words, since those name nothing. */
export const isStockPhrase = (words: string): boolean =>
  STOCK_PHRASE.test(words) || ((onlyLabelsValues(words) || onlyChecks(words)) && !gotError(words));
