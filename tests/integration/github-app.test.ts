import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { commentOnPull } from "@/ingest/github/comment";
import { Commenter } from "@/ingest/github/commenter";
import { followUp } from "@/ingest/github/follow-up";
import { connectGitHub } from "@/lib/github/client";
import { temporaryFolder } from "../support/database";
import { sha } from "../support/github-stand-in";
import { pullFixture, REPO } from "../support/pull-fixture";
import { setNow } from "../support/sync-fixture";

const newKeys = () => generateKeyPairSync("rsa", { modulusLength: 2048 });
const KEYS = newKeys();
/** The form in which GitHub hands a key out. */
const pemOf = ({ privateKey }) => privateKey.export({ type: "pkcs1", format: "pem" });

async function installedApp(pem = pemOf(KEYS)) {
  const fixture = await pullFixture({ comments: [REPO] });
  fixture.github.pulls.set(7, { head: sha("head of 7") });
  fixture.addOthers("ppfppfpp", { ago: 10 });
  fixture.addRun({ pull: 7, ago: 5, error: "etcd lost its leader" });
  await fixture.sync();
  const file = path.join(temporaryFolder(), "app.pem");
  writeFileSync(file, pem);
  Object.assign(fixture.github.app, { id: "12", installation: 34, publicKey: KEYS.publicKey });
  vi.stubEnv("FLAKEPROOF_GITHUB_APP_ID", "12");
  vi.stubEnv("FLAKEPROOF_GITHUB_INSTALLATION_ID", "34");
  vi.stubEnv("FLAKEPROOF_GITHUB_APP_KEY_FILE", file);
  return fixture.github;
}

test("an App with its key comments as itself, whatever token is set and whatever other bots wrote", async () => {
  const github = await installedApp(pemOf(KEYS).replaceAll("\n", "\r\n"));
  github.addComment(7, "other-app[bot]", "<!-- flakeproof -->\nTheirs");
  expect(await followUp()).toEqual([]);
  expect(github.writes()).toEqual(["POST"]);
  expect(github.comments.map(({ user }) => user.login)).toEqual(["other-app[bot]", "flakeproof-app[bot]"]);
});

test.each([
  { name: "another App's key", pem: pemOf(newKeys()), says: /401.*FLAKEPROOF_GITHUB_APP_ID/ },
  { name: "a file that is no key", pem: "hello", says: /KEY_FILE must be the path/ },
  { name: "the key in place of its path", set: { APP_KEY_FILE: pemOf(KEYS) }, says: /KEY_FILE must be the path/ },
  { name: "no installation", set: { INSTALLATION_ID: "" }, says: /a number in FLAKEPROOF_GITHUB_INSTALLATION_ID/ },
  { name: "a wrong installation", set: { INSTALLATION_ID: "35" }, says: /no such installation/ },
])("$name is one warning, which names the cause and not the key", async ({ pem, set = {}, says }) => {
  const github = await installedApp(pem);
  for (const [name, value] of Object.entries(set)) vi.stubEnv(`FLAKEPROOF_GITHUB_${name}`, value);
  const warnings = await followUp({ pulls: [7, 8, 9].map((pull) => ({ repo: REPO, pull })) });
  expect(warnings).toEqual([expect.stringMatching(says)]);
  expect(warnings[0]).not.toContain("PRIVATE KEY");
  expect(github.writes()).toEqual([]);
});

// Last, since Octokit's throttle is shared and would wait for the clock to come back.
test("its token is renewed once the hour is up", async () => {
  const github = await installedApp();
  const client = new Commenter(connectGitHub({ patient: false }));
  const tokensIssued = () => github.requests.filter(({ path }) => path.endsWith("/access_tokens")).length;
  await commentOnPull(client, { repo: REPO, pull: 7 });
  expect(tokensIssued()).toBe(1);

  onTestFinished(() => vi.useRealTimers());
  setNow(Date.now() + 61 * 60_000);
  expect(await commentOnPull(client, { repo: REPO, pull: 7 })).toMatchObject({ action: "unchanged" });
  expect(tokensIssued()).toBe(2);
});
