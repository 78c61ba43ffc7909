import { expect, test } from "vitest";
import { lookForNews } from "@/ingest/notify/look";
import { findNewestNotices } from "@/lib/db/notices";
import { getJson } from "../support/api";
import { sha } from "../support/github-stand-in";
import { day, idOf, lifeFixture, triageLink } from "../support/life-fixture";

const error = "etcd lost its leader during the upgrade";
const id = idOf(error);
const release = { branch: "release-1", error };

/** An error on two branches, whose fix merged and worked on main alone. */
async function fixedOnMain() {
  const fixture = await lifeFixture();
  const { addRuns, addIssue, github } = fixture;
  await addRuns("ppppffffffpppppppp", { from: 10, error });
  await addRuns("ppppfffffffpffpffp", { from: 10, ...release });
  addIssue(1, triageLink({ text: "lost its leader" }), { openedAt: day(18) });
  github.pulls.set(2, { body: "Fixes #1", openedAt: day(19), mergedAt: day(19.5), mergeCommit: sha("fix") });
  await fixture.askGitHub();
  return fixture;
}

test("an error that is gone from main is open on a branch that lacks the fix, though its latest run passed", async () => {
  await fixedOnMain();
  expect((await getJson("/branches/main")).errors).toEqual([]);
  expect(await getJson("/branches/release-1")).toMatchObject({
    errors: [{ id, state: "needs-backport" }],
    summary: "The one job on release-1 passed its latest run. 1 error is open.",
  });
});

test("a later fix takes over from one that did not hold, unless it is for another branch", async () => {
  const { github, addRuns, askGitHub } = await fixedOnMain();
  const merge = (number, base, at) =>
    github.pulls.set(number, { base, body: "Fixes #1", openedAt: day(at), mergedAt: day(at), mergeCommit: sha(at) });
  merge(3, "release-1", 27.5);
  await addRuns("pppppppppp", { from: 28, ...release });
  await addRuns("ppppppffff", { from: 28, error });
  await askGitHub();
  expect(await getJson(`/errors/${id}`)).toMatchObject({ state: "returned", fix: { pull: 2 } });

  merge(4, "main", 37.5);
  await addRuns("pp", { from: 38 });
  await askGitHub();
  expect(await getJson(`/errors/${id}`)).toMatchObject({ state: "verifying", fix: { pull: 4 } });
  await addRuns("p".repeat(34), { from: 40 });
  expect(await getJson(`/errors/${id}`)).toMatchObject({ state: "gone", fix: { pull: 4 } });
});

test("an error comes back once, though a PR for it is opened and abandoned", async () => {
  const { github, addRuns, askGitHub, context } = await fixedOnMain();
  const look = () => askGitHub().then(() => lookForNews(context(), false));
  await look();
  await addRuns("f", { from: 28, error });
  await look();
  github.pulls.set(3, { body: "Fixes #1", openedAt: day(28.5) });
  await look();
  await addRuns("f", { from: 29, error });
  github.pulls.get(3).closedAt = day(29.5);
  await look();
  expect((await findNewestNotices(10)).map(({ news }) => news.kind).sort()).toEqual(["failing", "returned"]);
});
