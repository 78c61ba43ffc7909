import { crc32 } from "node:zlib";
import type { Presence } from "@/lib/domain/run/presence";
import type { Run } from "@/lib/domain/run/run";
import { NONE, SAME_RUN, type StoredSeries } from "./columns";

/** For each run, a checksum of all that the judge can see of it: its facts, its failures and the tests that it ran. */
export function markRuns(runs: readonly Run[], series: Omit<StoredSeries, "marks">): number[] {
  const { failingTests, failures, errorIds, listings, contexts, contextOf } = series;
  const presences = [...series.presences, ...series.reaches];
  // A test adds its number where a stretch of its runs starts, and takes it away where that ends.
  const steps = new Int32Array(runs.length + 1);
  function addStretches({ starts, totals }: Presence, number: number) {
    for (let index = 0; index < starts.length; index++) {
      steps[starts[index]!]! += number;
      steps[starts[index]! + totals[index + 1]! - totals[index]!]! -= number;
    }
  }
  const names = failingTests.map(([id, , presence, , reach, newestId]) => {
    const name = `${id} ${newestId}`;
    addStretches(presences[presence]!, crc32(`listed ${name}`));
    addStretches(presences[reach]!, crc32(`reached ${name}`));
    return name;
  });

  let [tests, index] = [0, 0];
  return runs.map((run, place) => {
    const seen: unknown[] = [run, (tests = (tests + steps[place]!) | 0), listings[place], contexts[contextOf[place]!]];
    for (; failures.place[index] === place; index++) {
      const test = Math.max(failures.test[index]!, failures.droppedTest[index]!);
      seen.push(errorIds[failures.error[index]!], test !== NONE && names[test], failures.evidence[index] === SAME_RUN);
    }
    return crc32(JSON.stringify(seen)) | 0;
  });
}
