import { expect, test } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { storeUpload } from "@/ingest/upload/store-upload";
import { loadConfig } from "@/lib/config";
import { currentContext } from "@/lib/config/context";
import { pullSchema } from "@/lib/contracts/pulls";
import { pullAsMarkdown } from "@/lib/render/markdown/pull-comment";
import { reportPull } from "@/lib/reports/pull/pull";
import { sha } from "../support/github-stand-in";
import { junit } from "../support/prow-bucket";
import { hoursAgo, pullFixture, REPO } from "../support/pull-fixture";

const GREEN = "p".repeat(12);
const lookUp = (pull) => followUp({ pulls: [{ repo: REPO, pull }] });

/** The report, with its first job's leading diagnosis and the comment as its reader sees it. */
async function ask(pull, asOf?) {
  const report = pullSchema.parse(await reportPull(currentContext(), { repo: REPO, pull }, asOf));
  const comment = pullAsMarkdown(currentContext(), report, undefined)
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/[\\\u200b]/g, "");
  return { ...report, diagnosis: report.jobs[0].results[0].run.diagnosis, comment, lead: comment.split("\n")[1] };
}

test("an error that three other PRs each cured with a new push is likely this PR's", async () => {
  const { addRun, addOthers, sync } = await pullFixture();
  const error = "generated files are out of date";
  addOthers(GREEN, { ago: 30 });
  for (const pull of [1, 2, 3]) {
    addRun({ pull, ago: 28 - 3 * pull, head: `stale ${pull}`, error });
    addRun({ pull, ago: 27 - 3 * pull });
  }
  addRun({ pull: 7, ago: 5, error });
  await sync();
  expect(await ask(7)).toMatchObject({
    advice: "look",
    diagnosis: { cause: "likely-this-pr", evidence: expect.stringContaining("3 other PRs") },
  });
});

test.each([
  { line: "pkg/scale.go:12:3: undefined: replicas", says: "undefined: replicas" },
  { line: "src/scale.ts(12,3): error TS2304: Cannot find name 'replicas'.", says: "Cannot find name" },
])("a compile error is likely this PR's, and is quoted: $says", async ({ line, says }) => {
  const { addRun, addOthers, sync } = await pullFixture();
  const logOf = (text) => `building\n${text}\nmake: *** [Makefile:40: build] Error 1\n`;
  addOthers(GREEN, { ago: 30 });
  for (const [index, name] of ["spin", "stop", "start"].entries())
    addRun({ pull: index + 1, ago: 20 - index, log: logOf(`pkg/${name}.go:1:1: undefined: ${name}`) });
  addRun({ pull: 7, ago: 5, log: logOf(line) });
  await sync();
  const { diagnosis, comment } = await ask(7);
  expect(diagnosis).toMatchObject({ cause: "likely-this-pr", errors: [{ title: expect.stringContaining(says) }] });
  expect(comment.split("<details>")[0]).toContain(says);
});

test("PRs that fail one job on one day with different errors are no outage", async () => {
  const { addRun, addOthers, sync } = await pullFixture();
  addOthers(GREEN.repeat(3), { ago: 30 });
  const errors = ["the widget does not spin", "a gear is missing", "the lid is stuck", "no oil is left"];
  for (const [index, error] of errors.entries()) addRun({ pull: index + 1, ago: 12 - index, error });
  for (const [index, error] of errors.entries()) addRun({ pull: index + 1, ago: 6 - index, error });
  await sync();
  for (const pull of [1, 2, 3, 4]) {
    expect((await ask(pull, Date.parse(hoursAgo(7)))).diagnosis.cause).toBe("cant-tell");
    expect((await ask(pull)).diagnosis.cause).toBe("likely-this-pr");
  }
});

test("a periodic's 12 failures in a row are an outage from the first ask, until it passes", async () => {
  const { addRun, addOthers, sync } = await pullFixture();
  const error = "the registry is gone";
  addOthers(GREEN, { ago: 40 });
  for (let ago = 30; ago > 10; ago--) addRun({ ago, error: ago <= 22 ? error : undefined });
  for (const ago of [9, 8, 7]) addRun({ pull: 7, ago, error });
  addRun({ ago: 3 });
  await sync();
  for (const ago of [8.5, 7.5, 6.5]) {
    expect(await ask(7, Date.parse(hoursAgo(ago)))).toMatchObject({
      advice: "wait",
      diagnosis: { cause: "broken-for-everyone", evidence: expect.stringContaining("12 runs in a row") },
    });
  }
  expect(await ask(7)).toMatchObject({ advice: "rerun", diagnosis: { cause: "broken-for-everyone" } });
});

