import { formatCount } from "@/lib/base/format";
import type { ErrorReport } from "@/lib/contracts/errors";

const [PITCH, BAR, HEIGHT] = [6, 4, 26];
/** With a lower scale, a single failure would look like a flood. */
const LEAST_SCALE = 2;

export function Trend({ days, fixDays }: ErrorReport["trend"]) {
  const most = Math.max(LEAST_SCALE, ...days);
  const bars = days.map((runs, day) =>
    runs > 0 ? `M${day * PITCH + BAR / 2} ${HEIGHT}v${-Math.max(3, Math.round((22 * runs) / most))}` : "",
  );
  const lastWeek = days.slice(-7).reduce((sum, runs) => sum + runs);
  const label = `Runs with it on each of 30 days: ${formatCount(lastWeek)} in the last 7.${fixDays.length > 0 ? " The line is where a fix merged." : ""}`;
  return (
    <svg
      className="daily"
      style={{ verticalAlign: "middle" }}
      width={days.length * PITCH}
      viewBox={`0 0 ${days.length * PITCH} ${HEIGHT + 1}`}
      role="img"
      aria-label={label}
    >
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
