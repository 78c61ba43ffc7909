/** A failure's text as trimmed lines, and the name of its test if it has one. */
export interface FailureText {
  lines: readonly string[];
  testName: string | null;
}

export interface Cause {
  /** What went wrong, unmasked. Empty if the text does not say. */
  words: string;
  /** What was being done or checked. It tells no errors apart, so a title shows it only while its failures share it. */
  context?: string;
  /** What another line adds, after its separator. A title shows it likewise, where there is room. */
  detail?: string;
  /** Whether unrelated failures say the same, as "Expected false to be true", so that only their place differs. */
  isBare?: boolean;
  /** Where it failed, if the reader knows better than the file and line or the test's name. `null` is the test. */
  where?: string | null;
}

/** Finds the cause in one kind of runner's text. It gives `null` for any other kind. */
export type Reader = (failure: FailureText) => Cause | null;

/** Private-use characters, which `linesOf` removes from a failure's own text. */
export const [VALUE_START, VALUE_END, VALUE_SPACE] = ["\ue000", "\ue001", "\ue002"];
export const MARKED = new RegExp(`${VALUE_START}([^${VALUE_END}]*)${VALUE_END}?`, "g");
const CONSTANT = /^(?:true|false|nil|null|None|undefined)?$/i;
const LONGEST_VALUE = 150;
const LEAST_STUMP = 14;

/** Values that start alike, as names and dumps do, often differ only at their ends. Two short stumps tell less than one. */
export function withoutMiddle(value: string, length: number): string {
  const end = length < 2 * LEAST_STUMP ? 0 : Math.floor(length * 0.4);
  return value.length <= length ? value : `${value.slice(0, length - end - 1)}…${value.slice(value.length - end)}`;
}

/** Marks a value that can differ between the failures of one error. The title shows it only if they all share it. A
 * marked value has no spaces, so no rule takes its words for the message's own. */
export const varying = (value: string): string =>
  CONSTANT.test(value) || value.includes(VALUE_START)
    ? value
    : VALUE_START + withoutMiddle(value, LONGEST_VALUE).replace(/\s+/g, VALUE_SPACE) + VALUE_END;

export const unmarked = (text: string): string => text.replace(MARKED, "$1").replaceAll(VALUE_SPACE, " ");
