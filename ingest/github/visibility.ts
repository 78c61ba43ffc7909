import { DAY } from "@/lib/base/time";
import { dropRepo, findReadRepos, saveVisibility } from "@/lib/db/github/visibility";
import { lookUpIsPublic } from "@/lib/github/lookups";
import type { Round } from "./round";

const RECHECK_AFTER = DAY;

/** Stores whether each repo whose titles are stored is public. If GitHub does not say, its last answer stands. With
 * `doubtsPrivate`, a repo that was private is asked about at once, as its owner may just have opened it. */
export async function refreshVisibility(round: Round, { doubtsPrivate = false } = {}): Promise<void> {
  for (const { repo, isPublic, checkedAt } of await findReadRepos()) {
    const isShownOpenly = round.shownOpenly.has(repo);
    const isFresh = Date.now() - checkedAt < RECHECK_AFTER;
    if (isFresh && (isPublic || !(doubtsPrivate || isShownOpenly))) continue;
    const answer =
      isShownOpenly || (await round.ask(repo, `whether ${repo} is public`, (github) => lookUpIsPublic(github, repo)));
    if (answer !== undefined) await saveVisibility(repo, answer === true);
  }
}

/** A private repo that nothing follows any more would stand in the way of publishing for ever. */
export async function dropUnfollowedRepos(followed: readonly string[]): Promise<void> {
  for (const { repo, isPublic } of await findReadRepos())
    if (isPublic === false && !followed.includes(repo)) await dropRepo(repo);
}
