import { MARKS, type MarkName } from "@/lib/render/chart/marks";
import type { FailureKind, Outcome } from "@/lib/domain/run/run";
import { markOfVerdict } from "@/lib/render/words/answer-words";
import { outcomeInWords } from "@/lib/render/words/run-words";
import type { Trend } from "@/lib/judge/verdict/trend";
import { TREND_WORDS } from "@/lib/render/words/trend-words";
import type { Verdict } from "@/lib/stats/thresholds";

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

/** A run as a rounded cell. `other` is a run that failed, but not with the error in question. A link can be such a cell
 * too: `<a className="run" data-run="failed" aria-label="…" />`. */
export const RunCell = ({ name, title }: { name: Outcome | "flaky" | "other"; title?: string }) => (
  <span className="run" data-run={name} title={title} aria-hidden />
);

export const Status = ({ name, children }: { name: MarkName; children: string }) => (
  <span className="status">
    <Mark name={name} />
    {children}
  </span>
);

export const OutcomeStatus = (run: { outcome: Outcome; failureKind?: FailureKind | null }) => (
  <Status name={run.outcome}>{outcomeInWords(run)}</Status>
);

export const VerdictStatus = ({ verdict, headline }: { verdict: Verdict; headline: string }) => (
  <Status name={markOfVerdict(verdict, headline)}>{headline}</Status>
);

const TREND_MARKS: Record<Trend, Verdict> = {
  new: "regressed",
  "came-back": "regressed",
  replaced: "not-improved",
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
