import { expect, test } from "vitest";
import { GET } from "@/app/api/v1/errors/[id]/route";
import { newIssueLink } from "@/lib/render/markdown/issue-draft";
import { lifeInWords } from "@/lib/render/words/life-words";
import { formatDate } from "@/lib/base/format";
import { getError, listErrors } from "@/lib/reports/failure/errors";
import { NO_TRACE } from "@/lib/domain/pull/blame";
import { callApi } from "../support/api";
import { sha } from "../support/github-stand-in";
import { day, idOf, lifeFixture, REPO, triageLink } from "../support/life-fixture";
import { storeRuns } from "../support/stored-runs";
import { runs } from "../support/stories";

const error = "etcd lost its leader during the upgrade";
const id = idOf(error);
const dateOf = (number) => formatDate(day(number));

const draftOf = (found, repo, kind, logs = []) =>
  Object.fromEntries(
    new URL(
      newIssueLink(`https://github.example/${repo}/issues/new`, {
        error: found,
        kind,
        repo,
        logs,
        base: "https://flakes.example",
      }),
    ).searchParams,
  );

test("an error is first seen in all stored runs, whatever the dates and the job", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("pf", { from: 10, error, job: "ci-old" });
  await addRuns("fpf", { from: 90, error });
  const query = { from: Date.parse(day(91)), job: "ci-e2e-main" };
  const found = await getError(context(), { id, ...query });
  for (const report of [found, (await listErrors(context(), { ...query, limit: 1 })).items[0]])
    expect(report).toMatchObject({
      firstSeen: day(92),
      firstSeenEver: day(11),
      trend: { days: [...Array(27).fill(0), 1, 0, 1] },
    });
  expect(draftOf(found, REPO, "flaking").body).toContain(`First seen on ${dateOf(11)}.`);
});

test("the copy of a page of each job's last 30 days has its figures, and its link keeps them", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("fff", { from: 10, error });
  await addRuns("fpf", { from: 60, error });
  await addRuns("ff", { from: 1, error, job: "ci-old" });
  const copy = async (query) =>
    (
      await GET(
        new Request(`http://localhost/?${query}&format=markdown&links=here`, { headers: { host: "dash.example" } }),
        { params: Promise.resolve({ id }) },
      )
    ).text();
  expect(await getError(context(), { id, recent: "all" })).toMatchObject({ failedRuns: 4 });
  const copied = await copy(`recent=all&asOf=${day(70)}`);
  expect(copied).toContain("It cost 4 failed runs");
  await addRuns("f", { from: 99, error });
  expect(await copy(/\/errors\/\w+\?([^)]+)/.exec(copied)[1])).toBe(copied);
});

test("the CSV of an error's runs stops at asOf", async () => {
  const { addRuns } = await lifeFixture();
  await addRuns("fff", { from: 10, error });
  await addRuns("fpf", { from: 60, error });
  await addRuns("f", { from: 99, error });
  const rows = async (query) =>
    (await (await callApi(`/errors/${id}/runs?format=csv&${query}`)).text()).trim().split("\n").length - 1;
  expect(await rows("")).toBe(6);
  expect(await rows(`asOf=${day(70)}`)).toBe(5);
  expect(await rows(`asOf=${day(70)}&recent=all`)).toBe(2);
});

test.each([
  { name: "has failed every run since it came", runs: "ppppff", isFailing: true },
  { name: "has failed once", runs: "pppppf", isFailing: false },
  { name: "has passed since", runs: "ppfffp", isFailing: false },
  { name: "fails every other run, and now three", runs: "pfpfpfpfpfff", isFailing: false },
  { name: "was rare, and now fails every run", runs: "pfppppppppppffff", isFailing: true },
  { name: "fails one PR again and again", runs: "fff", more: { type: "presubmit", pull: 7 }, isFailing: false },
])("an error that $name is failing: $isFailing", async ({ runs, more, isFailing }) => {
  const { addRuns, context } = await lifeFixture();
  await addRuns(runs, { from: 80, error, ...more });
  expect((await getError(context(), { id })).failingIn).toEqual(isFailing ? ["ci-e2e-main"] : []);
});

test("an error is not failing a job that now passes without its test", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("ppfff", { from: 80, error });
  await addRuns("p", { from: 85, test: "another test" });
  expect(await getError(context(), { id })).toMatchObject({ state: "new", failingIn: [] });
});

