import type { ReactNode } from "react";
import { jobSplitterOf } from "@/lib/render/words/job-names";
import { splitterOf } from "@/lib/render/words/shared-words";

/** Shows each of a list's names whole, but plays down the words that they all share. */
export function namerOf(names: readonly string[]): (name: string) => ReactNode {
  const split = splitterOf(names);
  return function Name(name) {
    const [start, own, end] = split(name);
    return (
      <>
        <span className="muted">{start}</span>
        {own || "(no name)"}
        <span className="muted">{end}</span>
      </>
    );
  };
}

/** Shows a job's name without the part that all of `names` share. The whole name is its title, and is what gets copied. */
export function jobNamerOf(names: readonly string[]): (name: string) => ReactNode {
  const split = jobSplitterOf(names);
  return function JobName(name) {
    const { kind, shared, own } = split(name);
    return (
      <span title={name}>
        {kind && <span className="muted plain">{kind}</span>}
        {shared && <span className="elided">{shared}</span>}
        {own}
      </span>
    );
  };
}
