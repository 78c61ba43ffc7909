import type { Reader } from "../cause";
import { errorInLog, failedMakeTarget } from "./build-log";

const POD_FAILED = /the pod \S+?\/(\S+) failed after \S+ \(failed containers: [^)]*\): *(.*)/;
const PHASE = /"([^"]+)" pod "\1-([^"]+)" failed/;
const STEP = /^Run (?:multi-stage test|template) (\S+) - (?:\1-)?(\S+)/;
const CONTAINER = /^Container \S+ exited with code \d+, reason (\w+)/;
/** Kubernetes keeps a container's last 2,048 bytes, so the first line of a log about that long is cut. */
const CUT_LOG = 1500;

/** OpenShift's ci-operator reports a failed step twice: by its log's end, and again inside its phase's message. */
export const readCiOperator: Reader = ({ lines, testName }) => {
  const own = lines.map((line) => line.replace(/^ERRO\[[^\]]*\]\s*/, ""));
  const podAt = own.findIndex((line) => POD_FAILED.test(line));
  const [, pod, reason] = POD_FAILED.exec(own[podAt] ?? "") ?? [];
  const step = PHASE.exec(own[podAt] ?? "")?.[2] ?? STEP.exec(testName ?? "")?.[2] ?? pod;
  if (!step) return null;
  if (reason && !/^(?:ContainerFailed|unknown)/.test(reason))
    return { words: reason.replace(/^([A-Z]\w+) (?=[A-Z])/, "$1: ") };
  if (own.some((line) => CONTAINER.exec(line)?.[1] === "OOMKilled")) return { words: `Step ${step} ran out of memory` };

  const start = podAt < 0 ? 0 : own.indexOf("---", podAt) + 1 || own.length;
  const end = own.findIndex((line, index) => index >= start && line.startsWith("Link to step on registry"));
  const log = own.slice(start, end < 0 ? undefined : end - 1);
  const whole = log.length > 1 && log.join("\n").length > CUT_LOG ? log.slice(1) : log;
  const cause = errorInLog(whole);
  const target = failedMakeTarget(whole);
  return { words: `Step ${step} failed${target ? ` in make ${target}` : ""}`, ...cause, where: `in step ${step}` };
};

/** Whether a step's log was run into one line with its pod's message. It then reads as a step that printed no error. */
export const hasFlattenedStepLog = (text: string): boolean =>
  text.split("\n").some((line) => line.includes("(failed containers: ") && line.includes(" --- "));
