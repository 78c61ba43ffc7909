import { DAY } from "@/lib/base/time";
import type { HistoryRun } from "@/lib/domain/run/history";
import { countOutcomes, isCounted, type Result, type Run } from "@/lib/domain/run/run";
import { steadyStretches } from "@/lib/domain/run/stretches";
import { isReliable, passRate, total, type Counts } from "@/lib/stats/counts";

/** How far back a job's steady history may reach. */
export const STEADY_REACH = { span: 365 * DAY, runs: 500 };

interface Span {
  from: number;
  to: number;
}
export type DeclaredOutage = Span & { text: string };

/** A job's pass rate in a window. */
export interface RateJudgement {
  results: Record<Result, number>;
  /** The start of each run that has no result, of which only the clock tells whether it is running or lost. */
  unfinishedAt: number[];
  /** The runs that each declared outage takes out. A run that falls in two counts under the first. */
  outages: (DeclaredOutage & Counts)[];
  /** The runs since the rate last shifted, where the window meets the target on too few runs to show it. */
  steady: (Span & Counts) | null;
  /** Even the pessimistic end of the rate's interval reaches the target. */
  isReliable: boolean;
}

export const isInOutage = ({ at }: { at: number }, outages: readonly Span[]): boolean =>
  outages.some(({ from, to }) => at >= from && at <= to);

/** The counted runs since the rate last shifted. `runs` are oldest first. */
export function steadyRuns<R extends Pick<Run, "outcome" | "at">>(runs: readonly R[]): R[] {
  const from = (runs.at(-1)?.at ?? 0) - STEADY_REACH.span;
  return steadyStretches(runs.slice(-STEADY_REACH.runs).filter(({ at }) => at >= from)).at(-1) ?? [];
}

interface Rules {
  target: number;
  outages: readonly DeclaredOutage[];
  /** Runs from before the window may speak, where it has too few. */
  mayLookBack: boolean;
}

export function judgeRate(
  all: readonly HistoryRun[],
  { from = 0, to = Infinity }: Partial<Span>,
  { target, outages, mayLookBack }: Rules,
): RateJudgement {
  const counts = (run: HistoryRun) => !isCounted(run) || !isInOutage(run, outages);
  const inWindow = all.filter(({ at }) => at >= from && at <= to);
  const { running, lost, ...results } = countOutcomes(inWindow.filter(counts));
  const leftOut = outages.flatMap((outage, index) => {
    const own = inWindow.filter((run) => isInOutage(run, [outage]) && !isInOutage(run, outages.slice(0, index)));
    const { passed, failed } = countOutcomes(own);
    return passed + failed > 0 ? { from: outage.from, to: outage.to, text: outage.text, passed, failed } : [];
  });
  const needsMore = mayLookBack && (passRate(results) ?? 0) >= target && !isReliable(results, target);
  const longer = needsMore ? steadyRuns(all.filter((run) => run.at <= to && isCounted(run) && counts(run))) : [];
  const { passed, failed } = countOutcomes(longer);
  const steady = longer.length > total(results) ? { from: longer[0]!.at, to: longer.at(-1)!.at, passed, failed } : null;
  return {
    results,
    unfinishedAt: inWindow.flatMap(({ at, outcome }) => (outcome === "running" || outcome === "lost" ? at : [])),
    outages: leftOut,
    steady,
    isReliable: isReliable(steady ?? results, target),
  };
}
