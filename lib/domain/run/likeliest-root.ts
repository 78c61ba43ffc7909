import { isSuiteNode } from "./test-identity";

/** Why an error may be what set off a run's other failures, strongest first. */
export const ROOT_SIGNS = ["infrastructure", "set-up", "most-tests"] as const;
export type RootSign = (typeof ROOT_SIGNS)[number];

/** One error of a run. */
export interface RunError {
  title: string;
  /** The names of the tests that failed with it, flaky ones aside. */
  failedTests: readonly string[];
  /** The run failed with it outside any test. */
  isOutside: boolean;
  /** Of the job's other runs that had it, most passed. */
  isTolerated: boolean;
}

/** Something that every test needs has run out or is out of reach. */
const INFRASTRUCTURE = new RegExp(
  [
    String.raw`quota\w* ?(?:\w+ ){0,3}(?:exceed|exhaust|reach|limit)|(?:exceed|exhaust|insufficient|out of|over )[^:]{0,80}quota`,
    String.raw`LimitExceeded|RESOURCE_?(?:POOL_)?EXHAUSTED|SkuNotAvailable|AllocationFailed|insufficient ?\w*capacity`,
    String.raw`acquire (?:a )?lease|no space left|disk (?:is )?full|out of memory|OOMKilled|too many open files`,
    String.raw`rate limit (?:\w+ )?exceeded|too ?many ?requests|cannot connect to the docker daemon`,
  ].join("|"),
  "i",
);
const SET_UP =
  /^(?:Up|Build|TestMain|initializationError|install should succeed.*)$|^\[?(?:Synchronized)?BeforeSuite|\[(?:build|setup) failed\]|"before all" hook|-(?:setup|install)(?:-\w+)? container test$/;
/** kubetest and ci-operator report each step as a test, which fails because something in it did. */
const STEP =
  /^(?:Overall|Test|Timeout|TearDown.*|DumpClusterLogs.*)$|^(?:operator\.)?Run (?:multi-stage test|template) /;

const isAftermath = (name: string) => !SET_UP.test(name) && (STEP.test(name) || isSuiteNode(name));

function signOf({ title, failedTests, isTolerated }: RunError): RootSign | null {
  if (isTolerated || failedTests.length === 0) return null;
  return INFRASTRUCTURE.test(title)
    ? "infrastructure"
    : failedTests.some((name) => SET_UP.test(name))
      ? "set-up"
      : null;
}

/** Lower comes first. An error that the job usually passes with, or that a retry got past, did not fail this run. */
function tierOf(error: RunError): number {
  const { failedTests, isOutside, isTolerated } = error;
  const sign = signOf(error);
  const tiers = [
    isOutside,
    sign === "infrastructure",
    sign === "set-up",
    !isTolerated && !failedTests.every(isAftermath),
  ];
  return [...tiers, failedTests.length > 0, true].indexOf(true);
}

/** A run's errors, likeliest root first. The first has a sign if something sets it apart from the others that failed. */
export function rankRunErrors<Error extends RunError>(
  errors: readonly Error[],
): (Error & { rootSign: RootSign | null })[] {
  const ranked = errors
    .map((error) => ({ error, tier: tierOf(error), tests: error.failedTests.length }))
    .sort((a, b) => a.tier - b.tier || b.tests - a.tests);
  const [first, second] = ranked;
  const rootSign =
    first && second && second.tests > 0 && first.tests > 0
      ? (signOf(first.error) ??
        (ranked.every((other) => other === first || other.tests < first.tests) ? "most-tests" : null))
      : null;
  return ranked.map(({ error }, place) => ({ ...error, rootSign: place === 0 ? rootSign : null }));
}
