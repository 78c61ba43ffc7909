import { runPath } from "@/lib/contracts/links";
import { INDEXED_TEXT, type SearchIndex } from "@/lib/contracts/site/search-index";
import type { Catalog } from "@/lib/contracts/site/site";
import { findErrors, readsAlike } from "@/lib/domain/failure/find-errors";
import { holdsTerms, termsOf } from "@/lib/domain/failure/matching";
import { nameOfPull } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { matchChanges, matchJobs, MAX_FOUND, readSought } from "@/lib/domain/search";
import { pathOfPull, type Findings } from "./matches";

/** Searches what a static site has published, by the server's rules. A build ID or a PR that names one thing leads
 * straight to its page. */
export async function searchIndex(index: SearchIndex, { runs, aliases }: Catalog, q: string): Promise<Findings> {
  const sought = readSought(q);
  const { words, repo, pull } = sought;
  const jobOfBuild = Object.keys(runs).find((job) => Object.hasOwn(runs[job]!, words));
  const pulls = index.pulls.filter((one) => one.pull === pull && isSameRepo(one.repo, repo)).map(nameOfPull);
  // The index has only the start of a failure, so only the start of a paste is compared with it.
  const start = q.slice(0, INDEXED_TEXT);
  const terms = termsOf(start);
  const holdsWords = ({ title, text }: SearchIndex["tests"][number]) => holdsTerms(`${title}\n${text}`, terms);
  const errors = await findErrors(q, {
    byId: (id) => index.errors.find((error) => error.id === id),
    ofSetUps: () => index.setUpErrorIds.flatMap((id) => index.errors.find((error) => error.id === id) ?? []),
    withWords: () => index.errors.filter(holdsWords).slice(0, MAX_FOUND),
    readingAlike: (found) => found.filter(({ text }) => readsAlike(text, start)),
    all: () => index.errors,
  });
  return {
    page: sought.page ?? (jobOfBuild ? runPath(jobOfBuild, words) : pulls.length === 1 ? pathOfPull(pulls[0]!) : null),
    pulls,
    changes: matchChanges(sought, index.changes),
    jobs: matchJobs(sought, index.jobs, aliases),
    errors,
    tests: index.tests.filter(holdsWords).slice(0, MAX_FOUND),
    runs: [],
  };
}
