import { ownWordsIn } from "./vocabulary";
import { hasCode } from "./wording";

/** What a language or a test library says of any mistake of one kind, wherever it is made. */
const STOCK_PHRASE = new RegExp(
  [
    String.raw`'NoneType'|\bindex out of range|\bout of bounds for length|(?:division|divide|/) by zero|\bNo value present`,
    String.raw`Cannot (?:read|set|destructure) propert.* (?:undefined|null)|\b(?:undefined|null) is not |for nil\b`,
    String.raw`^Assert\.\w+\(\) Failure|^Failed asserting that two |^Not equal to tolerance|^Tensor-likes are not`,
    String.raw`^Failed: Timeout \(?>|\bwas not fulfilled within|^Expected \w+ to be in "\w+"$`,
    String.raw`\bnothing was (?:thrown|raised)|^AssertionError: \w+ not raised|^Failed asserting that exception |^KeyError: \d+$`,
  ].join("|"),
);
const [WANTED, GOT] = [/\b(?:expected|want(?:ed)?)\b/i, /\b(?:got|actual|but (?:was|found))\b/i];
const READING = /, [a-z]+(?: [a-z]+)?[:=] ?\d+/gi;
const SERVER_ERROR = /\b50[0-4]\b/;

/** Whether a comparison has just one word to label its values. A server's error is a cause, whoever got it. */
export const onlyLabelsValues = (words: string): boolean =>
  WANTED.test(words) &&
  GOT.test(words) &&
  new Set(ownWordsIn(words.replace(READING, ""))).size <= 1 &&
  !SERVER_ERROR.test(words);

/** Whether unrelated tests would fail in the same words, since those name nothing. */
export const isStockPhrase = (words: string): boolean =>
  STOCK_PHRASE.test(words) || onlyLabelsValues(words) || (ownWordsIn(words).length === 0 && !hasCode(words));
