import { runPath } from "@/lib/contracts/links";
import type { Catalog } from "@/lib/contracts/site/site";
import type { SearchIndex } from "@/lib/contracts/site/search-index";
import { ownErrorIds } from "@/lib/domain/failure/describe-error";
import { errorsQuotedIn, isPaste } from "@/lib/domain/failure/matching";
import { nameOfPull } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { matchChanges, matchJobs, MAX_FOUND, readSought } from "@/lib/domain/search";
import { pathOfPull, type Findings } from "./matches";

/** Searches what a static site has published, by the server's rules. A build ID or a PR that names one thing leads
 * straight to its page. */
export function searchIndex(index: SearchIndex, { runs }: Catalog, q: string): Findings {
  const sought = readSought(q);
  const { words, repo, pull } = sought;
  const jobOfBuild = Object.keys(runs).find((job) => Object.hasOwn(runs[job]!, words));
  const pulls = index.pulls.filter((one) => one.pull === pull && isSameRepo(one.repo, repo)).map(nameOfPull);
  const holdsWords = ({ title, text }: SearchIndex["tests"][number]) => sought.isIn(`${title}\n${text}`);
  // A message that is pasted whole finds its error, although its names and times are new.
  const ownIds = ownErrorIds(q);
  const own = index.errors.filter(({ id }) => ownIds.includes(id));
  const others =
    own.length > 0 && isPaste(q) ? [] : index.errors.filter((one) => !own.includes(one) && holdsWords(one));
  const similar = own.length + others.length === 0 && isPaste(q) ? errorsQuotedIn(q, index.errors) : [];
  return {
    page: sought.page ?? (jobOfBuild ? runPath(jobOfBuild, words) : pulls.length === 1 ? pathOfPull(pulls[0]!) : null),
    pulls,
    changes: matchChanges(sought, index.changes),
    jobs: matchJobs(sought, index.jobs),
    errors: [
      ...own.map((error) => ({ ...error, match: "error" as const })),
      ...others.slice(0, MAX_FOUND),
      ...similar.map((error) => ({ ...error, match: "similar" as const })),
    ],
    tests: index.tests.filter(holdsWords).slice(0, MAX_FOUND),
    runs: [],
  };
}
