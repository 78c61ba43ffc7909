import { Problem } from "@/lib/base/problem";
import type { Context } from "@/lib/config/context";
import { findReadRepos } from "@/lib/db/github/visibility";
import { findPrivateJobs } from "@/lib/db/published";
import { someNames } from "@/lib/render/markdown/withheld";
import { listPrivateSources } from "@/lib/reports/site-contents";

/** Throws if anything stored is not known to be public. It names each such thing, with its remedy. */
export async function refusePrivate(context: Context): Promise<void> {
  const sources = await listPrivateSources(context);
  const uploads = (await findPrivateJobs(context.config)).flatMap(({ name, isUploaded }) => (isUploaded ? name : []));
  const repos = await findReadRepos();
  const reposWhere = (answer: false | undefined) =>
    repos.flatMap(({ repo, isPublic }) => (isPublic === answer ? repo : []));
  const [closed, unknown] = [reposWhere(false), reposWhere(undefined)];
  const obstacles = [
    ...sources.map((url) => `${url} is private.`),
    uploads.length > 0 &&
      `Runs of ${someNames(uploads)} were uploaded. If they are public, list their jobs under publicUploads in the config.`,
    closed.length > 0 &&
      `Titles of issues or PRs are stored from ${someNames(closed)}, which GitHub does not show in public. A sync drops them once no job and nothing in the config names the repo.`,
    unknown.length > 0 &&
      `Titles of issues or PRs are stored from ${someNames(unknown)}, and GitHub has not said whether that is public. Try again once it answers.`,
  ].filter(Boolean);
  if (obstacles.length === 0) return;
  throw new Problem(
    "bad-input",
    [
      "Nothing was published, because anyone who can open the site could read what is not known to be public.",
      ...obstacles,
      "To publish anyway, add --include-private.",
    ].join(" "),
  );
}
