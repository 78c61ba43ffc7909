import { expect, test, vi } from "vitest";
import { answerCall, offThread } from "@/lib/answers/off-thread";
import { currentResponse } from "@/lib/base/page-status";
import { inTurns } from "@/server/turns";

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

test.each([
  ["a report is dropped", true, [0, 1, 3]],
  ["a judgement that others may wait for is still made", false, [0, 1, 2, 3]],
])("when a reader leaves before its turn, %s", async (_, isReport, expected) => {
  const made = [];
  const send = inTurns(async ({ args }) => made.push(args[0]));
  const responses = [{}, {}, {}, {}];
  const replies = responses.map((response, index) =>
    currentResponse.run(response, send, { name: "board", args: [index], isReport }),
  );
  responses[2].destroyed = true;
  await Promise.allSettled(replies);
  expect(made).toEqual(expected);
});
