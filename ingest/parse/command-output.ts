import { groupBy } from "@/lib/base/collections";
import { secretMask } from "@/lib/base/mask";
import type { TestResult } from "@/lib/domain/run/run-record";
import { LOG_GAP } from "./early-error";

/** A runner that says of a failure only how a command ended, and marks in the log which lines are that command's. */
interface Runner {
  /** Matches the failure's whole text, and captures what the log calls the command. */
  failure: RegExp;
  /** Matches a line of any log that has its marks. */
  mark: RegExp;
  /** Nothing if the log has lost the command's lines. */
  outputOf(log: readonly string[], command: string, test: TestResult): string[];
}

const BUILD = /\b(?:make|build)\b/;

/** kubetest runs one command at a time, and logs its start and its end. One that it tries again failed the last time,
 * but a previous cluster is torn down by the command that later tears down the job's own. */
const KUBETEST: Runner = {
  failure: /^(?:.*?: )?error during (.+?)(?: \((?:interrupted|terminated)\))?: (?:exit status \d+|signal: [a-z ()]+)$/,
  mark: /\bprocess\.go:\d+: (?:Running: |Step '.*' finished in )/,
  outputOf(log, command, { name }) {
    const ends = log.flatMap((line, index) => (line.includes(`: Step '${command}' finished in `) ? index : []));
    const isCut = log.findLast((line) => KUBETEST.mark.test(line))?.endsWith(`: Running: ${command}`);
    const ran = log.slice(
      0,
      name.endsWith(" Previous") && ends.length > 1 ? ends[0] : isCut ? undefined : (ends.at(-1) ?? 0),
    );
    // A compiler's error from above the stored end of the log can only be a build's.
    const isStart = (line: string) =>
      line.endsWith(`: Running: ${command}`) || (line === LOG_GAP && !BUILD.test(command));
    return ran.slice(ran.findLastIndex(isStart) + 1);
  },
};

/** kuttl runs tests side by side, and puts the test and the step before each line. A step stops at its failed command,
 * and a script where it fails, so an error above its last line may be one that it got past. */
const KUTTL: Runner = {
  failure: /^failed in step (\S+)\n(?:command "[^]*" failed[,:] )?exit status \d+$/,
  mark: / \| running command: /,
  outputOf(log, step, { name, classname }) {
    // Where each step is a testcase, the test is its class.
    const prefix = ` | ${name === `step ${step}` ? classname : name}/${step} | `;
    const own = log.filter((line) => line.includes(prefix));
    const says = (words: string) => (line: string) => line.includes(prefix + words);
    if (own.filter(says("starting test step")).length > 1) return [];
    const after = ["command failure, skipping", "test step failed", "collecting log output"].map(says);
    const end = own.findIndex((line) => after.some((isAfter) => isAfter(line)));
    const ran = own.slice(0, Math.max(0, end));
    const start = ran.findLastIndex(says("running command: "));
    return start < 0 ? [] : ran.slice(start + 1).slice(-1);
  },
};

const RUNNERS = [KUBETEST, KUTTL];
const LONGEST_FAILURE = 2000;
/** The stored end of a log has room for no more, and each is sought through all of it. */
const MOST_COMMANDS = 200;

const runnerOf = ({ message }: TestResult) =>
  message && message.length < LONGEST_FAILURE ? RUNNERS.find(({ failure }) => failure.test(message)) : undefined;

/** Whether a failure says only how a command ended whose output a log may mark. */
export const namesCommand = (test: TestResult): boolean => runnerOf(test) !== undefined;

/** What the command of each such failure printed, if the log has its runner's marks. The log is masked whole, since a
 * secret may be known only by a line that is left out. */
export function commandOutputs(failures: readonly TestResult[], tail: string): Map<TestResult, string> {
  const named = failures.filter(namesCommand).slice(0, MOST_COMMANDS);
  if (named.length === 0) return new Map();
  const mask = secretMask();
  const log = mask(tail).split("\n");
  const marked = RUNNERS.filter(({ mark }) => log.some((line) => mark.test(line)));
  const outputs = named.flatMap((test) => {
    const runner = runnerOf(test)!;
    const command = mask(runner.failure.exec(test.message!)![1]!);
    return marked.includes(runner) ? { test, output: runner.outputOf(log, command, test).join("\n") } : [];
  });
  // Lines that two failures lay claim to are known to be neither's.
  const claims = groupBy(outputs, ({ output }) => output);
  return new Map(outputs.map(({ test, output }) => [test, claims.get(output)!.length === 1 ? output : ""]));
}
