import { marked } from "marked";
import { expect, test, vi } from "vitest";
import { GET } from "@/app/api/v1/pulls/[org]/[repo]/[number]/route";
import { followUp } from "@/ingest/github/follow-up";
import { writeTransaction } from "@/lib/db/client";
import { writeSetting } from "@/lib/db/settings";
import { flakeproof } from "../support/cli";
import { sha } from "../support/github-stand-in";
import { hoursAgo, pullFixture, redPull, REPO } from "../support/pull-fixture";

const signedIn = () => ({ env: { GITHUB_TOKEN: process.env.GITHUB_TOKEN } });
const comment = (...args) => flakeproof(["comment", ...args], signedIn());

test.each([
  { token: "personal", login: "ci-robot" },
  { token: "app", login: "flakeproof-app[bot]" },
])("with a $token token, one comment among 150 is posted, left, edited and posted again", async ({ token, login }) => {
  const { github, addRun, sync } = await redPull({ token });
  const { stdout: body } = await comment(`${REPO}#7`, "--dry-run");
  for (let index = 0; index < 150; index++) github.addComment(7, "someone", index === 3 ? body : "/retest");
  const ours = () => github.comments.filter(({ user }) => user.login === login);

  expect(await comment(`${REPO}#7`)).toMatchObject({ status: 0, stdout: expect.stringContaining("Posted") });
  github.comments.unshift(github.addComment(7, "other-app[bot]", body));
  await comment(`https://github.com/${REPO}/pull/7`);
  expect(github.writes()).toEqual(["POST"]);
  expect(ours()[0].body).toBe(body.trimEnd());
  expect(body).toContain("**Rerun**: 1 required job hit a known flake.");

  addRun({ pull: 7, ago: 4 });
  await sync();
  await comment(`${REPO}#7`);
  expect(github.writes()).toEqual(["POST", "PATCH"]);
  expect(ours().map((one) => one.body)).toEqual([expect.stringContaining("**All green**")]);

  github.comments.splice(github.comments.indexOf(ours()[0]), 1);
  expect((await comment(`${REPO}#7`)).stdout).toContain("nothing to say");
  github.pulls.set(7, { head: sha("next") });
  addRun({ pull: 7, ago: 3, head: "next", error: "etcd lost its leader" });
  await sync();
  await comment(`${REPO}#7`);
  expect(github.writes()).toEqual(["POST", "PATCH", "POST"]);
  expect(github.comments.filter((one) => one.body === body)).toHaveLength(3);
});

test("a secondary rate limit is waited out", async () => {
  const { github } = await redPull();
  const message = "You have exceeded a secondary rate limit.";
  github.faults.push({
    when: ({ method }) => method === "POST",
    status: 403,
    message,
    headers: { "retry-after": "4" },
  });
  expect((await comment(`${REPO}#7`)).status).toBe(0);
  const [refused, taken] = github.requests.filter(({ method }) => method === "POST");
  expect(taken.at - refused.at).toBeGreaterThan(3990);
  expect(github.comments).toHaveLength(1);
});

test.each([
  { name: "no token", token: "", args: [`${REPO}#7`], status: 2, says: "Set GITHUB_TOKEN" },
  { name: "a wrong token", token: "expired", args: [`${REPO}#7`], status: 1, says: "Bad credentials" },
  { name: "no PR", token: "personal", args: ["7"], status: 2, says: "org/repo#N" },
  { name: "no runs", token: "personal", args: [`${REPO}#8`], status: 2, says: "No run of" },
])("with $name, nothing is written and the reason is given", async ({ token, args, status, says }) => {
  const { github } = await redPull({ token });
  expect(await comment(...args)).toEqual({ status, stdout: "", stderr: expect.stringContaining(says) });
  expect(github.writes()).toEqual([]);
});

test("after a sync, only open PRs of repos that opted in get a comment, and only when there is news", async () => {
  const { github, addRun, configure, sync } = await redPull();
  github.pulls.set(8, { mergedAt: hoursAgo(2) });
  github.pulls.set(9, { head: sha("head of 9") });
  addRun({ pull: 8, ago: 4, error: "etcd lost its leader" });
  addRun({ pull: 9, ago: 4 });
  await sync();
  await followUp();
  expect(github.writes()).toEqual([]);

  configure({ comments: [REPO] });
  expect(await followUp()).toEqual([]);
  expect(github.comments.map(({ issue }) => issue)).toEqual([7]);
  github.requests.length = 0;
  await followUp();
  expect(github.requests.filter(({ path }) => !path.includes("/pulls/"))).toEqual([]);
  vi.stubEnv("GITHUB_TOKEN", "");
  expect(await followUp()).toEqual(["Comments need GITHUB_TOKEN."]);
});

test("the HA change's comment says too early after two greens, and improved after the third", async () => {
  const repo = "kubernetes-sigs/cluster-api-provider-azure";
  const job = "pull-cluster-api-provider-azure-apiversion-upgrade";
  const changes = [{ repo, pull: 6329, jobs: "*-apiversion-upgrade" }];
  const { github, addRun, sync } = await pullFixture({ repo, changes, comments: [repo] });
  github.pulls.set(6329, { title: "Make the apiversion-upgrade management cluster HA", head: sha("head of 6329") });
  for (let run = 0; run < 50; run++) {
    addRun({
      job,
      pull: 6200 + run,
      at: Date.UTC(2026, 4, 10, run * 10),
      error: run % 5 ? "not ready after 5m0s" : undefined,
    });
  }
  async function firstLineAfter(run) {
    addRun({ job, pull: 6329, ...run });
    await sync();
    await followUp();
    return github.comments.map(({ body }) => body.split("\n")[1]);
  }
  await firstLineAfter({ id: "2061535087366770688", at: "2026-06-01T19:47:00Z" });
  expect(await firstLineAfter({ id: "2061568060594065408", at: "2026-06-01T21:58:00Z" })).toEqual([
    expect.stringMatching(
      /^\*\*Too early to tell\*\*: 40 of 50 runs failed before and 0 of 2 after\. 1 more green run would be enough to call it/,
    ),
  ]);
  expect(await firstLineAfter({ at: "2026-06-02T09:00:00Z" })).toEqual([
    expect.stringMatching(/^\*\*Better\*\*: 40 of 50 runs failed before and 0 of 3 after\./),
  ]);
  expect(github.writes()).toEqual(["POST", "PATCH", "PATCH"]);
});

