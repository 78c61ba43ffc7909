import { globOfFilter } from "@/lib/base/name-filter";
import { Problem } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { currentName } from "@/lib/config";
import type { Context } from "@/lib/config/context";
import { findJobs } from "@/lib/db/jobs";

/** Turns what was typed into a page's filter into a job's name or a glob, which is what reports and the API take. */
export async function resolveJobFilter({ config }: Context, typed: string): Promise<string> {
  const names = (await findJobs()).map(({ name }) => name);
  const whole = [typed, typed.trim()].find((one) => names.includes(one) || names.includes(currentName(one, config)));
  const filter = whole ?? globOfFilter(typed, names);
  if (filter !== null) return filter;
  throw new Problem("not-found", `No job matches "${typed}".${didYouMean(typed, names)}`);
}
