import { Link } from "@/app/components/link";
import { formatDay, formatPart, formatPercent, plural } from "@/lib/base/format";
import { errorPath, testPath, withQuery } from "@/lib/contracts/links";
import type { Regression } from "@/lib/contracts/regressions";
import { companyInWords } from "@/lib/render/words/regression-words";
import type { Namer } from "./job-names";

interface Props {
  items: readonly Regression[];
  namer: Namer;
  /** It lists each item's other tests, jobs and errors too. */
  isFull?: boolean;
}

const NAMED_JOBS = 3;

function Rates({ before, recent }: Regression) {
  return (
    <div className="when">
      {formatPercent(before.failed / before.runs)} →{" "}
      <strong className="failed">{formatPercent(recent.failed / recent.runs)}</strong> failed{" "}
      <p className="small muted">
        {formatPart(before.failed, before.runs)}, then {formatPart(recent.failed, recent.runs)}
      </p>
    </div>
  );
}

export function RegressionRows({ items, namer, isFull }: Props) {
  return (
    <ul className="rows board-rows regression-rows" aria-label="Tests that got worse">
      {items.map((item) => {
        const { tests, moreTests, owner, jobs, errors, since } = item;
        return (
          <li key={tests[0]!.id}>
            <div className="what">
              {(isFull ? tests : tests.slice(0, 1)).map(({ id, name }) => (
                <p key={id}>
                  <Link className={isFull ? undefined : "error-title"} href={testPath(id)} title={name}>
                    {name}
                  </Link>
                </p>
              ))}
              <p className="small muted">
                {isFull ? moreTests > 0 && `And ${plural(moreTests, "more test")}.` : companyInWords(item)} In{" "}
                {jobs.slice(0, NAMED_JOBS).map((job, index) => (
                  <span key={job}>
                    {index > 0 && ", "}
                    {namer.linkByName(job)}
                  </span>
                ))}
                {jobs.length > NAMED_JOBS && ` and ${plural(jobs.length - NAMED_JOBS, "more job")}`}. This week it first
                failed on {formatDay(since)}. {item.onset?.text}
                {owner && (
                  <>
                    {" "}
                    Owner: <Link href={withQuery("/tests", { owner })}>{owner}</Link>.
                  </>
                )}
              </p>
              {isFull &&
                errors.map(({ id, title }) => (
                  <p key={id} className="small">
                    <span className="muted">Error: </span>
                    <Link href={errorPath(id)}>{title}</Link>
                  </p>
                ))}
            </div>
            <Rates {...item} />
          </li>
        );
      })}
    </ul>
  );
}
