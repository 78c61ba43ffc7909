import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { stringify } from "yaml";
import { CONFIG_FILE } from "@/lib/config";
import { toIso } from "@/lib/base/time";
import { CHANGES, ORG, REPO } from "./changes";
import { commitAt, MAIN } from "./history";
import { IMAGE_ISSUE, issueUrl } from "./issues";
import { BUCKET, prowFiles, timeOf } from "./prow-files";
import { simulate } from "./simulate";
import { JOBS } from "./story";

export { storeDemoIssues } from "./issues";

/** Writes an invented project's Prow bucket, and a config that reads it. Only the dates depend on `now`. */
export async function writeDemo(directory: string, now: number): Promise<{ configPath: string }> {
  const bucket = path.resolve(directory, BUCKET);
  // Build IDs follow the clock, so an earlier demo's runs would stay beside the new ones.
  await rm(bucket, { recursive: true, force: true });
  for (const [serial, run] of JOBS.flatMap(simulate).entries()) {
    await Promise.all(
      [...prowFiles(run, serial, now)].map(async ([name, text]) => {
        const file = path.join(bucket, name);
        await mkdir(path.dirname(file), { recursive: true });
        await writeFile(file, text);
      }),
    );
  }
  const configPath = path.resolve(directory, CONFIG_FILE);
  await writeFile(configPath, stringify(demoConfig(now)));
  return { configPath };
}

function demoConfig(now: number) {
  return {
    sources: [{ url: `./${BUCKET}`, synthetic: true }],
    changes: CHANGES.map(({ openedDaysAgo, mergedDaysAgo, ...change }) => ({
      ...change,
      repo: `${ORG}/${REPO}`,
      branch: MAIN,
      ...(mergedDaysAgo !== undefined && {
        mergedAt: toIso(timeOf(mergedDaysAgo, now)),
        commit: commitAt(MAIN, mergedDaysAgo),
      }),
    })),
    errors: [
      {
        name: "The node image is missing from the gallery",
        pattern: "ImageNotFound",
        issue: issueUrl(IMAGE_ISSUE),
      },
    ],
    notes: [{ at: toIso(timeOf(48, now)), text: "Kubernetes 1.36", jobs: ["*-apiversion-upgrade*", "*-e2e-main"] }],
    variants: [
      { job: "periodic-nimbus-e2e-(?<branch>main|release-.+)" },
      { test: "from the (?<from>old|latest) release upgrades a (?<cluster>self-managed|managed) cluster" },
      { test: "(?<storage>Volumes|Snapshots) " },
    ],
  };
}
