import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type PointerEvent } from "react";
import { LineChart, useActiveTooltipLabel, useIsTooltipActive, XAxis, type MouseHandlerDataParam } from "recharts";
import type { Scene, Span, Spot } from "@/lib/render/chart/scene";
import { Link } from "../components/link";
import { formatLocalTime } from "../components/time";
import { percentAcross } from "./drawing";

const NO_MARGIN = { top: 0, right: 0, bottom: 0, left: 0 };
/** A shorter drag is a click by an unsteady hand. */
const LEAST_DRAG = 8;

type Point = Pick<Spot, "x" | "y">;

interface Props {
  label: string;
  sizes: { least: number; scene: Scene }[];
  onZoom?(span: Span): void;
}

/** Lies over a drawing, and lets the pointer or the arrow keys pick a spot, open it, or zoom from one to another. */
export function Explorer({ label, sizes, onZoom }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [start, setStart] = useState<Spot>();
  const { scene } = sizes.findLast(({ least }) => least <= width)!;
  const [pointer, setPointer] = useState<Point>();
  // Runs that share a place in a lane cannot be told apart until they are zoomed in on.
  const spots = useMemo(
    () => new Map(scene.spots.map((spot) => [Math.round(spot.x) + (spot.lane ?? 0) / 2, spot])),
    [scene],
  );
  const data = useMemo(() => [...spots.keys()].sort((a, b) => a - b).map((x) => ({ x })), [spots]);
  const spotAt = ({ activeLabel }: Pick<MouseHandlerDataParam, "activeLabel">) =>
    inLaneOf(pointer, spots.get(Number(activeLabel)), scene);

  function follow({ clientX, clientY }: PointerEvent) {
    const { left, top } = frame.current!.getBoundingClientRect();
    if (scene.spots.some(({ lane }) => lane))
      setPointer({ x: ((clientX - left) * scene.width) / width, y: clientY - top });
  }

  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry!.contentRect.width));
    observer.observe(frame.current!);
    return () => observer.disconnect();
  }, []);

  function endDrag(end: Spot | undefined) {
    setStart(undefined);
    if (start?.at === undefined || end?.at === undefined || start.at === end.at) return;
    if (Math.abs(end.x - start.x) >= LEAST_DRAG) onZoom?.([Math.min(start.at, end.at), Math.max(start.at, end.at)]);
  }
  function openOnEnter(event: KeyboardEvent) {
    if (event.key.startsWith("Arrow")) setPointer(undefined);
    if (event.key === "Enter" && !(event.target instanceof HTMLAnchorElement))
      frame.current?.querySelector("a")?.click();
  }

  return (
    <div className="explorer" ref={frame} onKeyDownCapture={openOnEnter} onPointerMove={follow} onPointerDown={follow}>
      {width > 0 && (
        <LineChart
          width={width}
          height={scene.height}
          data={data}
          margin={NO_MARGIN}
          aria-label={`${label}. The arrow keys move through it.`}
          onMouseDown={(state) => onZoom && setStart(spotAt(state))}
          onMouseUp={(state) => endDrag(spotAt(state))}
          onMouseLeave={() => setStart(undefined)}
        >
          <XAxis hide type="number" dataKey="x" domain={[0, scene.width]} allowDataOverflow />
          <Picked scene={scene} spotAt={spotAt} start={start} />
        </LineChart>
      )}
    </div>
  );
}

/** Recharts knows only which column is nearest. Where there are several lanes, the pointer's own decides. */
function inLaneOf(pointer: Point | undefined, spot: Spot | undefined, { spots }: Scene): Spot | undefined {
  if (!pointer || !spot) return spot;
  const nearest = (all: Spot[], axis: keyof Point) =>
    all.reduce((a, b) => (Math.abs(b[axis] - pointer[axis]) < Math.abs(a[axis] - pointer[axis]) ? b : a));
  const { lane } = nearest(spots, "y");
  return nearest(
    spots.filter((one) => one.lane === lane),
    "x",
  );
}

/** A link lies over the picked spot's column, so a click is an ordinary one. */
function Picked({
  scene,
  spotAt,
  start,
}: {
  scene: Scene;
  spotAt(state: Pick<MouseHandlerDataParam, "activeLabel">): Spot | undefined;
  start?: Spot;
}) {
  const [activeLabel, isActive] = [useActiveTooltipLabel(), useIsTooltipActive()];
  const spot = isActive ? spotAt({ activeLabel }) : undefined;
  const left = spot && percentAcross(spot.x, scene);
  const isDragging = spot && start && Math.abs(spot.x - start.x) >= LEAST_DRAG;
  return (
    <foreignObject width="100%" height="100%">
      {isDragging && (
        <div
          className="chart-range"
          style={{
            left: percentAcross(Math.min(spot.x, start.x), scene),
            width: percentAcross(Math.abs(spot.x - start.x), scene),
          }}
        />
      )}
      {spot && <div className="chart-ring" style={{ left, top: spot.y, height: (spot.size?.[1] ?? 10) + 6 }} />}
      {spot?.href && !isDragging && (
        <Link
          className="chart-link"
          style={{ left }}
          href={spot.href}
          tabIndex={-1}
          draggable={false}
          aria-label={spot.words}
        />
      )}
      <div role="status">
        {spot && (
          <p className="chart-tip" style={{ left, translate: `-${left}`, top: spot.y + (spot.y > 64 ? -62 : 16) }}>
            <strong>{spot.words}</strong> {spot.at !== undefined && formatLocalTime(spot.at)}
          </p>
        )}
      </div>
    </foreignObject>
  );
}
