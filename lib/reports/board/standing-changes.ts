import { LRUCache } from "lru-cache";
import { shortHash } from "@/lib/base/hash";
import { MINUTE } from "@/lib/base/time";
import type { Change } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import type { ChangeReport } from "@/lib/contracts/changes";
import { memoryOf } from "@/lib/db/client";
import { findAncestryStamp } from "@/lib/db/github/ancestry";
import { judgeChange } from "../change/changes";
import { jobsOfChange } from "../change/find-change";
import { watchedConfig } from "../change/watched";

const MOST_REMEMBERED = 200;
/** The clock alone moves a verdict's words only by the day. */
const FRESH_FOR = 10 * MINUTE;

/** The verdicts that every visitor of the board is shown. Each is judged again only once something that bears on it has
 * changed. */
export async function judgeForBoard(context: Context, changes: readonly Change[], asOf?: number) {
  const memory = await memoryOf("verdicts", () => new LRUCache<string, ChangeReport>({ max: MOST_REMEMBERED }));
  const time = [asOf, Math.floor(context.now / FRESH_FOR)];
  const surroundings = shortHash([await watchedConfig(context), await findAncestryStamp(), time]);
  const reports: ChangeReport[] = [];
  for (const change of changes) {
    const jobs = (await jobsOfChange(context, change)).map(({ generation, id, version }) => [generation, id, version]);
    // The stamps were read first, so what is remembered is never older than its key claims.
    const key = shortHash([change.id, jobs, surroundings]);
    const report = memory.get(key) ?? (await judgeChange(context, change, { asOf }));
    memory.set(key, report);
    reports.push(report);
  }
  return reports;
}
