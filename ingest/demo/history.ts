import { hash } from "node:crypto";
import { HISTORY_DAYS, PULLS } from "./changes";
import { seeded } from "./random";

export const MAIN = "main";

export const shaOf = (...parts: (string | number)[]): string => hash("sha1", parts.join(" "));

/** Days ago, oldest first, about `gap` days apart. */
function moments(seed: number, gap: number): number[] {
  const random = seeded(seed);
  const found = [];
  for (let daysAgo = HISTORY_DAYS; daysAgo > 0; daysAgo -= gap * random.between(0.3, 1.7)) found.push(daysAgo);
  return found;
}

const mergesOn = (branch: string) =>
  PULLS.flatMap((pull) => ((pull.branch ?? MAIN) === branch ? (pull.mergedDaysAgo ?? []) : []));
export const MAIN_COMMITS = [...moments(101, 0.9), ...mergesOn(MAIN)].sort((a, b) => b - a);
const BACKPORTS = moments(102, 6);

/** When each of a branch's commits merged, oldest first. */
export const commitsOn = (branch: string): number[] =>
  branch === MAIN ? MAIN_COMMITS : [...BACKPORTS, ...mergesOn(branch)].sort((a, b) => b - a);

/** The tip of a branch at that moment, which every job shares. */
export function commitAt(branch: string, daysAgo: number): string {
  return shaOf(branch, commitsOn(branch).filter((committed) => committed >= daysAgo).length);
}

/** PRs that have nothing to do with the story. Their numbers are even, and those of the changes odd. */
export const OTHER_PULLS = moments(103, 1).map((daysAgo) => ({ daysAgo, pull: 1430 - 2 * Math.round(2 * daysAgo) }));
