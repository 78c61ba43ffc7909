import { distinct } from "@/lib/base/collections";
import { saveCommits } from "@/lib/db/github/commits";
import type { Commit } from "@/lib/domain/run/commit";
import { PULLS } from "./changes";
import { commitsOn, MAIN, shaOf } from "./history";
import { timeOf } from "./prow-files";
import { JOBS } from "./story";

const VERBS = ["Tidy", "Document", "Add tests for", "Log more in", "Simplify"];
const PARTS = [
  "the machine controller",
  "the subnet webhook",
  "the release script",
  "the cluster templates",
  "the SDK client",
  "the tag reconciler",
  "the quick start",
];

/** Stores each branch's commits as GitHub would have listed them. `taken` are numbers that no PR can have. */
export async function storeDemoCommits(repo: string, now: number, taken: readonly number[]): Promise<void> {
  const numbers = new Set([...taken, ...PULLS.map(({ pull }) => pull)]);
  /** Odd, since the PRs that only have runs are even. */
  function numberAt(daysAgo: number): number {
    let number = 1429 - 2 * Math.round(2 * daysAgo);
    while (numbers.has(number)) number -= 2;
    numbers.add(number);
    return number;
  }
  for (const branch of distinct(JOBS.map((job) => job.branch ?? MAIN))) {
    const commits = commitsOn(branch).map((daysAgo, index): Commit => {
      const known = PULLS.find((one) => one.mergedDaysAgo === daysAgo && (one.branch ?? MAIN) === branch);
      const pull = known?.pull ?? numberAt(daysAgo);
      return {
        ...{ repo, sha: shaOf(branch, index + 1), parent: index > 0 ? shaOf(branch, index) : null },
        ...{ at: timeOf(daysAgo, now), pull, head: shaOf("pull", pull), isAttributed: true, files: [] },
        title: known?.title ?? `${VERBS[pull % VERBS.length]} ${PARTS[pull % PARTS.length]}`,
        picks: known?.picks ? [known.picks] : [],
        reverts: [],
      };
    });
    await saveCommits(commits);
  }
}
