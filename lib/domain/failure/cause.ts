/** A failure's text as trimmed lines, and the name of its test if it has one. */
export interface FailureText {
  lines: readonly string[];
  testName: string | null;
}

export interface Cause {
  /** What went wrong, unmasked. Empty if the text does not say. */
  words: string;
  /** Whether unrelated failures say the same, as "Expected false to be true", so that only their place differs. */
  isBare?: boolean;
  /** Where it failed, if the reader knows better than the file and line or the test's name. */
  where?: string;
}

/** Finds the cause in one kind of runner's text. It gives `null` for any other kind. */
export type Reader = (failure: FailureText) => Cause | null;

/** Private-use characters, which `linesOf` removes from a failure's own text. */
export const [VALUE_START, VALUE_END] = ["\ue000", "\ue001"];
const CONSTANT = /^(?:true|false|nil|null|None|undefined)?$/i;

/** Marks a value that can differ between the failures of one error. The title shows it only if they all share it. */
export const varying = (value: string): string =>
  CONSTANT.test(value) || value.includes(VALUE_START) ? value : `${VALUE_START}${value}${VALUE_END}`;
