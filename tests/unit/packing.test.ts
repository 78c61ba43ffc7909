import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packCaseIds, packResults, statusAt, unpackCaseIds, unpackSeconds } from "@/lib/db/packing";

test("stored durations are milliseconds, all the lowest bytes first", () => {
  // 0x000003e8 and 0x01020304 milliseconds, and one that is unknown.
  const stored = deflateRawSync(Buffer.from("e804ff" + "0303ff" + "0002ff" + "0001ff", "hex"));
  expect(unpackSeconds(stored)).toEqual([1, 16_909.06, null]);
});

test("results survive packing", () => {
  const result = fc.record({
    status: fc.constantFrom("passed", "failed", "flaky"),
    seconds: fc.option(fc.nat(2 ** 31 - 1).map((milliseconds) => milliseconds / 1000)),
  });
  fc.assert(
    fc.property(fc.array(result, { maxLength: 200 }), (results) => {
      const { statuses, milliseconds } = packResults(results);
      const read = unpackSeconds(milliseconds).map((seconds, index) => ({
        status: statusAt(statuses, index),
        seconds,
      }));
      expect(read).toEqual(results.map((one) => ({ ...one })));
    }),
    { seed: 1 },
  );
});

test("lists of cases survive packing", () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat()), (ids) => {
      const ascending = ids.toSorted((a, b) => a - b);
      expect(unpackCaseIds(packCaseIds(ascending))).toEqual(ascending);
    }),
    { seed: 1 },
  );
});
