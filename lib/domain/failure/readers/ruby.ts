import type { Reader } from "../cause";
import { opening } from "../opening";
import { namesSubject } from "../vocabulary";
import { isStackFrame, onlyCompares } from "../wording";

/** Minitest names the test above the message. */
export const readMinitest: Reader = ({ lines }) => {
  const at = lines.findIndex(
    (line, index) =>
      (/^[\w:]+#test_.*:$/.test(line) && lines[index - 1] !== "Skipped:") ||
      (/^(?:Failure|Error):$/.test(lines[index - 1] ?? "") && /test_.*:$/.test(line)),
  );
  const words = at >= 0 && opening(lines.slice(at + 1).filter((line) => !isStackFrame(line)));
  return words ? { words } : null;
};

/** test-unit lists the source around the line that failed, which it marks with an arrow. */
export const readTestUnit: Reader = ({ lines }) => {
  const at = lines.findIndex((line) => /^=> +\d+: /.test(line));
  if (at < 0) return null;
  const below = lines.slice(at + 1).filter((line) => line && !/^\d+:(?: |$)/.test(line) && !isStackFrame(line));
  // Only compared values stand below the listing, before the rule that ends the report. Any other message is above it.
  if (/^=*$/.test(below[0] ?? "")) return null;
  const words = below[0]?.endsWith(" but was") ? below.slice(0, 2).join(" ") : opening(below);
  return { words, context: onlyCompares(words) ? lines[at]!.replace(/^=> +\d+: +/, "") : "" };
};

/** RSpec quotes the source that failed, and then gives the message. */
export const readRSpec: Reader = (failure) => {
  const lines = failure.lines.map((line) => line.replace(/^\d[\d.]*\) /, ""));
  const at = lines.findIndex((line) => line.startsWith("Failure/Error:"));
  if (at < 0) return null;
  const sourceEnd = lines[at] === "Failure/Error:" ? Math.max(lines.indexOf("", at), at) : at;
  const words = opening(lines.slice(sourceEnd + 1).filter((line) => !isStackFrame(line)));
  const isBare = /^expected\b/.test(words) && !namesSubject(words);
  return { words, isBare, context: onlyCompares(words) ? lines[at]!.replace("Failure/Error:", "") : "" };
};
