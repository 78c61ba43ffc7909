import { plural } from "@/lib/base/format";
import type { ErrorReport } from "@/lib/contracts/errors";
import { errorPath } from "@/lib/contracts/links";
import { ErrorIssue, ErrorStatus } from "../components/error-state";
import { Link } from "../components/link";
import { Status } from "../components/marks";

/** What a row of news is about, where that is not an error's state. */
export const Sign = ({ isGood, children }: { isGood?: boolean; children: string }) => (
  <span className={isGood ? "sign passed" : "sign flaky"}>
    <Status name={isGood ? "passed" : "error"}>{children}</Status>
  </span>
);

export const StateSign = ({ state, fix }: Pick<ErrorReport, "state" | "fix">) => (
  <span className="sign">
    <ErrorStatus state={state} fix={fix} />
  </span>
);

export const ErrorLink = ({ error }: { error: ErrorReport }) => (
  <Link className="error-title" href={errorPath(error.id)} title={error.title}>
    {error.title}
  </Link>
);

/** The other errors of a row's issue. */
export const SameIssue = ({ sameIssue }: { sameIssue: readonly ErrorReport[] }) =>
  sameIssue.map(({ id, title, runs }) => (
    <p key={id} className="small muted">
      Same issue: <Link href={errorPath(id)}>{title}</Link>, in {plural(runs, "run")}
    </p>
  ));

export const IssueCell = (props: { error: ErrorReport }) => (
  <span className="issue">
    <ErrorIssue {...props} />
  </span>
);
