import { expect, it } from "vitest";
import { testIdOf, withoutLabels } from "@/lib/domain/run/test-identity";

it.each([
  ["[It] scales [aks, ha]", "[It] scales"],
  ["[It] scales [Slow] [aks] [>= 1.2.0]", "[It] scales"],
  ["[It] scales [Slow][Serial] [aks]", "[It] scales"],
  ["[It] [sig-storage] mounts [Driver: nfs] twice [slow]", "[It] [sig-storage] mounts [Driver: nfs] twice"],
  ["[It] reads items[0] [aks]", "[It] reads items[0]"],
  ["[It] [only brackets]", "[It] [only brackets]"],
  ["[SynchronizedBeforeSuite] [aks]", "[SynchronizedBeforeSuite]"],
  ["[sig-node] Ginkgo v1 [Conformance]", "[sig-node] Ginkgo v1 [Conformance]"],
  ["test_add[1-2]", "test_add[1-2]"],
])("identifies %j as %j", (name, identity) => {
  expect(withoutLabels(name)).toBe(identity);
});

it("does not confuse where the classname ends", () => {
  expect(testIdOf("a b", "c")).not.toBe(testIdOf("a", "b c"));
});
