import type { Config } from "@/lib/config";
import { applyAliases } from "./aliases";
import { storeAnalysis } from "./analysis";
import { linkImportedTests } from "./link-imports";
import { regroupFailures } from "./regroup-failures";

/** Brings what is derived from stored runs up to date. It is quick when nothing changed, and safe to interrupt. */
export async function tidyDatabase(config: Config): Promise<string[]> {
  const warnings = await applyAliases(config);
  await linkImportedTests();
  await regroupFailures(config);
  await storeAnalysis(config);
  return warnings;
}
