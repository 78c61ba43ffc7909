import type { Timeline } from "@/lib/contracts/timeline";
import { keyOf } from "@/lib/render/chart/run-lanes";
import { RunCell } from "../components/marks";

export function RateKey({ timeline }: { timeline: Timeline }) {
  const { runs, levels } = timeline;
  return (
    <>
      {keyOf(timeline).map(({ kind, words }) => (
        <span key={kind}>
          <RunCell name={kind} /> {words}
        </span>
      ))}
      {runs.some(([, , , isLeftOut]) => isLeftOut) && <span>Faded: not counted</span>}
      {levels.length > 0 && <span className="wide-only">Band: the likely rate</span>}
    </>
  );
}
