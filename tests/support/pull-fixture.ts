import { writeFileSync } from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { syncSources } from "@/ingest/sync/sync";
import { currentContext } from "@/lib/config/context";
import { watchedConfig } from "@/lib/answers/watched";
import { freshDatabase, temporaryFolder } from "./database";
import { sha, startGitHub } from "./github-stand-in";
import { junit, prowBucket } from "./prow-bucket";

export const REPO = "acme/widget";
const HOUR = 3_600_000;
const START = Math.floor(Date.now() / HOUR) * HOUR;

export const hoursAgo = (hours) => new Date(START - hours * HOUR).toISOString();

const asXml = (text) => text.replace(/[&<>"\n]/g, (character) => `&#${character.charCodeAt(0)};`);

/** For one test: an empty database, a bucket of `repo`'s runs, a config and a stand-in for GitHub. */
export async function pullFixture({ repo = REPO, token = "personal", ...settings } = {}) {
  await freshDatabase();
  const root = temporaryFolder();
  const bucket = prowBucket(root, "ci");
  const github = await startGitHub(repo);
  onTestFinished(() => (github.close(), vi.unstubAllEnvs()));
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", token);
  vi.stubEnv("FLAKEPROOF_CONFIG", path.join(root, "flakeproof.yaml"));
  const configure = (more) =>
    writeFileSync(
      process.env.FLAKEPROOF_CONFIG,
      JSON.stringify({ sources: [{ url: bucket.folder }], issues: [], ...settings, ...more }),
    );
  configure();

  /** A presubmit, or with no `pull` a periodic. `failures` maps the names of failed tests to their text, and
   * `log` is that of a run that failed outside any test. */
  function addRun({
    ago,
    pull,
    job = pull ? "pull-e2e" : "ci-e2e",
    error,
    failures = error && { scales: error },
    ...more
  }) {
    const {
      head = `head of ${pull}`,
      base = "base",
      optional = false,
      result = failures || more.log ? "FAILURE" : "SUCCESS",
      id,
      log,
    } = more;
    const [org, name] = repo.split("/");
    const refs = {
      org,
      repo: name,
      base_ref: "main",
      base_sha: sha(base),
      pulls: pull ? [{ number: pull, sha: sha(head) }] : [],
    };
    const tests = Object.entries(failures ?? { scales: "" }).map((pair) => pair.map(asXml));
    return bucket.addRun({
      job,
      id,
      at: more.at ?? hoursAgo(ago),
      result,
      under: pull ? `pr-logs/pull/${org}_${name}/${pull}` : "logs",
      files: {
        "prowjob.json": {
          metadata: { labels: { "prow.k8s.io/is-optional": String(optional) } },
          spec: { type: pull ? "presubmit" : "periodic", job, refs, context: job, rerun_command: `/test ${job}` },
        },
        ...(log ? { "build-log.txt": log } : { "artifacts/junit.xml": junit(Object.fromEntries(tests)) }),
        ...more.files,
      },
    });
  }

  /** Runs on other PRs, an hour apart up to `ago`: `p` passes, `f` fails with `error`, and `r` is a rerun of the run
   * before it that passes. */
  const addOthers = (results, { ago, error = "etcd lost its leader", ...more }) =>
    [...results].forEach((result, index) => {
      const hours = ago + results.length - 1 - index;
      addRun({
        ago: hours,
        pull: 10_000 - hours - Number(result === "r"),
        error: result === "f" ? error : undefined,
        ...more,
      });
    });

  async function sync() {
    const config = await watchedConfig(currentContext());
    return syncSources(config.sources, config);
  }
  return { bucket, github, configure, addRun, addOthers, sync };
}

/** The same, with PR 7 synced, whose one run has failed. */
export async function redPull(settings = {}) {
  const fixture = await pullFixture(settings);
  fixture.github.pulls.set(7, { head: sha("head of 7") });
  fixture.addOthers("ppfrpfrp", { ago: 10 });
  fixture.addRun({ pull: 7, ago: 5, error: "etcd lost its leader" });
  await fixture.sync();
  return fixture;
}
