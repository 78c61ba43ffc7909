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

const HOOK = /"(?:before|after) (?:each|all)" hook(?:: .{0,200}?)? for "(.*)"$/;

/** Mocha reports a hook that failed in place of the test that it ran for, under a name that holds the test's.
 * @example withoutHook('Basket "before each" hook for "adds an item"') // "Basket adds an item" */
export const withoutHook = (name: string): string => (name.includes('" hook') ? name.replace(HOOK, "$1") : name);

/** Each value that a runner prints into a parameterised test's name, and that is new in every run. */
const RANDOM_IDS = new RegExp(
  [
    String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`,
    // Java's default toString, as in `CsvParser@1b6d3586`, and its lambdas and mocks.
    String.raw`@(?<=(?:[A-Z][\w$]{0,80};?|\$\d{1,9}|/(?:0x)?[\da-f]{1,16})@)[\da-f]{4,8}(?![\w-]|\.\w)`,
    String.raw`(?<=\$\$Lambda)(?:\$\d+)?/(?:0x)?[\da-f]+`,
    String.raw`(?<=hashCode: )-?\d+`,
    // Addresses as Python, Ruby, Go and C++ print them. A shorter number is more likely an input.
    String.raw`0x(?:(?<=(?: at |\w:)0x)[\da-fA-F]{7,16}|c0[\da-f]{8}|1400[\da-f]{7}|(?:7f|5[56])(?!f{10})[\da-f]{10})(?![\da-fA-F])`,
  ].join("|"),
  "g",
);
/** A quick test that nearly every name fails. */
const MAY_HAVE_ID = /@|0x|-[\da-fA-F]{12}|\$\$|hashCode/;

/** @example withoutRandomIds("[1] parser=shop.CsvParser@1b6d3586") // "[1] parser=shop.CsvParser<id>" */
export const withoutRandomIds = (name: string): string =>
  MAY_HAVE_ID.test(name) ? name.replace(RANDOM_IDS, "<id>") : name;

export const testIdOf = (classname: string, identityName: string): string =>
  shortHash([withoutRandomIds(classname), withoutRandomIds(identityName)]).slice(0, 16);

export const nameHashOf = (name: string): string => shortHash(withoutLabels(name));
