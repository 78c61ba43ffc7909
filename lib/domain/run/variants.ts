import type { Pattern } from "@/lib/base/pattern";
import { labelsOf } from "./labels";
import type { Labels } from "./run";

export interface VariantRule {
  job?: Pattern;
  test?: Pattern;
  /** The value of a group that the pattern may leave unmatched. */
  otherwise: Record<string, string>;
}

/** The labels that the config's named groups read from the name of a job or of a test. */
export function labelsFromName(rules: readonly VariantRule[], kind: "job" | "test", name: string): Labels {
  return labelsOf(
    rules.flatMap((rule) => {
      const groups = rule[kind]?.exec(name)?.groups;
      const matched = Object.entries(groups ?? {}).filter(([, value]) => value);
      return groups ? Object.entries({ ...rule.otherwise, ...Object.fromEntries(matched) }) : [];
    }),
  );
}
