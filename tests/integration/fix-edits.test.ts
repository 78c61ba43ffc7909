import { describe, expect, test } from "vitest";
import { getJson } from "../support/api";
import { HALF, story } from "../support/fix-story";
import { lifeFixture, triageLink } from "../support/life-fixture";
import { storeRuns } from "../support/stored-runs";
import { idOf, iso, REPO, runs } from "../support/stories";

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

  test("stays apart from an assertion of its test that wants another value", async () => {
    const assertion = (line, got, want) => ({ error: `cart_test.go:${line}: got ${got}, want ${want}` });
    await lifeFixture();
    await storeRuns([
      ...runs(-9, "E", assertion(4, 0, 1)),
      ...runs(-6, "E", assertion(9, 1, 0)),
      ...runs(-3, "E", assertion(12, 2, 0)),
    ]);
    const { items } = await getJson("/errors");
    expect(items.map(({ title, runs }) => [/:(\d+)\)/.exec(title)[1], runs])).toEqual([
      ["9", 2],
      ["4", 1],
    ]);
  });

  test("keeps its issue when older runs give it another ID", async () => {
    const { addRuns, addIssue, askGitHub } = await lifeFixture({ token: "personal", issues: [REPO] });
    await addRuns("fpfpf", { from: 15, error: atLine(47) });
    addIssue(1, triageLink({ text: "e2e/upgrade.go:47" }));
    await askGitHub();
    await addRuns("f", { from: 0, error: atLine(40) });
    await askGitHub();
    expect(await getJson(`/errors/${idOf(atLine(47))}`)).toMatchObject({
      id: idOf(atLine(40)),
      issues: [{ number: 1 }],
    });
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
