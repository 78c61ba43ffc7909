import { existsSync } from "node:fs";
import path from "node:path";

export const DATA = path.resolve(
  process.env.FLAKEPROOF_TEST_DATA ?? path.join(import.meta.dirname, "../../../shared/data"),
);
export const BUCKETS = path.join(DATA, "buckets");
export const ARTIFACTS = path.join(DATA, "artifacts");

/** Pass to `skipIf` in tests that read real runs, which are not part of this repository. */
export const noData = !existsSync(BUCKETS);
if (noData) console.warn(`Skipping tests on real runs: ${DATA} is absent. FLAKEPROOF_TEST_DATA names another folder.`);
