import type { Readiness } from "@/lib/domain/pull/readiness";
import type { StatusKind } from "./status";

export type Fitness = Readiness | { answer: "not-yet"; why: "failing" | "no-result" };

/** A long good record outweighs a breakage for days, in which a required job would block every PR. */
export const judgeFitness = (byRate: Readiness, status: StatusKind | undefined): Fitness =>
  byRate.answer === "yes" && (status === "failing" || status === "no-result")
    ? { answer: "not-yet", why: status }
    : byRate;
