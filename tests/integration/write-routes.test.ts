import { createHmac } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";
import { DELETE } from "@/app/api/v1/changes/[id]/route";
import { POST as declare } from "@/app/api/v1/changes/route";
import { POST as upload } from "@/app/api/v1/runs/route";
import { POST as webhook } from "@/app/api/v1/webhook/route";
import { TASK_EVENT } from "@/ingest/work/task";
import { currentContext } from "@/lib/config/context";
import { database } from "@/lib/db/client";
import { listChanges } from "@/lib/reports/change/changes";
import { sha } from "../support/github-stand-in";
import { hoursAgo, pullFixture, REPO } from "../support/pull-fixture";

const SECRET = "It's a Secret to Everybody";
const DECLARATION = { repo: REPO, pull: 7, jobs: ["*-e2e"] };

const post = (body, headers = {}) => new Request("http://localhost/", { method: "POST", body, headers });
const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});
const send = (body, token = "right") =>
  declare(post(typeof body === "string" ? body : JSON.stringify(body), bearer(token)));
const withdraw = (id, token = "right") => DELETE(post(null, bearer(token)), { params: Promise.resolve({ id }) });
const declaredIds = async () => (await listChanges(currentContext(), { limit: 10 })).items.map(({ id }) => id);
const signed = (body, secret = SECRET) => `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;

async function setUp(settings = {}) {
  const fixture = await pullFixture(settings);
  vi.stubEnv("FLAKEPROOF_TOKEN", "right");
  vi.stubEnv("FLAKEPROOF_WEBHOOK_SECRET", SECRET);
  const tasks = [];
  const note = (task) => tasks.push(task);
  process.on(TASK_EVENT, note);
  onTestFinished(() => void process.off(TASK_EVENT, note));
  return { ...fixture, tasks };
}

test("a change is declared in one step, replaced, and withdrawn", async () => {
  const { github } = await setUp();
  github.pulls.set(7, { title: "Stop the flake", mergedAt: hoursAgo(3), mergeCommit: sha("fix") });
  const response = await send(DECLARATION);
  expect([response.status, response.headers.get("location")]).toEqual([201, "/api/v1/changes/acme-widget-7"]);
  expect(await response.json()).toMatchObject({
    title: "Stop the flake",
    mergedAt: hoursAgo(3),
    commit: sha("fix"),
    origin: "api",
  });

  const again = await send({ ...DECLARATION, title: "Mine", error: null, claims: [{ job: "*", rate: 0.2 }] });
  expect([again.status, (await again.json()).title]).toEqual([200, "Mine"]);
  expect((await send({ ...DECLARATION, id: "twin" })).status).toBe(409);
  expect(await declaredIds()).toEqual(["acme-widget-7"]);
  expect([(await withdraw("acme-widget-7")).status, (await withdraw("acme-widget-7")).status]).toEqual([204, 404]);
  expect(await declaredIds()).toEqual([]);
});

test("a change is declared while GitHub is down", async () => {
  const { github } = await setUp();
  github.close();
  expect(await (await send(DECLARATION)).json()).toMatchObject({ id: "acme-widget-7", mergedAt: null });
});

test.each([
  { name: "no JSON", body: "repo: x", status: 400, says: "not JSON" },
  { name: "no jobs", body: { repo: REPO, pull: 8 }, status: 400, says: "jobs" },
  { name: "a mistyped key", body: { ...DECLARATION, pull: 8, titel: "x" }, status: 400, says: "titel" },
  { name: "a path for a repo", body: { ...DECLARATION, repo: "acme/.." }, status: 400, says: "org/repo" },
  { name: "a bad time", body: { ...DECLARATION, pull: 8, mergedAt: "today" }, status: 400, says: "mergedAt" },
  { name: "the config's own PR", body: DECLARATION, status: 409, says: "config" },
  { name: "a huge body", body: " ".repeat(70_000), status: 413, says: "64 KiB" },
])("a declaration with $name is refused", async ({ body, status, says }) => {
  await setUp({ changes: [{ id: "own", ...DECLARATION }] });
  expect(await (await send(body)).json()).toMatchObject({ status, detail: expect.stringContaining(says) });
  expect(await declaredIds()).toEqual(["own"]);
});

test.each([
  { name: "no token", server: "right", given: null, status: 401 },
  { name: "a wrong token", server: "right", given: "wrong", status: 401 },
  { name: "no token on the server", server: "", given: "right", status: 403 },
])("with $name, every write route refuses and stores nothing", async ({ server, given, status }) => {
  const { tasks } = await setUp();
  await send({ id: "kept", mergedAt: "2026-01-01", jobs: ["*"] });
  vi.stubEnv("FLAKEPROOF_TOKEN", server);
  tasks.length = 0;
  const form = new FormData();
  for (const [key, value] of Object.entries({ job: "e2e", build: "1", result: "passed" })) form.set(key, value);
  const responses = [
    await send(DECLARATION, given),
    await withdraw("kept", given),
    await upload(post(form, bearer(given))),
  ];
  expect(responses.map((response) => response.status)).toEqual([status, status, status]);
  expect([await declaredIds(), await (await database()).run.count(), tasks]).toEqual([["kept"], 0, []]);
});

const RUN = "https://prow.example/view/gs/ci/pr-logs/pull/acme_widget/7/pull-e2e/2061535087366770688";
const SETTINGS = { sources: [{ url: "gs://ci", jobs: "pull-*" }], changes: [DECLARATION] };
const event = (fields) => JSON.stringify({ repository: { full_name: REPO }, ...fields });
const deliver = (name, body, headers = { "x-hub-signature-256": signed(body) }) =>
  webhook(post(body, { "x-github-event": name, ...headers }));
const PULL = { repo: REPO, pull: 7 };

test.each([
  {
    name: "Prow's status",
    kind: "status",
    fields: { target_url: RUN, description: "é\u2001" },
    task: { sync: { source: "gs://ci", job: "pull-e2e" }, pull: PULL },
  },
  {
    name: "a watched PR's merge",
    kind: "pull_request",
    fields: { action: "closed", pull_request: { number: 7 } },
    task: { pull: PULL },
  },
  { name: "another PR", kind: "pull_request", fields: { pull_request: { number: 8 } } },
  { name: "a bucket that is not configured", kind: "status", fields: { target_url: RUN.replace("/ci/", "/other/") } },
  { name: "a job that is not followed", kind: "status", fields: { target_url: RUN.replace("pull-e2e", "other-e2e") } },
  { name: "another system's status", kind: "status", fields: { target_url: "https://ci.example/builds/1" } },
  { name: "a status with no link", kind: "status", fields: { target_url: null } },
  { name: "a ping", kind: "ping", fields: { repository: undefined, zen: "Hello" } },
])("the webhook, given $name, asks only for configured work", async ({ kind, fields, task }) => {
  const { tasks } = await setUp(SETTINGS);
  expect((await deliver(kind, event(fields))).status).toBe(task ? 202 : 200);
  expect(tasks).toEqual(task ? [task] : []);
});

test("the webhook takes a form, and refuses what is not signed with its secret", async () => {
  const { tasks } = await setUp(SETTINGS);
  const body = event({ target_url: RUN });
  for (const signature of [signed(body, "guess"), signed(`${body} `), "sha256=", "nonsense", null]) {
    expect((await deliver("status", body, signature ? { "x-hub-signature-256": signature } : {})).status).toBe(401);
  }
  expect(tasks).toEqual([]);
  // GitHub's own test vector gets past the signature, and is then no JSON.
  const vector = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  expect((await deliver("status", "Hello, World!", { "x-hub-signature-256": vector })).status).toBe(400);

  const form = String(new URLSearchParams({ payload: body }));
  await deliver("status", form, {
    "x-hub-signature-256": signed(form),
    "content-type": "application/x-www-form-urlencoded",
  });
  expect(tasks).toHaveLength(1);
  vi.stubEnv("FLAKEPROOF_WEBHOOK_SECRET", "");
  expect((await deliver("status", body, { "x-hub-signature-256": signed(body, "") })).status).toBe(403);
});
