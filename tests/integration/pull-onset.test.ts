import { expect, test } from "vitest";
import { pullAsMarkdown } from "@/lib/render/markdown/pull-comment";
import { currentContext } from "@/lib/config/context";
import { reportPull } from "@/lib/reports/pull/pull";
import { sha } from "../support/github-stand-in";
import { day, lifeFixture, REPO } from "../support/life-fixture";
import { runAt, storeRuns } from "../support/stored-runs";

test("a PR that meets what another broke is told whose it is, in words that leave no mention there", async () => {
  const { github, askGitHub } = await lifeFixture({});
  const commits = [
    [0, "Begin"],
    [91.1, "Merge pull request #1 from someone/topic\n\nTidy"],
    [94.9, "Merge pull request #123 from someone/topic\n\nRework the operator"],
  ];
  commits.forEach(([on, message], index) =>
    github.addCommit(sha(`c${index}`), index > 0 ? sha(`c${index - 1}`) : null, { at: Date.parse(day(on)), message }),
  );
  const run = (job, on, hasFailed, more = {}) =>
    runAt(job, on, {
      ...{ at: Date.parse(day(on)), repo: REPO, branch: "main", origin: "import", synthetic: false },
      commit: sha(`c${commits.findLastIndex(([landed]) => landed <= on)}`),
      ...{ tests: { upgrades: hasFailed ? "the operator is not ready" : null }, ...more },
    });
  await storeRuns([
    ...Array.from({ length: 28 }, (_, index) => run("ci-main", 90 + index / 4, index >= 20)),
    run("pull-e2e", 94.85, true, { pull: 123, head: sha("head 123") }),
    run("pull-e2e", 96.6, true, { pull: 200, head: sha("head 200") }),
  ]);
  github.pulls.set(123, { head: sha("head 123"), mergedAt: day(94.9) });
  await askGitHub();
  const ask = (pull) => reportPull(currentContext(), { repo: REPO, pull });

  const report = await ask(200);
  expect(report.jobs[0].results[0].run.diagnosis).toMatchObject({
    cause: "broken-for-everyone",
    evidence: expect.stringContaining("It was likely broken on main by #123, not by you."),
    errors: [{ onset: { kind: "pull", pull: 123 } }],
  });
  const comment = pullAsMarkdown(currentContext(), report, undefined);
  expect(comment).toContain("not by you");
  expect(comment).not.toMatch(/#123|Rework/);
  expect(JSON.stringify((await ask(123)).jobs)).not.toContain("not by you");
});
