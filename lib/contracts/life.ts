import { z } from "zod";
import { ERROR_STATES } from "@/lib/judge/life/state";
import { ANSWERS } from "@/lib/judge/verdict/answer";
import { ISSUE_REASONS } from "@/lib/domain/issue/issue";
import { count, time } from "./common";
import { onsetSchema } from "./onset";

const issueSchema = z
  .object({
    url: z.string(),
    number: z.int().nullable().meta({ description: "Null for a link in the config that is not to GitHub." }),
    title: z.string().meta({ description: "Empty until GitHub has told it." }),
    assignees: z.array(z.string()).meta({ description: "Their logins on GitHub." }),
    state: z.enum(["open", "closed", "unknown"]),
    match: z.enum(["linked", "suggested"]),
    reason: z.enum(ISSUE_REASONS).meta({ description: "The strongest thing that ties it to the error." }),
  })
  .meta({ id: "Issue" });

const sideSchema = z
  .object({ hits: count, runs: count, unreached: count })
  .nullable()
  .meta({ description: "Null until it has merged." });

const leadingFixSchema = z
  .object({
    change: z.string(),
    title: z.string(),
    pull: z.int().nullable(),
    answer: z.enum(ANSWERS).nullable(),
    replacedBy: z.string().nullable(),
    before: sideSchema,
    after: sideSchema,
  })
  .meta({ id: "LeadingFix", description: "As in the change's overall verdict." });

/** What every error gains from GitHub and from its fixes. */
export const lifeFields = {
  state: z.enum(ERROR_STATES).meta({ description: "From all stored runs up to asOf, whatever the job and range." }),
  branches: z
    .array(
      z.object({
        repo: z.string().nullable(),
        branch: z.string().nullable(),
        state: z.enum(ERROR_STATES),
        fix: z.string().nullable(),
      }),
    )
    .meta({ description: "Its state on each branch that has had it, and the change that gives it that." }),
  fix: leadingFixSchema.nullable().meta({ description: "The one of its fixes that gives it its state." }),
  firstSeenEver: time.meta({ description: "In all stored runs, whatever the job and range." }),
  issues: z.array(issueSchema).meta({ description: "Linked ones first." }),
  fixes: z.array(z.string()).meta({ description: "The IDs of the changes that say that they fix it." }),
  trend: z
    .object({
      days: z.array(count).meta({ description: "The runs that had it on each day, oldest first." }),
      fixDays: z.array(count).meta({ description: "The places among those days at which a fix merged." }),
    })
    .meta({ description: "In its listed jobs, over the 30 days up to the newest run of any job." }),
};

const STORY_EVENTS = [
  "cause-merged",
  "cause-reverted",
  "first-seen",
  "spread",
  "issue-opened",
  "issue-closed",
  "issue-reopened",
  "fix-opened",
  "fix-merged",
  "fix-reverted",
  "gone",
  "returned",
  "persists",
] as const;

const eventSchema = z
  .object({
    at: time,
    kind: z.enum(STORY_EVENTS),
    job: z.string().nullable(),
    branch: z.string().nullable(),
    change: z.string().nullable(),
    number: z.int().nullable().meta({ description: "Of the issue or the PR." }),
    url: z.string().nullable().meta({ description: "Of the issue or the PR." }),
    text: z.string(),
  })
  .meta({ id: "StoryEvent" });

export const githubKnowledgeSchema = z
  .object({
    status: z.enum(["read", "incomplete", "unread", "off"]).meta({
      description: "Unless it is read, an error may have an issue or a fix that is not listed. off: no repo is read.",
    }),
    readAt: time.nullable().meta({ description: "Of the repo that was read longest ago." }),
    problem: z.string().nullable().meta({ description: "What is missing, and why." }),
  })
  .meta({ id: "GitHubKnowledge" });

/** What one error's answer gains besides. */
export const storyFields = {
  onset: onsetSchema
    .nullable()
    .meta({ description: "What started it, or brought it back. Null if no log says why it failed." }),
  story: z.array(eventSchema).meta({ description: "Oldest first." }),
  lastSeenEver: time.meta({ description: "In all stored runs up to asOf, whatever the job and range." }),
  failingIn: z.array(z.string()).meta({ description: "The jobs in which it is no flake: it now fails every run." }),
  unfixedBranches: z
    .array(z.string())
    .meta({ description: "The branches that had the error, and that none of its merged fixes has reached." }),
  github: githubKnowledgeSchema,
};

export type IssueReport = z.infer<typeof issueSchema>;
export type StoryEvent = z.infer<typeof eventSchema>;
export type GitHubKnowledge = z.infer<typeof githubKnowledgeSchema>;
export type LeadingFix = z.infer<typeof leadingFixSchema>;
export type Story = z.infer<z.ZodObject<typeof storyFields>>;
