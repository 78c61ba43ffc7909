import { findSuspicions, findWantedLines, type WantedLines } from "@/lib/answers/onsets";
import { DAY } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { findCommits, saveCommits } from "@/lib/db/github/commits";
import { findReadings, saveReading } from "@/lib/db/github/readings";
import { CommitGraph, type Commit } from "@/lib/domain/run/commit";
import { lookUpFiles, lookUpLine, lookUpPullOf } from "@/lib/github/commits";
import type { Round } from "./round";

/** A commit that GitHub does not show may be in a private repo, which a token set later would put right. */
const RETRY_AFTER = DAY;
/** After so many of those in a day, the repo's other unknown commits wait too. */
const MOST_UNKNOWN = 3;
const UNKNOWN_COMMITS = "unknown commits";
/** Learning one commit's PR may bring others among the suspects. */
const MOST_PASSES = 3;

const graphOf = async (repo: string) => (await findCommits()).graphs.get(repo) ?? new CommitGraph([]);

/** Reads the commits that errors' onsets need, in these repos, the most pressing error first. An idle sync asks nothing. */
export async function readCommits(round: Round, context: Context, repos: readonly string[]): Promise<void> {
  if (repos.length === 0) return;
  const wanted = (await findWantedLines(context)).filter(({ repo }) => repos.includes(repo));
  for (const lines of wanted) await readLines(round, lines);
  for (let pass = 0; wanted.length > 0 && pass < MOST_PASSES; pass++)
    if (!(await readSuspects(round, context, repos))) break;
}

async function readLines(round: Round, { repo, tips, from }: WantedLines): Promise<void> {
  const { readAt, problem } = (await findReadings(UNKNOWN_COMMITS))(repo, UNKNOWN_COMMITS);
  const unknown = (readAt ?? 0) > Date.now() - RETRY_AFTER ? (problem?.split(" ") ?? []) : [];
  const asked = new Set(unknown);
  while (unknown.length < MOST_UNKNOWN) {
    const graph = await graphOf(repo);
    const sha = graph.linesTo(tips, from).missing.find((one) => !asked.has(one));
    if (sha === undefined) return;
    asked.add(sha);
    const line = await round.ask(repo, `the commits of ${repo}`, (github) => lookUpLine(github, repo, sha));
    if (line === undefined) return;
    if (line) await saveCommits(line.filter((commit) => !graph.find(commit.sha)));
    else {
      unknown.push(sha);
      await saveReading(repo, UNKNOWN_COMMITS, { readAt: Date.now(), problem: unknown.join(" ") });
    }
  }
}

/** Learns the PRs of the suspects whose messages name none, or else the suspects' files. Says whether it learnt a PR. */
async function readSuspects(round: Round, context: Context, repos: readonly string[]): Promise<boolean> {
  const { graphs } = await findCommits();
  const suspects = (await findSuspicions(context)).flatMap((error) => error.suspects);
  const commits = new Set(
    suspects.flatMap(({ repo, commit }) => (repos.includes(repo) ? (graphs.get(repo)?.find(commit) ?? []) : [])),
  );
  async function complete(some: Commit[], lookUp: typeof lookUpFiles, urgency: "needed" | "spare") {
    const found = [];
    for (const commit of some) {
      const what = `commit ${commit.sha.slice(0, 7)} of ${commit.repo}`;
      const known = await round.ask(commit.repo, what, (github) => lookUp(github, commit), urgency);
      if (known) await saveCommits([known]);
      if (known) found.push(known);
    }
    return found;
  }
  const unnamed = [...commits].filter(({ isAttributed }) => !isAttributed);
  if ((await complete(unnamed, lookUpPullOf, "needed")).length > 0) return true;
  const unread = [...commits].filter(({ files }) => files === null);
  await complete(unread, lookUpFiles, "spare");
  return false;
}
