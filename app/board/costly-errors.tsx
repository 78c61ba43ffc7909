import { formatCount, formatDay, plural } from "@/lib/base/format";
import type { ChangeReport } from "@/lib/contracts/changes";
import type { ErrorReport } from "@/lib/contracts/errors";
import { errorPath } from "@/lib/contracts/links";
import type { ErrorTrend } from "@/lib/reports/board/home";
import { Link } from "../components/link";
import { Section } from "../components/section";
import { ErrorLink, IssueCell, StateSign } from "./error-cells";
import type { PartProps } from "./failing-now";

const [PITCH, BAR, HEIGHT] = [6, 4, 26];
/** With a lower scale, a single failure would look like a flood. */
const LEAST_SCALE = 2;

function Trend({ days, fixDays }: ErrorTrend) {
  const most = Math.max(LEAST_SCALE, ...days);
  const bars = days.map((runs, day) =>
    runs > 0 ? `M${day * PITCH + BAR / 2} ${HEIGHT}v${-Math.max(3, Math.round((22 * runs) / most))}` : "",
  );
  const lastWeek = days.slice(-7).reduce((sum, runs) => sum + runs);
  const label = `Runs with it on each of 30 days: ${formatCount(lastWeek)} in the last 7.${fixDays.length > 0 ? " The line is where a fix merged." : ""}`;
  return (
    <svg className="daily" viewBox={`0 0 ${days.length * PITCH} ${HEIGHT + 1}`} role="img" aria-label={label}>
      <title>{label}</title>
      <path
        d={`M0 ${HEIGHT + 0.5}h${days.length * PITCH}`}
        stroke="var(--edge)"
        opacity={0.5}
        strokeDasharray={`${BAR} ${PITCH - BAR}`}
      />
      <path d={bars.join("")} stroke="var(--status-failed)" strokeWidth={BAR} />
      <path
        d={fixDays.map((day) => `M${(day + 1) * PITCH - 1} 0V${HEIGHT + 1}`).join("")}
        stroke="var(--accent)"
        strokeWidth={1.5}
      />
    </svg>
  );
}

/** How its fix has done, or else how far it reaches. */
function describe(error: ErrorReport, { branches }: ErrorTrend, changes: readonly ChangeReport[]): string {
  const fix = changes.findLast(({ id, mergedAt }) => mergedAt && error.fixes.includes(id));
  if (fix && (error.state === "gone" || error.state === "verifying") && fix.overall.before.runs > 0) {
    const { before, after } = fix.overall;
    const since =
      after.runs > 0 ? `${formatCount(after.hits)} of ${formatCount(after.runs)} since` : "nothing has run since";
    return `In ${formatCount(before.hits)} of ${plural(before.runs, "run")} before ${fix.pull ? `#${fix.pull}` : "its fix"}, and ${since}`;
  }
  const where =
    branches.length > 1
      ? `, ${plural(branches.length, "branch", "branches")}`
      : branches[0]
        ? ` on ${branches[0]}`
        : "";
  return `${plural(error.jobs.length, "job")}${where} · last seen ${formatDay(error.lastSeen)}`;
}

export function CostlyErrors({ home: { errors, trends, changes, github, from, newestAt }, asOf }: PartProps) {
  if (errors.length === 0) return null;
  return (
    <Section title="Errors, by what they cost in 30 days" aside={<Link href="/errors">All errors</Link>}>
      <ul className="rows board-rows cost-rows" aria-label="Errors">
        {errors.map((error, index) => {
          const trend = trends[index]!;
          const runs = plural(error.failedRuns, "failed run");
          const hasList = trend.isWhole && error.failedRuns > 0 && asOf === undefined;
          return (
            <li key={error.id}>
              <StateSign state={error.state} />
              <div className="what">
                <ErrorLink error={error} asOf={asOf} />
                <p className="small muted">{describe(error, trend, changes)}</p>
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
              <IssueCell error={error} github={github} />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
