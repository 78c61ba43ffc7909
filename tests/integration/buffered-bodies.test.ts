import { createHmac } from "node:crypto";
import { beforeAll, expect, test, vi } from "vitest";
import { callApi, setConfig } from "../support/api";
import { freshDatabase } from "../support/database";

const MIB = 1024 * 1024;
const ONE_MIB = new Uint8Array(MIB);

beforeAll(async () => {
  await freshDatabase();
  setConfig({});
  vi.stubEnv("FLAKEPROOF_TOKEN", "t").stubEnv("FLAKEPROOF_WEBHOOK_SECRET", "s");
});

/** A post of 25 MiB that falls silent before its last. */
function unfinishedPost(address) {
  const post = { sent: 0, status: null };
  const source = {
    start: (stream) => (post.hangUp = () => stream.error(new Error("aborted"))),
    pull: (stream) => void (post.sent < 24 && (post.sent++, stream.enqueue(ONE_MIB))),
  };
  const headers = {
    authorization: "Bearer t",
    "content-length": 25 * MIB,
    "content-type": "multipart/form-data; boundary=b",
  };
  const body = new ReadableStream(source, { highWaterMark: 0 });
  post.done = callApi(address, { method: "POST", headers, body }).then(({ status }) => (post.status = status));
  return post;
}

async function hangUp(posts) {
  await Promise.all(posts.map((post) => (post.hangUp(), post.done)));
}

test("forty unfinished webhook posts hold at most 64 MiB, and a real delivery still gets through", async () => {
  const posts = Array.from({ length: 40 }, () => unfinishedPost("/webhook"));
  await expect.poll(() => posts.filter(({ status }) => status === 503).length, { timeout: 20_000 }).toBe(38);
  const body = JSON.stringify({ zen: "Keep it logically awesome." });
  const headers = { "x-hub-signature-256": `sha256=${createHmac("sha256", "s").update(body).digest("hex")}` };
  expect((await callApi("/webhook", { method: "POST", headers, body })).status).toBe(200);
  await hangUp(posts);
});

test("uploads beyond 200 MiB are left unread until an earlier one ends", async () => {
  const posts = Array.from({ length: 12 }, () => unfinishedPost("/runs"));
  const read = () => posts.filter(({ sent }) => sent > 0);
  await expect.poll(() => posts.filter(({ sent }) => sent === 24).length, { timeout: 20_000 }).toBe(8);
  expect(read()).toHaveLength(8);
  await hangUp(read().slice(0, 1));
  await expect.poll(() => read().length, { timeout: 20_000 }).toBe(9);
  await hangUp(posts);
});
