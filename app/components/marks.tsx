import type { FailureKind, Outcome } from "@/lib/domain/run";
import { FAILURE_WORDS, OUTCOME_WORDS } from "@/lib/domain/run-words";
import { TREND_WORDS, type Trend } from "@/lib/domain/trend";
import { VERDICT_WORDS } from "@/lib/domain/verdict-words";
import type { Verdict } from "@/lib/stats/thresholds";

export type MarkName = Outcome | Verdict | "flaky";

const circle = (radius: number) =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Every status has its own shape, drawn about the origin within 5 units, so that colour is never the only sign. */
export const MARKS: Record<MarkName, { path: string; tone: string; solid?: true }> = {
  passed: { path: circle(2), tone: "passed", solid: true },
  failed: { path: "M-3.4-3.4l6.8 6.8m0-6.8l-6.8 6.8", tone: "failed" },
  flaky: { path: "M0-3l3 3l-3 3l-3-3z", tone: "flaky", solid: true },
  aborted: { path: "M-3.4 0h6.8", tone: "neutral" },
  error: { path: "M0-3.4l3.7 6.6h-7.4z", tone: "flaky" },
  running: { path: circle(3.3), tone: "accent" },
  lost: { path: "M-3-3h6v6h-6z", tone: "neutral" },
  improved: { path: "M0-3.4l3.7 6.6h-7.4z", tone: "passed", solid: true },
  regressed: { path: "M0 3.4l3.7-6.6h-7.4z", tone: "failed", solid: true },
  "not-improved": { path: "M-3.6-1.8h7.2m0 3.6h-7.2", tone: "flaky" },
  inconclusive: { path: `${circle(3.8)}M0-1.8v2h1.6`, tone: "neutral" },
  "no-data": { path: `${circle(3.8)}M-2.6 2.6l5.2-5.2`, tone: "neutral" },
};

export function Shape({ name, transform }: { name: MarkName; transform?: string }) {
  const { path, tone, solid } = MARKS[name];
  return (
    <path
      d={path}
      transform={transform}
      className={tone}
      fill={solid ? "currentColor" : "none"}
      stroke="currentColor"
      strokeWidth={name === "failed" ? 1.9 : 1.4}
      strokeLinecap="round"
      strokeLinejoin="round"
    />
  );
}

export const Mark = ({ name }: { name: MarkName }) => (
  <svg className="mark" viewBox="-5 -5 10 10" aria-hidden>
    <Shape name={name} />
  </svg>
);

export const Status = ({ name, children }: { name: MarkName; children: string }) => (
  <span className="status">
    <Mark name={name} />
    {children}
  </span>
);

export const outcomeInWords = ({
  outcome,
  failureKind,
}: {
  outcome: Outcome;
  failureKind?: FailureKind | null;
}): string => (failureKind ? FAILURE_WORDS[failureKind] : OUTCOME_WORDS[outcome]);

export const OutcomeStatus = (run: { outcome: Outcome; failureKind?: FailureKind | null }) => (
  <Status name={run.outcome}>{outcomeInWords(run)}</Status>
);

export const VerdictStatus = ({ verdict }: { verdict: Verdict }) => (
  <Status name={verdict}>{VERDICT_WORDS[verdict]}</Status>
);

const TREND_MARKS: Record<Trend, Verdict> = {
  new: "regressed",
  increased: "regressed",
  gone: "improved",
  reduced: "improved",
  unchanged: "not-improved",
  unclear: "inconclusive",
  "no-longer-run": "no-data",
  "newly-run": "no-data",
  "no-data": "no-data",
};

export const TrendStatus = ({ trend }: { trend: Trend }) => (
  <Status name={TREND_MARKS[trend]}>{TREND_WORDS[trend]}</Status>
);
