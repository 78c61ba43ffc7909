import type { ErrorReport } from "@/lib/contracts/errors";
import type { IssueReport } from "@/lib/contracts/life";
import type { ErrorState } from "@/lib/judge/life/state";
import { stateInWords } from "@/lib/render/words/life-words";
import { Outside } from "./link";

const RING = "M0-3.6a3.6 3.6 0 1 0 0 7.2a3.6 3.6 0 1 0 0-7.2";

/** Each state has a shape of its own, so that it does not rest on colour. */
const LOOKS: Record<ErrorState, { tone: string; outline: string; fill?: string }> = {
  new: { tone: "failed", outline: RING, fill: RING },
  active: { tone: "neutral", outline: RING },
  fixing: { tone: "accent", outline: RING, fill: "M0-3.6a3.6 3.6 0 0 0 0 7.2z" },
  persists: { tone: "flaky", outline: "M-3.6-1.8h7.2m0 3.6h-7.2" },
  "needs-backport": { tone: "flaky", outline: "M-3-3.8v7.6M-3 1.6c0-3 6-1 6-5" },
  verifying: { tone: "accent", outline: RING, fill: "M0-3.6a3.6 3.6 0 1 0 3.6 3.6H0z" },
  gone: { tone: "passed", outline: "M-3.8 .4l2.6 2.8l5-6.2" },
  returned: { tone: "flaky", outline: "M-3.4 1.2a3.6 3.6 0 1 0 .6-3.5M-3.4-4.2v2.4h2.4" },
  quiet: { tone: "neutral", outline: "M-3.6 0h7.2" },
};

export function StateMark({ state }: { state: ErrorState }) {
  const { tone, outline, fill } = LOOKS[state];
  return (
    <svg className={`mark ${tone}`} viewBox="-5 -5 10 10" aria-hidden>
      <path
        d={outline}
        fill="none"
        stroke="currentColor"
        strokeWidth={1.3}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
      {fill && <path d={fill} fill="currentColor" />}
    </svg>
  );
}

export const ErrorStatus = ({ state, fix = null }: { state: ErrorState; fix?: ErrorReport["fix"] }) => (
  <span className={`status ${LOOKS[state].tone}`} data-state={state}>
    <StateMark state={state} />
    {stateInWords({ state, fix })}
  </span>
);

export const IssueLink = ({ issue: { url, number, title } }: { issue: IssueReport }) => (
  <Outside href={url}>
    <span title={title || undefined}>{number === null ? "Its issue" : `#${number}`}</span>
  </Outside>
);

/** An error's issue, in the room of a table's cell, or nothing. The error's own page offers to file one. */
export function ErrorIssue({
  error: {
    issues: [issue],
  },
}: {
  error: Pick<ErrorReport, "issues">;
}) {
  if (!issue) return null;
  return (
    <span className="status">
      {issue.match === "suggested" && <span className="muted">Maybe </span>}
      <IssueLink issue={issue} />
      {issue.state === "closed" && <span className="muted"> closed</span>}
      {issue.state === "open" && issue.assignees.length > 0 && (
        <span className="muted assignee" title={`Assigned to ${issue.assignees.join(", ")}`}>
          {" "}
          {issue.assignees[0]}
          {issue.assignees.length > 1 && ` +${issue.assignees.length - 1}`}
        </span>
      )}
    </span>
  );
}
