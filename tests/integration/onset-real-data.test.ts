import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { syncSources } from "@/ingest/sync/sync";
import { loadConfig } from "@/lib/config";
import { getJson } from "../support/api";
import { freshDatabase } from "../support/database";
import { sha, startGitHub } from "../support/github-stand-in";
import { BUCKETS, DATA, noData } from "../support/shared-data";

const CAPZ = "kubernetes-sigs/cluster-api-provider-azure";

describe.skipIf(noData)("CAPZ's real runs and commits", () => {
  let github;
  const commitRequests = () => github.requests.filter((request) => request.path.includes("/commits"));
  async function onsetOf(words) {
    const { errors } = await getJson(`/search?q=${encodeURIComponent(words)}`);
    return (await getJson(`/errors/${errors[0].id}`)).onset;
  }

  beforeAll(async () => {
    await freshDatabase();
    github = await startGitHub(CAPZ);
    vi.stubEnv("GITHUB_API_URL", github.url);
    vi.stubEnv("GITHUB_TOKEN", "");
    const lines = readFileSync(path.join(DATA, "commits/capz.jsonl"), "utf8").trim().split("\n");
    for (const line of lines) {
      const { sha: commit, parent, branch, at, pull, picks, squashed, title, files } = JSON.parse(line);
      const from = picks ? `cherry-pick-${picks}-to-${branch}` : "topic";
      const merge = { message: `Merge pull request #${pull} from fork/${from}\n\n${title}`, merges: sha(pull) };
      const said = !pull ? { message: title } : squashed ? { message: `${title} (#${pull})` } : merge;
      github.addCommit(commit, parent, { ...said, at: at * 1000, files });
    }
    await syncSources(
      [{ url: path.join(BUCKETS, "kubernetes-ci-logs"), private: false, synthetic: false }],
      loadConfig(),
    );
  });
  afterAll(() => (github.close(), vi.unstubAllEnvs()));

  test("before GitHub is read, the runs alone show that the BYO test's commit had passed", async () => {
    const onset = await onsetOf("aks_byo_node.go");
    expect(onset).toMatchObject({ kind: "unknown", chances: null, suspects: [] });
    expect(onset.summary).toMatch(/same commit passed before, on .*main.* \(.*d48dcba/);
  });

  test("the BYO error began outside the repo, which a few requests tell, and an idle sync asks no more", async () => {
    await followUp();
    const onset = await onsetOf("aks_byo_node.go");
    expect(onset).toMatchObject({ kind: "outside", suspects: [] });
    expect(onset.chances.outside).toBeGreaterThan(0.99);
    expect(onset.lastClean.commit).toBe(onset.firstHit.commit);
    expect(onset.summary).toMatch(/^No commit here started it.*same commit passed before/);
    expect(onset.lanes.map(({ branch }) => branch)).toEqual(["main", "release-1.24"]);
    const first = commitRequests().length;
    expect(first).toBeLessThanOrEqual(20);
    await followUp();
    expect(commitRequests()).toHaveLength(first);
  });

  test("the ASO error, which the first stored run had, names no PR", async () => {
    const onset = await onsetOf("azureserviceoperator-controller-manager is not ready");
    expect(onset).toMatchObject({ kind: "unknown", lastClean: null, suspects: [] });
  });
});
