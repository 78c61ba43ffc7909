import { shorten } from "@/lib/base/text";
import { runPath } from "@/lib/contracts/links";
import type { OnsetReport } from "@/lib/contracts/onset";
import { nameOfMerge } from "../words/onset-words";
import { lettersIn, placeLabels } from "./labels";
import { markAt } from "./marks";
import { across, AXIS_HEIGHT, box, round, stroke, type Label, type Scene } from "./scene";
import { spanOf, timeScale } from "./time-scale";

export type Lanes = Pick<OnsetReport, "lanes">;

/** From a lane's top: its name and its suspects' labels, its merges on the branch's line, and its runs. */
const LANE = { labels: 12, line: 27, runs: 44, height: 60 };

const ticksOf = (xs: readonly number[], y: number, reach: number) =>
  xs.map((x) => `M${round(x)} ${y - reach}v${2 * reach}`).join("");

/** A lane for each branch. Its merges are ticks on a line, and its runs lie under that. */
export function layOutOnset({ lanes }: Lanes, width: number): Scene {
  const timeOf = ({ at }: { at: string }) => Date.parse(at);
  const { xOf, ticksAt } = timeScale(
    spanOf(lanes.flatMap(({ runs, merges }) => [...runs, ...merges].map(timeOf))),
    width,
  );
  const hasRepos = lanes.some(({ repo }) => repo !== lanes[0]!.repo);
  const drawn = lanes.map(({ repo, branch, runs, merges }, lane) => {
    const top = lane * LANE.height;
    const [line, y] = [top + LANE.line, top + LANE.runs];
    const points = runs.map((run) => ({ ...run, x: xOf(timeOf(run)), y }));
    const hits = points.filter(({ isHit }) => isHit);
    const xsOf = (some: typeof merges) => some.map((merge) => xOf(timeOf(merge)));
    const suspects = merges.filter(({ suspect }) => suspect !== null).sort((a, b) => a.suspect! - b.suspect!);
    const name = shorten(`${hasRepos ? `${repo} ` : ""}${branch ?? "No branch"}`, lettersIn(width / 2));
    const label = (text: string, x: number, more: Partial<Label>) => ({
      text,
      x,
      y: top + LANE.labels,
      isBold: true,
      ...more,
    });
    return {
      figures: [
        ...hits.slice(0, 1).map(({ x }) => box(x, y - 8, width - x, 16, "bg-inset")),
        stroke(across(0, width, line), "rule"),
        stroke(ticksOf(xsOf(merges), line, 4), "edge"),
        stroke(ticksOf(xsOf(suspects), line, 9), "accent", { strokeWidth: 2.5 }),
      ],
      labels: [
        [label(name, 0, { colour: "fg" })],
        ...suspects.map((merge) =>
          (["middle", "start", "end"] as const).map((anchor) =>
            label(nameOfMerge(merge).replace("commit ", ""), xOf(timeOf(merge)), { anchor, colour: "accent" }),
          ),
        ),
      ],
      spots: points.map(({ x, job, buildId, isHit, at }) => ({
        at: Date.parse(at),
        href: runPath(job, buildId),
        words: `${job}: ${isHit ? "had it" : "clean"}`,
        ...markAt(isHit ? "failed" : "passed", x, y),
      })),
    };
  });
  const bottom = lanes.length * LANE.height;
  return {
    width,
    height: bottom + AXIS_HEIGHT - 6,
    figures: drawn.flatMap(({ figures }) => figures),
    labels: placeLabels([...drawn.flatMap(({ labels }) => labels), ...ticksAt(bottom + 10)], width),
    spots: drawn.flatMap(({ spots }) => spots).sort((a, b) => a.x - b.x),
  };
}
