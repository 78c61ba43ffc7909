import { seeded } from "@/ingest/demo/random";
import { tidyDatabase } from "@/ingest/derive/tidy";
import { storeUpload } from "@/ingest/upload/store-upload";
import { loadConfig } from "@/lib/config";
import { uploadSchema } from "@/lib/contracts/upload";
import { median } from "@/lib/stats/durations";
import type { Project } from "./pages-project";

const NEW_RUNS = 5;

/** The median time from the upload of one run until every answer is stored. Jobs are drawn by their runs. */
export async function timeNewRuns({ runs }: Project): Promise<number> {
  const [random, config] = [seeded(8), loadConfig()];
  const ofBranches = runs.filter(({ pull }) => pull === null);
  const times: number[] = [];
  await tidyDatabase(config);
  while (times.length < NEW_RUNS) {
    const { name, repo, branch, cases } = random.pick(ofBranches).job;
    const fields = { job: name, repo, branch, type: "periodic", build: String(Date.now()), result: "passed" };
    const tests = cases.map((test) => `<testcase classname="${test.classname}" name="${test.name}"/>`);
    const content = Buffer.from(`<testsuite name="e2e">${tests.join("")}</testsuite>`);
    const start = performance.now();
    await storeUpload(uploadSchema.parse(fields), [{ name: "junit.xml", content }], config);
    await tidyDatabase(config);
    times.push(performance.now() - start);
  }
  return median(times)!;
}
