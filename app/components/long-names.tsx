import type { ReactNode } from "react";
import { jobSplitterOf, type NamePart } from "@/lib/render/words/job-names";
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

const PART_CLASSES = { kind: "muted plain", shared: "elided" };

export const NameParts = ({ parts }: { parts: readonly NamePart[] }) =>
  parts.map(({ text, role }, index) =>
    role === "own" ? (
      text
    ) : (
      <span key={index} className={PART_CLASSES[role]}>
        {text}
      </span>
    ),
  );

/** Shows a job's name without what it shares with the rest of `names`. The whole name is its title, and gets copied. */
export function jobNamerOf(names: readonly string[]): (name: string) => ReactNode {
  const split = jobSplitterOf(names);
  return function JobName(name) {
    return (
      <span title={name}>
        <NameParts parts={split(name)} />
      </span>
    );
  };
}
