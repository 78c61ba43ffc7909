import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY, HOUR } from "@/lib/base/time";
import { layOutRates } from "@/lib/render/chart/rate-layout";
import { keyOf } from "@/lib/render/chart/run-lanes";
import { spreadOut } from "@/lib/render/chart/run-cells";
import { figuresOf } from "@/lib/render/chart/scene";
import { spanOf, timeScale } from "@/lib/render/chart/time-scale";
import { jobShortenerOf } from "@/lib/render/words/job-names";

const START = Date.parse("2026-03-01");
const runsAt = (times, outcome = "passed") => times.map((at, index) => [START + at, `${index}`, outcome, false]);
const timelineOf = (parts) => ({ job: "e2e", synthetic: true, levels: [], moments: [], claims: [], ...parts });
const days = (from, to) => Array.from({ length: to - from }, (_, index) => (from + index) * DAY);
const textsOf = ({ labels }) => labels.map(({ text }) => text);

test.each([
  ["apart already", [20, 60], [20, 60]],
  ["a pair, about its middle", [50, 50], [45, 55]],
  ["a pair that then crowds a third", [38, 50, 50], [36, 46, 56]],
  ["against an edge", [0, 1], [5, 15]],
])("cells are spread out: %s", (_, places, spread) => {
  expect(spreadOut(places, 10, [0, 100])).toEqual(spread);
});

test("every run is drawn in order, inside the chart, and on its own side of the change", () => {
  const hours = fc.integer({ min: 0, max: 2000 });
  const cases = [fc.array(hours, { minLength: 1, maxLength: 300, size: "max" }), hours, fc.constantFrom(300, 1080)];
  fc.assert(
    fc.property(...cases, (times, change, width) => {
      const at = START + change * HOUR;
      const runs = runsAt(times.toSorted((a, b) => a - b).map((hour) => hour * HOUR));
      const scene = layOutRates(timelineOf({ runs, moments: [{ at, kind: "change", label: "#1" }] }), width);
      const line = scene.figures.find(({ attributes }) => attributes.strokeWidth === 1.5);
      const changeX = Number(/^M([\d.]+)/.exec(line.attributes.d)[1]);
      const places = scene.spots.map(({ x }) => x);
      const alone = scene.spots.filter(({ isCrowded }) => !isCrowded).map((spot) => spot.at);
      const columns = scene.spots.filter(({ isCrowded }) => isCrowded);
      // A run with no cell of its own lies in a column, which is 4 wide.
      const { xOf } = timeScale(spanOf([at, ...runs.map(([time]) => time)]), width);
      const hidden = runs.filter(([time]) => !columns.some(({ x }) => Math.abs(x - xOf(time)) < 4));
      expect(alone).toEqual(expect.arrayContaining(hidden.map(([time]) => time)));
      if (columns.length === 0) expect(places).toHaveLength(runs.length);
      expect(places).toEqual(places.toSorted((a, b) => a - b));
      expect(places[0] >= 0 && places.at(-1) <= width).toBe(true);
      expect(scene.spots.filter((spot) => (spot.at < at ? spot.x > changeX + 0.1 : spot.x < changeX - 0.1))).toEqual(
        [],
      );
    }),
    { seed: 16, numRuns: 60 },
  );
});

test("the change's error is told from other failures", () => {
  const timeline = timelineOf({ runs: runsAt(days(0, 3), "failed"), withError: ["1"] });
  const cells = figuresOf(layOutRates(timeline, 600).spots).flatMap(({ attributes }) => attributes["data-run"] ?? []);
  expect(cells).toEqual(["other", "failed", "other"]);
  expect(keyOf(timeline).map(({ words }) => words)).toEqual(["This error", "Another failure"]);
});

test("sides that overlap in time get a lane each", () => {
  const scene = layOutRates(timelineOf({ runs: runsAt(days(0, 3)), withChange: ["1"] }), 600);
  const [first, own, last] = scene.spots.map(({ y }) => y);
  expect([last === first, own > first]).toEqual([true, true]);
  expect(textsOf(scene)).toEqual(expect.arrayContaining(["Before", "After"]));
});

test("a long silence and an outage are drawn and named, and a zoom leaves out what lies beyond it", () => {
  const outages = [{ from: START + 2 * DAY, to: START + 3 * DAY, label: "Outage" }];
  const timeline = timelineOf({ runs: runsAt([...days(0, 11), ...days(50, 60)]), outages });
  expect(textsOf(layOutRates(timeline, 1000))).toEqual(
    expect.arrayContaining(["No runs stored for 40 days", "Outage"]),
  );
  const zoomed = layOutRates(timeline, 1000, [START + 52 * DAY, START + 55 * DAY]);
  expect(zoomed.spots).toHaveLength(4);
  expect(textsOf(zoomed).join()).not.toMatch(/No runs|Outage/);
});

test("one failure among 20,000 runs is still drawn, in a few figures, and its column opens it", () => {
  const runs = runsAt(Array.from({ length: 20_000 }, (_, index) => index * HOUR));
  runs[9000][2] = "failed";
  const { spots } = layOutRates(timelineOf({ runs }), 1000);
  const figures = figuresOf(spots);
  expect(spots.length).toBeLessThanOrEqual(250);
  expect(spots.filter(({ words }) => words === "Failed").map(({ href }) => href)).toEqual(["/jobs/e2e/runs/9000"]);
  expect(figures.length).toBeLessThan(10);
  expect(figures.filter(({ attributes }) => attributes.stroke.includes("status-failed"))).toHaveLength(1);
});

test.each([
  ["one kind", ["ci-shop-e2e-main", "ci-shop-unit"], ["e2e-main", "unit"]],
  ["two kinds", ["pull-shop-e2e", "periodic-shop-e2e"], ["pull-e2e", "periodic-e2e"]],
  ["a name that starts another", ["ci-shop-e2e", "ci-shop-e2e-aks"], ["e2e", "e2e-aks"]],
  ["nothing shared", ["unit", "pull-shop-e2e"], ["unit", "pull-shop-e2e"]],
  ["a lone job", ["ci-shop-e2e"], ["ci-shop-e2e"]],
])("jobs lose the prefix that they share: %s", (_, names, short) => {
  expect(names.map(jobShortenerOf(names))).toEqual(short);
});
