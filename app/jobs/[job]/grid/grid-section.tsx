import { Choices } from "@/app/board/choices";
import { KINDS } from "@/app/components/cost-tables";
import { Link } from "@/app/components/link";
import { CsvLink, Section } from "@/app/components/section";
import type { View } from "@/app/shell/view";
import { plural } from "@/lib/base/format";
import { withQuery, type Query } from "@/lib/contracts/links";
import { isStatic } from "@/lib/contracts/site/site";
import type { FoldedGrid } from "@/lib/reports/job/grid";
import { gridInWords } from "@/lib/render/words/test-words";
import { TestGrid } from "./test-grid";

export function GridSection({ job, grid, scope, view }: { job: string; grid: FoldedGrid; scope: Query; view: View }) {
  const { runs, tests, passingTests } = grid;
  if (runs.length === 0) return null;
  const isAll = view.fields.rows === "all";
  const hasFailing = isAll ? tests.length > passingTests : tests.length > 0;
  const notes = gridInWords(grid, hasFailing);
  return (
    <Section
      id="grid"
      title={isAll ? "Runs and tests" : "Runs and failing tests"}
      aside={
        <>
          {passingTests > 0 && !isStatic() && (
            <Link href={view.href({ rows: isAll ? null : "all" })} scroll={false}>
              {isAll ? "Hide" : "Add"} {plural(passingTests, "passing test")}
            </Link>
          )}
          {hasFailing && <Link href={withQuery("/tests", scope)}>By cost</Link>}
          {hasFailing && <CsvLink path="/tests" query={scope} />}
        </>
      }
    >
      <Choices
        label="Legs"
        all="All legs"
        names={grid.legs}
        chosen={view.fields.leg}
        hrefOf={(leg) => view.href({ leg })}
      />
      <TestGrid
        key={`${runs[0]![1]} ${isAll} ${view.fields.leg}`}
        job={job}
        grid={grid}
        scope={scope}
        kinds={KINDS}
        isOpen={isAll}
      />
      {notes && <p className="small muted">{notes}</p>}
    </Section>
  );
}
