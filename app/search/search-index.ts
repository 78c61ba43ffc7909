import type { Search } from "@/lib/contracts/explore";
import { runPath } from "@/lib/contracts/links";
import type { Catalog } from "@/lib/contracts/site/site";
import type { SearchIndex } from "@/lib/contracts/site/search-index";
import { describeError } from "@/lib/domain/failure/describe-error";
import { nameOfPull } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { matchChanges, matchJobs, MAX_FOUND, readSought } from "@/lib/domain/search";
import { pathOfPull } from "./matches";

/** Searches what a static site has published, by the server's rules. A build ID or a PR that names one thing leads
 * straight to its page. */
export function searchIndex(index: SearchIndex, { runs }: Catalog, q: string): Search & { pulls: string[] } {
  const sought = readSought(q);
  const { words, repo, pull } = sought;
  const jobOfBuild = Object.keys(runs).find((job) => Object.hasOwn(runs[job]!, words));
  const pulls = index.pulls.filter((one) => one.pull === pull && isSameRepo(one.repo, repo)).map(nameOfPull);
  const holdsWords = ({ title, text }: SearchIndex["errors"][number]) =>
    `${title}\n${text}`.toLowerCase().includes(words.toLowerCase());
  // A message that is pasted whole finds its error, although its names and times are new.
  const ownId = describeError(q)?.id;
  const own = index.errors.filter(({ id }) => id === ownId);
  const others = index.errors.filter((error) => error.id !== ownId && holdsWords(error));
  return {
    page: sought.page ?? (jobOfBuild ? runPath(jobOfBuild, words) : pulls.length === 1 ? pathOfPull(pulls[0]!) : null),
    pulls,
    changes: matchChanges(sought, index.changes),
    jobs: matchJobs(sought, index.jobs),
    errors: [...own, ...others.slice(0, MAX_FOUND)],
    tests: index.tests.filter(holdsWords).slice(0, MAX_FOUND),
    runs: [],
  };
}
