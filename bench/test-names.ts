import { writeFileSync } from "node:fs";
import path from "node:path";
import { formatCount } from "@/lib/base/format";
import { median } from "@/lib/stats/durations";
import { startServer } from "./pages-server";
import type { Row } from "./row";
import { timedCommand } from "./timed-sync";

const RUNS = 20;
const TESTS = 10_000;
const UPLOADED_TESTS = 50;
const ROUNDS = 5;
const NAMES = `${formatCount(RUNS * TESTS)} test names`;

/** No two runs share a name, and one test of each run fails. */
function junitOf(run: string, tests: number): string {
  const cases = Array.from({ length: tests }, (_, test) => {
    const failure = test === 0 ? `<failure message="the pod was evicted"/>` : "";
    return `<testcase classname="e2e" name="handles input ${test} of seed ${run}" time="0.1">${failure}</testcase>`;
  });
  return `<testsuite name="e2e">${cases.join("\n")}</testsuite>`;
}

function rowOf(work: string, many: number, few: number, unit: string, digits: number): Row {
  const [measured, baseline] = [`${many.toFixed(digits)} ${unit}`, `${few.toFixed(digits)} ${unit} on a new job`];
  return { work, measured, baseline, target: "twice that", met: many <= 2 * few };
}

/** A job whose tests' names are made up anew in every run, beside one that has just begun. */
export async function benchTestNames(folder: string): Promise<Row[]> {
  const [database, file] = [path.join(folder, "names.db"), path.join(folder, "junit.xml")];
  function upload(job: string, build: string, tests: number) {
    writeFileSync(file, junitOf(`${job} ${build}`, tests));
    return timedCommand(["upload", "--job", job, "--build", build, "--result", "failed", file], { database });
  }
  async function costOfUploads(job: string) {
    const seconds = [];
    for (let round = 0; round < ROUNDS; round++)
      seconds.push((await upload(job, `small-${round}`, UPLOADED_TESTS)).cpuSeconds);
    return median(seconds)!;
  }
  for (let run = 0; run < RUNS; run++) await upload("many", String(run), TESTS);
  const uploads = rowOf(
    `Upload to a job with ${NAMES}`,
    await costOfUploads("many"),
    await costOfUploads("new"),
    "s of CPU",
    2,
  );

  const environment = { DATABASE_URL: `file:${database}`, FLAKEPROOF_CONFIG: path.join(folder, "flakeproof.yaml") };
  const server = await startServer(["--no-sync"], environment);
  try {
    async function timesOfGrid(job: string) {
      const times = [];
      for (let round = 0; round <= ROUNDS; round++) times.push(await server.time(`/api/v1/jobs/${job}/grid`));
      return { first: times[0]!, again: median(times.slice(1))! };
    }
    // A grid of other runs, so that the route's code is loaded and nothing is remembered.
    await server.time("/api/v1/jobs/new/grid?runs=1");
    const [few, many] = [await timesOfGrid("new"), await timesOfGrid("many")];
    return [
      uploads,
      rowOf("That job's grid, after a new run", many.first, few.first, "ms", 0),
      rowOf("That job's grid, again", many.again, few.again, "ms", 0),
    ];
  } finally {
    await server.stop();
  }
}
