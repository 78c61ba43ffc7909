import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import path from "node:path";
import type { Row } from "./row";

const CLI = path.join(import.meta.dirname, "../dist/cli.js");
const TARGET_SECONDS = 15;

/** How long `doctor` takes when the bucket, GitHub, the database and the dashboard all take a call and never answer. */
export async function benchDoctor(folder: string): Promise<Row[]> {
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(silent.address() as AddressInfo).port}`;
  const config = path.join(folder, "flakeproof.yaml");
  writeFileSync(config, JSON.stringify({ publicUrl: `http://${host}`, sources: [{ url: "gs://silent" }] }));
  const env = {
    NODE_ENV: process.env.NODE_ENV,
    FLAKEPROOF_CONFIG: config,
    STORAGE_EMULATOR_HOST: host,
    GITHUB_API_URL: `http://${host}`,
    DATABASE_URL: `postgres://flakeproof@${host}/flakeproof`,
  };
  async function time(): Promise<number> {
    const start = performance.now();
    const [status] = await once(spawn(process.execPath, [CLI, "doctor"], { env, stdio: "ignore" }), "exit");
    if (status !== 1) throw new Error(`doctor ended with ${status}, though no service answers.`);
    return (performance.now() - start) / 1000;
  }
  const hanging = await time().finally(() => silent.close());
  const refusing = await time();
  return [
    {
      work: "doctor, every service hanging",
      measured: `${hanging.toFixed(1)} s`,
      baseline: `refusing: ${refusing.toFixed(1)} s`,
      target: `under ${TARGET_SECONDS} s`,
      met: hanging < TARGET_SECONDS,
    },
  ];
}
