import { onTestFinished, vi } from "vitest";
import { followUp } from "@/ingest/github/follow-up";
import { DAY } from "@/lib/base/time";
import { currentContext } from "@/lib/config/context";
import { findTracker } from "@/lib/db/github/issues";
import { describeError } from "@/lib/domain/failure/describe-error";
import { freshDatabase } from "./database";
import { sha, startGitHub } from "./github-stand-in";
import { runAt, setConfig, storeRuns } from "./stored-runs";

export const REPO = "acme/widget";
/** Day 100 is today. */
const DAY_ZERO = (Math.floor(Date.now() / DAY) - 100) * DAY;

export const day = (number) => new Date(DAY_ZERO + number * DAY).toISOString();
export const idOf = (message) => describeError(message).id;
export const triageLink = (patterns) =>
  `https://storage.googleapis.com/k8s-triage/index.html?${new URLSearchParams({ pr: "1", ...patterns })}`;

/** Makes a request that gets no answer give up soon, as it would after its whole wait. */
export function shortenTimeouts() {
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const spy = vi.spyOn(AbortSignal, "timeout").mockImplementation(() => timeout(2000));
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** For one test: an empty database, and a stand-in for GitHub that is asked with no token unless one is given. */
export async function lifeFixture({ token = "", ...config } = {}) {
  await freshDatabase();
  const github = await startGitHub(REPO);
  onTestFinished(() => (github.close(), vi.unstubAllEnvs()));
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", token);
  setConfig(config);

  /** One run a day from the day `from`: `p` passes, and `f` fails `test` with `error`. */
  const addRuns = (results, { from, error = "", test = "scales up and down", branch = "main", commit = "", ...more }) =>
    storeRuns(
      [...results].map((result, index) =>
        runAt(more.job ?? `ci-e2e-${branch}`, from + index, {
          ...{ at: Date.parse(day(from + index)), repo: REPO, branch, origin: "import", synthetic: false },
          ...{ commit: commit ? sha(commit) : null, tests: { [test]: result === "f" ? error : null }, ...more },
        }),
      ),
    );

  const addIssue = (number, body, more = {}) =>
    github.issues.set(number, { title: "A flake", body, labels: ["kind/flake"], openedAt: day(20), ...more });

  /** Asks GitHub as after a sync, and gives the paths that were asked for. */
  async function askGitHub() {
    const before = github.requests.length;
    const warnings = await followUp();
    return { warnings, paths: github.requests.slice(before).map(({ path }) => path.replace(`/repos/${REPO}`, "")) };
  }

  const linksOf = async (error) =>
    Object.fromEntries(
      ((await findTracker()).linksOfError.get(idOf(error)) ?? []).map(({ number, reason }) => [number, reason]),
    );
  return { github, addRuns, addIssue, askGitHub, linksOf, context: currentContext };
}
