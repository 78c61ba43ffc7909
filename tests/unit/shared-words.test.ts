import { expect, test } from "vitest";
import { partingOf, splitterOf } from "@/lib/render/words/shared-words";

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

const VOLUMES = "[sig-storage] In-tree Volumes [Driver: azure-disk]";

test.each([
  { neighbours: [`${VOLUMES} subPath should support files`], rest: "directories" },
  { neighbours: [`${VOLUMES} volumes should store data`], rest: "subPath should support directories" },
  {
    neighbours: [`${VOLUMES} volumes should store data`, `${VOLUMES} subPath should fail`],
    rest: "support directories",
  },
  {
    neighbours: ["[sig-storage] In-tree Volumes are mounted", ""],
    rest: `${VOLUMES} subPath should support directories`,
  },
  { neighbours: [], rest: `${VOLUMES} subPath should support directories` },
])("beside $neighbours, a name goes on with $rest", ({ neighbours, rest }) => {
  const name = `${VOLUMES} subPath should support directories`;
  expect(name.slice(partingOf(name, neighbours))).toBe(rest);
});
