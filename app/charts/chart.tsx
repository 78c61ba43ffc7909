import dynamic from "next/dynamic";
import { useMemo, type ReactNode } from "react";
import type { Scene, Span } from "@/lib/render/chart/scene";
import { ChartFrame, SIZES } from "./drawing";
import { useZoom, zoomTo } from "./use-zoom";

// The picture is whole without Recharts, so the page does not wait for it.
const Explorer = dynamic(() => import("./explorer").then((module) => module.Explorer), { ssr: false });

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
  const overlay = (scene: Scene) => <Explorer label={label} scene={scene} onZoom={times && zoomTo} />;
  return (
    <ChartFrame label={label} sizes={sizes} overlay={overlay}>
      {children}
      {zoom ? (
        <button type="button" onClick={() => zoomTo(null)}>
          Zoom out
        </button>
      ) : (
        times && <span className="chart-hint">Drag to zoom</span>
      )}
    </ChartFrame>
  );
}
