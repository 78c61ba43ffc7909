import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { parsePattern } from "@/lib/base/pattern";
import { webUrl } from "@/lib/base/text";
import { parseSince, parseTime, TIME_HINT } from "@/lib/base/time";
import { DEFAULT_TARGET_RATE } from "@/lib/stats/thresholds";

/** Every scalar arrives as the text that was typed, so that `branch: 1.20` and all-digit commits lose nothing. */
const text = z.string().trim().min(1, "is empty");

function read<T>(parse: (typed: string) => T | null, complaint: string) {
  return text.transform((typed, context) => {
    const value = parse(typed);
    if (value === null) context.addIssue(`"${typed}" ${complaint}`);
    return value ?? z.NEVER;
  });
}

const matching = (pattern: RegExp, complaint: string) =>
  read((typed) => (pattern.test(typed) ? typed : null), complaint);

function wholeNumber(typed: string, max: number): number | null {
  return /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= max ? Number(typed) : null;
}

function parseRate(typed: string): number | null {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(typed) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  return value <= 1 ? value : null;
}

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));
const flag = read((typed) => FLAGS.get(typed.toLowerCase()) ?? null, "is neither true nor false");
const time = read(parseTime, `is not a time: ${TIME_HINT}`);
const rate = read(parseRate, "is not a rate: write a share from 0 to 1 such as 0.2, or a percentage such as 20%");
const since = read(
  (typed) => (parseSince(typed, Date.now()) === null ? null : typed),
  "is neither a date nor an age: write 2026-06-18 or 30d",
);
const address = read(
  (typed) => webUrl(typed)?.replace(/\/+$/, "") ?? null,
  "is not a web address: start it with https://",
);
const jobPattern = matching(/^[^“”‘’]+$/, 'has curly quotes: type straight ones (")');
const jobPatterns = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(jobPattern).min(1, "is empty: name at least one job or glob"),
);

const sourceSchema = z.strictObject({
  url: text,
  deck: address.optional(),
  jobs: jobPatterns.optional(),
  since: since.optional(),
  private: flag.default(false),
  synthetic: flag.default(false),
});

const repo = matching(/^\w[\w.-]*(\/(?!\.\.?(\/|$))[\w.-]+)+$/, "is not a repository: write org/repo");
const sha = matching(/^[0-9a-f]{7,64}$/i, "is not a commit SHA").transform((typed) => typed.toLowerCase());

const changeFields = z.strictObject({
  id: matching(/^\w[\w.-]*$/, "cannot be part of a link: use letters, digits, dots and dashes").optional(),
  title: text.optional(),
  repo: repo.optional(),
  pull: read((typed) => wholeNumber(typed, MAX_INT), "is not a PR number: write the digits alone").optional(),
  branch: text.optional(),
  mergedAt: time.optional(),
  commit: sha.optional(),
  firstRevision: sha.optional(),
  jobs: jobPatterns,
  error: text.optional(),
  claims: z.array(z.strictObject({ job: jobPattern, rate, note: text.optional() })).default([]),
});

export const changeSchema = changeFields.transform((change, context) => {
  const complain = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  const pullName = change.repo && change.pull ? `${change.repo}#${change.pull}` : undefined;
  if (change.pull && !change.repo) complain("repo", "is missing: a PR number needs its org/repo");
  else if (!change.pull && change.mergedAt === undefined) {
    complain("pull", "is missing: give the PR's number, or mergedAt for a change that had none");
  } else if (!change.id && !pullName) complain("id", "is missing: a change with no PR needs one for its link");
  if (change.firstRevision && !change.pull) complain("firstRevision", "needs the PR's number in pull");
  const id = change.id ?? (pullName ? idOfPull(pullName) : "");
  return { ...change, id, title: change.title ?? pullName ?? id };
});

export const idOfPull = (pullName: string): string => pullName.replace(/[/#]/g, "-");

const NOT_A_PATTERN =
  "is not a regular expression: put a backslash before any ( ) [ ] + ? or * that is meant as itself";
const namedErrorSchema = z.strictObject({
  name: text,
  pattern: read((typed) => (parsePattern(typed) ? typed : null), NOT_A_PATTERN),
  issue: address.optional(),
});

const labelPattern = read(parsePattern, NOT_A_PATTERN).refine(
  ({ source }) => /\(\?<\w/.test(source),
  "has no named group: write (?<label>…) around the part that is the label's value",
);
const variantSchema = z
  .strictObject({
    job: labelPattern.optional(),
    test: labelPattern.optional(),
    otherwise: z.record(z.string(), text).default({}),
  })
  .refine(({ job, test }) => !job !== !test, "needs a pattern for either job or test");

export const configSchema = z
  .strictObject({
    publicUrl: address.optional(),
    since: since.optional(),
    target: rate.default(DEFAULT_TARGET_RATE),
    syncMinutes: read((typed) => wholeNumber(typed, 10_080), "is not a number of minutes from 1 to 10080").default(10),
    retentionDays: read((typed) => wholeNumber(typed, 36_500), "is not a number of days from 1 to 36500").optional(),
    sources: z.array(sourceSchema).default([]),
    aliases: z.record(z.string(), text).default({}),
    changes: z.array(changeSchema).default([]),
    comments: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(repo)).default([]),
    errors: z.array(namedErrorSchema).default([]),
    notes: z.array(z.strictObject({ at: time, text, jobs: jobPatterns.optional() })).default([]),
    variants: z.array(variantSchema).default([]),
    testgrid: z.record(z.string(), address).default({}),
  })
  .superRefine(({ changes, aliases }, context) => {
    changes.forEach(({ id }, index) => {
      if (changes.findIndex((other) => other.id === id) === index) return;
      context.addIssue({
        code: "custom",
        path: ["changes", index, "id"],
        message: `"${id}" is used twice: rename one`,
      });
    });
    for (const [former, current] of Object.entries(aliases)) {
      if (!Object.hasOwn(aliases, current)) continue;
      const message = `"${current}" is itself a former name: give the job's current name`;
      context.addIssue({ code: "custom", path: ["aliases", former], message });
    }
  });

export const CHANGE_ORIGINS = ["config", "api", "label", "none"] as const;

/** `origin` says who declared it, and is left out for the config's own. `abandoned` is GitHub's word that its PR was
 * closed without being merged. */
export type Change = z.output<typeof changeSchema> & { origin?: (typeof CHANGE_ORIGINS)[number]; abandoned?: boolean };
export type Config = Omit<z.output<typeof configSchema>, "changes"> & { changes: Change[] };
export type SourceConfig = Config["sources"][number];
