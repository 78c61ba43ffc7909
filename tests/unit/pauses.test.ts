import { expect, onTestFinished, test, vi } from "vitest";
import { mapWithPauses } from "@/lib/base/pauses";

test("other work runs during a long map, and the results keep their order", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const order = [];
  setImmediate(() => order.push("other"));
  const doubled = await mapWithPauses([1, 2, 3], async (item) => {
    now += 6;
    order.push(item);
    return 2 * item;
  });
  expect(order).toEqual([1, 2, "other", 3]);
  expect(doubled).toEqual([2, 4, 6]);
});
