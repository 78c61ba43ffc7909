import { expect, test } from "vitest";
import { outageInWords } from "@/lib/render/words/board-words";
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

test("an outage is not named after a piece of its jobs' versions", () => {
  const jobs = ["aks-1-23", "capi-1-24", "upgrade-1-32"];
  expect(outageInWords(jobs, [], [...jobs, "unit", "lint", "docs"])).toBe(
    "aks-1-23, capi-1-24 and 1 more job failed at once",
  );
});
