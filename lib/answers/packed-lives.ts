import { Numbering } from "@/lib/base/numbering";
import type { BranchState, LifeJudgement } from "@/lib/judge/life/state";

/** By an error's ID. */
export type Lives = Readonly<Record<string, LifeJudgement>>;

/** Thousands of errors have one of a few states on the same branches, so each of those is written once. */
export interface PackedLives {
  branches: BranchState[];
  lives: Record<string, Omit<LifeJudgement, "branches"> & { branches: number[] }>;
}

export function packLives(ids: readonly string[], lives: readonly LifeJudgement[]): PackedLives {
  const branches = new Numbering<BranchState>();
  const numberOf = (one: BranchState) =>
    branches.numberOf(`${one.state} ${one.branch} ${one.repo} ${one.fix}`, () => one);
  return {
    branches: branches.values,
    lives: Object.fromEntries(
      lives.map((life, index) => [ids[index]!, { ...life, branches: life.branches.map(numberOf) }]),
    ),
  };
}

const unpacked = new WeakMap<PackedLives, Lives>();

export function unpackLives(packed: PackedLives): Lives {
  if (!unpacked.has(packed)) {
    const lives = Object.entries(packed.lives).map(
      ([id, life]) => [id, { ...life, branches: life.branches.map((index) => packed.branches[index]!) }] as const,
    );
    unpacked.set(packed, Object.fromEntries(lives));
  }
  return unpacked.get(packed)!;
}
