import { expect, test } from "vitest";
import { getJson } from "../support/api";
import { startServer } from "../support/cli";
import { idOf, lifeFixture, triageLink } from "../support/life-fixture";

const [LEADER, QUORUM] = ["etcd lost its leader", "etcd has no quorum among three members"];
const [DISK, DNS, IMAGE] = ["the disk is full", "the name does not resolve", "the image is missing"];

test("errors that one issue links share a row of the board, which says who has an open issue", async () => {
  const { addRuns, addIssue, askGitHub } = await lifeFixture();
  // The more often an error fails, the more it costs.
  for (const [index, error] of [LEADER, DISK, QUORUM, DNS, IMAGE].entries())
    await addRuns("p".repeat(4 + index) + "f".repeat(6 - index), { from: 89, error, job: `ci-${index}` });
  addIssue(1, triageLink({ text: "etcd" }), { assignees: ["ann", "bob"] });
  addIssue(2, triageLink({ text: "disk is full" }));
  await askGitHub();
  expect((await getJson(`/errors/${idOf(QUORUM)}`)).issues).toMatchObject([{ number: 1, assignees: ["ann", "bob"] }]);

  const page = await (await fetch(await startServer())).text();
  const [list] = /<ul[^>]*aria-label="Errors".*?<\/ul>/s.exec(page);
  const rows = list.match(/<li.*?<\/li>/gs).map((row) => row.replace(/<!--.*?-->/g, "").replace(/(<.*?>|\s)+/g, " "));
  expect(rows).toEqual([
    expect.stringMatching(`${LEADER}.* Same issue: ${QUORUM} , in 4 runs .*#1 ann \\+1 $`),
    expect.stringMatching(`${DISK}.*#2 $`),
    expect.stringContaining(DNS),
    expect.stringContaining(IMAGE),
  ]);
  expect(list).toContain('title="Assigned to ann, bob"');
});
