import { useMemo, useState, type MouseEvent } from "react";
import { MARKS } from "@/lib/render/chart/marks";
import type { RunMark } from "@/lib/contracts/timeline";
import { groupBy } from "@/lib/base/collections";

import { runPath } from "@/lib/contracts/links";
import { OUTCOME_WORDS } from "@/lib/render/words/run-words";
import { Shape } from "../components/marks";
import { formatLocalTime } from "../components/time";
import { PlainLink } from "@/app/components/link";
import { useOpen } from "../shell/navigation";

/** With less room than this for each run, shapes would merge, and thin ticks say more. */
const PIXELS_FOR_A_SHAPE = 3.5;
const REACH = 14;
const TIP_WIDTH = 230;

export interface Spot {
  run: RunMark;
  x: number;
  y: number;
}

const describe = ([at, , outcome]: RunMark) => `${OUTCOME_WORDS[outcome]}, ${formatLocalTime(at)}`;

/** Each run as a mark that leads to its page. The pointer need only come near one, since marks are small. */
export function RunMarks({
  job,
  spots,
  width,
  height,
  asTicks = spots.length * PIXELS_FOR_A_SHAPE > width,
}: {
  job: string;
  spots: Spot[];
  width: number;
  height: number;
  asTicks?: boolean;
}) {
  const openPage = useOpen();
  const [near, setNear] = useState<Spot>();
  const marks = useMemo(
    () => (asTicks ? <Ticks spots={spots} /> : <Shapes job={job} spots={spots} />),
    [asTicks, job, spots],
  );

  function nearest({ clientX, clientY, currentTarget }: MouseEvent<SVGGElement>): Spot | undefined {
    const { left, top } = currentTarget.ownerSVGElement!.getBoundingClientRect();
    const distance = ({ x, y }: Spot) => Math.hypot(x - (clientX - left), y - (clientY - top));
    return spots.reduce<Spot | undefined>(
      (best, spot) => (distance(spot) < (best ? distance(best) : REACH) ? spot : best),
      undefined,
    );
  }
  function open(event: MouseEvent<SVGGElement>) {
    const spot = nearest(event);
    if (!spot || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openPage(runPath(job, spot.run[1]));
  }

  return (
    <g
      onPointerMove={(event) => setNear(nearest(event))}
      onPointerLeave={() => setNear(undefined)}
      onClick={open}
      cursor={near && "pointer"}
    >
      <rect width={width} height={height} fill="transparent" />
      {marks}
      {near && (
        <g pointerEvents="none">
          <circle cx={near.x} cy={near.y} r={7.5} fill="none" stroke="var(--accent)" strokeWidth={1.5} />
          <foreignObject
            x={Math.max(0, Math.min(near.x - TIP_WIDTH / 2, width - TIP_WIDTH))}
            y={near.y + (near.y < height / 2 ? 12 : -60)}
            width={TIP_WIDTH}
            height={50}
          >
            <div className="chart-tip">
              {describe(near.run)}
              <br />
              <span className="muted">Build {near.run[1]}</span>
            </div>
          </foreignObject>
        </g>
      )}
    </g>
  );
}

function Shapes({ job, spots }: { job: string; spots: Spot[] }) {
  return spots.map(({ run, x, y }) => {
    const [, buildId, outcome, isLeftOut] = run;
    return (
      <PlainLink
        key={buildId}
        href={runPath(job, buildId)}
        tabIndex={-1}
        aria-label={describe(run)}
        data-outcome={outcome}
        className={isLeftOut ? "left-out" : undefined}
      >
        <Shape name={outcome} transform={`translate(${x.toFixed(1)} ${y.toFixed(1)})`} />
      </PlainLink>
    );
  });
}

/** One path for each outcome, however many runs there are. A failure's tick is the tallest. */
function Ticks({ spots }: { spots: Spot[] }) {
  return [...groupBy(spots, ({ run: [, , outcome, isLeftOut] }) => `${outcome} ${isLeftOut}`)].map(([key, same]) => {
    const [, , outcome, isLeftOut] = same[0]!.run;
    const reach = outcome === "failed" ? 6 : 3;
    const path = same.map(({ x, y }) => `M${x.toFixed(1)} ${y - reach}v${2 * reach}`).join("");
    return (
      <path
        key={key}
        d={path}
        data-outcome={outcome}
        className={`${MARKS[outcome].tone} ${isLeftOut ? "left-out" : ""}`}
        stroke="currentColor"
      />
    );
  });
}
