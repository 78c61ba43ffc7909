import { IssueLink } from "@/app/components/error-state";
import { Outside } from "@/app/components/link";
import { Preformatted, Section } from "@/app/components/section";
import type { ErrorDetail } from "@/lib/contracts/errors";
import type { IssueReport } from "@/lib/contracts/life";
import { issueAsText, LABEL_OF, newIssueLink, type Draft } from "@/lib/render/markdown/issue-draft";
import { githubDoubt } from "@/lib/render/words/board-words";
import { noIssueInWords, NOT_OVER, REASON_WORDS } from "@/lib/render/words/life-words";

const IssueList = ({ label, issues }: { label: string; issues: IssueReport[] }) => (
  <ul className="issue-list stack" aria-label={label}>
    {issues.map((issue) => (
      <li key={issue.url}>
        <IssueLink issue={issue} /> {issue.title}
        <p className="small muted">
          {issue.state !== "unknown" && (issue.state === "open" ? "Open. " : "Closed. ")}
          {REASON_WORDS[issue.reason]}
        </p>
      </li>
    ))}
  </ul>
);

/** `form` is the address of the repo's empty form, if it has one. */
type Filing = Omit<Draft, "error" | "kind"> & { form: string | null };

export function Issues({ error, ...filing }: Filing & { error: ErrorDetail }) {
  const linked = error.issues.filter(({ match }) => match === "linked");
  const suggested = error.issues.filter(({ match }) => match === "suggested");
  const isOver = error.state === "gone" || error.state === "quiet";
  const needsIssue =
    linked.every(({ state }) => state === "closed") &&
    (linked.length === 0 || !(isOver || error.state === "verifying"));
  const absence = noIssueInWords(error);
  return (
    <Section id="issue" title={linked.length > 1 ? "Its issues" : "Its issue"}>
      {linked.length > 0 && <IssueList label="Linked issues" issues={linked} />}
      {absence && <p className={githubDoubt(error.github) ? "flaky" : undefined}>{absence}</p>}
      {suggested.length > 0 && (
        <>
          <h3>{needsIssue ? "Likely duplicates" : "Perhaps related"}</h3>
          <IssueList label="Suggested issues" issues={suggested} />
          {needsIssue && (
            <p className="small muted">If one of them is this error, paste this page&apos;s link into its body.</p>
          )}
        </>
      )}
      {needsIssue && linked.length > 0 && <p>{NOT_OVER}</p>}
      {needsIssue && <FileAnIssue error={error} {...filing} />}
    </Section>
  );
}

function FileAnIssue({ form, ...draft }: Filing & { error: ErrorDetail }) {
  const [kind, other] =
    draft.error.failingIn.length > 0 ? (["failing", "flaking"] as const) : (["flaking", "failing"] as const);
  if (!form)
    return (
      <details>
        <summary>File an issue: a draft to paste</summary>
        <Preformatted>{issueAsText({ ...draft, kind })}</Preformatted>
      </details>
    );
  return (
    <>
      <p className="inline">
        <strong>
          <Outside href={newIssueLink(form, { ...draft, kind })}>File an issue for a {kind} test</Outside>
        </strong>
        <span className="small">
          <Outside href={newIssueLink(form, { ...draft, kind: other })}>or for a {other} one</Outside>
        </span>
      </p>
      <p className="small muted">
        {draft.error.github.status !== "read" && "Search for a duplicate first. "}This opens a filled-in form in{" "}
        {draft.repo}.
        {draft.error.github.status !== "off" && (
          <>
            {" "}
            Once the issue has the label <code>{LABEL_OF[kind]}</code>, the next sync links it here.
          </>
        )}
      </p>
    </>
  );
}
