import { formatCount } from "@/lib/base/format";
import { PACES, simulateOnsets, type Pace } from "./onsets-method";
import type { Row } from "./row";

const TRIALS = 400;

export async function benchOnsets(): Promise<Row[]> {
  const paces = (Object.keys(PACES) as Pace[]).map((pace) => ({ pace, counts: simulateOnsets(pace, TRIALS) }));
  type Key = keyof (typeof paces)[number]["counts"];
  const total = (key: Key) => paces.reduce((sum, { counts }) => sum + counts[key], 0);
  const percent = (part: number, whole: number) => `${((100 * part) / Math.max(1, whole)).toFixed(1)}%`;
  const shareOf = (part: Key, whole: Key) =>
    `${percent(total(part), total(whole))} of ${formatCount(total(whole))} (${paces.map(({ pace, counts }) => `${pace} ${percent(counts[part], counts[whole])}`).join(", ")})`;
  const row = (work: string, part: Key, whole: Key, target: string, isMet: (share: number) => boolean): Row => ({
    ...{ work: `${work}, in simulated onsets`, measured: shareOf(part, whole), baseline: "none", target },
    met: isMet(total(part) / total(whole)),
  });
  return [
    {
      ...row(
        "The culprit is among the first three suspects",
        "inFirstThree",
        "culprits",
        "90% or more",
        (share) => share >= 0.9,
      ),
      baseline: `last pass to first failure: ${shareOf("inCompare", "culprits")}`,
    },
    row("A named PR is the wrong one", "misnamed", "named", "2% or less", (share) => share <= 0.02),
    row("A cleared repo held the culprit", "miscleared", "cleared", "2% or less", (share) => share <= 0.02),
    row("An outside cause is told", "told", "outside", "50% or more", (share) => share >= 0.5),
  ];
}
