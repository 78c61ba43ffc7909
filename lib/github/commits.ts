import { z } from "zod";
import { distinct } from "@/lib/base/collections";
import { readMentions } from "@/lib/domain/issue/mentions";
import { readCommitMessage, readHeadBranch, type Commit } from "@/lib/domain/run/commit";
import { repoParts, statusOf, type GitHub } from "./client";
import { ask } from "./lookups";

const time = z.iso.datetime({ offset: true });
const commitSchema = z.object({
  sha: z.string(),
  parents: z.array(z.object({ sha: z.string() })),
  commit: z.object({ message: z.string(), committer: z.object({ date: time }) }),
});
const filesSchema = z.object({ files: z.array(z.object({ filename: z.string() })).default([]) });
const pullSchema = z.object({
  number: z.int32(),
  title: z.string(),
  body: z.string().nullish(),
  merged_at: time.nullish(),
  head: z.object({ ref: z.string(), sha: z.string() }),
  base: z.object({ repo: z.object({ full_name: z.string() }).optional() }).optional(),
});

/** GitHub answers 422 for a name that is no commit's, and 409 for a repo that has none. */
const orNothing = (error: unknown) => ([409, 422].includes(statusOf(error) ?? 0) ? null : Promise.reject(error));

/** A commit and its first parents, newest first, as far as one page goes. `null` if GitHub shows no such commit. */
export async function lookUpLine(github: GitHub, repo: string, sha: string): Promise<Commit[] | null> {
  const request = github.rest.repos.listCommits({ ...repoParts(repo), sha, per_page: 100 });
  const page = (await ask(request, z.array(commitSchema)).catch(orNothing)) ?? [];
  // The page also holds the commits that each merge brought in.
  const unseen = new Map(page.map((one) => [one.sha, one]));
  const line: Commit[] = [];
  for (let one = page.find((listed) => listed.sha.startsWith(sha.toLowerCase())); one;) {
    const [parent = null, head = null] = one.parents.map((named) => named.sha);
    const said = readCommitMessage(one.commit.message);
    const at = Date.parse(one.commit.committer.date);
    line.push({ repo, sha: one.sha, parent, at, head, ...said, isAttributed: said.pull !== null, files: null });
    unseen.delete(one.sha);
    one = unseen.get(parent ?? "");
  }
  return line.length > 0 ? line : null;
}

/** A commit with the PR that brought it in, if one did. A rebase leaves no trace of that in its messages. */
export async function lookUpPullOf(github: GitHub, commit: Commit): Promise<Commit> {
  const { repo, sha } = commit;
  const request = github.rest.repos.listPullRequestsAssociatedWithCommit({ ...repoParts(repo), commit_sha: sha });
  const pull = (await ask(request, z.array(pullSchema)).catch(orNothing))?.find(
    ({ merged_at, base }) => merged_at && (base?.repo?.full_name.toLowerCase() ?? repo) === repo,
  );
  if (!pull) return { ...commit, isAttributed: true };
  const { number, title, body, head } = pull;
  const said = [commit, readHeadBranch(head.ref), readMentions({ repo, number, title, body: body ?? "" })];
  const all = (kind: "picks" | "reverts") => distinct(said.flatMap((one) => one?.[kind] ?? []));
  const links = { picks: all("picks"), reverts: all("reverts") };
  return { ...commit, ...links, pull: number, title, head: head.sha, isAttributed: true };
}

/** A commit with the first 100 of the paths that it touches. */
export async function lookUpFiles(github: GitHub, commit: Commit): Promise<Commit> {
  const request = github.rest.repos.getCommit({ ...repoParts(commit.repo), ref: commit.sha, per_page: 100 });
  const found = await ask(request, filesSchema).catch(orNothing);
  return { ...commit, files: found?.files.map(({ filename }) => filename) ?? [] };
}
