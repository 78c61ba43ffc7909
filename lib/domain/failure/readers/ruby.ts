import type { Reader } from "../cause";
import { opening } from "../opening";
import { namesSubject } from "../vocabulary";
import { isStackFrame, onlyCompares } from "../wording";

/** Minitest names the test between "Failure:" or "Error:" and the message. */
export const readMinitest: Reader = ({ lines }) => {
  const at = lines.findIndex(
    (line, index) => /^(?:Failure|Error):$/.test(line) && /test_.*:$/.test(lines[index + 1] ?? ""),
  );
  return at < 0 ? null : { words: opening(lines.slice(at + 2).filter((line) => !isStackFrame(line))) };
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
