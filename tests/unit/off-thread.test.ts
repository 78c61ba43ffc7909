import { expect, test, vi } from "vitest";
import { answerCall, offThread } from "@/lib/answers/off-thread";

const replyTo = (error) => {
  offThread("failing", () => Promise.reject(error));
  return answerCall({}, { name: "failing", now: 0, args: [] });
};

test("a database that is down or full is still told as such on the other side of a thread", async () => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const [down, full] = ["ECONNREFUSED", "53100"].map((code) => Object.assign(new Error("failed"), { code }));
  expect(await replyTo(down)).toEqual({
    problem: { code: "database", message: expect.stringMatching(/not answering/) },
  });
  expect(await replyTo(full)).toEqual({
    problem: { code: "database", message: expect.stringMatching(/disk is full/) },
  });
  await expect(replyTo(new TypeError("a bug"))).rejects.toThrow("a bug");
});
