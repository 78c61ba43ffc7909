import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { aliasedMatcher, type Config } from ".";

/** Kubernetes and OpenShift name a test's owner in it, as `[sig-network]`. */
const SIG = /\[(?<owner>sig-[\w-]+)\]/;

/** Tells the jobs of a group. With no name, every job is in it. */
export function groupMatcher(name: string | undefined, config: Config): (job: string) => boolean {
  if (name === undefined) return () => true;
  const group = config.groups.find((one) => one.name === name);
  if (group) return aliasedMatcher(group.jobs, config);
  const names = config.groups.map((one) => one.name);
  const hint = names.length > 0 ? ` There are ${names.join(", ")}.` : ' Name some under "groups" in the config.';
  throw new Problem("not-found", `There is no group "${name}".${didYouMean(name, names) || hint}`);
}

export const blockingMatcher = (config: Config): ((job: string) => boolean) =>
  aliasedMatcher(
    config.groups.flatMap(({ jobs, blocking }) => (blocking ? jobs : [])),
    config,
  );

export const ownerOfTest = (name: string, { owners }: Config): string | null =>
  (owners?.exec(name) ?? SIG.exec(name))?.groups?.owner || null;
