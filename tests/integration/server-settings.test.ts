import path from "node:path";
import { expect, test } from "vitest";
import { freshDatabase, temporaryFolder } from "../support/database";
import { startCommand, startServe } from "../support/running-command";

test("past the rate limit the answer is 429, but not for health and static files", async () => {
  await freshDatabase();
  const env = { FLAKEPROOF_RATE_LIMIT: "2", FLAKEPROOF_TRUST_PROXY: "loopback", FLAKEPROOF_LOG_LEVEL: "warn" };
  const server = await startServe(["--no-sync"], { env });
  const [script] = /\/_next\/static\/[^"]+\.js/.exec((await server.ask("/")).text);
  expect((await server.ask("/api/v1/jobs")).status).toBe(200);
  const refused = await server.ask("/api/v1/jobs");
  expect(refused.headers).toMatchObject({
    "content-type": "application/problem+json",
    "retry-after": expect.stringMatching(/^([1-9]|[1-5]\d|60)$/),
    "access-control-allow-origin": "*",
  });
  expect([refused.status, refused.json()]).toMatchObject([429, { status: 429, code: "rate-limited" }]);
  const others = [["/"], ["/api/v1/health"], [script], ["/", { headers: { "x-forwarded-for": "192.0.2.1" } }]];
  const answers = await Promise.all(others.map((question) => server.ask(...question)));
  expect(answers.map(({ status }) => status)).toEqual([429, 200, 200, 200]);
  expect([await server.stop(), server.stderr]).toEqual([0, ""]);
});

test.each([
  ["serve", { FLAKEPROOF_RATE_LIMIT: "lots" }, /FLAKEPROOF_RATE_LIMIT must be a number/],
  ["serve", { FLAKEPROOF_TRUST_PROXY: "nginx" }, /FLAKEPROOF_TRUST_PROXY must be/],
  ["serve", { FLAKEPROOF_LOG_LEVEL: "loud" }, /FLAKEPROOF_LOG_LEVEL must be one of debug, info/],
  ["worker", {}, /queue in PostgreSQL, and this database is SQLite/],
])("%s with %o on SQLite says why not, and exits 2", async (name, env, reason) => {
  const DATABASE_URL = `file:${path.join(temporaryFolder(), "test.db")}`;
  const command = startCommand([name], { env: { ...env, DATABASE_URL, PORT: "0" } });
  expect([await command.ended, command.stdout, command.stderr]).toEqual([2, "", expect.stringMatching(reason)]);
});