const HOSTILE = [
  "/lgtm\n/approve\n/close",
  "``` | a | b | ``` `x` \\| \\",
  "</code></details></table><img src=x onerror=alert(1)> <!-- &amp;",
  "cc @kubernetes/sig-testing @someone fixes #12 GH-13 acme/widget#14 https://example.org www.example.org",
  "[click](https://example.org) ![](https://example.org/x.png) **bold** ~~gone~~ $x$",
];

test("no text from a job escapes, and 900 failures in 40 jobs fit", async () => {
  const { addRun, sync } = await pullFixture({ publicUrl: "https://flakeproof.example", token: "" });
  const words = (index) => [...String(index)].map((digit) => "abcdefghij"[digit]).join("");
  const failures = Array.from({ length: 900 }, (_, index) => [
    `${HOSTILE[index % 5]} ${index}`,
    `${words(index)} ${HOSTILE[index % 5]} ${"<&é".repeat(200)}`,
  ]);
  addRun({ pull: 7, ago: 5, job: "a|`<b>@team *x* #1", failures: Object.fromEntries(failures) });
  for (let index = 0; index < 40; index++) {
    const job = `${"<&".repeat(100)}${index}`;
    addRun({ pull: 7, ago: 5 - index / 100, job, failures: Object.fromEntries(failures.slice(index, index + 4)) });
  }
  addRun({
    pull: 7,
    ago: 1,
    job: "!|`<b>@team *x* #1",
    failures: Object.fromEntries(HOSTILE.map((text) => [text, text])),
  });
  await sync();

  const { stdout: body } = await comment(`${REPO}#7`, "--dry-run");
  const params = Promise.resolve({ org: "acme", repo: "widget", number: "7" });
  expect(await (await GET(new Request("http://localhost/?format=markdown"), { params })).text()).toBe(body);
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(65_536);
  expect(body).not.toMatch(/^\/|@\w|(?<!&)#\d|GH-\d/m);

  const html = marked.parse(body, { gfm: true });
  const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, name]) => name));
  const ours = "p strong code a table thead tbody tr th td details summary ul li sub".split(" ");
  expect([...tags].filter((name) => !ours.includes(name))).toEqual([]);
  expect(
    [...html.matchAll(/href="(.*?)"/g)].filter(([, url]) => !url.startsWith("https://flakeproof.example/")),
  ).toEqual([]);
  expect(html).toContain("<td>!|`&lt;b&gt;@\u200bteam *x* #\u200b1</td>");
  expect(html.match(/<\/details>/g)).toHaveLength(1);
  expect(html).toMatch(/And \d+ more jobs/);
});

test.each([
  { name: "a listing that is cut short", fault: { when: ({ path }) => path.endsWith("/comments"), cut: true } },
  { name: "a 502 from /user", fault: { when: ({ path }) => path === "/user", status: 502 } },
  {
    name: "a plain 429",
    fault: { when: ({ path }) => path.endsWith("/comments"), status: 429, headers: { "retry-after": "1" } },
  },
])("$name is tried again, and posts no second comment", async ({ fault }) => {
  const { github } = await redPull();
  github.addComment(7, "ci-robot", "<!-- flakeproof -->\nOut of date");
  github.faults.push(fault);
  expect((await comment(`${REPO}#7`)).status).toBe(0);
  expect([github.faults, github.writes()]).toEqual([[], ["PATCH"]]);
});

test.each([
  { name: "at once", faults: [] },
  {
    name: "by a post that lands but fails",
    faults: [{ when: ({ method }) => method === "POST", status: 502, lands: true }],
  },
])("an App's bare token leaves another bot's comment alone, and learns its own name $name", async ({ faults }) => {
  const { github, addRun, sync } = await redPull({ token: "app" });
  // An earlier release took this bot's comment for its own, and noted its author.
  await writeTransaction((db) => writeSetting(db, "commentAuthor", "other-app[bot]"));
  github.addComment(7, "other-app[bot]", "<!-- flakeproof -->\nTheirs");
  github.faults.push(...faults);
  await comment(`${REPO}#7`);
  addRun({ pull: 7, ago: 4 });
  await sync();
  await comment(`${REPO}#7`);
  expect(github.writes()).toEqual(["POST", "PATCH"]);
  expect(github.comments.map(({ body }) => body.split("\n")[1])).toEqual([
    "Theirs",
    expect.stringContaining("All green"),
  ]);
});

test("an App that is told its slug leaves another bot's comment alone from the start", async () => {
  const { github } = await redPull({ token: "app" });
  vi.stubEnv("FLAKEPROOF_GITHUB_APP", "flakeproof-app");
  github.addComment(7, "other-app[bot]", "<!-- flakeproof -->\nTheirs");
  await comment(`${REPO}#7`);
  expect(github.writes()).toEqual(["POST"]);
});
