import type { Outcome } from "../domain/run";
import type { Side } from "./common";

/** A tuple, since a chart may carry thousands. */
export type RunMark = [at: number, buildId: string, outcome: Outcome, isLeftOut: boolean];

export interface Moment {
  at: number;
  kind: "change" | "shift" | "note";
  label: string;
}

/** All that the before/after chart draws. */
export interface Timeline {
  job: string;
  synthetic: boolean;
  /** Oldest first. */
  runs: RunMark[];
  levels: { name: "Before" | "After" | "Now" | "Overall"; side: Side }[];
  /** The most important first, since labels that do not fit are dropped. */
  moments: Moment[];
  claims: { rate: number; note: string | null }[];
}
