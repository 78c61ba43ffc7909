import { z } from "zod";
import { EVERY_JOB } from "@/lib/base/job-pattern";
import { parsePattern } from "@/lib/base/pattern";
import { DEFAULT_TARGET_RATE } from "@/lib/stats/thresholds";
import { changeSchema, type Change } from "./change";
import {
  address,
  endTime,
  flag,
  jobPattern,
  jobPatterns,
  read,
  repo,
  since,
  text,
  time,
  rate,
  wholeNumber,
} from "./values";

export { CHANGE_ORIGINS, changeSchema, idOfPull, type Change } from "./change";

const repos = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(repo));

/** Jobs, or a yes or a no for all of them. */
const jobsOrAll = z.preprocess((value) => {
  const all = flag.safeParse(value).data;
  return all === undefined ? (typeof value === "string" ? [value] : value) : all ? [EVERY_JOB] : [];
}, z.array(jobPattern));

const sourceSchema = z.strictObject({
  url: text,
  deck: address.optional(),
  repo: repo.optional(),
  jobs: jobPatterns.optional(),
  since: since.optional(),
  private: flag.default(false),
  synthetic: flag.default(false),
});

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

const outageSchema = z
  .strictObject({ from: time, to: endTime, text, jobs: jobPatterns.optional() })
  .refine(({ from, to }) => from <= to, { path: ["to"], error: "is before from: swap them" });

const groupSchema = z.strictObject({ name: text, jobs: jobPatterns, blocking: flag.default(false) });

const ownerPattern = read(parsePattern, NOT_A_PATTERN).refine(
  ({ source }) => source.includes("(?<owner>"),
  "names no owner: write (?<owner>…) around that part of a test's name",
);

export const configSchema = z
  .strictObject({
    publicUrl: address.optional(),
    staticSite: flag.optional(),
    since: since.optional(),
    target: rate.default(DEFAULT_TARGET_RATE),
    syncMinutes: read((typed) => wholeNumber(typed, 10_080), "is not a number of minutes from 1 to 10080").default(10),
    retentionDays: read((typed) => wholeNumber(typed, 36_500), "is not a number of days from 1 to 36500").optional(),
    sources: z.array(sourceSchema).default([]),
    publicUploads: jobsOrAll.default([]),
    aliases: z.record(z.string(), text).default({}),
    groups: z.array(groupSchema).default([]),
    owners: ownerPattern.optional(),
    changes: z.array(changeSchema).default([]),
    comments: repos.default([]),
    issues: repos.optional(),
    errors: z.array(namedErrorSchema).default([]),
    notes: z.array(z.strictObject({ at: time, text, jobs: jobPatterns.optional() })).default([]),
    outages: z.array(outageSchema).default([]),
    variants: z.array(variantSchema).default([]),
    testgrid: z.record(z.string(), address).default({}),
  })
  .superRefine(({ changes, aliases, groups }, context) => {
    groups.forEach(({ name }, index) => {
      if (groups.findIndex((other) => other.name === name) === index) return;
      const message = `"${name}" is used twice: rename one`;
      context.addIssue({ code: "custom", path: ["groups", index, "name"], message });
    });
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

export type Config = Omit<z.output<typeof configSchema>, "changes"> & {
  changes: Change[];
  /** There is no config file. */
  isBuiltIn?: true;
};
export type SourceConfig = Config["sources"][number];
