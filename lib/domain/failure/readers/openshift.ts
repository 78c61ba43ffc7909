import { groupBy } from "@/lib/base/collections";
import { varying, type FailureText, type Reader } from "../cause";
import { readPlain, withoutPreamble } from "./plain";

const MONITOR_TEST = /^\[(?:sig-|bz-|Jira:|Monitor:)/;
/** An interval is a time, a level, what it concerns as `kind/name` pairs, and a message. */
const WHEN = /^[A-Z][a-z]{2} \d\d [\d:.]+ (?:- \S+ +)?([IWE]) /;
const LOCATOR = /^(?:[a-z][\w-]*\/\S+ +(?:- )?)+/;
const CONDITION = /(clusteroperator\/\S+) condition\/(\w+) (?:reason\/(\S+) )?status\/(\w+)/;
const NAMESPACE = /\b(?:ns|namespace)\/[\w-]+/;
/** Rules with a test for each namespace, all of which fail together when a node or the API server restarts. */
const CLUSTER_WIDE = /should not fail to start|must gracefully release/;
/** The platform, and the allowance that was worked out from its history. */
const RUN_CONTEXT = / on platformidentification\..*|(?<=unreachable during disruption)\b.*|(?<=^resource \S+) -n \S+/;
const BACKEND = /^backend-disruption-name\/(\S+) (?:\S+\/\S+ )*/;
/** Which of a namespace's pods, containers or accounts happened to be listed first. */
const MEMBER = /(?<=\bpod )'[^']*'(?: \(owners: [^)]*\))?|\bpods\/\S+(?: \w+\[\S*\])?|\bsystem:\S+/g;

const isInterval = (line: string) => WHEN.test(line) || /^(?:ns|namespace|node|pod)\/\S+ +(?:- |\S+\/)/.test(line);

/** A verdict over several runs of one test, which gives their counts and no reason. */
export const readAggregate: Reader = ({ lines }) =>
  lines.some((line) => /^(?:summary: '?)?(?:Failed: )?Passed \d+ times, failed \d+ times/.test(line))
    ? { words: "Failed in aggregated runs", isBare: true }
    : null;

/** Monitors and Ginkgo tests list the alerts that they did not expect in the same way, and in any order. */
export const readAlerts: Reader = ({ lines }) => {
  const [alert] = lines.flatMap((line) => /^(?:V2 )?alert (\w+) (?:fired|pending) for /.exec(line)?.[1] ?? []).sort();
  return alert ? { words: `Unexpected alert ${alert}` } : null;
};

/** OpenShift's monitor tests give a headline, and then whatever broke their rule, in any order. */
export const readMonitor: Reader = (failure) => {
  const lines = withoutPreamble(failure.lines);
  if (!MONITOR_TEST.test(failure.testName ?? "") && !failure.lines.slice(0, 5).some(isInterval)) return null;
  const words = headlineOf({ ...failure, lines })
    .replace(RUN_CONTEXT, "")
    .replace(BACKEND, "$1 ");
  const namespace = NAMESPACE.exec(failure.testName ?? "")?.[0];
  if (!namespace) return { words };
  if (CLUSTER_WIDE.test(failure.testName!)) return { words: `${words} (in ${namespace.replace(/[^/]+$/, varying)})` };
  // Any other rule is broken by the namespace's own workloads, which have their own owner.
  return { words: words.replace(MEMBER, varying), isBare: true, where: `in ${namespace}` };
};

function headlineOf(failure: FailureText): string {
  const { lines } = failure;
  const [first = ""] = lines;
  const intervals = lines.filter(isInterval);
  const found = (pattern: RegExp) => lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  if (first.includes("clusteroperator state transitions")) return operatorTrouble(intervals) ?? first;
  if (/^\d+ events (?:happened too frequently|with known BZs)/.test(first))
    return `${first}: ${commonest(found(/ reason\/(\w+)/))}`;

  const leadsIn = first.endsWith(":") && !first.includes(": ");
  if (intervals.length === 0) return readPlain(failure).words;
  if (!leadsIn && !isInterval(first)) return first;
  const message = commonest(intervals.map((line) => line.replace(WHEN, "").replace(LOCATOR, "")));
  return leadsIn ? `${first} ${message}` : message;
}

function operatorTrouble(intervals: readonly string[]): string | null {
  const worst = intervals.find((line) => WHEN.exec(line)?.[1] === "E") ?? intervals[0] ?? "";
  const [, operator, condition, reason = "", status] = CONDITION.exec(worst) ?? [];
  if (!operator) return null;
  // A reason such as "APIServer_NoPods" names the controllers that noticed first, which differ from run to run.
  return /^[A-Za-z]+$/.test(reason)
    ? `${operator} reported ${reason} ${varying(`(${condition}=${status})`)}`
    : `${operator} went ${condition}=${status} ${varying(reason && `(${reason})`)}`;
}

/** The message that most lines share, apart from their numbers and generated names. */
function commonest(messages: readonly string[]): string {
  const byShape = groupBy(messages.toSorted(), (message) => message.replace(/\S*\d\S*/g, "").slice(0, 40));
  return [...byShape.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? "";
}
