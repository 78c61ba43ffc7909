import { SinceLastPass } from "@/app/components/last-pass";
import { Link, Outside } from "@/app/components/link";
import { Section } from "@/app/components/section";
import { Time } from "@/app/components/time";
import { formatShare } from "@/lib/base/format";
import type { Side } from "@/lib/contracts/common";
import type { ChangePoint } from "@/lib/contracts/jobs";
import { errorPath, jobPath, pullPath, runPath } from "@/lib/contracts/links";
import type { LastPass } from "@/lib/contracts/onset";
import { legInWords } from "@/lib/render/words/leg-words";
import { errorInShiftInWords, isDrop, NO_ERROR_EXPLAINS, shiftInWords } from "@/lib/render/words/job-words";
import "./job.css";

interface Props {
  job: string;
  changePoints: ChangePoint[];
  lastPasses: ReadonlyMap<string, LastPass | null>;
}

/** A shift's line names its commits already, so only merges and settings add to it. */
const ifTelling = (lastPass: LastPass | null = null) =>
  lastPass?.merges?.length || lastPass?.changed.length ? lastPass : null;

export function Shifts({ job, changePoints, lastPasses }: Props) {
  const hasBranches = changePoints.some(({ branch }) => branch !== changePoints[0]!.branch);
  return (
    <Section
      title="Where the rate shifted"
      aside={<span className="muted">In all stored runs. Leads, not verdicts.</span>}
    >
      <ul className="rows" aria-label="Shifts in the pass rate">
        {changePoints.toReversed().map((shift) => (
          <li key={shift.buildId} className="shift">
            <div>
              <p>
                <strong className={isDrop(shift) ? "failed" : "passed"}>{shiftInWords(shift)}</strong>{" "}
                {hasBranches && `on ${shift.branch} `}
                {legInWords(shift) && `with ${legInWords(shift)} `}
                <span className="small muted">
                  <Counts job={job} side={shift.before} /> → <Counts job={job} side={shift.after} />
                </span>
              </p>
              <p className="small muted">
                <Link href={runPath(job, shift.buildId)}>
                  <Time at={shift.at} />
                </Link>
                <WhatChanged {...shift} />
              </p>
              <SinceLastPass lastPass={ifTelling(lastPasses.get(shift.buildId))} />
            </div>
            <Errors job={job} shift={shift} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

const Counts = ({ job, side }: { job: string; side: Side }) => (
  <Link href={jobPath(job, { from: side.from, to: side.to })}>{formatShare(side)}</Link>
);

function WhatChanged({ commits, pull }: ChangePoint) {
  return (
    <>
      {pull && (
        <>
          , on a run of{" "}
          {pull.repo ? <Link href={pullPath(pull.repo, pull.number)}>#{pull.number}</Link> : `#${pull.number}`}
        </>
      )}
      {commits && commits.from !== commits.to ? (
        <>
          , after{" "}
          <Outside href={commits.url}>
            <code>
              {commits.from.slice(0, 8)}…{commits.to.slice(0, 8)}
            </code>
          </Outside>
        </>
      ) : (
        commits && !pull && ", on the same commit"
      )}
    </>
  );
}

function Errors({ job, shift }: { job: string; shift: ChangePoint }) {
  const { errors = [], before, after } = shift;
  const { from, to } = isDrop(shift) ? after : before;
  if (errors.length === 0) return <p className="muted">{NO_ERROR_EXPLAINS}</p>;
  return (
    <div className="stack tight">
      {errors.map(({ id, title, runsBefore, runsAfter }) => (
        <div key={id}>
          <Link href={errorPath(id, { job, from, to })}>{title}</Link>
          <p className="small muted">{errorInShiftInWords(shift, runsBefore, runsAfter)}</p>
        </div>
      ))}
    </div>
  );
}
