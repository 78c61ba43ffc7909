import type { Labels } from "@/lib/domain/run/run";

/** Neither system tells a matrix's keys, so its values are labelled by their places. */
export const matrixLabels = (values: readonly string[]): Labels =>
  Object.fromEntries(values.flatMap((value, index) => (value.trim() ? [[`matrix${index + 1}`, value.trim()]] : [])));

/** The words by which two spellings of a name are compared. A version stays whole. */
export const wordsOf = (name: string): string[] => name.toLowerCase().match(/[\p{L}\d]+(?:\.\d+)*/gu) ?? [];
