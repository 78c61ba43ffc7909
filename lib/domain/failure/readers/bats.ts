import type { Reader } from "../cause";
import { opening } from "../opening";
import { lastErrorAt, messageAt, ownLines } from "./log-lines";

const FAILED = /(?:^`.*)?' failed(?: with status \d+| due to timeout)?$/;
const TEST_FILE = /\bin test file \S+, line \d+\)$/;
/** bats-assert frames its report, and labels each line of it. */
const FRAME = /^(?:--(?: .* --)?|Last output:|status +: \d+|output \(\d+ lines?\):)$/;

/** Bats gives the calls and the command that failed, and then whatever the test printed. */
export const readBats: Reader = ({ lines: raw }) => {
  const lines = raw.map((line) => line.replace(/^# */, ""));
  const placeAt = lines.findIndex((line) => TEST_FILE.test(line));
  if (placeAt < 0) return null;
  const commandAt = Math.max(
    placeAt,
    lines.findIndex((line) => FAILED.test(line)),
  );
  const output = lines.slice(commandAt + 1);
  const printed = ownLines(output.filter((line) => !FRAME.test(line)).map((line) => line.replace(/^output +: /, "")));
  const at = lastErrorAt(printed);
  if (at >= 0) return { words: messageAt(printed, at) };
  const heading = output.map((line) => /^-- (.+) --$/.exec(line)?.[1]).find(Boolean);
  return { words: heading ?? (opening(printed.slice(-1)) || lines[commandAt]!), isBare: true };
};
