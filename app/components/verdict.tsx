import type { Comparison } from "@/lib/contracts/comparison";
import { withQuery } from "@/lib/contracts/links";
import { excludedInWords } from "@/lib/render/words/run-words";
import { weightInWords } from "@/lib/render/words/verdict-words";
import { total } from "@/lib/stats/counts";
import { Link } from "./link";
import { VerdictStatus } from "./marks";
import { RateTable } from "./rates";

/** A summary opens with its headline. */
export function VerdictSentence({
  verdict,
  headline,
  summary,
  className,
}: Pick<Comparison, "verdict" | "headline" | "summary"> & { className?: string }) {
  return (
    <p className={className} data-verdict={verdict}>
      <strong>
        <VerdictStatus verdict={verdict} headline={headline} />
      </strong>
      {summary.slice(headline.length)}
    </p>
  );
}

export const VerdictNotes = ({ notes }: { notes: string[] }) =>
  notes.length > 0 && <p className="prose muted">{notes.join(" ")}</p>;

/** `runsOf` gives the link to a side's runs. Without it the figures are hypothetical. */
export function BeforeAndAfter({
  comparison,
  runsOf,
  isWeighed = true,
}: {
  comparison: Comparison;
  /** The verdict that is shown rests on these very counts. */
  isWeighed?: boolean;
  runsOf?: (side: "before" | "after") => string;
}) {
  const { before, after, verdict } = comparison;
  const excluded = Object.entries({ before, after }).flatMap(([name, side]) =>
    excludedInWords(side.excluded) ? `${excludedInWords(side.excluded)} ${name}` : [],
  );
  const tryOthers = withQuery("/evidence", {
    before: `${before.passed}/${total(before)}`,
    after: `${after.passed}/${total(after)}`,
  });
  return (
    <div className="stack">
      <RateTable
        label="Pass rates before and after"
        head="Runs"
        rows={[
          "recorded" in before && before.recorded
            ? { name: "Before (recorded)", side: before }
            : { name: "Before", side: before, href: runsOf?.("before") },
          { name: "After", side: after, href: runsOf?.("after"), tone: "accent" },
        ]}
      />
      <p className="small muted">
        {excluded.length > 0 && `Not counted: ${excluded.join("; ")}. `}
        {isWeighed && verdict !== "no-data" && `${weightInWords(comparison)} `}
        {runsOf && <Link href={tryOthers}>Try other counts</Link>}
      </p>
    </div>
  );
}
