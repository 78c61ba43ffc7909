import { expect, test } from "vitest";
import { splitterOf } from "@/lib/render/words/shared-words";

test.each([
  {
    names: ["Upgrades a cluster on AKS and then scales it", "Upgrades a cluster on bare VMs and then scales it"],
    parts: ["Upgrades a cluster on ", "AKS", " and then scales it"],
  },
  { names: ["[It] boots", "[It] scales"], parts: ["", "[It] boots", ""] },
  {
    names: ["Upgrades a whole cluster", "Upgrades a whole cluster twice"],
    parts: ["Upgrades a whole ", "cluster", ""],
  },
  { names: ["Upgrades a whole cluster"], parts: ["", "Upgrades a whole cluster", ""] },
  { names: ["", "Upgrades a whole cluster"], parts: ["", "", ""] },
])("the first of $names is set apart by its own words", ({ names, parts }) => {
  expect(splitterOf(names)(names[0])).toEqual(parts);
});
