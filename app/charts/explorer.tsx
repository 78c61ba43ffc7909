import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from "react";
import { LineChart, useActiveTooltipLabel, useIsTooltipActive, XAxis, type MouseHandlerDataParam } from "recharts";
import type { Scene, Span, Spot } from "@/lib/render/chart/scene";
import { Link } from "../components/link";
import { formatLocalTime } from "../components/time";
import { percentAcross } from "./drawing";

const NO_MARGIN = { top: 0, right: 0, bottom: 0, left: 0 };
/** A shorter drag is a click by an unsteady hand. */
const LEAST_DRAG = 8;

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
  // Runs that share a place cannot be told apart until they are zoomed in on.
  const spots = useMemo(() => new Map(scene.spots.map((spot) => [Math.round(spot.x), spot])), [scene]);
  const data = useMemo(() => [...spots.keys()].map((x) => ({ x })), [spots]);
  const spotAt = ({ activeLabel }: MouseHandlerDataParam) => spots.get(Number(activeLabel));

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
    if (event.key === "Enter" && !(event.target instanceof HTMLAnchorElement))
      frame.current?.querySelector("a")?.click();
  }

  return (
    <div className="explorer" ref={frame} onKeyDownCapture={openOnEnter}>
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
          <Picked scene={scene} spots={spots} start={start} />
        </LineChart>
      )}
    </div>
  );
}

/** Recharts says which spot is nearest. A link lies over its column, so a click is an ordinary one. */
function Picked({ scene, spots, start }: { scene: Scene; spots: Map<number, Spot>; start?: Spot }) {
  const [label, isActive] = [useActiveTooltipLabel(), useIsTooltipActive()];
  const spot = isActive ? spots.get(Number(label)) : undefined;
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
