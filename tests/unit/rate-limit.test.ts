import { expect, onTestFinished, test, vi } from "vitest";
import { rateLimiter } from "@/server/rate-limit";

const from = (remoteAddress, forwarded) => ({ socket: { remoteAddress }, headers: { "x-forwarded-for": forwarded } });
const via = (forwarded) => from("10.0.0.1", forwarded);

test.each([
  ["by default, a stranger has 600", undefined, "192.0.2.1", 600],
  ["by default, loopback has no limit", undefined, "127.0.0.1", 700],
  ["nor has loopback on a dual-stack socket", "", "::ffff:127.0.0.1", 700],
  ["nor has IPv6 loopback", undefined, "::1", 700],
  ["a limit that is set holds for loopback too", "5", "127.0.0.1", 5],
  ["0 is no limit", "0", "192.0.2.1", 700],
])("%s", async (_, limit, address, allowed) => {
  const check = rateLimiter({ FLAKEPROOF_RATE_LIMIT: limit });
  const refusals = await Promise.all(Array.from({ length: 700 }, () => check(from(address))));
  expect(refusals.filter((refusal) => !refusal)).toHaveLength(allowed);
});

test.each([
  ["two addresses", undefined, from("192.0.2.1"), from("192.0.2.2"), 2],
  ["two addresses on a dual-stack socket", undefined, from("::ffff:192.0.2.1"), from("::ffff:192.0.2.2"), 2],
  ["one IPv6 network", undefined, from("2001:db8::1"), from("2001:db8::2"), 1],
  ["two IPv6 networks", undefined, from("2001:db8:0:1::1"), from("2001:db8:0:2::1"), 2],
  ["a header that is not trusted", undefined, via("192.0.2.1"), via("192.0.2.2"), 1],
  ["one trusted proxy", "1", via("192.0.2.1"), via("192.0.2.2"), 2],
  ["what a client wrote before the proxy did", "true", via("192.0.2.8, 192.0.2.1"), via("192.0.2.9, 192.0.2.1"), 1],
  ["two trusted proxies", "2", via("192.0.2.1, 10.0.0.2"), via("192.0.2.2, 10.0.0.2"), 2],
  ["a trusted network", "10.0.0.0/8, loopback", via("192.0.2.1"), via("192.0.2.2"), 2],
  ["a proxy outside it", "172.16.0.0/12", via("192.0.2.1"), via("192.0.2.2"), 1],
  ["a proxy that adds ports", "1", via("192.0.2.1:4000"), via("192.0.2.2:4000"), 2],
  ["a header that holds no address", "1", via("unknown"), via("nobody"), 1],
])("clients are told apart by address: %s", async (_, trust, one, other, clients) => {
  const check = rateLimiter({ FLAKEPROOF_RATE_LIMIT: "1", FLAKEPROOF_TRUST_PROXY: trust });
  expect([await check(one), await check(other)].filter((refusal) => !refusal)).toHaveLength(clients);
});

test("a client that waits as long as it was told is let in", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const check = rateLimiter({ FLAKEPROOF_RATE_LIMIT: "1" });
  await check(from("192.0.2.1"));
  vi.advanceTimersByTime(15_000);
  expect(await check(from("192.0.2.1"))).toEqual({ limit: 1, retryAfterSeconds: 45 });
  vi.advanceTimersByTime(45_000);
  expect(await check(from("192.0.2.1"))).toBeNull();
});
