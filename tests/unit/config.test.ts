import { writeFileSync } from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { loadConfig } from "@/lib/config";
import { parseConfig } from "@/lib/config/parse";
import { temporaryFolder } from "../support/database";

const parse = (yaml) => parseConfig(yaml, "my.yaml");
/** A change whose added lines start on line 5. */
const change = (...lines) =>
  ["changes:", "  - repo: acme/widget", "    pull: 7", "    jobs: [e2e]", ...lines.map((line) => `    ${line}`)].join(
    "\n",
  );

function fileWith(content) {
  const file = path.join(temporaryFolder(), "flakeproof.yaml");
  writeFileSync(file, content);
  vi.stubEnv("FLAKEPROOF_CONFIG", file);
  return file;
}
afterEach(() => vi.unstubAllEnvs());

describe("a mistake gives its line, its key and the likely fix", () => {
  test.each([
    ["a misspelt list", "\nsorces: []", 2, "sorces", 'Did you mean "sources"?'],
    ["a key in the wrong case", change("mergedat: 2026-06-18"), 5, "changes[0].mergedat", 'Did you mean "mergedAt"?'],
    ["a key like no other", change("colour: red"), 5, "changes[0].colour", "The keys here are id, title"],
    ["a key of a claim", change("claims:", "  - { job: a, rate: 1, nte: b }"), 6, "claims[0].nte", '"note"'],
    ["no url", "sources:\n  - url: a\n  - jobs: [b]", 3, "sources[1].url", "is missing: add it"],
    ["no dash", "sources:\n  url: gs://ci", 1, "sources", "start each entry with a dash"],
    ["a bare address", "sources:\n  - gs://ci", 2, "sources[0]", "key: value"],
    ["a day-first date", change("mergedAt: 01/02/2026"), 5, "changes[0].mergedAt", "year first"],
    ["30 February", change("mergedAt: 2026-02-30"), 5, "changes[0].mergedAt", "2026-06-18"],
    ["a rate of 20", change("claims: [{ job: a, rate: 20 }]"), 5, "claims[0].rate", "such as 20%"],
    ["a branch as the commit", change("commit: main"), 5, "changes[0].commit", "SHA"],
    ["a PR with its #", change().replace("7", "#7"), 3, "pull", "Write the digits alone"],
    ["a repo with no org", change().replace("acme/", ""), 2, "changes[0].repo", "org/repo"],
    ["no jobs in the list", change().replace("e2e", ""), 4, "changes[0].jobs", "at least one job"],
    ["curly quotes", change().replace("e2e", "“e2e”"), 4, "changes[0].jobs[0]", "straight"],
    ["a bare glob", change().replace("e2e", "*-e2e"), 4, "*-e2e", "quotes"],
    ["a colon in a title", change("title: Fix: wait longer"), 5, "title", "quotes"],
    ["a key given twice", change("pull: 8"), 5, "pull", "Remove one"],
    [
      "an ID used twice",
      `${change("id: a")}\n  - { id: a, mergedAt: 2026-06-18, jobs: b }`,
      6,
      "changes[1].id",
      "rename",
    ],
    ["an age with no unit", "since: 30", 1, "since", "30d"],
    ["a host with no scheme", "publicUrl: flakes.example.org", 1, "publicUrl", "https://"],
    ["a retention of 0", "retentionDays: 0", 1, "retentionDays", "from 1"],
    ["a Markdown fence", "```yaml\nsince: 30d\n```", 1, "```", "Remove"],
    ["a tab", "sources:\n\t- url: a", 2, "url", "Indent with spaces"],
    ["a source's jobs left blank", "sources:\n  - url: gs://ci\n    jobs:\n", 3, "jobs", "remove the key"],
    ["a title cut short by #", change("title: Revert #6329"), 5, "title", "quotes"],
    ["an error cut short by #", change("error: pod #3 is not ready"), 5, "error", "quotes"],
  ])("%s", (_, yaml, line, key, fix) => {
    for (const part of [`my.yaml, line ${line}: `, key, fix])
      expect(() => parse(yaml)).toThrow(
        expect.objectContaining({ code: "bad-config", message: expect.stringContaining(part) }),
      );
  });

  test("and all are given at once", () => {
    expect(() => parse("since: soon\ntarget: high")).toThrow(/line 1: since .*\n.*line 2: target /);
  });
});

describe("a value is read as it was meant", () => {
  test.each([
    ["branch: 1.20", { branch: "1.20" }],
    ["commit: 1234e56", { commit: "1234e56" }],
    ["commit: 0012345678901234567890", { commit: "0012345678901234567890" }],
    ["mergedAt: 2026-06-18 03:04:46 +02:00", { mergedAt: Date.UTC(2026, 5, 18, 1, 4, 46) }],
    ["claims: [{ job: a, rate: 20% }]", { claims: [{ job: "a", rate: 0.2 }] }],
    ['title: "Revert #6329"', { title: "Revert #6329" }],
    ["title: Wait longer # 2 tries so far", { title: "Wait longer" }],
    ["title:", { title: "acme/widget#7" }],
  ])("%s", (line, expected) => expect(parse(change(line)).changes[0]).toMatchObject(expected));

  test.each(["", "# nothing yet\n", "sources:\nchanges:\n", "---\n"])("%j has no sources and no changes", (yaml) => {
    expect(parse(yaml)).toMatchObject({ sources: [], changes: [], target: 0.9 });
  });

  const TEXT = change("title: Café");
  test.each([
    ["CRLF and a byte-order mark", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
    ["UTF-16, as PowerShell writes it", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["no-break spaces from a web page", TEXT.replaceAll(" ", "\u00a0")],
    ["CR alone", TEXT.replaceAll("\n", "\r")],
    ["document markers", `---\n${TEXT}\n...\n`],
  ])("in a file with %s", (_, content) => {
    fileWith(content);
    expect(loadConfig().changes).toMatchObject([{ title: "Café", pull: 7, jobs: ["e2e"] }]);
  });
});

describe("the config in force", () => {
  test("with no file, follows CAPZ and the HA change", () => {
    expect(loadConfig()).toMatchObject({
      sources: [{ url: "gs://kubernetes-ci-logs", deck: "https://prow.k8s.io" }],
      changes: [
        {
          id: "ha-management-cluster",
          pull: 6329,
          mergedAt: Date.UTC(2026, 5, 18, 1, 4, 46),
          commit: "08fefff581b9f5324f63c65bfcda32afddff6272",
          error: "not ready after 5m0s",
          claims: [{ rate: 0.2 }],
          baselines: [{ passed: 9, failed: 5, withError: 5 }],
        },
      ],
    });
  });

  test("finds a directory from the file's own folder", () => {
    const file = fileWith("sources: [{ url: ./bucket }]");
    expect(loadConfig().sources[0].url).toBe(path.join(path.dirname(file), "bucket"));
  });

  test("is not the built-in one when the named file is missing", () => {
    vi.stubEnv("FLAKEPROOF_CONFIG", path.join(temporaryFolder(), "typo.yaml"));
    expect(loadConfig).toThrow(/typo\.yaml is not a file/);
  });
});
