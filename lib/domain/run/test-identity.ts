import { shortHash } from "@/lib/base/hash";

const SUITE_NODES = String.raw`(?:Synchronized|Report)?(?:Before|After)Suite|DeferCleanup \(Suite\)`;
const SUITE_NODE = new RegExp(String.raw`^(?:\[(?:${SUITE_NODES})\]|(?:Before|After)Suite$)`);
const GINKGO_NAME = new RegExp(String.raw`^\[(?:It|${SUITE_NODES})\]`);

/** Ginkgo's set-up and tear-down, which each parallel process reports once. */
export const isSuiteNode = (name: string): boolean => SUITE_NODE.test(name);
export const isGinkgoName = (name: string): boolean => GINKGO_NAME.test(name);

/** Drops the brackets that end a Ginkgo v2 name. Labels cannot be told from brackets in the spec's own text, so all
 * go: dropping only the last would rename `… [Slow]` when it gains its first label.
 * @example withoutLabels("[It] scales [Slow] [aks, ha]") // "[It] scales" */
export function withoutLabels(name: string): string {
  if (!isGinkgoName(name)) return name;
  let end = name.length;
  let spacedEnd = end;
  while (name[end - 1] === "]") {
    const open = name.lastIndexOf("[", end - 1);
    if (open <= 0) break;
    end = open;
    // Brackets that touch a word, as in `items[0]`, belong to it.
    while (name[end - 1] === " ") spacedEnd = --end;
  }
  const bare = name.slice(0, spacedEnd);
  return bare === "[It]" ? name : bare;
}

export const testIdOf = (classname: string, identityName: string): string =>
  shortHash([classname, identityName]).slice(0, 16);

export const nameHashOf = (name: string): string => shortHash(withoutLabels(name));
