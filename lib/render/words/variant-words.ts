import { formatShare } from "@/lib/base/format";
import type { Variants } from "@/lib/contracts/explore";
import { total } from "@/lib/stats/counts";

/** A sentence for each value whose rate differs decisively from that of the rest, or else one that says why none does. */
export function variantsInWords(labels: Variants["labels"]): string[] {
  const sentences = labels.flatMap(({ label, unit, values }) =>
    values.flatMap((value) =>
      value.standsApart
        ? `${label}=${value.value} does ${value.standsApart} than the rest: ${formatShare(value.compared.own)} ${unit} passed${total(value.compared.own) < total(value) ? " while both ran" : ""}.`
        : [],
    ),
  );
  if (sentences.length > 0) return sentences;
  return [labels.length === 0 ? "No run here has a label." : "No variant stands apart from the rest."];
}
