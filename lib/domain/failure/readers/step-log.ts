import type { Reader } from "../cause";
import { errorInLog } from "./build-log";

/** In a stored failure that said only how a command ended, the build log's end, or that command's part of it,
 * follows this line. */
export const LOG_FOLLOWS = "[… the end of the build log …]";

export const readStepLog: Reader = ({ lines }) => {
  const at = lines.indexOf(LOG_FOLLOWS);
  return at < 0 ? null : errorInLog(lines.slice(at + 1));
};