test("a draft fits its repo's template", async () => {
  const { addRuns, context } = await lifeFixture();
  await addRuns("pfpf", { from: 80, error });
  const found = await getError(context(), { id });
  const FIELDS = ["title", "template", "jobs", "tests", "since", "reason", "additional"];

  const kubernetes = draftOf(found, "kubernetes/kubernetes", "flaking");
  expect([kubernetes.template, Object.keys(kubernetes)]).toEqual(["flaking-test.yaml", FIELDS]);
  expect(kubernetes.jobs).toBe("- ci-e2e-main: 2 of 4 runs");
  expect(draftOf(found, "kubernetes-sigs/cluster-api", "failing")).toMatchObject({
    ...{ template: "failing_test.yaml", templateLabel: "/kind failing-test" },
    additional: expect.stringContaining(`https://flakes.example/errors/${id}`),
  });

  const [flaky, failing] = ["flaking", "failing"].map((kind) =>
    draftOf(found, "kubernetes-sigs/cluster-api-provider-azure", kind),
  );
  expect([flaky.template, failing.template]).toEqual(["flaky_test.md", "failing_test.md"]);
  expect(flaky.body.match(/^\*\*.*\*\*$|^\/.*/gm)).toEqual([
    "**Which jobs are flaky:**",
    "**Which tests are flaky:**",
    "**Testgrid link:**",
    "**Reason for failure (if possible):**",
    "**Anything else we need to know:**",
    "/kind flake",
  ]);
  expect(failing.body).toContain("**Since when has it been failing:**");

  expect(draftOf(found, REPO, "failing").body).not.toMatch(/^\/|flak(y|ing)/m);
  expect(draftOf(found, REPO, "failing", ["https://prow.example/view/gs/logs/1"]).body).toMatch(
    /^\/kind failing-test$/m,
  );
});

test.each(["", "\n<!-- unclosed", "\n```", "長".repeat(5000)])(
  "a draft that is filed is linked to its error (%#)",
  async (more) => {
    const { addRuns, addIssue, askGitHub, context } = await lifeFixture();
    await addRuns("pf", { from: 10, error: error + more });
    const [{ id }] = (await listErrors(context(), { limit: 1 })).items;
    addIssue(1, draftOf(await getError(context(), { id }), REPO, "flaking").body);
    await askGitHub();
    expect((await getError(context(), { id })).issues).toMatchObject([{ number: 1, match: "linked", reason: "page" }]);
  },
);

test("one sentence says where an error stands", async () => {
  const { github, addRuns, addIssue, askGitHub, context } = await lifeFixture();
  const sentence = async () => (await askGitHub(), lifeInWords(await getError(context(), { id })).summary);
  await addRuns("pfffff", { from: 80, error });
  expect(await sentence()).toBe(
    `New: it began on ${dateOf(81)}, and has failed each of the latest runs of ci-e2e-main.`,
  );
  addIssue(1, triageLink({ text: "its leader" }), { openedAt: day(84), closedAt: day(85.5) });
  github.pulls.set(2, { body: "Fixes #1", openedAt: day(85), mergedAt: day(85.5), mergeCommit: sha("fix") });
  expect(await sentence()).toMatch(/^Fix merged: #2 is not yet shown to work\b.* nothing has run with it\.$/);
  await addRuns("pppppp", { from: 86 });
  expect(await sentence()).toBe("Gone: it was in 5 of 6 runs without #2, and 0 of 6 with it.");
  await addRuns("f", { from: 92, error });
  expect(await sentence()).toBe(`Came back: #2 held until it was seen again on ${dateOf(92)}.`);
});

test("a new error is not said to have begun where no earlier run reached its test", async () => {
  await lifeFixture();
  await storeRuns(runs(-9, "SSSEE", { error }));
  const summary = await (await callApi(`/errors/${id}?format=markdown`)).text();
  expect(summary).toContain("**New**: it was first seen on");
});

test("failures that nothing explains have no state in Markdown, as on their page", async () => {
  await lifeFixture();
  await storeRuns([...runs(-9, "PPP"), ...runs(-6, "PP", { result: "failed", failureText: "", tests: {} })]);
  const summary = await (await callApi(`/errors/${NO_TRACE}?format=markdown`)).text();
  expect(summary).toContain("need have no cause in common");
  expect(summary).not.toMatch(/New|Active/);
});
