import type { ErrorReport } from "@/lib/contracts/errors";
import { dailyRunsInWords } from "@/lib/render/words/cost-words";

const [PITCH, BAR, HEIGHT] = [6, 4, 26];
/** With a lower scale, a single failure would look like a flood. */
const LEAST_SCALE = 2;

export function Trend({ days, fixDays }: ErrorReport["trend"]) {
  const most = Math.max(LEAST_SCALE, ...days);
  const bars = days.map((runs, day) =>
    runs > 0 ? `M${day * PITCH + BAR / 2} ${HEIGHT}v${-Math.max(3, Math.round((22 * runs) / most))}` : "",
  );
  const label = dailyRunsInWords({ days, fixDays });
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
