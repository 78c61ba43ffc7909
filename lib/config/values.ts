import { z } from "zod";
import { LIMITS } from "@/lib/base/limits";
import { webUrl } from "@/lib/base/text";
import { parseSince, parseTime, TIME_HINT } from "@/lib/base/time";

/** Every scalar arrives as the text that was typed, so that `branch: 1.20` and all-digit commits lose nothing. */
export const text = z.string().trim().min(1, "is empty");

export function read<T>(parse: (typed: string) => T | null, complaint: string) {
  return text.transform((typed, context) => {
    const value = parse(typed);
    if (value === null) context.addIssue(`"${typed}" ${complaint}`);
    return value ?? z.NEVER;
  });
}

export const matching = (pattern: RegExp, complaint: string) =>
  read((typed) => (pattern.test(typed) ? typed : null), complaint);

export function wholeNumber(typed: string, max: number): number | null {
  return /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= max ? Number(typed) : null;
}

function parseRate(typed: string): number | null {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(typed) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  return value <= 1 ? value : null;
}

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
export const flag = read((typed) => FLAGS.get(typed.toLowerCase()) ?? null, "is neither true nor false");
export const time = read(parseTime, `is not a time: ${TIME_HINT}`);
/** A date alone stands for its end. */
export const endTime = read((typed) => parseTime(typed, "end"), `is not a time: ${TIME_HINT}`);
export const rate = read(
  parseRate,
  "is not a rate: write a share from 0 to 1 such as 0.2, or a percentage such as 20%",
);
export const since = read(
  (typed) => (parseSince(typed, Date.now()) === null ? null : typed),
  "is neither a date nor an age: write 2026-06-18 or 30d",
);
export const address = read(
  (typed) => webUrl(typed)?.replace(/\/+$/, "") ?? null,
  "is not a web address: start it with https://",
);
export const jobPattern = matching(/^[^“”‘’]+$/, 'has curly quotes: type straight ones (")').refine(
  (glob) => glob.length <= LIMITS.globLength,
  `is over the limit of ${LIMITS.globLength} characters: list several globs instead`,
);
export const jobPatterns = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(jobPattern).min(1, "is empty: name at least one job or glob"),
);

export const repo = matching(/^\w[\w.-]*(\/(?!\.\.?(\/|$))[\w.-]+)+$/, "is not a repository: write org/repo");
export const sha = matching(/^[0-9a-f]{7,64}$/i, "is not a commit SHA").transform((typed) => typed.toLowerCase());
