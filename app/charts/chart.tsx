import dynamic from "next/dynamic";
import { useMemo, type ReactNode } from "react";
import { GUTTER, type Scene, type Span } from "@/lib/render/chart/scene";
import { Drawing } from "./drawing";
import { useZoom, zoomTo } from "./use-zoom";

// The picture is whole without Recharts, so the page does not wait for it.
const Explorer = dynamic(() => import("./explorer").then((module) => module.Explorer), { ssr: false });

/** The server cannot know the reader's width, so it draws all three, and charts.css shows one from its `least` on. */
const SIZES = [
  { name: "narrow", least: 0, width: 300 },
  { name: "medium", least: 480, width: 580 },
  { name: "wide", least: 900, width: 1080 },
];

interface Props<Data> {
  label: string;
  data: Data;
  layOut(data: Data, width: number, zoom?: Span): Scene;
  /** The times of its runs, if it can be zoomed. */
  times?: readonly number[];
  /** The key. */
  children: ReactNode;
}

export function Chart<Data>({ label, data, layOut, times, children }: Props<Data>) {
  const zoom = useZoom(times);
  const sizes = useMemo(
    () => SIZES.map((size) => ({ ...size, scene: layOut(data, size.width, zoom) })),
    [data, layOut, zoom],
  );
  return (
    <figure aria-label={label} style={{ paddingLeft: GUTTER }}>
      <div className="chart">
        {sizes.map(({ name, scene }) => (
          <Drawing key={name} size={name} scene={scene} />
        ))}
        <Explorer label={label} sizes={sizes} onZoom={times && zoomTo} />
      </div>
      <figcaption className="chart-key">
        {children}
        {zoom ? (
          <button type="button" onClick={() => zoomTo(null)}>
            Zoom out
          </button>
        ) : (
          times && <span className="chart-hint">Drag to zoom</span>
        )}
      </figcaption>
    </figure>
  );
}
