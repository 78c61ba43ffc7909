import path from "node:path";
import { LIMITS } from "@/lib/base/limits";
import { labelFailure } from "@/lib/domain/failure/failure-label";
import { DATA } from "../tests/support/shared-data";
import { fileFailures, GROUPING_TARGETS, readLabelled, scoreGrouping } from "./grouping-score";
import type { Row } from "./row";

/** Pieces that the readers' patterns start to match, which are repeated to make them backtrack. */
const HOSTILE = [
  "a",
  "a.",
  "a/",
  "1",
  "a: ",
  '{"a',
  "[a, ",
  "at a(",
  "a.BError: ",
  "Machine",
  "E  a\n",
  "a.go:1: a\n",
  " ",
  "Expected <a>: a ",
  "a -a ",
  "/tmp/a",
  " a=a",
  "last attempt ",
  "leaked goroutine: goroutine 1 [a.a(\n",
  "a.py:1: in a.",
  "want 1, got a 1, ",
];
const MOST_MS = 100;

function slowestHostileText(): number {
  const lineOf = (piece: string) => `${piece.repeat(590 / piece.length)}:1\n`;
  const texts = HOSTILE.flatMap((piece) => [piece, lineOf(piece)]).map((unit) =>
    unit.repeat((2 * LIMITS.failureTextEnd) / unit.length),
  );
  const times = texts.flatMap((text) =>
    ["a test", null].map((testName) => {
      const start = performance.now();
      labelFailure(text, testName);
      return performance.now() - start;
    }),
  );
  return Math.max(...times);
}

export async function benchErrors(): Promise<Row[]> {
  const failures = readLabelled(path.join(DATA, "failures.jsonl"));
  const filed = await fileFailures(failures);
  const score = scoreGrouping(filed);
  // The plainest rule there is: failures are one error if their first lines are equal, less their digits.
  const baseline = scoreGrouping(
    failures.map((failure) => {
      const title = (failure.message.trim() || failure.text.trim()).split("\n")[0]!.replace(/\d+/g, "N").slice(0, 120);
      return { ...failure, title, errorId: title };
    }),
  );
  const worded = ({ precision, recall, titles }: typeof score) =>
    `B-cubed precision ${precision.toFixed(2)}, recall ${recall.toFixed(2)}; ${Math.round(100 * titles)}% of titles name the cause`;
  const slowest = slowestHostileText();
  return [
    {
      work: `Grouping ${failures.length} real failures, model-labelled, which the rules were written on`,
      measured: worded(score),
      baseline: `By first line: ${worded(baseline)}`,
      target: worded(GROUPING_TARGETS),
      met: (["precision", "recall", "titles"] as const).every((measure) => score[measure] >= GROUPING_TARGETS[measure]),
    },
    {
      work: "Reading the slowest of some hostile failure texts of the greatest stored size",
      measured: `${slowest.toFixed(0)} ms`,
      baseline: "none",
      target: `under ${MOST_MS} ms`,
      met: slowest < MOST_MS,
    },
  ];
}
