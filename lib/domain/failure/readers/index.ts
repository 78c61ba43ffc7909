import type { Cause, FailureText, Reader } from "../cause";
import { readBats } from "./bats";
import { readLog } from "./build-log";
import { readCiOperator } from "./ci-operator";
import { withCommandOutput } from "./command";
import { readGinkgo } from "./ginkgo";
import { readGoLeak } from "./go-leak";
import { readGoCrash, readGoTest } from "./go-test";
import { readGocheck } from "./gocheck";
import { readJavaScript } from "./javascript";
import { readException } from "./jvm";
import { readBoostTest, readCompiler, readGoogleTest, readRust, readUncaught } from "./native";
import { readAggregate, readAlerts, readMonitor } from "./openshift";
import { readPlain } from "./plain";
import { readPytest, readTraceback } from "./python";
import { readMinitest, readRSpec, readTestUnit } from "./ruby";
import { readStepLog } from "./step-log";
import { withTellingLine } from "./telling";
import { readTestify } from "./testify";

/** A runner that can quote another's output comes before it. */
const READERS: Reader[] = [
  readStepLog,
  readCiOperator,
  readBats,
  readAggregate,
  readAlerts,
  readGoLeak,
  readGinkgo,
  readMonitor,
  readPytest,
  readGoCrash,
  readTestify,
  readGocheck,
  readCompiler,
  readGoTest,
  readRust,
  readGoogleTest,
  readBoostTest,
  readMinitest,
  readTestUnit,
  readRSpec,
  readTraceback,
  readJavaScript,
  readException,
  readUncaught,
];

export function causeOfTest(failure: FailureText): Cause {
  const cause = READERS.reduce<Cause | null>((found, read) => found ?? read(failure), null) ?? readPlain(failure);
  return withTellingLine(withCommandOutput(cause, failure.lines), failure.lines);
}

export const causeOfRun = (failure: FailureText): Cause =>
  withCommandOutput(readCiOperator(failure) ?? readLog(failure.lines), failure.lines);
