import { accessSync, constants, statSync } from "node:fs";
import { messageOf, Problem, systemCodeOf } from "@/lib/base/problem";

/** Checked before any work, so that a mistyped name leaves nothing half done. Returns the file's size. */
export function requireFile(file: string): number {
  try {
    accessSync(file, constants.R_OK);
  } catch (cause) {
    throw new Problem(
      "bad-input",
      systemCodeOf(cause) === "ENOENT" ? `There is no file ${file}.` : `Could not read ${file}: ${messageOf(cause)}.`,
      { cause },
    );
  }
  const stats = statSync(file);
  if (stats.isDirectory()) throw new Problem("bad-input", `${file} is a directory. Name the files in it.`);
  return stats.size;
}
