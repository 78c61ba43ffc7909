import { expect } from "vitest";
import { getJson } from "./api";
import { lifeFixture, triageLink } from "./life-fixture";
import { storeRuns } from "./stored-runs";
import { ERROR, idOf, iso, REPO } from "./stories";

/** 30 runs, of which half have the error. */
export const HALF = "EP".repeat(15);
export const FIX = "acme-widget-2";

/** Stores the runs, with an issue for the error and a PR that closed it on day `mergedOn`. */
export async function story(mergedOn, stored, { words = "operator is not ready", pulls = {} } = {}) {
  const { github, addIssue, askGitHub } = await lifeFixture({ token: "personal", issues: [REPO] });
  await storeRuns(stored);
  addIssue(1, triageLink({ text: words }), { openedAt: iso(mergedOn - 3), closedAt: iso(mergedOn) });
  const merged = (day) => ({ body: "Fixes #1", openedAt: iso(day - 1), mergedAt: iso(day) });
  github.pulls.set(2, { title: "Wait for the operator", ...merged(mergedOn) });
  for (const [number, { day, ...pull }] of Object.entries(pulls))
    github.pulls.set(Number(number), { title: "Wait longer", ...merged(day), ...pull });
  expect((await askGitHub()).warnings).toEqual([]);
  const [{ overall, errorId, comparisons }, board] = [await getJson(`/changes/${FIX}`), await getJson("/board")];
  return { overall, comparisons, board, error: await getJson(`/errors/${errorId ?? idOf(ERROR)}`) };
}
