import { runPath } from "@/lib/contracts/links";
import { addressOf } from "@/lib/contracts/site/target";
import { xmlText } from "@/lib/render/xml";
import { RunLinks } from "../shell/as-of";

export interface RunCell {
  /** What its colour and shape show: an outcome, or `mixed`. */
  kind: string;
  title: string;
  /** The run that it links to. */
  buildId?: string | null;
  style?: string;
}

function markupOf(job: string, { kind, title, buildId, style }: RunCell): string {
  const attribute = (name: string, value?: string | null) => (value ? ` ${name}="${xmlText(value)}"` : "");
  const own = `class="run"${attribute("data-run", kind)}${attribute("style", style)}${attribute("title", title)}`;
  return buildId
    ? `<a ${own} tabindex="-1"${attribute("href", addressOf(runPath(job, buildId)))}></a>`
    : `<span ${own}></span>`;
}

/** A page holds thousands of these cells, and React would take longer over them than over all the rest. The job's own page
 * has the same runs for the keyboard. */
export const RunCells = ({ job, cells, className }: { job: string; cells: RunCell[]; className: string }) => (
  <RunLinks className={className} markup={cells.map((cell) => markupOf(job, cell)).join("")} />
);
