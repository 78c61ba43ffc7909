import { shortHash } from "@/lib/base/hash";
import type { Task } from "./task";

/** The same for tasks that ask for the same thing. */
export const keyOfTask = ({ sync, pull }: Task): string =>
  shortHash([sync?.source, sync?.job, pull?.repo.toLowerCase(), pull?.pull]);
