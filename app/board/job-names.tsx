import { NameParts } from "@/app/components/long-names";
import { getOrMake, groupBy } from "@/lib/base/collections";
import { jobPath } from "@/lib/contracts/links";
import type { Labels } from "@/lib/domain/run/run";
import { jobSplitterOf, type NamePart } from "@/lib/render/words/job-names";
import { legInWords } from "@/lib/render/words/leg-words";
import { Link } from "../components/link";

interface Job {
  job: string;
  repo: string | null;
  branch?: string | null;
  labels?: Labels;
}

export type Namer = ReturnType<typeof namerOf>;

function namingOf(jobs: readonly Job[]) {
  const ofRepo = groupBy(jobs, ({ repo }) => repo);
  const splitters = new Map([...ofRepo].map(([repo, own]) => [repo, jobSplitterOf(own.map(({ job }) => job))]));
  return {
    splitters,
    repos: new Map(jobs.map(({ job, repo }) => [job, repo])),
    shortNames: new Set(jobs.map(({ job, repo }) => shortNameOf(splitters.get(repo)!(job)))),
  };
}

const shortNameOf = (parts: readonly NamePart[]) =>
  parts.map(({ text, role }) => (role === "shared" ? "" : text)).join("");

/** Every request is given the same list of jobs until one of them changes. */
const namings = new WeakMap<readonly Job[], ReturnType<typeof namingOf>>();

/** Names jobs beside their repo and branch, and so without the start that a repo's jobs share or an end that repeats
 * the branch. What is left out is still read aloud, found and copied. */
export function namerOf(jobs: readonly Job[]) {
  const { splitters, repos, shortNames } = getOrMake(namings, jobs, () => namingOf(jobs));

  function link({ job, repo, branch, labels = {} }: Job) {
    const parts = (splitters.get(repo) ?? jobSplitterOf([]))(job);
    const short = shortNameOf(parts);
    const last = parts.at(-1)!;
    const ends = branch ? [`-${branch}`, `-${branch.replace(/\W/g, "-")}`] : [];
    const end = ends.find(
      (one) =>
        last.role === "own" &&
        last.text.endsWith(one) &&
        last.text !== one &&
        !shortNames.has(short.slice(0, -one.length)),
    );
    const ending: NamePart[] = end
      ? [
          { ...last, text: last.text.slice(0, -end.length) },
          { text: end, role: "shared" },
        ]
      : [last];
    return (
      <Link className="job-name" href={jobPath(job)} title={job}>
        <NameParts parts={[...parts.slice(0, -1), ...ending]} />
        {legInWords({ labels }) && <span className="muted plain"> {legInWords({ labels })}</span>}
      </Link>
    );
  }

  return {
    link,
    linkByName: (job: string) => link({ job, repo: repos.get(job) ?? null }),
    /** The repo is named only where there are several. */
    placeOf: ({ repo, branch }: Omit<Job, "job">): string =>
      [splitters.size > 1 && repo, branch].filter(Boolean).join(" · "),
  };
}
