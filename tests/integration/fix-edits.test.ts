import { describe, expect, test } from "vitest";
import { getJson } from "../support/api";
import { HALF, story } from "../support/fix-story";
import { storeRuns } from "../support/stored-runs";
import { idOf, iso, runs } from "../support/stories";

describe("an error whose fix merges with an edit", () => {
  const atLine = (line) =>
    `[FAILED] Expected\n    <bool>: false\nto be true\nIn [It] at: /src/e2e/upgrade.go:${line} @ 06/08/26`;
  const edited = [...runs(-60, HALF, { error: atLine(40) }), ...runs(-30, HALF, { error: atLine(47) })];
  const options = { words: "e2e/upgrade.go" };

  test("is the same error a few lines further down", async () => {
    expect(idOf(atLine(40))).not.toBe(idOf(atLine(47)));
    const { overall, error } = await story(-30.5, edited, options);
    expect(overall).toMatchObject({ answer: "still-happening", after: { hits: 15, runs: 30 } });
    expect(error).toMatchObject({ id: idOf(atLine(40)), state: "persists" });
    expect((await getJson("/errors")).items).toHaveLength(1);
  });

  test("is two errors again once the old line is seen beside the new", async () => {
    await story(-30.5, edited, options);
    await storeRuns(runs(-0.5, "E", { error: atLine(40) }));
    const { items } = await getJson("/errors?from=" + iso(-70));
    expect(items.map(({ id }) => id).sort()).toEqual([idOf(atLine(40)), idOf(atLine(47))].sort());
  });

  test("follows a renamed test", async () => {
    const named = (name, day) =>
      runs(day, HALF).map((run) => ({
        ...run,
        tests: run.tests.map((one) => (one.name === "upgrades" ? { ...one, name, identity: name } : one)),
      }));
    const stored = [
      ...named("upgrades the old cluster quickly", -60),
      ...named("upgrades the old cluster safely", -30),
    ];
    expect((await story(-30.5, stored)).overall).toMatchObject({ answer: "still-happening", after: { hits: 15 } });
  });
});
