import { z } from "zod";
import { MAX_INT } from "@/lib/base/limits";
import { jobPattern, jobPatterns, matching, rate, read, repo, sha, text, time, wholeNumber } from "./values";

const MAX_RECORDED_RUNS = 100_000;

const pull = read((typed) => wholeNumber(typed, MAX_INT), "is not a PR number: write the digits alone");
const runs = read(
  (typed) => (typed === "0" ? 0 : wholeNumber(typed, MAX_RECORDED_RUNS)),
  `is not a number of runs from 0 to ${MAX_RECORDED_RUNS}`,
);

const baselineSchema = z
  .strictObject({
    job: jobPattern,
    passed: runs,
    failed: runs,
    withError: runs.optional(),
    from: time,
    to: time,
    source: text,
  })
  .refine(({ passed, failed }) => passed + failed > 0, {
    path: ["passed"],
    error: "and failed are both 0: count a run",
  })
  .refine(({ passed, failed, withError = 0 }) => withError <= passed + failed, {
    path: ["withError"],
    error: "is more than passed and failed together: count runs, not tests",
  })
  .refine(({ from, to }) => from <= to, { path: ["to"], error: "is before from: swap them" });

const backportSchema = z
  .strictObject({ branch: text, pull: pull.optional(), mergedAt: time.optional(), commit: sha.optional() })
  .refine((backport) => backport.pull !== undefined || backport.mergedAt !== undefined, {
    path: ["pull"],
    error: "is missing: give the cherry-pick's PR number, or its mergedAt",
  });

const changeFields = z.strictObject({
  id: matching(/^\w[\w.-]*$/, "cannot be part of a link: use letters, digits, dots and dashes").optional(),
  title: text.optional(),
  repo: repo.optional(),
  pull: pull.optional(),
  branch: text.optional(),
  mergedAt: time.optional(),
  commit: sha.optional(),
  firstRevision: sha.optional(),
  jobs: jobPatterns.optional(),
  error: text.optional(),
  claims: z.array(z.strictObject({ job: jobPattern, rate, note: text.optional() })).default([]),
  baselines: z.array(baselineSchema).optional(),
  backports: z.array(backportSchema).optional(),
});

export const changeSchema = changeFields.transform((change, context) => {
  const complain = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
  const pullName = change.repo && change.pull ? `${change.repo}#${change.pull}` : undefined;
  if (change.pull && !change.repo) complain("repo", "is missing: a PR number needs its org/repo");
  else if (!change.pull && change.mergedAt === undefined) {
    complain("pull", "is missing: give the PR's number, or mergedAt for a change that had none");
  } else if (!change.id && !pullName) complain("id", "is missing: a change with no PR needs one for its link");
  if (change.firstRevision && !change.pull) complain("firstRevision", "needs the PR's number in pull");
  if (!change.jobs && !(change.error && change.repo))
    complain("jobs", "is missing: add it, or give error and repo to have the change judged on all the repo's jobs");
  const branches = [change.branch, ...(change.backports ?? []).map(({ branch }) => branch)];
  if (new Set(branches).size < branches.length) complain("backports", "names a branch twice, or the change's own");
  if (!change.repo && change.backports?.some((backport) => backport.pull))
    complain("repo", "is missing: a backport's PR number needs its org/repo");
  if (change.baselines?.some(({ to }) => to > (change.mergedAt ?? Infinity)))
    complain("baselines", "must end before mergedAt, since they stand for the runs before the change");
  const id = change.id ?? (pullName ? idOfPull(pullName) : "");
  return { ...change, id, jobs: change.jobs ?? [], title: change.title ?? pullName ?? id };
});

export const idOfPull = (pullName: string): string => pullName.replace(/[/#]/g, "-");

export const CHANGE_ORIGINS = ["config", "api", "label", "github", "none"] as const;

/** Where a change reached one branch: by its own PR, or by a cherry-pick. */
export type Landing = {
  branch?: string;
  pull?: number;
  mergedAt?: number;
  /** For a cherry-pick that GitHub told of, which a view of an earlier time leaves out. */
  openedAt?: number;
  commit?: string;
  /** GitHub says that its PR was closed without being merged. */
  abandoned?: boolean;
  /** Why nothing is known of its PR's merge: GitHub has not answered, or knows no such PR. */
  lookup?: "unanswered" | "not-found";
  /** The PR that undid it on this branch. */
  revert?: { pull: number; mergedAt: number };
};

/** `origin` says who declared it, and is left out for the config's own. With no `jobs`, it is judged on its repo's. */
export type Change = Omit<z.output<typeof changeSchema>, "backports"> &
  Landing & {
    origin?: (typeof CHANGE_ORIGINS)[number];
    /** It lands a declared change again, so its `error` may be words, though GitHub told of it. */
    isReland?: boolean;
    backports?: (Landing & { branch: string })[];
  };
