import { distinct } from "@/lib/base/collections";

/** The three parts, joined, are the job's name. */
export interface JobNameParts {
  /** A first word that differs between the jobs, such as "pull-" or "periodic-". */
  kind: string;
  shared: string;
  own: string;
}

const wordsOf = (name: string): string[] => name.split(/(?<=-)/);

/** How many words from `start` on all names have in common. Each keeps at least one word of its own. */
function countShared(names: string[][], start: number): number {
  const isShared = (place: number) =>
    names.every((words) => place < words.length - 1 && words[place] === names[0]![place]);
  let end = start;
  while (isShared(end)) end++;
  return end - start;
}

/** Finds the prefix that all of `names` share, which may follow a first word that tells their kinds apart.
 * @example jobSplitterOf(["pull-shop-e2e", "periodic-shop-unit"])("pull-shop-e2e") // { kind: "pull-", shared: "shop-", own: "e2e" } */
export function jobSplitterOf(names: readonly string[]): (name: string) => JobNameParts {
  const all = distinct(names).map(wordsOf);
  if (all.length < 2) return (name) => ({ kind: "", shared: "", own: name });
  const start = countShared(all, 0) > 0 ? 0 : 1;
  const end = start + countShared(all, start);
  const shared = all[0]!.slice(start, end).join("");
  return (name) => {
    const kind = wordsOf(name).slice(0, start).join("");
    return shared && name.startsWith(kind + shared)
      ? { kind, shared, own: name.slice(kind.length + shared.length) }
      : { kind: "", shared: "", own: name };
  };
}

/** Names a job without the prefix that all of `names` share. No two of them get the same short name. */
export function jobShortenerOf(names: readonly string[]): (name: string) => string {
  const split = jobSplitterOf(names);
  return (name) => split(name).kind + split(name).own;
}
