// A large grid has millions of cells, so only those near the view exist. Every name stays, for the browser's search.
import { createContext, useContext, useEffect, useRef, useState, type ReactNode, type RefObject } from "react";
import type { Span } from "./spans";

/** How far beyond the view cells are drawn, so that they are there before they show. */
const MARGIN = { pixels: 160, columns: 4 };
/** A row with no more than this is drawn whole, and then costs nothing to scroll sideways. */
const FEW_SPANS = 16;

type Frame = RefObject<HTMLElement | null>;
/** Columns are counted from the newest, since older ones are added on the left. */
type View = [newest: number, oldest: number];

const ALL: View = [0, Infinity];
/** About what a wide screen holds, until the frame has been measured. */
const NEWEST: View = [0, 48];
const Columns = createContext(ALL);

function measureView(frame: HTMLElement): View {
  const head = frame.querySelector('[role="row"]')!;
  const [name, cell] = [head.firstElementChild!.clientWidth, head.lastElementChild!.getBoundingClientRect().width];
  // On a phone the names have a line of their own, and cover no cell.
  const width = frame.clientWidth - (name < frame.clientWidth - cell ? name : 0);
  const newest = Math.floor(Math.abs(frame.scrollLeft) / cell);
  return [Math.max(0, newest - MARGIN.columns), newest + Math.ceil(width / cell) + MARGIN.columns];
}

export function ColumnsInView({ frame, isLarge, children }: { frame: Frame; isLarge: boolean; children: ReactNode }) {
  const [view, setView] = useState(NEWEST);
  useEffect(() => {
    const element = frame.current!;
    function measure() {
      const next = measureView(element);
      setView((last) => (last[0] === next[0] && last[1] === next[1] ? last : next));
    }
    const resizes = new ResizeObserver(measure);
    resizes.observe(element);
    resizes.observe(element.querySelector('[role="row"]')!);
    element.addEventListener("scroll", measure);
    return () => {
      resizes.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [frame]);
  return <Columns value={isLarge ? view : ALL}>{children}</Columns>;
}

/** Those of a row's spans that are to be drawn. The keyboard's is always one, since the grid names it as active. */
export function useInView(spans: Span[], active: number): Span[] {
  const [newest, oldest] = useContext(Columns);
  if (spans.length <= FEW_SPANS) return spans;
  const count = spans.at(-1)!.end;
  return spans.filter(({ first, end }) => first === active || (end > count - oldest && first < count - newest));
}

/** Whether an element is in the frame's view, or nearly. */
export function useIsNear(frame: Frame, atFirst: boolean) {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(atFirst);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setIsNear(entries.at(-1)!.isIntersecting), {
      root: frame.current,
      rootMargin: `${MARGIN.pixels}px 0px`,
    });
    observer.observe(element.current!);
    return () => observer.disconnect();
  }, [frame]);
  return [element, isNear] as const;
}
