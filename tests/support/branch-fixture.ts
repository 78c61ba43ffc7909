import { sha } from "./github-stand-in";
import { day, lifeFixture, REPO } from "./life-fixture";
import { runAt } from "./stored-runs";

/** The fields of the commit that merges a PR. */
export const merged = (pull, title = `Change ${pull}`, from = "topic") => ({
  message: `Merge pull request #${pull} from someone/${from}\n\n${title}`,
  merges: sha(`head ${pull}`),
});

/** A life fixture with branches, and with jobs that test their tips and fail with `error`. */
export async function branchFixture(error, config = {}) {
  const fixture = await lifeFixture(config);
  const lines = {};

  /** Its commits are `[day, name, fields]`. */
  function branch(name, commits) {
    lines[name] = [[0, `root of ${name}`, { message: "Begin" }], ...commits];
    lines[name].forEach(([on, commit, fields], index) =>
      fixture.github.addCommit(sha(commit), index > 0 ? sha(lines[name][index - 1][1]) : null, {
        at: Date.parse(day(on)),
        ...fields,
      }),
    );
  }

  /** Four runs a day from the day `from`: `p` passes, and `f` fails. `settings` gives a run's from its index. */
  const runsOf = (from, results, { branch = "main", job = `ci-${branch}`, every = 0.25, settings, ...more } = {}) =>
    [...results].map((result, index) => {
      const when = from + index * every;
      return runAt(job, when, {
        ...{ at: Date.parse(day(when)), repo: REPO, branch, origin: "import", synthetic: false },
        commit: sha(lines[branch].findLast(([landed]) => landed <= when)[1]),
        ...{ tests: { upgrades: result === "f" ? error : null }, settings: settings?.(index), ...more },
      });
    });
  return { ...fixture, branch, runsOf };
}
