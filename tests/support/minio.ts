import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { AwsClient } from "aws4fetch";
import pMap from "p-map";
import { vi } from "vitest";
import { temporaryFolder } from "./database";

const MINIO = process.env.FLAKEPROOF_TEST_MINIO || "minio";
export const MINIO_KEYS = { accessKeyId: "testuser", secretAccessKey: "testsecret" };

export const noMinio = spawnSync(MINIO, ["--version"]).status !== 0;
if (noMinio) console.warn("MinIO was not found, so the S3 tests are skipped. Set FLAKEPROOF_TEST_MINIO to its path.");

/** A real S3 server on loopback, with its console and its update check switched off. */
export async function startMinio() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await new Promise((resolve) => probe.close(resolve));

  const home = temporaryFolder();
  const child = spawn(MINIO, ["server", "--address", address, "--certs-dir", "certs", "--quiet", "data"], {
    cwd: home,
    stdio: "ignore",
    env: {
      PATH: process.env.PATH,
      HOME: home,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_ROOT_USER: MINIO_KEYS.accessKeyId,
      MINIO_ROOT_PASSWORD: MINIO_KEYS.secretAccessKey,
    },
  });
  const exit = once(child, "exit");
  const close = async () => void (child.kill("SIGKILL") && (await exit));
  const url = `http://${address}`;
  const client = new AwsClient({ ...MINIO_KEYS, service: "s3", region: "us-east-1" });

  async function put(location, body?, headers = {}) {
    const response = await client.fetch(`${url}/${location}`, { method: "PUT", body, headers });
    const answer = await response.text();
    if (!response.ok && !answer.includes("BucketAlreadyOwnedByYou")) throw new Error(`PUT ${location}: ${answer}`);
  }

  /** Copies a folder into a bucket. Files with `encoded` in their name are gzipped, and are marked so. */
  async function upload(bucket, folder, { isPublic = true } = {}) {
    await put(bucket);
    const Resource = [`arn:aws:s3:::${bucket}`, `arn:aws:s3:::${bucket}/*`];
    const Statement = [{ Effect: "Allow", Principal: "*", Action: ["s3:GetObject", "s3:ListBucket"], Resource }];
    if (isPublic) await put(`${bucket}?policy=`, JSON.stringify({ Version: "2012-10-17", Statement }));
    const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    function putFile({ parentPath, name }) {
      const file = path.join(parentPath, name);
      const key = path.relative(folder, file).split(path.sep).map(encodeURIComponent).join("/");
      return put(
        `${bucket}/${key}`,
        readFileSync(file),
        name.includes("encoded") ? { "content-encoding": "gzip" } : {},
      );
    }
    await pMap(files, putFile, { concurrency: 16 });
  }

  await vi
    .waitFor(() => put("ready"), { timeout: 60_000, interval: 100 })
    .catch(async (error) => {
      await close();
      throw error;
    });
  return { url, upload, close };
}
