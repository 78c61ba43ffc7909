import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { beforeEach, describe, expect, test } from "vitest";
import { disconnect } from "@/lib/db/client";
import { getJson, setConfig } from "../support/api";
import { flakeproof } from "../support/cli";
import { freshDatabase, POSTGRES_SERVER, ROOT, temporaryFolder } from "../support/database";
import { hourly, storeRuns } from "../support/stored-runs";

describe.skipIf(POSTGRES_SERVER)("an SQLite file", () => {
  let file;
  beforeEach(async () => {
    setConfig({});
    await freshDatabase();
    await storeRuns(hourly("e2e", 3));
    const backup = path.join(temporaryFolder(), "backup.gz");
    await flakeproof(["backup", backup]);
    await disconnect();
    // A file that this process has never opened, and so holds no lock on.
    file = path.join(path.dirname(backup), "copy.db");
    process.env.DATABASE_URL = `file:${file}`;
    await flakeproof(["restore", backup]);
  });

  test.each([
    ["from its start", 0],
    ["after its first page", 4096],
  ])("that is damaged %s is set aside by restore --force, and only by a whole backup", async (_, from) => {
    const folder = path.dirname(file);
    const [backup, cut] = [path.join(folder, "backup.gz"), path.join(temporaryFolder(), "cut.gz")];
    const damaged = readFileSync(file).fill(0xee, from);
    writeFileSync(file, damaged);
    writeFileSync(cut, readFileSync(backup).subarray(0, -20));
    for (const args of [["digest"], ["restore", backup]])
      expect(await flakeproof(args)).toMatchObject({ status: 1, stderr: expect.stringContaining("restore --force") });
    expect((await flakeproof(["restore", "--force", cut])).status).not.toBe(0);
    expect(readdirSync(folder).filter((name) => /restoring|damaged/.test(name))).toEqual([]);

    const { status, stderr } = await flakeproof(["restore", "--force", backup]);
    expect([status, readFileSync(/kept as (.*)\.\n/.exec(stderr)[1]).equals(damaged)]).toEqual([0, true]);
    expect((await getJson("/jobs/e2e/runs")).items).toHaveLength(3);
  });

  test.skipIf(process.platform === "win32")("that cannot grow ends an import with advice, not a stack", async () => {
    const rows = Array.from({ length: 300 }, (_, number) => ({
      path: `gs://ci/logs/big/${number + 1}`,
      job: "big",
      number: String(number + 1),
      started: "2026-03-01 00:00:00",
      result: "FAILURE",
      test: [{ name: "boots", failed: "true", failure_text: randomBytes(5000).toString("hex") }],
    }));
    const input = path.join(temporaryFolder(), "rows.json");
    writeFileSync(input, JSON.stringify(rows));
    const limited = ["-c", 'ulimit -f 1500; exec "$@"', "sh", process.execPath, `${ROOT}/dist/cli.js`, "import", input];
    const { code, stderr } = await promisify(execFile)("sh", limited).catch((error) => error);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/The database's disk .* then try again/)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