test("an outage does not hide an error that was seen nowhere else", async () => {
  const { addRun, addOthers, sync } = await pullFixture();
  addOthers(`${GREEN}ffff`, { ago: 10, error: "the registry is gone" });
  addRun({ pull: 7, ago: 5, failures: { pulls: "the registry is gone", spins: "nil pointer dereference" } });
  await sync();
  const { advice, diagnosis, lead, comment } = await ask(7);
  expect(advice).toBe("look");
  expect(diagnosis.errors).toMatchObject([
    { title: "nil pointer dereference", cause: "cant-tell" },
    { title: "the registry is gone", cause: "broken-for-everyone" },
  ]);
  expect(lead).toMatch(/broken for everyone, and with another error that may be this PR's/);
  expect(comment).toContain("Then wait");
});

test("a test that passed on a retry within a run proves its error a flake, in any job", async () => {
  const { bucket, addRun, sync } = await pullFixture();
  const retried = junit({ scales: "" }).replace("</testcase>", "<flakyFailure>etcd is slow</flakyFailure></testcase>");
  bucket.addRun({ job: "ci-other", at: hoursAgo(20), files: { "artifacts/junit.xml": retried } });
  addRun({ pull: 7, ago: 5, error: "etcd is slow" });
  await sync();
  expect((await ask(7)).diagnosis.cause).toBe("known-flake");
});

test("a matrix's legs are separate results, and each is cleared only by its own rerun", async () => {
  await pullFixture();
  let builds = 0;
  function upload(os, error, head = "first") {
    const startedAt = Date.parse(hoursAgo(20 - ++builds));
    const run = { job: "test", build: `${builds}`, repo: REPO, pull: 7, head: sha(head), label: { os }, startedAt };
    const files = [{ name: "junit.xml", content: Buffer.from(junit({ spins: error })) }];
    return storeUpload(
      { ...run, finishedAt: startedAt + 1000, result: error ? "failed" : "passed" },
      files,
      loadConfig(),
    );
  }
  await upload("linux", "the widget does not spin");
  await upload("mac");
  const red = await ask(7);
  expect(red).toMatchObject({ advice: "rerun", diagnosis: { cause: "cant-tell" } });
  expect(red.comment).toContain("os=linux");

  await upload("mac", undefined, "second");
  expect(await ask(7)).toMatchObject({ advice: "wait" });
  await upload("linux", undefined, "second");
  expect(await ask(7)).toMatchObject({ headline: "All green" });
});

test("the newest revision is GitHub's head, whatever ran last", async () => {
  const { github, addRun, sync } = await pullFixture();
  addRun({ pull: 7, ago: 9, head: "old", error: "a gear is missing" });
  addRun({ pull: 7, ago: 8, head: "new", error: "the lid is stuck" });
  addRun({ pull: 7, ago: 7, head: "old" });
  await sync();
  const red = { head: sha("new"), advice: "rerun", diagnosis: { errors: [{ title: "the lid is stuck" }] } };
  expect(await ask(7)).toMatchObject(red);

  const askAfterPush = async (head) => (github.pulls.set(7, { head: sha(head) }), await lookUp(7), ask(7));
  expect(await askAfterPush("new")).toMatchObject(red);
  expect(await askAfterPush("old")).toMatchObject({ headline: "All green" });
  expect(await askAfterPush("not yet run")).toMatchObject({
    summary: "Wait: 1 required job yet to run on the newest revision.",
  });
  expect(await ask(7, Date.parse(hoursAgo(6)))).toMatchObject(red);
});

async function brokenByItsAuthor() {
  const fixture = await pullFixture({ comments: [REPO] });
  fixture.github.pulls.set(7, { head: sha("head of 7") });
  fixture.addOthers(GREEN.repeat(3), { ago: 10 });
  for (const ago of [5, 4, 3, 2]) fixture.addRun({ pull: 7, ago, error: "the widget does not spin" });
  await fixture.sync();
  await followUp();
  return fixture;
}

test("a red PR that fixes nothing leads with whose failure it is, and one thing to do", async () => {
  await brokenByItsAuthor();
  const { change, leadsWithVerdict, lead, comment } = await ask(7);
  expect([change.comparisons[0].verdict, leadsWithVerdict]).toEqual(["regressed", false]);
  expect(lead).toBe("**Look at your change**: 1 required job likely failed because of this PR.");
  expect(comment).not.toMatch(/Regressed|\/test |rerun/i);
});

test.each([
  { state: "closed", facts: { closed: true } },
  { state: "merged", facts: { mergedAt: hoursAgo(1) } },
])("once a PR is $state, its comment and its report ask for nothing", async ({ state, facts }) => {
  const { github } = await brokenByItsAuthor();
  expect(github.comments[0].body).toContain("Look at your change");
  Object.assign(github.pulls.get(7), facts);
  await lookUp(7);
  const { summary, jobs } = await ask(7, Date.now());
  expect(summary).toContain(`Nothing to do: it is ${state}`);
  expect(jobs.map(({ results }) => results[0].advice)).toEqual(["none"]);
  expect(github.comments[0].body).toContain(`**Nothing to do**: it is ${state}`);
  expect(github.comments[0].body).not.toContain("Look at your change");
  await followUp();
  expect(github.writes()).toEqual(["POST", "PATCH"]);
});

test("a fix leads with its one verdict, its pasted link keeps it, and a failure leaves one piece of advice", async () => {
  const { addRun, addOthers, sync } = await pullFixture({ changes: [{ repo: REPO, pull: 7, jobs: "pull-e2e" }] });
  addOthers("ffffp".repeat(10), { ago: 10 });
  for (const ago of [6, 5]) addRun({ pull: 7, ago });
  await sync();
  const copied = await ask(7, Date.now());
  expect(copied.lead).toMatch(/^\*\*Too early to tell\*\*: 40 of 50 runs failed before and 0 of 2 after/);
  expect(copied.comment).toContain("**Next:** Rerun the job on the PR. <code>/test pull-e2e</code>");
  const pasted = pullAsMarkdown(currentContext(), copied, "https://flakeproof.example");
  const { asOf, frozen } = Object.fromEntries(new URL(/\((https:\S+\/pulls\/[^)]+)\)/.exec(pasted)[1]).searchParams);

  addRun({ pull: 7, ago: 4 });
  addRun({ pull: 7, ago: 3, job: "pull-build", log: "pkg/scale.go:12:3: undefined: replicas\n" });
  await sync();
  const then = await reportPull(currentContext(), { repo: REPO, pull: 7 }, Date.parse(asOf), frozen);
  expect(then.change.overall.after).toEqual({ hits: 0, runs: 2, unreached: 0 });
  const { lead, comment } = await ask(7);
  expect(lead).toContain("**Better**");
  expect(comment).toContain("Look at your change");
  expect(comment).not.toContain("**Next:**");
});
