import { groupBy } from "@/lib/base/collections";
import { legInWords } from "@/lib/domain/pull/revisions";
import type { Labels } from "@/lib/domain/run/run";
import { jobPath } from "@/lib/contracts/links";
import { toIso } from "@/lib/base/time";
import { jobSplitterOf } from "@/lib/render/words/job-names";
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
  const names = new Set(jobs.map(({ job }) => job));
  const ofRepo = groupBy(jobs, ({ repo }) => repo);
  const splitters = new Map([...ofRepo].map(([repo, own]) => [repo, jobSplitterOf(own.map(({ job }) => job))]));
  return {
    link({ job, repo, branch, labels = {} }: Job) {
      const { kind, shared, own } = (splitters.get(repo) ?? jobSplitterOf([]))(job);
      const ends = branch ? [`-${branch}`, `-${branch.replace(/\W/g, "-")}`] : [];
      const end = ends.find((one) => own.endsWith(one) && own !== one && !names.has(job.slice(0, -one.length))) ?? "";
      return (
        <Link className="job-name" href={jobPath(job, { asOf: toIso(asOf) })} title={job}>
          {kind && <span className="muted plain">{kind}</span>}
          {shared && <span className="elided">{shared}</span>}
          {own.slice(0, own.length - end.length)}
          {end && <span className="elided">{end}</span>}
          {legInWords({ labels }) && <span className="muted plain"> {legInWords({ labels })}</span>}
        </Link>
      );
    },
    /** The repo is named only where there are several. */
    placeOf: ({ repo, branch }: Omit<Job, "job">): string =>
      [ofRepo.size > 1 && repo, branch].filter(Boolean).join(" · "),
  };
}
