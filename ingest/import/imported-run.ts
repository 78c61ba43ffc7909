import { z } from "zod";
import { Problem } from "@/lib/base/problem";
import { ENDINGS } from "@/lib/domain/failure/failure-label";
import type { Result } from "@/lib/domain/run/run";
import type { RunRecord, TestResult } from "@/lib/domain/run/run-record";

/** The Prow site that shows a bucket's runs, if one is known. */
export type DeckOf = (bucket: string) => string | undefined;

/** Throws a Problem that is worded to follow the value's place. */
export function parseImported<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: "bad-input" | "broken-file",
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new Problem(code, path.length > 0 ? `has a bad ${z.core.toDotPath(path)}: ${message}` : "is not an object");
}

/** Kettle and Aster both lose `<error>` results, so a run with no failed test here may still have had one.
 * `tests` is `null` if the export left them out. */
export function importedFailure(
  result: Result,
  tests: readonly TestResult[] | null,
  whyStopped: string | null,
): Pick<RunRecord, "failureKind" | "failureText"> {
  if (result !== "failed") return { failureKind: null, failureText: null };
  if (!tests) return { failureKind: null, failureText: ENDINGS.testsUnknown };
  return tests.some(({ status }) => status === "failed")
    ? { failureKind: "tests", failureText: null }
    : { failureKind: null, failureText: whyStopped ?? "" };
}
