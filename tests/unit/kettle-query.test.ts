import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { kettleCommands, stepsOf } from "@/lib/domain/run/kettle-query";

const commandFor = (jobs, more = {}) =>
  kettleCommands({ jobs, from: Date.UTC(2026, 2, 1, 12), to: Date.UTC(2026, 5, 18), ...more });

/** RE2 spells a code point \x{…}, and JavaScript \u{…}. */
const patternsIn = (sql) =>
  [...sql.matchAll(/r"([^"]*)"/g)].map(
    ([, re2]) => new RegExp(re2.replaceAll("\\x{", "\\u{").replaceAll("\\x", "x"), "u"),
  );

it("asks for whole days, and for more than bq's 100 rows", () => {
  expect(commandFor(["a"])).toMatch(/"2026-03-01".*"2026-06-18 23:59:59".*--max_rows=\d{6,}/s);
});

it("starts with a step that bills nothing, and limits the one that does", () => {
  const { estimate, exporting } = stepsOf(commandFor(["a"]));
  expect(estimate.match(/^bq .*/gm)).toEqual([expect.stringContaining("--dry_run")]);
  expect(exporting).toContain("--maximum_bytes_billed=1099511627776 ");
  expect(commandFor(["a"], { maxTib: 0.5 })).toContain("--maximum_bytes_billed=549755813888 ");
});

it("names the column of tests only if they are wanted", () => {
  expect([{}, { withoutTests: true }].map((more) => /\btest\b/.test(commandFor(["a"], more)))).toEqual([true, false]);
});

it.each([
  ["pull-*", "pr:pull-e2e", "x-pull-e2e"],
  ["e2e-4.5", "e2e-4.5", "e2e-405"],
  ["e2e-{aks,gce}-?", "e2e-gce-1", "e2e-aws-1"],
  ["e2e-[!a-c]", "e2e-d", "e2e-b"],
  ["a+b (c)", "a+b (c)", "aab c"],
])("turns %s into a pattern that takes %s but not %s", (glob, taken, left) => {
  const [pattern] = patternsIn(commandFor([glob]));
  expect([pattern.test(taken), pattern.test(left)]).toEqual([true, false]);
});

it
  .skipIf(process.platform === "win32")
  .each(["'; touch out; '", '") OR ("', "$(touch out)`touch out`", "a\ntouch out\\", "{',\"}"])(
  "keeps the job name %j inside the shell's quotes and the SQL's",
  (name) => {
    const cwd = mkdtempSync(path.join(tmpdir(), "flakeproof-test-"));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const dryRun = execFileSync("sh", ["-c", `bq() { printf '%s\\0' "$@"; }\n${commandFor([name])}`], { cwd });
    expect(readdirSync(cwd)).toEqual(["kettle-rows.json"]);
    const words = readFileSync(path.join(cwd, "kettle-rows.json"), "utf8").split("\0").slice(0, -1);
    expect(words).toHaveLength(8);
    expect(String(dryRun).split("\0")).toEqual(["query", "--use_legacy_sql=false", "--dry_run", words[7], ""]);
    expect(words[7]).toMatch(/AND REGEXP_CONTAINS\(job, r"[^"'\n]*\$"\)$/);
  },
);

it("says first which of the jobs Kettle skips, in words that no shell runs", () => {
  const [first] = commandFor(["ci-e2e", "ci-e2e-flaky", "pull-flaky", "ci-flake\n$(x)*"]).split("\n");
  expect(first).toMatch(/^# Kettle skips .* no run of ci-e2e-flaky, ci-flake\?\?\?x\?\*\.$/);
  expect(commandFor(["ci-e2e"])).toMatch(/^KETTLE_QUERY=/);
});
