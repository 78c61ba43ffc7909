import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { seeded } from "@/ingest/demo/random";
import { SECOND } from "@/lib/base/time";
import { errorTitle, failureText, type Project } from "./pages-project";

/** Writes a bucket of further runs for the project's jobs, so that a sync of it changes what every page shows. */
export function writeNewRuns({ now, runs }: Project, folder: string, count: number): void {
  const random = seeded(7);
  for (let index = 0; index < count; index++) {
    const { job, result } = random.pick(runs);
    const failure = failureText(errorTitle(random.pick(job.ownErrors))).replaceAll("<", "&lt;");
    const cases = job.cases.map(
      ({ classname, name }, place) =>
        `<testcase classname="${classname}" name="${name}" time="2">${result === "failed" && place === 3 ? `<failure>${failure}</failure>` : ""}</testcase>`,
    );
    const timestamp = Math.floor(now / SECOND) + Math.floor(index / 10);
    const files = {
      "started.json": JSON.stringify({ timestamp, repos: { [job.repo]: job.branch } }),
      "finished.json": JSON.stringify({
        timestamp: timestamp + 60,
        result: result === "failed" ? "FAILURE" : "SUCCESS",
      }),
      "artifacts/junit.xml": `<testsuite name="e2e">${cases.join("\n")}</testsuite>`,
    };
    const run = path.join(folder, "logs", job.name, String(6_000_000 + index));
    mkdirSync(path.join(run, "artifacts"), { recursive: true });
    for (const [name, content] of Object.entries(files)) writeFileSync(path.join(run, name), content);
  }
}
