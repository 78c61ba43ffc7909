import { z } from "zod";
import { maskSecrets } from "@/lib/base/mask";
import { Problem } from "@/lib/base/problem";
import type { PullFacts, PullName } from "@/lib/domain/run/pull";
import { oneLine } from "@/lib/base/text";
import { repoParts, statusOf, type GitHub } from "./client";

const FLAKE_LABEL = "kind/flake";

const pullSchema = z.object({
  title: z.string(),
  state: z.string(),
  base: z.object({ ref: z.string() }).optional(),
  head: z.object({ sha: z.string() }).optional(),
  merged_at: z.iso.datetime({ offset: true }).nullish(),
  merge_commit_sha: z.string().nullish(),
  labels: z.array(z.object({ name: z.string() })).default([]),
});
const repoSchema = z.object({ private: z.boolean() });
const comparisonSchema = z.object({ status: z.enum(["ahead", "identical", "behind", "diverged"]) });

/** `null` if GitHub has no such thing, or none that this token may see. */
export async function ask<Schema extends z.ZodType>(request: Promise<{ data: unknown }>, schema: Schema) {
  const answer = await request.catch((error: unknown) =>
    [404, 410].includes(statusOf(error) ?? 0) ? null : Promise.reject(error),
  );
  const parsed = answer && schema.safeParse(answer.data);
  if (parsed?.error) throw new Problem("source-refused", "GitHub's answer makes no sense. Check GITHUB_API_URL.");
  return parsed?.data ?? null;
}

export async function lookUpPull(github: GitHub, { repo, pull }: PullName): Promise<PullFacts | null> {
  const found = await ask(github.rest.pulls.get({ ...repoParts(repo), pull_number: pull }), pullSchema);
  if (!found) return null;
  return {
    title: maskSecrets(oneLine(found.title)),
    open: found.state === "open",
    branch: found.base?.ref ?? null,
    head: found.head?.sha ?? null,
    mergedAt: found.merged_at ? Date.parse(found.merged_at) : null,
    // Until the merge, this is a test merge that is on no branch.
    mergeCommit: (found.merged_at && found.merge_commit_sha) || null,
    fixesFlake: found.labels.some(({ name }) => name === FLAKE_LABEL),
  };
}

/** Whether anyone may see a repo, or `null` if GitHub shows none to this caller. An internal one counts as private. */
export async function lookUpIsPublic(github: GitHub, repo: string): Promise<boolean | null> {
  const found = await ask(github.rest.repos.get(repoParts(repo)), repoSchema);
  return found && !found.private;
}

/** Whether `commit` contains `ancestor`, or `null` if GitHub knows no relation between them. */
export async function lookUpAncestry(github: GitHub, repo: string, ancestor: string, commit: string) {
  // Only the first page carries the file diffs.
  const request = { ...repoParts(repo), basehead: `${ancestor}...${commit}`, per_page: 1, page: 2 };
  const found = await ask(github.rest.repos.compareCommitsWithBasehead(request), comparisonSchema);
  return found && (found.status === "ahead" || found.status === "identical");
}
