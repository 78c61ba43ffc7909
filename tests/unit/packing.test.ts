import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, unpack } from "@/lib/history/packing";

const edges = fc.constantFrom(-1, 32_767, 32_768, -32_769, 2 ** 31 - 1, 2 ** 31, 1_798_761_600_000, 0.5);
const numbers = fc.array(fc.oneof(fc.integer({ min: -1, max: 100 }), edges), { maxLength: 60, size: "max" });
const series = fc.record({
  lists: fc.array(numbers, { maxLength: 4 }),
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
