import { plural } from "@/lib/base/format";
import { errorPath, withQuery } from "@/lib/contracts/links";
import { reachInWords } from "@/lib/render/words/board-row-words";
import { unexplainedInWords } from "@/lib/render/words/board-words";
import { rowsByIssue } from "@/lib/render/words/issue-rows";
import { Trend } from "../components/error-trend";
import { Link } from "../components/link";
import { Section } from "../components/section";
import { ErrorLink, IssueCell, SameIssue, StateSign } from "./error-cells";
import type { PartProps } from "./failing-now";

export function CostlyErrors({ home: { errors, trends, from, newestAt, unexplainedRuns }, view, asOf }: PartProps) {
  if (errors.length === 0 && unexplainedRuns === 0) return null;
  return (
    <Section
      title="Errors, by what they cost in 30 days"
      aside={<Link href={withQuery("/errors", { group: view.fields.group })}>All errors</Link>}
    >
      <ul className="rows board-rows cost-rows" aria-label="Errors">
        {rowsByIssue(errors).map((error) => {
          const trend = trends[errors.findIndex(({ id }) => id === error.id)]!;
          const runs = plural(error.failedRuns, "failed run");
          const hasList = trend.isWhole && error.failedRuns > 0 && asOf === undefined;
          return (
            <li key={error.id}>
              <StateSign {...error} />
              <div className="what">
                <ErrorLink error={error} />
                <p className="small muted">{reachInWords(error, trend.branches)}</p>
                <SameIssue {...error} />
              </div>
              <Trend {...trend} />
              <div className="when">
                {hasList ? (
                  <Link href={`${errorPath(error.id, { from, to: newestAt, only: "failed" })}#runs`}>{runs}</Link>
                ) : (
                  runs
                )}{" "}
                {error.hours >= 1 && <p className="small muted">{plural(Math.round(error.hours), "CI hour")}</p>}
              </div>
              <IssueCell error={error} />
            </li>
          );
        })}
        {unexplainedRuns > 0 && <li className="more small muted">{unexplainedInWords(unexplainedRuns)}</li>}
      </ul>
    </Section>
  );
}
