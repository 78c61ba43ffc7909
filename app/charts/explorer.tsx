import { useState, type KeyboardEvent, type MouseEvent } from "react";
import { getRelativeCoordinate, Scatter, ScatterChart, Tooltip, XAxis, YAxis } from "recharts";
import { useXAxisScale, type ScatterShapeProps, type TooltipContentProps } from "recharts";
import type { Scene, Span, Spot } from "@/lib/render/chart/scene";
import { PlainLink } from "../components/link";
import { formatLocalTime } from "../components/time";
import { areaOf, draw, percentAcross } from "./drawing";

const NO_MARGIN = { top: 0, right: 0, bottom: 0, left: 0 };
/** A shorter drag is a click by an unsteady hand. */
const LEAST_DRAG = 8;

interface Props {
  label: string;
  scene: Scene;
  onZoom?(span: Span): void;
}

/** Recharts draws a scene's spots in place of the first paint's, and picks one by pointer, finger or arrow key. */
export function Explorer({ label, scene, onZoom }: Props) {
  const [drag, setDrag] = useState<Span>();
  const [left, right] = drag ? [Math.min(...drag), Math.max(...drag)] : [0, 0];
  const isDragging = right - left >= LEAST_DRAG;
  const xOf = (event: MouseEvent<HTMLElement>) =>
    (getRelativeCoordinate(event).relativeX * scene.width) / event.currentTarget.clientWidth;

  function startDrag(event: MouseEvent<HTMLElement>) {
    // The browser would drag a link, or focus the chart and so pick its first spot.
    event.preventDefault();
    if (onZoom && event.button === 0) setDrag([xOf(event), xOf(event)]);
  }
  function endDrag() {
    setDrag(undefined);
    if (!isDragging) return;
    const times = scene.spots.flatMap(({ x, size, at }) =>
      x + size[0] / 2 > left && x - size[0] / 2 < right ? at! : [],
    );
    const [from, to] = [Math.min(...times), Math.max(...times)];
    if (from < to) onZoom?.([from, to]);
  }
  function openOnEnter({ key, currentTarget }: KeyboardEvent) {
    if (key === "Enter") currentTarget.querySelector<HTMLElement>(".chart-tip a")?.click();
  }

  return (
    <div
      className="explorer"
      onKeyDownCapture={openOnEnter}
      onMouseDown={startDrag}
      onMouseMove={(event) => drag && setDrag([drag[0], xOf(event)])}
      onMouseUp={endDrag}
      onMouseLeave={() => setDrag(undefined)}
    >
      <ScatterChart
        responsive
        height={scene.height}
        margin={NO_MARGIN}
        aria-label={`${label}. The arrow keys move through it.`}
      >
        <XAxis hide type="number" dataKey="x" domain={[0, scene.width]} />
        <YAxis hide type="number" dataKey="y" domain={[0, scene.height]} reversed />
        <Scatter data={scene.spots} shape={Mark} isAnimationActive={false} />
        <Tooltip content={Tip} cursor={<Ring />} offset={14} isAnimationActive={false} />
        {isDragging && (
          <rect
            className="chart-range"
            x={percentAcross(left, scene)}
            width={percentAcross(right - left, scene)}
            height="100%"
          />
        )}
      </ScatterChart>
    </div>
  );
}

/** A spot's figures are in the scene's units, so they are stretched as the first paint is. */
function Mark({ cx, cy, payload, index, "data-recharts-item-id": id }: ScatterShapeProps) {
  const spot = payload as Spot;
  // By these two attributes, Recharts tells which mark is under a sliding finger.
  const area = (
    <path className="chart-area" d={areaOf(spot)} data-recharts-item-id={id} data-recharts-item-index={index} />
  );
  return (
    <g transform={`translate(${cx} ${cy}) scale(${useStretch()} 1) translate(${-spot.x} ${-spot.y})`} aria-hidden>
      {draw(spot.figures)}
      {area}
      {spot.href && (
        <PlainLink href={spot.href} tabIndex={-1}>
          {area}
        </PlainLink>
      )}
    </g>
  );
}

function useStretch(): number {
  const scale = useXAxisScale();
  return scale ? scale(1)! - scale(0)! : 1;
}

function Ring({ x = 0, y = 0, payload }: { x?: number; y?: number; payload?: { payload: Spot }[] }) {
  const [stretch, spot] = [useStretch(), payload?.[0]?.payload];
  if (!spot) return null;
  const [width, height] = [spot.size[0] * stretch + 4, spot.size[1] + 2];
  return <rect className="chart-ring" x={x - width / 2} y={y - height / 2} width={width} height={height} rx={5} />;
}

function Tip({ active, payload }: TooltipContentProps) {
  const spot: Spot | undefined = active ? payload[0]?.payload : undefined;
  return (
    <div role="status">
      {spot && (
        <p className="chart-tip">
          <strong>{spot.words}</strong> {spot.at !== undefined && formatLocalTime(spot.at)}
          {spot.href && <PlainLink href={spot.href} hidden />}
        </p>
      )}
    </div>
  );
}
