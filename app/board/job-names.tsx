import { NameParts } from "@/app/components/long-names";
import { groupBy } from "@/lib/base/collections";
import { legInWords } from "@/lib/domain/pull/revisions";
import type { Labels } from "@/lib/domain/run/run";
import { jobPath } from "@/lib/contracts/links";
import { toIso } from "@/lib/base/time";
import { jobSplitterOf, type NamePart } from "@/lib/render/words/job-names";
import { Link } from "../components/link";

interface Job {
  job: string;
  repo: string | null;
  branch?: string | null;
  labels?: Labels;
}

export type Namer = ReturnType<typeof namerOf>;

/** Names jobs beside their repo and branch, and so without the start that a repo's jobs share or an end that repeats
 * the branch. What is left out is still read aloud, found and copied. */
export function namerOf(jobs: readonly Job[], asOf: number | undefined) {
  const ofRepo = groupBy(jobs, ({ repo }) => repo);
  const splitters = new Map([...ofRepo].map(([repo, own]) => [repo, jobSplitterOf(own.map(({ job }) => job))]));
  const repos = new Map(jobs.map(({ job, repo }) => [job, repo]));
  const shortNames = new Set(
    jobs.map(({ job, repo }) =>
      splitters.get(repo)!(job)
        .map(({ text, role }) => (role === "shared" ? "" : text))
        .join(""),
    ),
  );

  function link({ job, repo, branch, labels = {} }: Job) {
    const parts = (splitters.get(repo) ?? jobSplitterOf([]))(job);
    const short = parts.map(({ text, role }) => (role === "shared" ? "" : text)).join("");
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
      <Link className="job-name" href={jobPath(job, { asOf: toIso(asOf) })} title={job}>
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
      [ofRepo.size > 1 && repo, branch].filter(Boolean).join(" · "),
  };
}
