import { useMemo, useSyncExternalStore } from "react";
import { toIso } from "@/lib/base/time";
import type { Span } from "@/lib/render/chart/scene";

const PARAMETER = "zoom";
const ZOOMED = "flakeproof:zoom";

function subscribe(notify: () => void) {
  for (const event of ["popstate", ZOOMED]) addEventListener(event, notify);
  return () => ["popstate", ZOOMED].forEach((event) => removeEventListener(event, notify));
}

/** Puts a zoom in the address, where Back undoes it. It changes no figure, so the server is not asked again. */
export function zoomTo(span: Span | null): void {
  const address = new URL(location.href);
  if (span) address.searchParams.set(PARAMETER, span.map((at) => toIso(at)).join("_"));
  else address.searchParams.delete(PARAMETER);
  history.pushState(null, "", address.href.replaceAll("%3A", ":"));
  dispatchEvent(new Event(ZOOMED));
}

/** The times that the address zooms in on. A zoom that holds none of `times` is ignored. */
export function useZoom(times: readonly number[] | undefined): Span | undefined {
  const text = useSyncExternalStore(
    subscribe,
    () => new URLSearchParams(location.search).get(PARAMETER),
    () => null,
  );
  return useMemo(() => {
    const [from = NaN, to = NaN] = text?.split("_").map(Date.parse) ?? [];
    return from < to && times?.some((at) => at >= from && at <= to) ? [from, to] : undefined;
  }, [text, times]);
}
