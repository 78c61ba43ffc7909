const SNOWFLAKE_EPOCH = 1288834974657n;
const SNOWFLAKE_TIME_SHIFT = 22n;

/** Prow's own IDs. An upload may use any name. */
export const isProwBuildId = (text: string): boolean => /^\d{1,20}$/.test(text);

/** When the run's pod was created, or `null` for an ID that merely counts up.
 * @example timeOfBuildId("1602362182819909632") // 2022-12-12T17:58:09.491Z */
export function timeOfBuildId(buildId: string): number | null {
  if (!/^[1-9]\d{18}$/.test(buildId)) return null;
  return Number((BigInt(buildId) >> SNOWFLAKE_TIME_SHIFT) + SNOWFLAKE_EPOCH);
}

/** Numeric order, without going through a number that would lose digits. */
export function compareBuildIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}
