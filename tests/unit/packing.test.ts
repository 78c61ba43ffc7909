import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, unpack } from "@/lib/history/packing";
import { packTexts, textReader } from "@/lib/history/texts";

const edges = fc.constantFrom(-1, 32_767, 32_768, -32_769, 2 ** 31 - 1, 2 ** 31, 1_798_761_600_000, 0.5);
const numbers = fc.array(fc.oneof(fc.integer({ min: -1, max: 100 }), edges), { maxLength: 60, size: "max" });
/** Of one value throughout, or but for the last. */
const steady = fc
  .tuple(fc.integer({ min: -2, max: 2 }), fc.nat(200), fc.array(fc.integer({ min: -1, max: 1 }), { maxLength: 1 }))
  .map(([value, length, last]) => [...Array(length).fill(value), ...last]);
const series = fc.record({
  lists: fc.array(fc.oneof(numbers, steady), { maxLength: 4 }),
  bytes: fc.uint8Array({ maxLength: 20 }),
  labels: fc.dictionary(fc.constantFrom("$", "os", "é"), fc.string({ unit: "grapheme" }), { noNullPrototype: true }),
  mixed: fc.tuple(fc.string(), fc.nat(), fc.constant(null)),
});

test("packed data comes back the same, whatever the size and kind of its lists", () => {
  fc.assert(
    fc.property(fc.array(series, { maxLength: 3 }), (data) => {
      const back = unpack(Uint8Array.from(pack(data)).buffer);
      const plain = back.map((one) => ({ ...one, lists: one.lists.map((list) => [...list]) }));
      expect(plain).toEqual(data);
    }),
    { seed: 7 },
  );
});

test("packed texts come back the same, whether or not they are hexadecimal or of one length", () => {
  const kinds = [/^[0-9a-f]{0,9}$/, /^[0-9]{19}$/, /^[0-9a-fA-F]{4}$/].map((pattern) => fc.stringMatching(pattern));
  const lists = fc.oneof(
    ...[...kinds, fc.string({ unit: "grapheme" })].map((text) => fc.array(text, { maxLength: 40 })),
  );
  fc.assert(
    fc.property(lists, (texts) => {
      const read = textReader(unpack(Uint8Array.from(pack(packTexts(texts))).buffer));
      expect(texts.map((_, index) => read(index))).toEqual(texts);
    }),
    { seed: 7, numRuns: 300 },
  );
});
