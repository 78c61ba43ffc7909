import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { loadConfig } from "@/lib/config";
import { configForChild } from "@/lib/config/load";
import { getJson } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, temporaryFolder } from "../support/database";

const GOOD = "changes:\n  - { id: fix, mergedAt: 2026-03-02, jobs: [e2e] }\n";
let file;

beforeEach(async () => {
  await freshDatabase();
  vi.spyOn(console, "warn").mockImplementation(() => {});
  vi.stubEnv("FLAKEPROOF_CONFIG", (file = path.join(temporaryFolder(), "flakeproof.yaml")));
  writeFileSync(file, GOOD);
  loadConfig();
});

test.each([
  ["a mistyped key", () => writeFileSync(file, `${GOOD}sorces: []\n`), /^flakeproof.yaml, line 3: sorces is not a/],
  ["an open quote", () => writeFileSync(file, 'since: "30d'), /^flakeproof.yaml, line 1: /],
  ["its removal", () => rmSync(file), /^The config flakeproof.yaml is not a file/],
])("after %s, the last good config stays until the file is mended", async (_, spoil, said) => {
  spoil();
  expect((await getJson("/changes")).items).toMatchObject([{ id: "fix" }]);
  expect((await getJson("/health")).configError).toMatch(said);

  writeFileSync(file, GOOD.replace("fix", "mended"));
  expect((await getJson("/changes")).items).toMatchObject([{ id: "mended" }]);
  expect((await getJson("/health")).configError).toBeNull();
});

test("a child process starts with the last good config, and any other command is refused", async () => {
  writeFileSync(file, "sorces: []\n");
  expect(await flakeproof(["digest"])).toMatchObject({ status: 2, stderr: expect.stringContaining(`${file}, line 1`) });
  expect(await flakeproof(["digest"], { env: configForChild() })).toMatchObject({ status: 0 });
});
