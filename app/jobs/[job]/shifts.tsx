import { Link, Outside } from "@/app/components/link";
import { percentOf } from "@/app/components/rates";
import { Section } from "@/app/components/section";
import { Table } from "@/app/components/table";
import type { Side } from "@/lib/contracts/common";
import type { ChangePoint } from "@/lib/contracts/jobs";
import { Time } from "@/app/components/time";
import { formatShare } from "@/lib/base/format";
import { jobPath, runPath } from "@/lib/contracts/links";

export function Shifts({ job, changePoints }: { job: string; changePoints: ChangePoint[] }) {
  const level = (side: Side) => (
    <>
      {percentOf(side)} <br className="narrow-only" />
      <Link className="small" href={`${jobPath(job, { from: side.from, to: side.to })}#runs`}>
        {formatShare(side)}
      </Link>
    </>
  );
  const between = ({ commits }: Pick<ChangePoint, "commits">) =>
    !commits ? (
      <span className="muted">not known</span>
    ) : commits.from === commits.to ? (
      "none: the same commit"
    ) : (
      <Outside href={commits.url}>
        <code>
          {commits.from.slice(0, 8)}…{commits.to.slice(0, 8)}
        </code>
      </Outside>
    );
  return (
    <Section title="Where the rate shifted">
      <p className="muted">
        Found in all the stored runs, with nothing declared. Each is a lead, not a verdict on a change.
      </p>
      <Table<ChangePoint>
        label="Shifts in the pass rate"
        rows={changePoints.toReversed()}
        columns={[
          {
            head: "First run after",
            kind: "wide",
            cell: ({ at, buildId, ...point }) => (
              <>
                <Link href={runPath(job, buildId)}>
                  <Time at={at} />
                </Link>
                {point.commits && <p className="narrow-only">{between(point)}</p>}
              </>
            ),
          },
          changePoints.some(({ branch }) => branch !== changePoints[0]!.branch) && {
            head: "Branch",
            cell: ({ branch }) => branch,
          },
          { head: "Before", kind: "number count", cell: ({ before }) => level(before) },
          { head: "After", kind: "number count", cell: ({ after }) => level(after) },
          { head: "Commits between", kind: "number count wide-only", cell: between },
        ]}
      />
    </Section>
  );
}
